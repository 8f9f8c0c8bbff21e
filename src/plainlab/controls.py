"""Four numbers that say how an output differs from its source. A model trained on them takes orders."""

import re
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from plainlab.metrics.formulas import rarity
from plainlab.text import sentences

WORD = re.compile(r"\w+")


class Controls(NamedTuple):
    length: float = 1.0  # the output's characters, over the source's
    rewriting: float = 0.0  # the share of the output's words that are new or have moved
    difficulty: float = 1.0  # the rarity of the output's words, over the source's
    splitting: float = 0.0  # sentences added

    def steps(self) -> list[int]:
        """The place of each control's nearest value in `LEVELS`."""
        return [int(np.abs(own - value).argmin()) for own, value in zip(LEVELS.values(), self, strict=True)]

    def rounded(self) -> "Controls":
        return Controls(*(float(own[step]) for own, step in zip(LEVELS.values(), self.steps(), strict=True)))

    def tokens(self) -> list[str]:
        return [f"<{name}={value:g}>" for name, value in self.rounded()._asdict().items()]


# The values that a model can be given. Each is a token.
LEVELS = {
    "length": np.linspace(0.3, 1.4, 23).round(3),
    "rewriting": np.linspace(0, 0.8, 17).round(3),
    "difficulty": np.linspace(0.7, 1.2, 21).round(3),
    "splitting": np.arange(3.0),
}
TOKENS = [f"<{name}={value:g}>" for name, values in LEVELS.items() for value in values]


def _difficulty(words: list[str]) -> float:
    """The root mean square, which a few rare words move more than many common ones."""
    return float(np.sqrt(np.mean([rarity(word) ** 2 for word in words]))) if words else 1.0


def measure(source: str, output: str) -> Controls:
    """The controls that describe this rewriting."""
    before, after = WORD.findall(source.lower()), WORD.findall(output.lower())
    return Controls(
        len(output) / max(len(source), 1),
        1 - LCSseq.similarity(before, after) / max(len(after), 1),
        _difficulty(after) / _difficulty(before),
        len(sentences(output)) - len(sentences(source)),
    )
