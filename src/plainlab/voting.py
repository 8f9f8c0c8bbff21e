"""MBR against the references that people would write, as foreseen from the candidates' votes.

Plain MBR takes each candidate for a reference, with one vote each. Here a logistic regression, fitted on
validation sentences, learns what each prompt's vote is worth: how likely a reference is to hold an n-gram,
given which candidates hold it. A candidate's utility is its SARI against those likelihoods.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from plainlab.metrics.checks import checked_references, has_word
from plainlab.metrics.formulas import rarity
from plainlab.metrics.ngrams import TOKENISER
from plainlab.metrics.sari import ORDERS, sari_formula

STRENGTH = 10  # of the penalty on the weights
Gram = tuple[str, ...]


class Ballot(NamedTuple):
    """The n-grams of a source and its candidates."""

    grams: list[Gram]
    held: np.ndarray  # by [candidate, n-gram]
    is_old: np.ndarray  # whether the source has it
    clues: np.ndarray  # by [n-gram, clue]: the candidates' votes, and then the rest


def _grams(text: str) -> set[Gram]:
    words = TOKENISER(text.lower()).split()
    return {tuple(words[at : at + n]) for n in range(1, ORDERS + 1) for at in range(len(words) - n + 1)}


def _ballot(source: str, pool: Sequence[str]) -> Ballot:
    old, written = _grams(source), list(map(_grams, pool))
    grams = sorted(old.union(*written)) or [("",)]
    held = np.array([[gram in own for gram in grams] for own in written], float)
    is_old = np.array([gram in old for gram in grams])
    support = dict(zip(grams, held.mean(0), strict=True))
    of_sentence = [np.log1p(len(old)) / 3, (held @ is_old).mean() / max(len(old), 1)]

    def describe(gram: Gram) -> list[float]:
        rarities = [rarity(word) / 4 * word.isalpha() for word in gram]
        return [
            *(len(gram) == n for n in range(1, ORDERS + 1)),
            *(max(rarities), sum(rarities) / len(gram)),
            *(any(map(str.isdigit, "".join(gram))), not all(map(str.isalnum, gram))),
            min(support[(word,)] for word in gram),
            sum((word,) in old for word in gram) / len(gram),
            *of_sentence,
        ]

    return Ballot(grams, held, is_old, np.hstack([held.T, list(map(describe, grams))]))


def _statistics(ballot: Ballot, wanted: np.ndarray) -> np.ndarray:
    """Each candidate's statistics for `sari_formula`, if references hold the n-grams with these chances."""
    orders, old, columns = np.array(list(map(len, ballot.grams))), ballot.is_old, []
    edits = [(~old, ballot.held, wanted), (old, ballot.held, wanted), (old, 1 - ballot.held, 1 - wanted)]
    for order in range(1, ORDERS + 1):
        for concerned, chosen, liked in edits:  # add, keep, delete
            own = concerned & (orders == order)
            columns += [chosen @ (liked * own), chosen @ own, np.full(len(chosen), liked @ own)]
    return np.stack(columns, axis=-1)


@dataclass(frozen=True)
class Voting:
    prompts: list[str]
    keep: LogisticRegression
    add: LogisticRegression
    corpus: np.ndarray  # the validation sentences' statistics

    def weights(self) -> pd.DataFrame:
        """What each prompt's vote adds to the log-odds that a reference keeps an n-gram, or adds one."""
        votes = {name: getattr(self, name).coef_[0, : len(self.prompts)] for name in ("keep", "add")}
        return pd.DataFrame(votes, pd.Index(self.prompts, name="prompt"))

    def expected(self, source: str, pool: Sequence[str]) -> np.ndarray:
        """Each candidate's expected SARI, and NaN if it has no word. They come in the order of `prompts`.

        SARI pools counts over a corpus, so a sentence is scored as one more in the validation corpus.
        """
        ballot = _ballot(source, pool)
        chances = (model.predict_proba(ballot.clues)[:, 1] for model in (self.keep, self.add))
        values = sari_formula(self.corpus + _statistics(ballot, np.where(ballot.is_old, *chances)))[:, 0]
        return np.where(list(map(has_word, pool)), values, np.nan)


def _regression(clues: np.ndarray, shares: np.ndarray) -> LogisticRegression:
    """Each row counts as a yes and a no, by its share. One even row keeps it defined where there is none."""
    clues, shares = np.vstack([clues, np.zeros(clues.shape[1])]), np.append(shares, 0.5)
    answers = np.repeat([1, 0], len(clues))
    model = LogisticRegression(C=1 / STRENGTH, max_iter=1000)
    return model.fit(np.vstack([clues, clues]), answers, np.concatenate([shares, 1 - shares]))


def fit(candidates: pd.DataFrame, references: Sequence[Sequence[str]]) -> Voting:
    """From validation sentences: `candidates` has a row for each source, and a column for each prompt."""
    ballots = list(map(_ballot, candidates.index, candidates.to_numpy().tolist()))
    wanted = []
    for ballot, own in zip(ballots, checked_references(references, len(ballots)), strict=True):
        shares = np.mean([[gram in grams for gram in ballot.grams] for grams in map(_grams, own)], axis=0)
        wanted.append(np.where(ballot.is_old, shares, shares > 0))  # as SARI counts them
    clues, shares = np.vstack([ballot.clues for ballot in ballots]), np.concatenate(wanted)
    is_old = np.concatenate([ballot.is_old for ballot in ballots])
    keep, add = (_regression(clues[rows], shares[rows]) for rows in (is_old, ~is_old))
    corpus = np.sum([found.mean(0) for found in map(_statistics, ballots, wanted)], axis=0)
    return Voting(list(candidates.columns), keep, add, corpus)
