"""Run files for the CLEF SimpleText tasks. Each is validated, then returned as a list of JSON objects."""

import json
import re
from collections.abc import Sequence
from statistics import median
from typing import Any

import pandas as pd

from plainlab.data.inputs import is_position
from plainlab.data.table import key
from plainlab.errors import PlainlabError, unknown
from plainlab.text import plain_spaces, sentences

MAX_DOCUMENTS = 100  # distinct, for each topic of Task 1
MAX_TOKENS = 1000  # in all the passages of a topic

_RUN_ID = re.compile(r"[A-Za-z0-9][\w.-]*_[Tt]ask\d+(\.\d+)?_[\w.-]+", re.ASCII)
_TASK3 = {"sentences": ("snt_id", "simplified_snt"), "documents": ("abs_id", "simplified_abs")}

Records = list[dict[str, Any]]


def check_run_id(run_id: str) -> None:
    if not (isinstance(run_id, str) and len(run_id) <= 200 and _RUN_ID.fullmatch(run_id)):
        raise PlainlabError(
            f"The run_id {run_id!r} must read <team>_task<n>_<name>, such as myteam_task3.1_lstm, "
            "in at most 200 letters, digits, dots, hyphens and underscores."
        )


def run_name(run_id: str, system: str) -> str:
    """The run id of one of a run's systems, which is also safe as a file name."""
    check_run_id(run_id)
    name = f"{run_id}-{re.sub(r'[^A-Za-z0-9_.]+', '-', system)}".rstrip(".-")
    check_run_id(name)
    return name


def task1_run(frame: pd.DataFrame, run_id: str) -> Records:
    """Retrieved passages. A run over the limits is returned all the same: see `task1_limits`."""
    ids, scores = ["topic_id", "query_id", "doc_id"], ["rel_score", "comb_score"]
    run = _validated(frame, [*ids, *scores, "passage"], ids, unique=["query_id", "doc_id"])
    for name in scores:
        run[name] = pd.to_numeric(run[name], errors="coerce").astype(float)
        _refuse(run, ~run[name].between(0, 1), f"its {name} is not a number from 0 to 1", "Scale the scores")
    run["passage"] = run["passage"].map(plain_spaces)
    return _stamped(run, run_id)


def task1_limits(frame: pd.DataFrame) -> pd.DataFrame:
    """For each topic_id: its distinct documents, its passages' tokens, and whether either is over."""
    counted = frame.assign(tokens=[len(passage.split()) for passage in frame["passage"]])
    topics = counted.groupby("topic_id", sort=False).agg(
        documents=("doc_id", "nunique"), tokens=("tokens", "sum")
    )
    over = (topics["documents"] > MAX_DOCUMENTS) | (topics["tokens"] > MAX_TOKENS)
    return topics.assign(over=over).reset_index()


def task2_run(frame: pd.DataFrame, run_id: str) -> Records:
    """Terms with their difficulty. Only the difficult ones carry a definition and an explanation."""
    ids, meanings = ["snt_id", "term"], ["definition", "explanation"]
    frame = frame.assign(**{name: frame[name].fillna("") for name in meanings if name in frame})
    run = _validated(frame, [*ids, "difficulty", *meanings], ids, unique=ids)
    _refuse(run, ~run["difficulty"].isin(["e", "m", "d"]), "its difficulty is not e, m or d", "Give one")
    run[meanings] = run[meanings].map(plain_spaces)
    return [
        {name: value for name, value in record.items() if record["difficulty"] == "d" or name not in meanings}
        for record in _stamped(run, run_id)
    ]


def task23_run(frame: pd.DataFrame, run_id: str) -> Records:
    """Ranked definitions, each term's best first. The lab has not confirmed this layout."""
    term = ["snt_id", "term"]
    run = _validated(frame, [*term, "def_id", "rank"], [*term, "def_id"], unique=[*term, "def_id"])
    run["rank"] = pd.to_numeric(run["rank"], errors="coerce")
    terms = run.groupby(term, sort=False)
    in_turn = run["rank"] == terms["rank"].rank(method="first")
    _refuse(run, ~in_turn, "its term's ranks are not 1, 2, 3 and so on", "Give each candidate its own place")
    ordered = run.assign(order=terms.ngroup()).sort_values(["order", "rank"]).drop(columns="order")
    return _stamped(ordered.astype({"rank": int}), run_id)


def task3_run(texts: pd.DataFrame, outputs: Sequence[str], run_id: str, level: str | None = None) -> Records:
    """Simplifications, in the layout of their input: that of 2025 for its records, and otherwise of 2024."""
    level = level or level_of(texts)
    if level not in _TASK3:
        raise unknown("level", level, _TASK3)
    if isinstance(outputs, str) or len(outputs) != len(texts):
        count = 1 if isinstance(outputs, str) else len(outputs)
        raise PlainlabError(f"There are {count} outputs for {len(texts)} texts. Give one for each text.")
    id_name, output_name = _TASK3[level]
    frame = pd.DataFrame({id_name: list(texts["id"]), output_name: list(outputs)})
    run = _validated(frame, [id_name, output_name], [id_name], unique=[id_name])
    run[output_name] = run[output_name].map(plain_spaces)
    if not {key("pair_id"), "complex"} <= _first_record(texts).keys():
        return _stamped(run, run_id)
    check_run_id(run_id)
    records = [
        {**record, "prediction": output, "run_id": run_id}
        for record, output in zip(texts["record"], run[output_name], strict=True)
    ]
    try:
        json.dumps(records, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise PlainlabError(f"An input record cannot go in a run file ({error}). Correct it.") from None
    return records


def level_of(texts: pd.DataFrame) -> str:
    """Whether texts are "sentences" or "documents": by their SimpleText columns, or else by their length."""
    record = _first_record(texts)
    if key("snt_id") in record or is_position(record.get(key("sent_id"))):
        return "sentences"
    if key("abs_id") in record or {key("pair_id"), "complex"} <= record.keys():
        return "documents"
    counts = [len(sentences(source)) for source in texts["source"].head(200) if source]
    return "documents" if counts and median(counts) > 2 else "sentences"


def _first_record(texts: pd.DataFrame) -> dict[str, Any]:
    record = texts["record"].iloc[0] if "record" in texts and len(texts) else {}
    return {key(name): value for name, value in record.items()}


def _validated(frame: pd.DataFrame, names: list[str], ids: list[str], unique: list[str]) -> pd.DataFrame:
    """The named columns, with no gap, no empty id and no duplicate."""
    for name in names:
        if name not in frame:
            raise PlainlabError(f"The run has no {name!r} column. It needs {', '.join(names)}.")
    run = frame[names].reset_index(drop=True)
    for name in names:
        _refuse(run, run[name].isna(), f"its {name} is missing or NaN", "Give it a value")
    for name in ids:
        run[name] = run[name].astype(str).map(plain_spaces)
        _refuse(run, run[name] == "", f"its {name} is empty", "Give it a value")
    _refuse(run, run.duplicated(unique), f"it is a duplicate, by {' and '.join(unique)}", "Keep one")
    return run


def _refuse(run: pd.DataFrame, faulty: pd.Series, fault: str, cure: str) -> None:
    if faulty.any():
        row = int(faulty.argmax())
        cells = ", ".join(f"{name} {str(value)[:40]!r}" for name, value in run.iloc[row].items())
        raise PlainlabError(f"Row {row + 1} of the run ({cells}): {fault}. {cure}.")


def _stamped(run: pd.DataFrame, run_id: str) -> Records:
    check_run_id(run_id)
    rows = run.to_dict("records")
    return [{"run_id": run_id, "manual": 0, **{str(name): row[name] for name in row}} for row in rows]
