"""How well metrics agree with people's ratings of outputs, with statistics by source.

One source's outputs are not independent, so intervals and paired tests resample sources.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from plainlab.metrics.measures import Measure, ratio_measure
from plainlab.metrics.ngrams import ratio

MARGIN = 5  # points out of 100 by which a rater must prefer an output


def _by_source(values: np.ndarray, ids: pd.Series) -> np.ndarray:
    """From [row, ...] to their sums as [source, ...]."""
    places, sources = pd.factorize(ids)
    sums = np.zeros((len(sources), *values.shape[1:]))
    np.add.at(sums, places, values)
    return sums


def _pearson(sums: np.ndarray) -> np.ndarray:
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    return ratio(n * xy - x * y, np.sqrt(((n * xx - x * x) * (n * yy - y * y)).clip(0)), np.nan)


def pearson_measure(rated: pd.DataFrame, values: pd.DataFrame) -> Measure:
    """Pearson's r of each column of `values` with the ratings."""
    x, y = np.broadcast_arrays(values.to_numpy(float), rated[["rating"]].to_numpy(float))
    sums = _by_source(np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], -1), rated["id"])
    return Measure(("pearson",), sums.swapaxes(0, 1), _pearson, f"pearson|outputs:{len(x)}|n:sources")


def preferences(rated: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """Rows (better, worse) with one source and one type of edit, on which most raters clearly agree."""
    raters = np.array(rated["raters"].tolist())
    for rows in rated.groupby(["id", "edit"]).indices.values():
        for first, second in combinations(np.asarray(rows).tolist(), 2):
            for better, worse in (first, second), (second, first):
                if (raters[better] - raters[worse] > MARGIN).mean() > 0.5:
                    yield better, worse


def tau_measure(rated: pd.DataFrame, values: pd.DataFrame) -> Measure:
    """LENS's Kendall-like tau: (concordant - discordant) / all `preferences`. A tie is discordant."""
    better, worse = np.array(list(preferences(rated))).T
    scores, ids = values.to_numpy(float), rated["id"].iloc[better]
    signs = np.where(scores[better] > scores[worse], 1.0, -1.0)
    signature = f"kendall-like|margin:{MARGIN}|ties:discordant|pairs:{len(better)}|n:sources"
    return ratio_measure("tau", _by_source(signs, ids).T, _by_source(np.ones(len(ids)), ids), signature)
