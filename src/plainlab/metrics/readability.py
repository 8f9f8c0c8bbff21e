"""The Flesch-Kincaid grade level (FKGL): higher is harder. Nothing here downloads anything."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version

import numpy as np

from plainlab.metrics.checks import checked_texts
from plainlab.metrics.ngrams import ratio
from plainlab.text import sentences

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=".*(pkg_resources|declare_namespace)")
    import textstat

SYLLABLE_SOURCE = f"textstat-{version('textstat')}"


@lru_cache(maxsize=1 << 18)
def syllables(word: str) -> int:
    """A word's syllables by textstat's hyphenation patterns, which cover any word. Punctuation has none."""
    return textstat.syllable_count(word)


def _counts(text: str) -> tuple[int, int, int]:
    sizes = list(map(syllables, text.split()))
    words = len(sizes) - sizes.count(0)
    return (len(sentences(text)) if words else 0), words, sum(sizes)


def fkgl_statistics(texts: Sequence[str]) -> np.ndarray:
    """Each text's sentences, words and syllables."""
    return np.array([_counts(text) for text in checked_texts("texts", texts)], np.int32)


def fkgl_formula(statistics: np.ndarray) -> np.ndarray:
    """FKGL of the counts on the last axis, and NaN where there is no word."""
    sentence_count, words, syllable_count = np.moveaxis(statistics, -1, 0)
    return 0.39 * ratio(words, sentence_count, np.nan) + 11.8 * ratio(syllable_count, words, np.nan) - 15.59


def fkgl(texts: Sequence[str]) -> float:
    """The grade of all the texts together. No sentence runs from one text into the next."""
    return float(fkgl_formula(fkgl_statistics(texts).sum(axis=0)))


def grades(texts: Sequence[str]) -> np.ndarray:
    """The grade of each text, and NaN for a text with no word."""
    return fkgl_formula(fkgl_statistics(texts)) if len(texts) else np.zeros(0)


def textstat_fkgl(text: str) -> float:
    """textstat's own grade. It ends a sentence at every full stop, drops short ones, and rounds."""
    return float(textstat.flesch_kincaid_grade(text))
