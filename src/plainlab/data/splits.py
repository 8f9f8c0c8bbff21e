"""Training, validation and test pairs that share no text.

A table of pairs has the columns id, source and references (a list for each source).
"""

import hashlib
from dataclasses import dataclass, field

import pandas as pd

from plainlab.errors import PlainlabError
from plainlab.text import match_key

FEWEST_TO_SPLIT = 20


def no_pairs() -> pd.DataFrame:
    return pd.DataFrame(columns=["id", "source", "references"])


@dataclass(frozen=True)
class Splits:
    """A data set, under the name that its scores get."""

    name: str
    test: pd.DataFrame
    train: pd.DataFrame = field(default_factory=no_pairs)
    valid: pd.DataFrame = field(default_factory=no_pairs)
    lender: str | None = None  # the data set that `train` and `valid` come from, if it is another

    @property
    def trained_on(self) -> str:
        return self.lender or self.name

    def sizes(self) -> pd.DataFrame:
        """The rows and the words in each part."""
        parts = {"train": self.train, "valid": self.valid, "test": self.test}
        rows = [
            {"dataset": self.name if name == "test" else self.trained_on, "split": name, "rows": len(part)}
            | _words("source", list(part["source"]))
            | _words("reference", [text for texts in part["references"] for text in texts])
            for name, part in parts.items()
            if len(part)
        ]
        return pd.DataFrame(rows)


def _words(side: str, texts: list[str]) -> dict[str, float]:
    words = " ".join(texts).lower().split()
    return {f"words a {side}": round(len(words) / max(len(texts), 1), 1), f"{side} types": len(set(words))}


def _texts(pairs: pd.DataFrame) -> list[list[str]]:
    return [
        [source, *references] for source, references in zip(pairs["source"], pairs["references"], strict=True)
    ]


def _keys(pairs: pd.DataFrame) -> list[set[str]]:
    return [{match_key(text) or text for text in texts} for texts in _texts(pairs)]


def without_leaks(pairs: pd.DataFrame, *held_out: pd.DataFrame) -> pd.DataFrame:
    """The pairs that share no text with the held-out ones, whatever the case, spacing and punctuation."""
    taken = set().union(*(keys for part in held_out for keys in _keys(part)))
    return pairs.loc[[taken.isdisjoint(keys) for keys in _keys(pairs)]].reset_index(drop=True)


def word_runs(text: str, size: int) -> list[tuple[str, ...]]:
    """Every run of so many words, in lower case and without punctuation."""
    words = "".join(char if char.isalnum() else " " for char in text.lower()).split()
    return list(zip(*(words[start:] for start in range(size)), strict=False))


def has_near_copy(pairs: pd.DataFrame, others: pd.DataFrame, words: int = 8) -> list[bool]:
    """For each pair, whether it shares a run of so many words with one of the others, on either side."""
    taken = {run for texts in _texts(others) for text in texts for run in word_runs(text, words)}
    return [not all(taken.isdisjoint(word_runs(text, words)) for text in texts) for texts in _texts(pairs)]


def without_overlap(pairs: pd.DataFrame, held_out: pd.DataFrame, words: int = 8) -> pd.DataFrame:
    """The pairs that share no run of so many words with a held-out text: no edited copy of one."""
    return pairs.loc[[not near for near in has_near_copy(pairs, held_out, words)]].reset_index(drop=True)


def rank(id_: object) -> bytes:
    """An id's place in an order that is random, but the same in every run and every data set."""
    return hashlib.sha256(str(id_).encode()).digest()


def take(pairs: pd.DataFrame, count: int | None) -> pd.DataFrame:
    """So many pairs, or all for None, in their order. The choice is random, but the same in every run."""
    if count is None or count >= len(pairs):
        return pairs
    ranks = list(map(rank, pairs["id"]))
    chosen = sorted(range(len(pairs)), key=ranks.__getitem__)[:count]
    return pairs.iloc[sorted(chosen)].reset_index(drop=True)


def hold_out(pairs: pd.DataFrame, count: int, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pairs that remain, and `count` held-out ones. `name` says where the pairs came from."""
    held = take(pairs, max(count, 1))
    rest = without_leaks(pairs, held)
    if len(rest) < max(len(held), 2):
        raise PlainlabError(
            f"{name} is too small to split: of {len(pairs)} usable pairs, {len(rest)} would be left to train "
            "on once the held-out ones and their duplicates are removed. Add pairs that differ."
        )
    return rest, held


def split(
    pairs: pd.DataFrame, name: str, origin: str, test: pd.DataFrame | None = None, most: int = 1000
) -> Splits:
    """Hold out a tenth for testing, unless `test` is given, and a tenth for validation; `most` at most."""
    if len(pairs) < FEWEST_TO_SPLIT:
        raise PlainlabError(
            f"{origin} is too small to split: it has {len(pairs)} pairs. Give at least {FEWEST_TO_SPLIT}."
        )
    count = min(most, len(pairs) // 10)
    rest, test = hold_out(pairs, count, origin) if test is None else (without_leaks(pairs, test), test)
    train, valid = hold_out(rest, min(count, most // 2), f"{origin}, less the texts to test on,")
    return Splits(name, test, train, valid)


def flatten(pairs: pd.DataFrame) -> list[tuple[str, str]]:
    """A (source, reference) for each reference."""
    return [(source, reference) for source, *references in _texts(pairs) for reference in references]
