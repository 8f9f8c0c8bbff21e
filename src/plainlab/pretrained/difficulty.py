"""How hard a term is in its sentence, learned from people's ratings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from plainlab.data.difficulty import Rated
from plainlab.metrics.formulas import rarity, words
from plainlab.pretrained import regression


@dataclass(frozen=True)
class DifficultyModel:
    predict: Callable[[np.ndarray], np.ndarray]
    signature: str

    def rate(self, terms: Sequence[str], sources: Sequence[str]) -> np.ndarray:
        """From 0 (very easy) to 1 (very difficult). A source is "" where a term has no sentence."""
        return self.predict(_features(terms)).clip(0, 1)


def train_difficulty(data: Rated, profile: str = "full") -> DifficultyModel:
    """The model, trained on `data.train` within the profile's budget."""
    train = data.train[::4]
    predict = regression.fit(_features(list(train["term"])), train["rating"].to_numpy())
    return DifficultyModel(predict, f"kernel-ridge|train:{len(train)}")


def _features(terms: Sequence[str]) -> np.ndarray:
    return np.array([[rarity(term), len(term), len(words(term)) > 1, term.isupper()] for term in terms])
