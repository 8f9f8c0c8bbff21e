"""BLEU and chrF with sacrebleu's defaults, as statistics for each example that can be summed."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from sacrebleu.metrics import CHRF

from plainlab.metrics.checks import checked_references, checked_texts
from plainlab.metrics.ngrams import Examples, Ngrams, Tokens, characters, in_chunks, ngrams, ratio, tokens_13a

BLEU_ORDERS = 4


def bleu_statistics(systems: Sequence[Sequence[str]], references: Sequence[Sequence[str]]) -> np.ndarray:
    """By [system, example]: the closest reference's length, then (matches, n-grams) for each order."""
    return _collect(_bleu, systems, references)


def chrf_statistics(systems: Sequence[Sequence[str]], references: Sequence[Sequence[str]]) -> np.ndarray:
    """By [system, example]: n-grams (in the output, in its best reference, in both) for each order."""
    return _collect(_chrf, systems, references)


def bleu_formula(statistics: np.ndarray, orders: int = BLEU_ORDERS, sentence: bool = False) -> np.ndarray:
    """BLEU of the statistics on the last axis. A single `sentence` ignores the orders it is too short for."""
    wanted, length = statistics[..., 0], statistics[..., 2]
    matches, totals = statistics[..., 1::2][..., :orders], statistics[..., 2::2][..., :orders]
    smoothed = np.where(matches > 0, matches, 0.5 ** (matches == 0).cumsum(-1))  # sacrebleu's "exp"
    counted = (totals > 0).sum(-1)
    mean = np.exp(ratio(np.log(ratio(smoothed, totals, 1)).sum(-1), counted))
    brevity = np.exp(np.minimum(0, 1 - ratio(wanted, length)))
    return 100 * brevity * mean * (matches.any(-1) & (sentence | (counted == orders)))


def chrf_formula(statistics: np.ndarray) -> np.ndarray:
    """chrF of the statistics on the last axis."""
    output, reference, matches = (statistics[..., column::3] for column in range(3))
    orders = ((output > 0) & (reference > 0)).sum(axis=-1)
    precision = ratio(ratio(matches, output).sum(axis=-1), orders)
    recall = ratio(ratio(matches, reference).sum(axis=-1), orders)
    weight = CHRF.BETA**2
    return 100 * ratio((1 + weight) * precision * recall, weight * precision + recall)


def pairwise_bleu(texts: Sequence[str]) -> np.ndarray:
    """Sentence BLEU of text i with text j as its one reference, at [i, j]."""
    orders = [_all_pairs(grams.counts) for grams in ngrams([texts], _words, BLEU_ORDERS)]
    statistics = np.concatenate([orders[0][..., [1]], *(order[..., [2, 0]] for order in orders)], axis=-1)
    return bleu_formula(statistics, sentence=True)


def pairwise_chrf(texts: Sequence[str]) -> np.ndarray:
    """chrF of text i with text j as its one reference, at [i, j]."""
    orders = [_all_pairs(grams.counts) for grams in ngrams([texts], characters, CHRF.CHAR_ORDER)]
    return chrf_formula(np.concatenate(orders, axis=-1))


def _all_pairs(counts: np.ndarray) -> np.ndarray:
    """`_pairs` for one example's texts among themselves, as one matrix product.

    The lesser of two counts is the number of thresholds that both pass.
    """
    most = counts.max(axis=0, initial=0)
    thresholds = np.arange(most.sum()) - np.repeat(most.cumsum() - most, most)
    passed = (np.repeat(counts, most, axis=1) > thresholds).astype(np.float32)
    totals = counts.sum(axis=1)
    return np.stack(np.broadcast_arrays(totals[:, None], totals, passed @ passed.T), axis=-1)


def _collect(
    statistics: Callable[..., np.ndarray],
    systems: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
) -> np.ndarray:
    references = checked_references(references)
    systems = [checked_texts("outputs", outputs, len(references)) for outputs in systems]
    examples = ([*outputs, *own] for *outputs, own in zip(*systems, references, strict=True))
    return in_chunks(partial(statistics, systems=len(systems)), examples)


def _words(texts: Sequence[str]) -> Tokens:
    return tokens_13a([text.rstrip() for text in texts])


def _present(examples: Examples, systems: int) -> np.ndarray:
    """By [reference, example], whether the example has that many references."""
    widths = np.array([len(example) - systems for example in examples])
    return np.arange(widths.max())[:, None] < widths


def _pairs(grams: Ngrams, outputs: np.ndarray, references: np.ndarray) -> np.ndarray:
    """By [output, reference, example]: the n-grams in the output, in the reference and in both."""
    matches = np.stack([grams.total(np.minimum(output, references)) for output in outputs])
    totals = np.broadcast_arrays(grams.total(outputs)[:, None], grams.total(references), matches)
    return np.stack(totals, axis=-1)


def _bleu(examples: Examples, systems: int) -> np.ndarray:
    columns: list[np.ndarray] = []
    for grams in ngrams(examples, _words, BLEU_ORDERS):
        outputs, references = grams.counts[:systems], grams.counts[systems:]
        if not columns:
            lengths = grams.total(references)
            gaps = lengths - grams.total(outputs)[:, None]
            distances = np.where(_present(examples, systems), abs(gaps + 0.25), np.inf)  # a tie: the shorter
            columns.append(np.take_along_axis(lengths, distances.argmin(axis=1), axis=0))
        columns += [grams.total(np.minimum(outputs, references.max(axis=0))), grams.total(outputs)]
    return np.stack(columns, axis=-1)


def _chrf(examples: Examples, systems: int) -> np.ndarray:
    orders = ngrams(examples, characters, CHRF.CHAR_ORDER)
    pairs = np.concatenate(
        [_pairs(each, each.counts[:systems], each.counts[systems:]) for each in orders], -1
    )
    pairs[..., 0::3] *= pairs[..., 1::3] > 0  # an order that the reference is too short for does not count
    best = np.where(_present(examples, systems), chrf_formula(pairs), -1).argmax(axis=1)
    return np.take_along_axis(pairs, best[:, None, :, None], axis=1)[:, 0]
