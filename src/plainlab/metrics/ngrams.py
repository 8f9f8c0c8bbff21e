"""N-gram counts for many texts at once: tokens become integers, and sorting does the counting.

An example is a list of texts, such as a source, its outputs and its references. Only the texts of one
example are ever compared, so the same n-gram in two examples is counted apart.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

Examples = Sequence[Sequence[str]]

# The most characters counted at once, and that times the texts in an example: these bound the memory.
CHUNK_CHARACTERS = 150_000
CHUNK_CELLS = 10_000_000

TOKENISER = Tokenizer13a()
# In a word of letters and common punctuation, 13a splits off every sign but the apostrophe and the hyphen.
_PLAIN = re.compile(r"""[a-zA-Z'.,;:!?()"-]+""")
_PLAIN_PIECE = re.compile(r"[a-zA-Z'-]+|.")


class Tokens(NamedTuple):
    """The token ids of several texts, end to end, and how many belong to each text."""

    ids: np.ndarray
    lengths: np.ndarray


class Ngrams(NamedTuple):
    """The n-grams of one order. `counts[i, g]` is how often n-gram g is in the i-th text of its example."""

    counts: np.ndarray
    distinct: np.ndarray  # how many columns each example has

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum values over each example's n-grams, along the last axis."""
        dtype = np.result_type(values, np.int32)
        totals = np.zeros((*values.shape[:-1], len(self.distinct)), dtype)
        filled = self.distinct > 0
        starts = self.distinct.cumsum() - self.distinct
        totals[..., filled] = np.add.reduceat(values, starts[filled], axis=-1, dtype=dtype)
        return totals


def _number(texts: Sequence[Sequence[str]]) -> tuple[Tokens, Iterable[str]]:
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    ids = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(texts)), np.int64, lengths.sum())
    return Tokens(ids, lengths), vocabulary


def given_tokens(texts: Sequence[Sequence[str]]) -> Tokens:
    """Texts that are already split."""
    return _number(texts)[0]


def _split_word(word: str) -> Sequence[str]:
    if word.isalnum():
        return (word,)
    if word[-1] in ".," and word[:-1].isalnum():
        return (word[:-1], word[-1])
    return _PLAIN_PIECE.findall(word) if _PLAIN.fullmatch(word) else TOKENISER(word).split()


def tokens_13a(texts: Sequence[str]) -> Tokens:
    """sacrebleu's 13a tokens. Only the rule on "-" at a line's end spans words: split each word once."""
    words, vocabulary = _number([text.replace("-\n", "").split() for text in texts])
    pieces = given_tokens(list(map(_split_word, vocabulary)))
    sizes = pieces.lengths[words.ids]
    ends = np.concatenate([[0], sizes.cumsum()])
    places = np.arange(ends[-1]) + np.repeat(pieces.lengths.cumsum()[words.ids] - ends[1:], sizes)
    return Tokens(pieces.ids[places], np.diff(ends[words.lengths.cumsum()], prepend=0))


def characters(texts: Sequence[str]) -> Tokens:
    """Each text's characters, without its spaces."""
    texts = ["".join(text.split()) for text in texts]
    ids = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    return Tokens(ids.astype(np.int64), np.fromiter(map(len, texts), np.int64, len(texts)))


def _sort_together(keys: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both in the order of the keys. Packing each pair into one integer is far quicker than argsort."""
    bits = int(places.max(initial=0)).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = keys.argsort()
        return keys[order], places[order]
    packed = np.sort(keys << bits | places)
    return packed >> bits, packed & ((1 << bits) - 1)


def ngrams(
    examples: Examples, split: Callable[[Sequence[str]], Tokens], orders: int, last_row: int | None = None
) -> Iterator[Ngrams]:
    """The counts of each order in turn. An example with fewer texts has zeros in the last rows.

    The texts from `last_row` on are counted together in that row.
    """
    tokens = split(list(chain.from_iterable(examples)))
    widths = np.fromiter(map(len, examples), np.int64, len(examples))
    text_rows = (np.arange(widths.sum()) - np.repeat(widths.cumsum() - widths, widths)).clip(0, last_row)
    rows = np.repeat(text_rows, tokens.lengths)
    places = np.arange(len(tokens.ids))
    room = np.repeat(tokens.lengths.cumsum(), tokens.lengths) - places
    base, width = tokens.ids.max(initial=0) + 1, text_rows.max() + 1

    # An n-gram's id is the rank of (the id of its first n - 1 tokens, its last token). Starting from the
    # example's number keeps each example's n-grams together.
    owners = np.arange(len(examples))
    ids = np.repeat(np.repeat(owners, widths), tokens.lengths)
    for order in range(orders):
        fits = room[places] > order
        places = places[fits]
        keys, places = _sort_together(ids[fits] * base + tokens.ids[places + order], places)
        first = np.diff(keys, prepend=-1) != 0
        ids = first.cumsum() - 1
        owners = owners[keys[first] // base]
        counts = np.bincount(rows[places] * len(owners) + ids, minlength=width * len(owners))
        yield Ngrams(
            counts.astype(np.int32).reshape(width, len(owners)), np.bincount(owners, minlength=len(examples))
        )


def in_chunks(statistics: Callable[[Examples], np.ndarray], examples: Iterable[Sequence[str]]) -> np.ndarray:
    """Join the [system, example, statistic] arrays of a few examples at a time."""
    parts: list[np.ndarray] = []
    chunk: list[Sequence[str]] = []
    size = width = 0
    for example in examples:
        if size > CHUNK_CHARACTERS or size * max(width, len(example)) > CHUNK_CELLS:
            parts.append(statistics(chunk))
            chunk, size, width = [], 0, 0
        chunk.append(example)
        size += sum(map(len, example)) + len(example)
        width = max(width, len(example))
    return np.concatenate([*parts, statistics(chunk)], axis=1)


def ratio(top: np.ndarray, bottom: np.ndarray, empty: float = 0.0) -> np.ndarray:
    """top / bottom, and `empty` where the bottom is 0."""
    result = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), empty, float)
    return np.divide(top, bottom, out=result, where=bottom != 0)
