"""The paper's choice among a term's definitions: the one that agrees best with the others, by BLEU."""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS
from sacrebleu.metrics import BLEU

STOP_WORDS = frozenset(STOPWORDS_EN_PLUS)  # NLTK's English list, with nothing to download

_BLEU = BLEU(tokenize="none", effective_order=True)  # a short definition may have no 4-gram


def preprocess(text: str) -> str:
    """Lower case, no punctuation, no stop words, and Porter stems."""
    words = [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in STOP_WORDS]
    return " ".join(Stemmer.Stemmer("porter").stemWords(words))


def pairwise_bleu(candidates: Sequence[str]) -> np.ndarray:
    """BLEU of each preprocessed candidate (row) against each other one (column). The diagonal is 0."""
    texts = [preprocess(candidate) for candidate in candidates]
    table = np.zeros((len(texts), len(texts)))
    for row, column in permutations(range(len(texts)), 2):
        table[row, column] = _BLEU.sentence_score(texts[row], [texts[column]]).score
    return table


def by_bleu(candidates: Sequence[str]) -> str:
    """The candidate with the highest total BLEU against the others. A tie goes to the shorter."""
    totals = pairwise_bleu(candidates).sum(axis=1).round(9)  # the order of adding must not break a tie
    return candidates[min(range(len(candidates)), key=lambda at: (-totals[at], len(candidates[at])))]


def first(candidates: Sequence[str]) -> str:
    """The baseline: whichever candidate the glossary lists first."""
    return candidates[0]
