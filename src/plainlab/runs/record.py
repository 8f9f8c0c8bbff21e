"""Scoring a set of systems and putting their scores, outputs and run files in the run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from plainlab.data.simpletext import run_name, task3_run
from plainlab.data.splits import Splits
from plainlab.data.translation import by_kind
from plainlab.metrics.scores import score_mean, score_simplification, score_translation, with_baseline
from plainlab.metrics.significance import named_measure, paired_gaps
from plainlab.report.tables import say
from plainlab.rules import rule_outputs
from plainlab.runs.run import Run

if TYPE_CHECKING:
    from plainlab.pretrained.comparing import Metric

Written = Mapping[str, Sequence[str]]  # each system's outputs


def referenced(texts: pd.DataFrame) -> pd.DataFrame:
    """The texts that have a source and a reference."""
    return texts[texts["references"].map(bool) & texts["source"].map(bool)]


def with_references(
    texts: pd.DataFrame, outputs: Written
) -> tuple[list[str], dict[str, list[str]], list[list[str]]]:
    """The sources, outputs and references of just the texts that have a reference."""
    rows = [row for row, references in enumerate(texts["references"]) if references]
    kept = {system: [own[row] for row in rows] for system, own in outputs.items()}
    return list(texts["source"].iloc[rows]), kept, list(texts["references"].iloc[rows])


def _predictions(run: Run, data: Splits, outputs: Written) -> None:
    sources = list(data.test["source"])
    for system, texts in with_baseline(sources, outputs).items():
        run.add_predictions(data.name, system, data.test["id"], sources, texts)


def simplifications(run: Run, data: Splits, outputs: Written, level: str, submit: bool = True) -> None:
    """Score outputs for the test texts beside `copy` and the rules, and write each system's Task 3 run."""
    sources = list(data.test["source"])
    for system, texts in outputs.items() if submit else ():
        name = run_name(run.settings.run_id, system)
        run.add_submission(f"{name}-{level}", task3_run(data.test, texts, name, level))
    systems = {**rule_outputs(sources, level), **outputs}
    _predictions(run, data, systems)
    if any(data.test["references"]):
        run.add_scores(score_simplification(data.name, *with_references(data.test, systems)))
    if not all(data.test["references"]):
        _say_unscored(data)
        run.add_scores(score_simplification(data.name, sources, systems, None))


def _say_unscored(data: Splits) -> None:
    missing = sum(not references for references in data.test["references"])
    say(f"{missing} of {len(data.test)} texts have no reference, so the scores that need one leave them out.")


def learned_scores(run: Run, data: Splits, outputs: Written, metric: "Metric") -> None:
    """Each system's mean score by a learned metric, beside `copy`'s, on the texts that have a reference."""
    sources, written, references = with_references(data.test, outputs)
    if not sources:
        return
    systems = with_baseline(sources, written)
    texts = [text for own in systems.values() for text in own]
    scores = metric.score(sources * len(systems), texts, references * len(systems)).reshape(len(systems), -1)
    for system, own in zip(systems, scores, strict=True):
        run.add_scores(score_mean(data.name, system, metric.name, own, metric.signature))


def translations(run: Run, data: Splits, outputs: Written) -> None:
    """Keep outputs for the test texts, and score those that have a reference beside `copy`, also by kind."""
    _predictions(run, data, outputs)
    if any(data.test["references"]):
        run.add_scores(score_translation(data.name, *with_references(data.test, outputs)))
    if not all(data.test["references"]):
        _say_unscored(data)
    for part, own in by_kind(data, outputs):
        translations(run, part, own)


def gains(data: Splits, outputs: Written, parents: Mapping[str, str], metric: str) -> pd.DataFrame:
    """For each system, a paired test against the system that it was made from."""
    sources, written, references = with_references(data.test, outputs)
    names = list(dict.fromkeys([*parents, *parents.values()]))
    measure = named_measure(metric, sources, [written[name] for name in names], references)
    return paired_gaps(measure, names, parents.items()).set_index("system")


def models(run: Run, trained: Mapping[str, Any], logged: Iterable[Any] = ()) -> pd.DataFrame:
    """Keep models under these folder names, and their epochs, or those of `logged`, as history.csv."""
    for name, model in trained.items():
        run.add_model(name, model.folder)
    return run.add_table("history", histories(logged or trained.values()))


def histories(trained: Iterable[Any]) -> pd.DataFrame:
    """The epochs of these models, each under its data set and its name."""
    tables = [model.history.assign(dataset=model.dataset, system=model.name) for model in trained]
    return pd.concat(tables).set_index(["dataset", "system"]).reset_index()


def cut_off(run: Run, data: Splits, cut: Mapping[str, Sequence[bool]]) -> None:
    """The percentage of each system's outputs that ran into the length limit without ending."""
    for system, flags in cut.items():
        run.add_scores(
            score_mean(data.name, system, "hit_limit", (100.0 * flag for flag in flags), "percent")
        )


def examples(data: Splits, outputs: Written, count: int = 3, characters: int = 300) -> pd.DataFrame:
    """The start of the first few sources, each above its first reference and every system's output."""
    rows = []
    for row, (id_, source, references) in enumerate(
        data.test[["id", "source", "references"]].head(count).values
    ):
        texts = {"source": source} | ({"reference": references[0]} if references else {})
        texts |= {system: own[row] for system, own in outputs.items()}
        rows += [
            (id_, name, text[:characters] + "…" * (len(text) > characters)) for name, text in texts.items()
        ]
    return pd.DataFrame(rows, columns=["id", "", "text"]).set_index(["id", ""])
