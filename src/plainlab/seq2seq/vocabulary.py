"""Words to indices and back."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from plainlab.data import spelling

SPECIAL = ["<pad>", "<start>", "<end>", "<unknown>"]
PAD, START, END, UNKNOWN = range(len(SPECIAL))


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    lower: bool

    @classmethod
    def fit(cls, texts: Iterable[str], size: int | None = None, lower: bool = False) -> "Vocabulary":
        """The `size` commonest words of the texts, or all of them."""
        counts = Counter(word for text in texts for word in spelling.words(text.lower() if lower else text))
        return cls(SPECIAL + [word for word, _ in counts.most_common(size)], lower)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, text: str) -> list[int]:
        return [
            self._indices.get(word, UNKNOWN) for word in spelling.words(text.lower() if self.lower else text)
        ]

    def decode(self, indices: Iterable[int]) -> str:
        return spelling.join([self.words[index] for index in indices if index >= len(SPECIAL)])
