"""The classic readability formulas beside FKGL, and word rarity. Nothing here downloads anything."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.metadata import version

import numpy as np
import pandas as pd
from wordfreq import zipf_frequency

from plainlab.metrics.ngrams import ratio
from plainlab.metrics.readability import SYLLABLE_SOURCE, fkgl_formula, fkgl_statistics, syllables, textstat

SIGNATURE = f"higher:harder|syllables:{SYLLABLE_SOURCE}|wordfreq:{version('wordfreq')}"
COMMONEST = 8  # on the Zipf scale, where "the" has 7.7 and an unknown word 0

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_ENDINGS = {"'s": "", "s": "", "es": "", "ies": "y", "ied": "y", "ier": "y", "iest": "y"}


def readability(texts: Sequence[str]) -> pd.DataFrame:
    """A row for each text: fkgl, flesch, smog, dale_chall and word_rarity. A text with no word gets NaN.

    Higher is harder, except that `flesch`, the reading ease, runs the other way. `word_rarity` is the
    words' mean distance below the top of the Zipf scale: one more means ten times rarer.
    """
    counts = fkgl_statistics(texts)
    sentences, word_count, syllable_count = counts.T
    long_words = np.array([sum(syllables(word) >= 3 for word in text.split()) for text in texts])
    pieces = [words(text) for text in texts]
    sizes = np.array(list(map(len, pieces)))
    unfamiliar = 100 * ratio(
        np.array([sum(not is_familiar(word) for word in each) for each in pieces]), sizes, np.nan
    )
    length = ratio(word_count, sentences, np.nan)
    return pd.DataFrame(
        {
            "fkgl": fkgl_formula(counts),
            "flesch": 206.835 - 1.015 * length - 84.6 * ratio(syllable_count, word_count, np.nan),
            "smog": 1.043 * np.sqrt(30 * ratio(long_words, sentences, np.nan)) + 3.1291,
            "dale_chall": 0.1579 * unfamiliar + 0.0496 * length + 3.6365 * (unfamiliar > 5),
            "word_rarity": ratio(np.array([sum(map(rarity, each)) for each in pieces]), sizes, np.nan),
        }
    )


def hardness(texts: Sequence[str]) -> pd.DataFrame:
    """`readability` with every column running one way: `flesch` becomes `flesch_negated`."""
    table = readability(texts)
    return table.assign(flesch=-table["flesch"]).rename(columns={"flesch": "flesch_negated"})


def words(text: str) -> list[str]:
    """The words and numbers, with hyphenated ones in their parts, as word lists have them."""
    return _WORD.findall(text.replace("’", "'"))


@lru_cache(maxsize=1 << 18)
def rarity(term: str) -> float:
    """From about 0 for "the" to 8 for a word that wordfreq has never seen in English."""
    return COMMONEST - zipf_frequency(term, "en")


@lru_cache(maxsize=1 << 18)
def is_familiar(word: str) -> bool:
    """Whether it is a number, one of Dale and Chall's 3,000 easy words, or a regular form of one."""
    return word.isdigit() or any(textstat.is_easy_word(form, 0) for form in _forms(word.lower()))


def _forms(word: str) -> Iterator[str]:
    yield word
    for ending, restored in _ENDINGS.items():
        if word.endswith(ending):
            yield word.removesuffix(ending) + restored
    if found := re.fullmatch(r"(.{2,})(?:ed|ing|er|est)", word):
        yield from (found[1], found[1] + "e", re.sub(r"(.)\1$", r"\1", found[1]))
