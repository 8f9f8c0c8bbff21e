"""Minimum Bayes risk (MBR): choose the candidate that scores best with the others as its references."""

from collections.abc import Callable, Sequence

import numpy as np

from plainlab.errors import unknown
from plainlab.metrics.checks import checked_texts
from plainlab.metrics.overlap import pairwise_bleu, pairwise_chrf
from plainlab.metrics.sari import pairwise_sari

# From a source and distinct texts to the score of text i with text j as its reference, at [i, j].
UTILITIES: dict[str, Callable[[str, Sequence[str]], np.ndarray]] = {
    "sari": pairwise_sari,
    "chrf": lambda source, texts: pairwise_chrf(texts),
    "bleu": lambda source, texts: pairwise_bleu(texts),
}


def expected_utilities(source: str, candidates: Sequence[str], utility: str = "sari") -> np.ndarray:
    """Each candidate's mean score against each of the others in turn. Duplicates are votes.

    A candidate with no word scores 0 and is nobody's reference. A lone one is scored against itself.
    """
    if utility not in UTILITIES:
        raise unknown("utility", utility, UTILITIES)
    candidates = checked_texts("candidates", candidates)
    written = list(filter(_has_word, candidates))
    if not written:
        return np.zeros(len(candidates))
    texts = sorted(set(written))
    scores = UTILITIES[utility](source, texts)
    votes = np.array([written.count(text) for text in texts]) - (len(written) > 1) * np.eye(len(texts))
    means = dict(zip(texts, np.average(scores, axis=1, weights=votes), strict=True))
    return np.array([means.get(candidate, 0.0) for candidate in candidates])


def choose(source: str, candidates: Sequence[str], utility: str = "sari") -> int:
    """The index of the best candidate, the first on a tie. An empty one wins only if all are empty."""
    utilities = expected_utilities(source, candidates, utility).round(9)
    return int(np.where(list(map(_has_word, candidates)), utilities, -1).argmax())


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))
