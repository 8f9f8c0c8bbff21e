"""People's ratings of how hard sentences (MedReadMe) and terms (CompLex) are. Higher is harder."""

import csv
from typing import NamedTuple

import pandas as pd

from plainlab.data import catalog
from plainlab.text import match_key


class Rated(NamedTuple):
    """Tables of dataset, id, source and rating. No training sentence is in the other two."""

    train: pd.DataFrame
    valid: pd.DataFrame
    test: pd.DataFrame


def medreadme() -> Rated:
    """Medical sentences, rated from 1 to 6 after the CEFR levels A1 to C2."""
    table = pd.read_csv(catalog.file("medreadme", "readability.csv"), index_col=0, keep_default_na=False)
    rows = pd.DataFrame(
        {
            "dataset": "medreadme",
            "id": table.index.astype(str),
            # The file writes 1.53 as "1. 53", which would end a sentence.
            "source": table["Sentence"].str.replace(r"(?<=\d)\. (?=\d)", ".", regex=True),
            "rating": table["Readability"],
        }
    )
    return _apart(*(rows[table["split"] == split] for split in ("train", "dev", "test")))


def complex_terms() -> Rated:
    """CompLex: a `term` of each source, rated from 0 to 1, as `complex-single` or `complex-multi`."""
    parts = ("single", "multi")
    splits = ("train", "trial", "test")
    return _apart(*(pd.concat(_complex(part, split) for part in parts) for split in splits))


def _complex(part: str, split: str) -> pd.DataFrame:
    path = catalog.file("complex", f"lcp_{part}_{split}.tsv")
    # Quotation marks are unbalanced, and "null" is one of the words.
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    table = table.rename(columns={"sentence": "source", "token": "term", "complexity": "rating"})
    return table.assign(dataset=f"complex-{part}")[["dataset", "id", "source", "term", "rating"]]


def _apart(train: pd.DataFrame, valid: pd.DataFrame, test: pd.DataFrame) -> Rated:
    """The published test rows, and the other rows less the sentences of a later split."""

    def without(rows: pd.DataFrame, *held_out: pd.DataFrame) -> pd.DataFrame:
        taken = pd.concat(held_out)["source"].map(match_key)
        return rows[~rows["source"].map(match_key).isin(taken)].reset_index(drop=True)

    return Rated(without(train, valid, test), without(valid, test), test.reset_index(drop=True))
