"""One ranking from several scores of the same candidates, with feedback from the first hits."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from plainlab.retrieval.lexical import best_rows

BM25 = "bm25"
POOL = 100  # the candidates that each signal puts forward, at least
FIRST_HITS = 10  # those that give feedback


class Pool(NamedTuple):
    """One query's candidates. A signal is BM25, or the cosine under an embedding model of that name."""

    topic_id: str
    query_id: str
    doc_ids: np.ndarray
    signals: dict[str, np.ndarray]  # [candidate]: how well each matches the query
    likeness: dict[str, np.ndarray]  # [candidate, candidate]: how well they match each other


class Recipe(NamedTuple):
    weights: Mapping[str, float]  # of each signal
    feedback: float = 0  # the weight of being like the first hits, against 1 for matching the query


def standardised(scores: np.ndarray) -> np.ndarray:
    """Scores in standard deviations of the best 100, above their mean. This puts signals on one scale."""
    best = np.sort(scores)[-POOL:].astype(float)
    return (scores - best.mean()) / (best.std() if best.std() > 1e-5 else 1)  # less is rounding, among equals


def fuse(pool: Pool, recipe: Recipe) -> np.ndarray:
    """Each candidate's score under a recipe. Its chance of being relevant grows about as exp(score)."""

    def mixed(parts: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.average([parts[name] for name in recipe.weights], 0, list(recipe.weights.values()))

    size = min(POOL, len(pool.doc_ids))
    # Among many zeros, one word shared by accident would stand ten deviations out and outvote the rest.
    damping = {name: min(1, np.count_nonzero(values) / size) ** 0.5 for name, values in pool.signals.items()}
    scores = mixed({name: damping[name] * standardised(values) for name, values in pool.signals.items()})
    first = best_rows(scores, FIRST_HITS)
    trust = softmax(scores[first])  # a clear winner speaks nearly alone
    like_them = mixed({name: standardised(trust @ table[first]) for name, table in pool.likeness.items()})
    few = np.log(POOL / size)  # with fewer candidates each has more chance, though none can stand far out
    return (scores + recipe.feedback * like_them) / (1 + recipe.feedback) + few


def rank(pools: Iterable[Pool], recipes: Mapping[str, Recipe], depth: int) -> dict[str, pd.DataFrame]:
    """For each recipe, every query's best `depth` hits, best first: topic_id, query_id, doc_id, score."""
    hits: dict[str, list[tuple[str, str, str, float]]] = {name: [] for name in recipes}
    for pool in pools:
        for name, recipe in recipes.items():
            scores = fuse(pool, recipe)
            best = best_rows(scores, depth)
            found = zip(pool.doc_ids[best], scores[best].tolist(), strict=True)
            hits[name] += [(pool.topic_id, pool.query_id, *hit) for hit in found]
    return {
        name: pd.DataFrame(hits[name], columns=["topic_id", "query_id", "doc_id", "score"]) for name in hits
    }
