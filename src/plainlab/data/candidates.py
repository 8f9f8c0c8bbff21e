"""A user's candidate definitions, to be ranked as in SimpleText's Task 2.3."""

from pathlib import Path

import pandas as pd

from plainlab.data import columns
from plainlab.data.files import read_table

DEFINITION_ID = ("def_id", "definition_id")


def read_candidates(path: Path, sentences: pd.DataFrame | None = None) -> pd.DataFrame:
    """Definitions to rank: snt_id, term, def_id, definition and source.

    The source is the sentence with that snt_id in `sentences`, or else in a column of the file, or blank.
    """
    names = {
        "snt_id": columns.SENTENCE_ID,
        "term": columns.TERM,
        "def_id": DEFINITION_ID,
        "definition": columns.DEFINITION,
    }
    sentence = (*columns.SIMPLETEXT_SOURCE, "sentence")  # here "source" would be where a definition is from
    table = read_table(path, *names.values(), sentence)
    candidates = pd.DataFrame({name: table.filled(aliases) for name, aliases in names.items()})
    ids = candidates[["snt_id", "term", "def_id"]].itertuples(index=False, name=None)
    table.check_unique(ids, "snt_id, term and def_id")
    if sentences is None or sentences.empty:
        given = {
            name: text
            for name, text in zip(candidates["snt_id"], table.optional(sentence), strict=True)
            if text
        }
        return candidates.assign(source=[given.get(name, "") for name in candidates["snt_id"]])
    sources = candidates["snt_id"].map(sentences.set_index("snt_id")["source"])
    if sources.isna().any():
        row = int(sources.isna().argmax())
        raise table.fault(
            row,
            f"no sentence has the snt_id {candidates['snt_id'][row]!r}. "
            "Give both files the same snt_id, or leave `input` out.",
        )
    return candidates.assign(source=sources)
