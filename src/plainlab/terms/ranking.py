"""Ranking the candidate definitions of a term, in its sentence where it has one."""

import numpy as np
import pandas as pd

from plainlab.pretrained.embedding import embed


def fit(candidates: pd.DataFrame) -> np.ndarray:
    """How well each row's definition fits its term and its source, which may be blank. Higher is better."""
    terms, sources, definitions = (
        embed(candidates[name].tolist()) for name in ("term", "source", "definition")
    )
    has_source = (candidates["source"] != "").to_numpy()
    return (terms * definitions).sum(axis=1) + has_source * (sources * definitions).sum(axis=1)


def rank(candidates: pd.DataFrame) -> pd.DataFrame:
    """The candidates (snt_id, term, definition, source), with a score and a rank from 1 within each term."""
    scored = candidates.assign(score=fit(candidates))
    places = scored.groupby(["snt_id", "term"])["score"].rank(method="first", ascending=False)
    return scored.assign(rank=places.astype(int))
