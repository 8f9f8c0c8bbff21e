import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge

from plainlab.pretrained import regression

KERNELS = (("features", 1, 0.6), ("vectors", 0.5, 0.4))
RANDOM = np.random.default_rng(0)
SEEN = {"features": RANDOM.normal(5, 3, (70, 3)), "vectors": RANDOM.normal(size=(70, 4))}
UNSEEN = {name: (view[:20] + view[20:40]) / 2 for name, view in SEEN.items()}
RATINGS = np.sin(SEEN["features"][:, 0] / 3) + SEEN["vectors"][:, 1]


def standard(views, name):
    return (views[name] - SEEN[name].mean(0)) / SEEN[name].std(0)


def predicted(kernels, tree_share, views=UNSEEN):
    recipe = regression.Recipe(kernels, tree_share)
    return regression.predict(regression.fit(SEEN, RATINGS, recipe), views, recipe)


def test_the_kernel_part_equals_scikit_learns_in_any_blocks(monkeypatch):
    monkeypatch.setattr(regression, "BLOCK", 16)
    peer = KernelRidge(regression.RIDGE, kernel="rbf", gamma=0.6 / 3)
    peer.fit(standard(SEEN, "features"), RATINGS - RATINGS.mean())
    expected = peer.predict(standard(UNSEEN, "features")) + RATINGS.mean()
    assert predicted(KERNELS[:1], 0) == pytest.approx(expected, abs=1e-4)


def test_the_trees_as_arrays_equal_scikit_learns():
    peer = ExtraTreesRegressor(regression.TREES, min_samples_leaf=3, max_features=0.3, random_state=0)
    expected = peer.fit(standard(SEEN, "features"), RATINGS).predict(standard(UNSEEN, "features"))
    assert predicted(KERNELS, 1) == pytest.approx(expected, abs=1e-6)


def test_a_missing_feature_is_the_mean_and_an_extreme_one_the_limit():
    features = SEEN["features"]
    rows = np.array([np.full(3, np.nan), features.mean(0), np.full(3, 1e9), features.max(0)])
    missing, mean, extreme, limit = predicted(KERNELS, 0.5, {"features": rows, "vectors": np.zeros((4, 4))})
    assert [missing, extreme] == pytest.approx([mean, limit], abs=1e-5)
