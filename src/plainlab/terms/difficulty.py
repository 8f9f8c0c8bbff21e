"""How hard a term is: e (easy), m (medium) or d (difficult)."""

from collections.abc import Iterable, Sequence

import pandas as pd
from wordfreq import zipf_frequency

# On the Zipf scale 3 is once in a million words and 4 is ten times. The limits are round, not tuned.
EASY_FROM = 4.5
MEDIUM_FROM = 3.5

# CompLex's raters chose among very easy (0), easy (0.25), neutral (0.5), difficult and very difficult (1).
# Means of several raters seldom pass 0.5, so the limits come from the training ratings instead: the easier
# half is e, and the hardest quarter is d.
EASY_UP_TO = 0.3
MEDIUM_UP_TO = 0.4


def by_frequency(term: str) -> str:
    """The rarer a term's words are in everyday English, the harder it is."""
    zipf = zipf_frequency(term, "en")
    return "e" if zipf >= EASY_FROM else "m" if zipf >= MEDIUM_FROM else "d"


def by_rating(rating: float) -> str:
    """The difficulty of a rating on CompLex's scale. A sign that has none (NaN) is difficult."""
    return "e" if rating <= EASY_UP_TO else "m" if rating <= MEDIUM_UP_TO else "d"


def with_difficulty(terms: pd.DataFrame, ratings: Iterable[float] | None = None) -> pd.DataFrame:
    """Keep each difficulty that is given, and fill the blanks from a model's ratings or word frequency."""
    found = map(by_frequency, terms["term"]) if ratings is None else map(by_rating, ratings)
    return terms.assign(
        difficulty=[given or own for given, own in zip(terms["difficulty"], found, strict=True)]
    )


def baselines(terms: Sequence[str]) -> dict[str, list[float]]:
    """What a difficulty model must beat, with higher as harder: rarity in everyday English, and length."""
    return {
        "word_frequency": [-zipf_frequency(term, "en") for term in terms],
        "length": [len(term) for term in terms],
    }
