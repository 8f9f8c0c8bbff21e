"""How hard a text is to read, learned from people's ratings of sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from plainlab.data.difficulty import Rated
from plainlab.metrics.formulas import rarity, words
from plainlab.pretrained import regression
from plainlab.text import sentences


@dataclass(frozen=True)
class ReadabilityModel:
    predict: Callable[[np.ndarray], np.ndarray]
    signature: str

    def rate(self, texts: Sequence[str]) -> np.ndarray:
        """The mean rating of each text's sentences, higher being harder. A text with no word gets NaN."""
        parts = [[part for part in sentences(text) if words(part)] for text in texts]
        return np.array([self.predict(_features(each)).mean() if each else np.nan for each in parts])


def train_readability(data: Rated, profile: str = "full") -> ReadabilityModel:
    """The model, trained on `data.train` within the profile's budget."""
    predict = regression.fit(_features(list(data.train["source"])), data.train["rating"].to_numpy())
    return ReadabilityModel(predict, f"kernel-ridge|train:{len(data.train)}")


def _features(texts: list[str]) -> np.ndarray:
    return np.log1p(
        [[sum(rarity(word) > limit for word in words(text)) for limit in range(8)] for text in texts]
    )
