"""Ranking the candidate definitions of a term, in its sentence where it has one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from plainlab.pretrained.embedding import embed
from plainlab.terms.places import pattern

# Chosen on WordNet's examples of use. More tells a term's senses apart better, and less tells terms apart.
CONTEXT_WEIGHT = 2


def fit(candidates: pd.DataFrame) -> np.ndarray:
    """How well each row's definition fits its term and its source, which may be blank. Higher is better.

    The term is first taken out of both texts. To repeat it is not to define it: "microbiota of the gut" lies
    close to "microbiota", but defines a narrower term.
    """
    terms = candidates["term"].tolist()
    definitions, contexts = (
        [pattern(term).sub("", text).strip() for term, text in zip(terms, candidates[name], strict=True)]
        for name in ("definition", "source")
    )
    weights = np.array([CONTEXT_WEIGHT * bool(context) for context in contexts])
    return ((_vectors(terms) + weights[:, None] * _vectors(contexts)) * _vectors(definitions)).sum(axis=1)


def rank(candidates: pd.DataFrame) -> pd.DataFrame:
    """The candidates (snt_id, term, definition, source), with a score and a rank from 1 within each term."""
    scored = candidates.assign(score=fit(candidates))
    places = scored.groupby(["snt_id", "term"])["score"].rank(method="first", ascending=False)
    return scored.assign(rank=places.astype(int))


def _vectors(texts: Sequence[str]) -> np.ndarray:
    """Each distinct text is embedded once."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    return embed(list(rows))[[rows[text] for text in texts]]
