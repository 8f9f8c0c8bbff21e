"""Regression on people's ratings, shared by the models of readability and of difficulty.

An example has several views, each a row of numbers: measured features, or an encoder's `vectors`. The
prediction blends kernel ridge regression on all the views with randomised trees on the measured ones. A
model is a dict of plain arrays, so that it is cached with no pickle.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from plainlab.cache import cached

METHOD = "kernel-ridge+extra-trees"
RIDGE = 0.3
TREES = 100
BLOCK = 1024  # examples whose kernel rows are computed at once

Arrays = Mapping[str, np.ndarray]


class Recipe(NamedTuple):
    """Each kernel is (view, weight, gamma), for weight × exp(−gamma × mean squared difference)."""

    kernels: tuple[tuple[str, float, float], ...]
    tree_share: float


def trained(name: str, key: Any, views: Callable[[], Arrays], ratings: np.ndarray, recipe: Recipe) -> Arrays:
    """`fit`, once for each key. The views are computed only if the model is not in the cache."""

    def build(folder: Path) -> None:
        np.savez(folder / "model.npz", allow_pickle=False, **fit(views(), ratings, recipe))

    with np.load(cached(name, [key, ratings.tolist(), recipe], build, views) / "model.npz") as file:
        return dict(file)


def fit(views: Arrays, ratings: np.ndarray, recipe: Recipe) -> dict[str, np.ndarray]:
    """The model. NaN stands for a feature that an example lacks, here and in `predict`."""
    model = {"scale": np.array([ratings.min(), ratings.mean(), ratings.max()])}
    for name, view in views.items():
        known = np.ma.masked_invalid(view)
        summary = np.ma.stack([known.min(0), known.max(0), known.mean(0), known.std(0) + 1e-6])
        model[f"{name}_summary"] = summary.filled(1)
    standard = _standardised(model, views)
    model |= standard
    kernel = np.empty((len(ratings), len(ratings)), np.float32)
    for start in range(0, len(ratings), BLOCK):
        kernel[start : start + BLOCK] = _kernel(model, _block(standard, start), recipe)
    kernel[np.diag_indices_from(kernel)] += RIDGE
    factor = cho_factor(kernel.T, overwrite_a=True)
    model["weights"] = cho_solve(factor, (ratings - ratings.mean()).astype(np.float32))
    return model | _forest(_measured(standard), ratings)


def predict(model: Arrays, views: Arrays, recipe: Recipe) -> np.ndarray:
    """A rating for each example, within the range of the training ratings."""
    lowest, mean, highest = model["scale"]
    standard, found = _standardised(model, views), []
    for start in range(0, len(views["vectors"]), BLOCK):
        block = _block(standard, start)
        smooth = mean + _kernel(model, block, recipe) @ model["weights"]
        found.append((1 - recipe.tree_share) * smooth + recipe.tree_share * _walk(model, _measured(block)))
    return np.concatenate(found).clip(lowest, highest)


def _standardised(model: Arrays, views: Arrays) -> dict[str, np.ndarray]:
    """Standard scores. A feature is held to its range in training, as far from all examples a kernel would
    give the mean rating, even to the longest sentence or the rarest word."""
    scores = {}
    for name, view in views.items():
        lowest, highest, mean, deviation = model[f"{name}_summary"]
        scores[name] = np.nan_to_num((view.clip(lowest, highest) - mean) / deviation).astype(np.float32)
    return scores


def _block(views: Arrays, start: int) -> Arrays:
    return {name: view[start : start + BLOCK] for name, view in views.items()}


def _measured(views: Arrays) -> np.ndarray:
    return np.hstack([view for name, view in views.items() if name != "vectors"])


def _kernel(model: Arrays, views: Arrays, recipe: Recipe) -> np.ndarray:
    distances = {}
    for name, rows in views.items():
        own, seen = (np.einsum("ij,ij->i", each, each) for each in (rows, model[name]))
        distances[name] = (own[:, None] + seen - 2 * rows @ model[name].T) / rows.shape[1]
    return np.sum([weight * np.exp(-gamma * distances[name]) for name, weight, gamma in recipe.kernels], 0)


def _forest(features: np.ndarray, ratings: np.ndarray) -> dict[str, np.ndarray]:
    """The nodes of all the trees, end to end. Both children of a leaf are the leaf itself."""
    from sklearn.ensemble import ExtraTreesRegressor  # slow to import, and a cached model needs none of it

    forest = ExtraTreesRegressor(TREES, min_samples_leaf=3, max_features=0.3, random_state=0)
    trees = [tree.tree_ for tree in forest.fit(features, ratings).estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [
        root + np.where(tree.feature < 0, range(tree.node_count), [tree.children_left, tree.children_right])
        for root, tree in zip(roots, trees, strict=True)
    ]
    return {
        "roots": roots,
        "children": np.hstack(children),
        "columns": np.concatenate([tree.feature.clip(0) for tree in trees]),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "values": np.concatenate([tree.value.ravel() for tree in trees]),
    }


def _walk(model: Arrays, features: np.ndarray) -> np.ndarray:
    """The mean value of the leaves that each example reaches."""
    nodes = np.tile(model["roots"], (len(features), 1))
    while True:
        right = np.take_along_axis(features, model["columns"][nodes], 1) > model["thresholds"][nodes]
        following = model["children"][right.astype(int), nodes]
        if np.array_equal(following, nodes):
            return model["values"][nodes].mean(1)
        nodes = following
