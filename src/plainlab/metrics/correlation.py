"""How well a measure agrees with people's ratings, as rows of scores.csv."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from plainlab import __version__
from plainlab.errors import PlainlabError
from plainlab.metrics import bootstrap
from plainlab.metrics.scores import COLUMNS


def score_correlation(
    dataset: str,
    predictions: Mapping[str, Iterable[float]] | pd.DataFrame,
    ratings: Iterable[float],
    signature: str,
) -> pd.DataFrame:
    """`pearson` and `spearman` of each system's values, or each column's, with the ratings.

    An example with a NaN is left out, and not counted in `n`. Values that never vary correlate as NaN.
    """
    people = np.fromiter(ratings, float)
    signed = f"{signature}|{bootstrap.SIGNATURE}|plainlab:{__version__}"
    rows = []
    for system, given in predictions.items():
        values = np.fromiter(given, float)
        if len(values) != len(people):
            raise PlainlabError(
                f"There are {len(values)} values of {system!r} for {len(people)} ratings. Give one for each."
            )
        known = np.isfinite(values) & np.isfinite(people)
        for metric, figures in _correlations(values[known], people[known]).items():
            rounded = np.round([figures[0], *bootstrap.interval(figures[1:])], 10).tolist()
            rows.append([dataset, system, metric, *rounded, int(known.sum()), "measured", signed])
    return pd.DataFrame(rows, columns=COLUMNS)


def _correlations(first: np.ndarray, second: np.ndarray) -> dict[str, np.ndarray]:
    """Each correlation over all the examples, and then over each resample of them."""
    size = len(first)
    figures = np.full((1 + bootstrap.RESAMPLES, 2), np.nan)
    random = np.random.default_rng(bootstrap.SEED)
    places = [np.unique(values, return_inverse=True)[1] for values in (first, second)]
    for draw in range(len(figures) if size else 0):
        chosen = random.integers(size, size=size) if draw else np.arange(size)
        ranks = [_ranks(place[chosen]) for place in places]
        if all(map(np.ptp, ranks)):
            figures[draw] = _pearson(first[chosen], second[chosen]), _pearson(*ranks)
    return {"pearson": figures[:, 0], "spearman": figures[:, 1]}


def _ranks(places: np.ndarray) -> np.ndarray:
    """Mean ranks from each value's place among the distinct ones, so that no resample needs a sort."""
    counts = np.bincount(places)
    return (counts.cumsum() - counts / 2)[places]


def _pearson(first: np.ndarray, second: np.ndarray) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))
