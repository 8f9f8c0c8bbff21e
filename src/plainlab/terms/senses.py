"""The entry of a glossary that gives a term the meaning that it has in its sentence."""

import numpy as np
import pandas as pd

from plainlab.terms.matching import ABBREVIATION, guarded
from plainlab.terms.ranking import fit

# On the scale of `fit`. On the sample and DETECH's training concepts, right senses lie above this.
LEAST_FIT = 0.2
LEAST_FIT_IF_SHORT = 0.5  # a bare abbreviation has many senses that no glossary lists
LEAST_AGREEMENT = 0.35  # of an abbreviation's entry with the long form that the text gives


def senses(asked: pd.DataFrame, glossary: pd.DataFrame) -> pd.DataFrame:
    """Every entry for each row (term, name, source), under that row's index, with `fit` and `fits`.

    The name is the term, or its long form. With no source to go by, every entry of the name fits.
    """
    entries = glossary[glossary["definition"] != ""].rename(columns={"term": "headword"})
    matches = guarded({*asked["term"], *asked["name"]}, entries["headword"].unique().tolist())
    by_name = asked.assign(written=asked["name"], least=list(map(_least, asked["name"], asked["source"])))
    short = asked[asked["term"] != asked["name"]]
    both = pd.concat([by_name, short.assign(written=short["term"], source="", least=LEAST_AGREEMENT)])
    both = both[both["written"].isin(matches.keys())]
    rows = both[["name", "source", "least"]].assign(headword=both["written"].map(matches).astype(str))
    rows = rows.rename(columns={"name": "term"}).join(entries.set_index("headword"), on="headword")
    scores = fit(rows) if len(rows) else np.zeros(0)
    return rows.assign(fit=scores, fits=scores >= rows["least"]).drop(columns="least")


def _least(name: str, source: str) -> float:
    if not source:
        return -np.inf
    return LEAST_FIT_IF_SHORT if ABBREVIATION.fullmatch(name.removesuffix("s")) else LEAST_FIT


def best_senses(asked: pd.DataFrame, glossary: pd.DataFrame) -> pd.DataFrame:
    """The best of each row's `senses`. A row that none of them fits is left out."""
    rows = senses(asked, glossary).query("fits").sort_values("fit", ascending=False, kind="stable")
    return rows[~rows.index.duplicated()]
