"""Minimum Bayes risk (MBR): choose the candidate that scores best with the others as its references."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from plainlab.errors import PlainlabError, unknown
from plainlab.metrics.checks import checked_texts, has_word
from plainlab.metrics.overlap import pairwise_bleu, pairwise_chrf
from plainlab.metrics.sari import pairwise_sari

# From a source and distinct texts to the score of text i with text j as its reference, at [i, j].
UTILITIES: dict[str, Callable[[str, Sequence[str]], np.ndarray]] = {
    "sari": pairwise_sari,
    "chrf": lambda source, texts: pairwise_chrf(texts),
    "bleu": lambda source, texts: pairwise_bleu(texts),
}
Pools = Sequence[Sequence[str]]  # each source's candidates


class Learned(Protocol):
    def pairwise(self, sources: Sequence[str], pools: Pools) -> list[np.ndarray]: ...


def tables(sources: Sequence[str], pools: Pools, utility: str | Learned = "sari") -> list[np.ndarray]:
    """For each source, candidate i's score with candidate j as its reference; NaN if either has no word."""
    if isinstance(utility, str) and utility not in UTILITIES:
        raise unknown("utility", utility, UTILITIES)
    pools = [checked_texts("candidates", pool) for pool in pools]
    sources = checked_texts("sources", sources, len(pools))
    distinct = [sorted(set(filter(has_word, pool))) or ["none"] for pool in pools]
    if isinstance(utility, str):
        found = list(map(UTILITIES[utility], sources, distinct))
    else:
        found = utility.pairwise(sources, distinct)

    def spread(scores: np.ndarray, texts: list[str], pool: Sequence[str]) -> np.ndarray:
        place = {text: number for number, text in enumerate(texts)}
        places = [place.get(text, -1) for text in pool]
        return np.pad(scores.astype(float), (0, 1), constant_values=np.nan)[np.ix_(places, places)]

    return list(map(spread, found, distinct, pools))


def expected(table: np.ndarray, over: str = "mean") -> np.ndarray:
    """Each candidate's mean score against the others, or its best. Duplicates are votes.

    A candidate with no word gets NaN and is nobody's reference. A lone one is scored against itself.
    """
    if over not in ("mean", "max"):
        raise PlainlabError(f"`over` is mean or max, not {over!r}.")
    written = ~np.isnan(table.diagonal())
    others = written & ~np.eye(len(table), dtype=bool) if written.sum() > 1 else written[None]
    if over == "max":
        values = table.max(1, initial=-np.inf, where=others)
    else:
        values = table.sum(1, where=others) / max(written.sum() - 1, 1)
    return np.where(written, values, np.nan)


def order(values: np.ndarray) -> list[int]:
    """Indices from the highest value down, the first on a tie, and NaN last."""
    return np.argsort(-values.round(9), kind="stable").tolist()


def expected_utilities(
    source: str, candidates: Sequence[str], utility: str | Learned = "sari", over: str = "mean"
) -> np.ndarray:
    """`expected` for one source's candidates, with 0 for one that has no word."""
    return np.nan_to_num(expected(tables([source], [candidates], utility)[0], over))


def rank(
    source: str, candidates: Sequence[str], utility: str | Learned = "sari", over: str = "mean"
) -> list[int]:
    """The candidates' indices, from the one that agrees best with the others."""
    return order(expected(tables([source], [candidates], utility)[0], over))


def choose(
    source: str, candidates: Sequence[str], utility: str | Learned = "sari", over: str = "mean"
) -> int:
    """The index of the best candidate, the first on a tie. An empty one wins only if all are empty."""
    return rank(source, candidates, utility, over)[0]
