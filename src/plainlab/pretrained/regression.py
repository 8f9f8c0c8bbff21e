"""Kernel ridge regression on people's ratings, shared by the models of readability and of difficulty."""

from collections.abc import Callable

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import StandardScaler


def fit(features: np.ndarray, ratings: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The function from features to ratings."""
    scaler, mean = StandardScaler().fit(features), ratings.mean()
    ridge = KernelRidge(alpha=0.3, kernel="rbf", gamma=0.15 / features.shape[1])
    ridge.fit(scaler.transform(features), ratings - mean)
    return lambda rows: ridge.predict(scaler.transform(rows)) + mean
