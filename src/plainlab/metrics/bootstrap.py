"""Seeded bootstrap resampling of statistics that were collected once for each example."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 1000
SEED = 0
SIGNATURE = f"bootstrap:{RESAMPLES}|seed:{SEED}"
BLOCK = 1024  # examples whose weights are in memory at once


def resampled_sums(tables: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Sum each [..., example, statistic] table over resampled examples, giving [..., resample, statistic].

    The resamples depend only on the number of examples, so those of two systems are paired.
    """
    examples = tables[0].shape[-2]
    random = np.random.default_rng(SEED)
    starts = np.arange(0, examples, BLOCK)
    sizes = np.minimum(BLOCK, examples - starts)
    # Sharing the draws among the blocks first, then within each, is the same as drawing from all at once.
    shares = random.multinomial(examples, sizes / examples, RESAMPLES).T
    sums = [np.zeros((*table.shape[:-2], RESAMPLES, table.shape[-1])) for table in tables]
    for start, size, draws in zip(starts, sizes, shares, strict=True):
        cells = np.repeat(np.arange(RESAMPLES) * size, draws) + random.integers(size, size=draws.sum())
        weights = np.bincount(cells, minlength=RESAMPLES * size).reshape(RESAMPLES, size).astype(float)
        for total, table in zip(sums, tables, strict=True):
            total += weights @ table[..., start : start + size, :].astype(float)
    return sums


def interval(resampled: np.ndarray) -> tuple[float, float]:
    """The middle 95% of the resampled values that are defined."""
    defined = resampled[~np.isnan(resampled)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)
