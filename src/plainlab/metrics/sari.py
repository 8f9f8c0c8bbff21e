"""SARI (Xu et al. 2016): how well an output adds, keeps and deletes the n-grams that the references do."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from plainlab.errors import unknown
from plainlab.metrics.checks import checked_references, checked_texts
from plainlab.metrics.ngrams import (
    Examples,
    Ngrams,
    Tokens,
    given_tokens,
    in_chunks,
    ngrams,
    ratio,
    tokens_13a,
)

VARIANTS = ("easse", "xu", "huggingface")
ORDERS = 4


class Sari(NamedTuple):
    """SARI and the three parts that it is the mean of, from 0 to 100."""

    sari: float
    add: float
    keep: float
    delete: float


def sari(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    variant: str = "easse",
    tokenise: bool = True,
) -> Sari:
    """A system's SARI. Xu's own script is `variant="xu", tokenise=False`."""
    (statistics,) = sari_statistics(sources, [outputs], references, variant, tokenise)
    return Sari(*sari_formula(statistics.sum(axis=0), variant).tolist())


def sentence_sari(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    variant: str = "easse",
    tokenise: bool = True,
) -> np.ndarray:
    """Each example's SARI. The "easse" variant pools counts, so the mean of these is not its `sari`."""
    (statistics,) = sari_statistics(sources, [outputs], references, variant, tokenise)
    return sari_formula(statistics, variant)[:, 0]


def sari_statistics(
    sources: Sequence[str],
    systems: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    variant: str = "easse",
    tokenise: bool = True,
) -> np.ndarray:
    """Statistics by [system, example]. Any sum of them over examples goes into `sari_formula`."""
    if variant not in VARIANTS:
        raise unknown("SARI variant", variant, VARIANTS)
    sources = checked_texts("sources", sources)
    systems = [checked_texts("outputs", outputs, len(sources)) for outputs in systems]
    references = checked_references(references, len(sources))
    examples = ([*texts, *own] for *texts, own in zip(sources, *systems, references, strict=True))
    return in_chunks(partial(_statistics, systems=len(systems), variant=variant, tokenise=tokenise), examples)


def sari_formula(statistics: np.ndarray, variant: str = "easse") -> np.ndarray:
    """SARI, add, keep and delete along the last axis."""
    if variant == "easse":
        counts = statistics.reshape(*statistics.shape[:-1], ORDERS, 3, 3)
        correct, chosen, wanted = np.moveaxis(counts, -1, 0)
        parts = 100 * ratio(2 * correct, chosen + wanted).mean(axis=-2)
    else:
        parts = 100 * statistics[..., :3] / statistics[..., 3:]
    return np.concatenate([parts.mean(axis=-1, keepdims=True), parts], axis=-1)


def pairwise_sari(source: str, texts: Sequence[str]) -> np.ndarray:
    """SARI of text i with text j as its one reference, at [i, j]."""
    orders = []
    for grams in ngrams([[source, *texts]], partial(_tokens, variant="easse", tokenise=True), ORDERS):
        counts = grams.counts[1:]
        orders.append([_counts(grams, _edits(grams.counts[0], output, counts, 1)) for output in counts])
    return sari_formula(np.concatenate(orders, axis=-1))[:, :, 0, 0]


def _tokens(texts: Sequence[str], variant: str, tokenise: bool) -> Tokens:
    texts = [text.lower() for text in texts]
    if not tokenise:
        return given_tokens([text.split(None if variant == "easse" else " ") for text in texts])
    tokens = tokens_13a(texts)
    if variant == "easse":
        return tokens
    # The other scripts split on single spaces, which gives an empty text one empty token.
    blanks = tokens.lengths.cumsum()[tokens.lengths == 0]
    ids = np.insert(tokens.ids, blanks, tokens.ids.max(initial=0) + 1)
    return Tokens(ids, np.maximum(tokens.lengths, 1))


class _Edit(NamedTuple):
    """For each n-gram, how often the output makes an edit and how often the references do."""

    chosen: np.ndarray
    wanted: np.ndarray

    @property
    def correct(self) -> np.ndarray:
        return np.minimum(self.chosen, self.wanted)


def _edits(
    source: np.ndarray, output: np.ndarray, references: np.ndarray, k: np.ndarray | int
) -> list[_Edit]:
    """Add, keep and delete, from the counts in the source, the output and all k references together."""
    new, source = source == 0, k * source
    keep = _Edit(np.minimum(source, k * output), np.minimum(source, references))
    add = _Edit(new & (output > 0), new & (references > 0))
    return [add, keep, _Edit(source - keep.chosen, source - keep.wanted)]


def _counts(grams: Ngrams, edits: list[_Edit]) -> np.ndarray:
    totals = [grams.total(values) for edit in edits for values in (edit.correct, edit.chosen, edit.wanted)]
    return np.stack(np.broadcast_arrays(*totals), axis=-1)


def _parts(grams: Ngrams, edits: list[_Edit], references: np.ndarray, variant: str) -> np.ndarray:
    """Add, keep and delete for each example, as the two sentence-level scripts define them."""
    empty = 1.0 if variant == "huggingface" else 0.0

    def of_sums(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        return ratio(grams.total(top), grams.total(bottom), empty)

    def of_ratios(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        return of_sums(ratio(top, bottom), bottom > 0)

    def f1(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
        return ratio(2 * precision * recall, precision + recall)

    add, keep, delete = edits
    keep_recall = of_sums if variant == "huggingface" else of_ratios
    parts = [
        f1(of_sums(add.correct, add.chosen), of_sums(add.correct, add.wanted)),
        f1(of_ratios(keep.correct, keep.chosen), keep_recall(keep.correct, keep.wanted)),
        of_ratios(np.maximum(delete.chosen - references, 0), delete.chosen),
    ]
    return np.stack([*parts, np.ones_like(parts[0])], axis=-1)


def _statistics(examples: Examples, systems: int, variant: str, tokenise: bool) -> np.ndarray:
    k = np.array([len(example) - 1 - systems for example in examples], np.int32)
    orders = []
    for grams in ngrams(examples, partial(_tokens, variant=variant, tokenise=tokenise), ORDERS, 1 + systems):
        references = grams.counts[-1]
        edits = _edits(grams.counts[0], grams.counts[1:-1], references, k.repeat(grams.distinct))
        orders.append(
            _counts(grams, edits) if variant == "easse" else _parts(grams, edits, references, variant)
        )
    return np.concatenate(orders, axis=-1) if variant == "easse" else np.sum(orders, axis=0)
