"""The entry of a glossary that gives a term the meaning that it has in its sentence."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from wordfreq import zipf_frequency

from plainlab.terms.matching import ABBREVIATION, guarded
from plainlab.terms.ranking import fit

# On the scale of `fit`. On the sample and DETECH's training concepts, right senses lie above this.
LEAST_FIT = 0.2
LEAST_FIT_IF_SHORT = 0.5  # a bare abbreviation has many senses that no glossary lists
LEAST_AGREEMENT = 0.35  # of an abbreviation's entry with the long form that the text gives
# On DETECH's training concepts, half of WordNet's best senses of everyday words are wrong below this.
LEAST_FIT_IF_EVERYDAY, EVERYDAY = 0.8, 3.3  # the second is on the Zipf scale

Floor = Callable[[str, str], float]  # from a name and its source to the least fit that is believed


def _is_short(name: str) -> bool:
    return bool(ABBREVIATION.fullmatch(name.removesuffix("s")))


def no_floor(name: str, source: str) -> float:
    """A user's own glossary is believed: the fit only chooses among its senses."""
    return -np.inf


def glossary_floor(name: str, source: str) -> float:
    """With no source to go by, every entry of the name fits."""
    if not source:
        return -np.inf
    return LEAST_FIT_IF_SHORT if _is_short(name) else LEAST_FIT


def dictionary_floor(name: str, source: str) -> float:
    """A general dictionary often lacks the scientific sense of an everyday word or an abbreviation."""
    if _is_short(name) or (len(name.split()) == 1 and zipf_frequency(name, "en") >= EVERYDAY):
        return LEAST_FIT_IF_EVERYDAY
    return glossary_floor(name, source)


def senses(asked: pd.DataFrame, glossary: pd.DataFrame, floor: Floor = glossary_floor) -> pd.DataFrame:
    """Every entry for each row (term, name, source), under that row's index, with `fit` and `fits`.

    The name is the term, or its long form.
    """
    entries = glossary[glossary["definition"] != ""].rename(columns={"term": "headword"})
    matches = guarded({*asked["term"], *asked["name"]}, entries["headword"].unique().tolist())
    by_name = asked.assign(written=asked["name"], least=list(map(floor, asked["name"], asked["source"])))
    short = asked[asked["term"] != asked["name"]]
    both = pd.concat([by_name, short.assign(written=short["term"], source="", least=LEAST_AGREEMENT)])
    both = both[both["written"].isin(matches.keys())]
    rows = both[["name", "source", "least"]].assign(headword=both["written"].map(matches).astype(str))
    rows = rows.rename(columns={"name": "term"}).join(entries.set_index("headword"), on="headword")
    scores = fit(rows) if len(rows) else np.zeros(0)
    return rows.assign(fit=scores, fits=scores >= rows["least"]).drop(columns="least")


def best_senses(asked: pd.DataFrame, glossary: pd.DataFrame, floor: Floor) -> pd.DataFrame:
    """The best of each row's `senses`. A row that none of them fits is left out."""
    rows = senses(asked, glossary, floor).query("fits").sort_values("fit", ascending=False, kind="stable")
    return rows[~rows.index.duplicated()]
