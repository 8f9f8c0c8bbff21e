"""Precision, recall and F1 of spans, from 0 to 1. A span counts only if both its ends are right."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from plainlab.errors import PlainlabError
from plainlab.metrics.measures import Measure
from plainlab.metrics.scores import score_rows

Span = tuple[int, int]
Spans = Sequence[Iterable[Span]]  # those of each sentence
Pairs = Sequence[Sequence[tuple[Span, Span | None]]]  # each sentence's short forms, with their long ones

METRICS = ("f1", "precision", "recall")


def score_spans(dataset: str, outputs: Mapping[str, Spans], gold: pd.DataFrame) -> pd.DataFrame:
    """Rows of scores.csv for each system's terms. `gold` has doc_id and spans, and `n` counts abstracts."""
    by_sentence = [pd.DataFrame(counts(found, list(gold["spans"]))) for found in outputs.values()]
    statistics = np.stack([table.groupby(gold["doc_id"].to_numpy()).sum() for table in by_sentence])
    signature = "spans|match:exact|untyped|pooled|resampled:abstracts"
    return score_rows(dataset, list(outputs), [Measure(METRICS, statistics, f1, signature)], "measured")


def score_abbreviations(dataset: str, outputs: Mapping[str, Pairs], gold: pd.DataFrame) -> pd.DataFrame:
    """Rows of scores.csv: the SciAI shared task's macro `f1`, `f1_short`, `f1_long` and their parts.

    The task averages the two precisions and the two recalls, and takes the F1 of those means.
    """
    short, long = (
        np.stack([counts(_forms(found, side), list(gold[form])) for found in outputs.values()])
        for side, form in enumerate(["short", "long"])
    )
    signature = "abbreviations|match:exact|{}|resampled:sentences"
    measures = [Measure(METRICS, np.dstack([short, long]), _macro, signature.format("macro:short,long"))]
    for form, statistics in {"short": short, "long": long}.items():
        names = tuple(f"{metric}_{form}" for metric in METRICS)
        measures.append(Measure(names, statistics, f1, signature.format(f"{form} forms")))
    return score_rows(dataset, list(outputs), measures, "measured")


def counts(outputs: Spans, references: Spans) -> np.ndarray:
    """For each sentence, how many spans are right, how many were found and how many there are to find."""
    if len(outputs) != len(references):
        raise PlainlabError(
            f"There are {len(outputs)} lists of spans for {len(references)} sentences. Give one for each."
        )
    pairs = zip(map(set, outputs), map(set, references), strict=True)
    return np.array([(len(found & gold), len(found), len(gold)) for found, gold in pairs])


def f1(sums: np.ndarray) -> np.ndarray:
    """F1, precision and recall from summed `counts`. To find nothing has a precision of 0."""
    return _with_f1(sums[..., :1] / np.maximum(sums[..., 1:], 1))


def _macro(sums: np.ndarray) -> np.ndarray:
    return _with_f1((f1(sums[..., :3]) + f1(sums[..., 3:]))[..., 1:] / 2)


def _with_f1(both: np.ndarray) -> np.ndarray:
    harmonic = 2 * both.prod(axis=-1, keepdims=True) / np.maximum(both.sum(axis=-1, keepdims=True), 1e-12)
    return np.concatenate([harmonic, both], axis=-1)


def _forms(found: Pairs, side: int) -> Spans:
    return [[span for pair in pairs if (span := pair[side])] for pairs in found]
