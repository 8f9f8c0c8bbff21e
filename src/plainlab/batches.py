"""The order in which a model sees its training pairs."""

from collections.abc import Sequence

import numpy as np

POOL = 50  # batches sorted together: enough to save padding, few enough to vary between epochs


def epoch_batches(lengths: Sequence[int], batch_size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """Shuffled batches of indices of about equal length. The same seed and epoch give the same batches."""
    random = np.random.default_rng([seed, epoch])
    order, sizes, batches = random.permutation(len(lengths)), np.asarray(lengths), []
    for start in range(0, len(order), POOL * batch_size):
        pool = order[start : start + POOL * batch_size]
        pool = pool[np.argsort(sizes[pool], kind="stable")]
        batches += np.split(pool, range(batch_size, len(pool), batch_size))
    return [batches[index] for index in random.permutation(len(batches))]


def pad(rows: Sequence[Sequence[int]], value: int, length: int = 1) -> np.ndarray:
    """The rows as one array, filled on the right up to the longest row or to `length`."""
    padded = np.full((len(rows), max(length, *map(len, rows))), value, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def batched(items: list, size: int) -> list[list]:
    """The items in lists of `size`; the last may be shorter."""
    return [items[start : start + size] for start in range(0, len(items), size)]
