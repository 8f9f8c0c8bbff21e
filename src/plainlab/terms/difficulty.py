"""How hard a term is: e (easy), m (medium) or d (difficult)."""

import pandas as pd
from wordfreq import zipf_frequency

# On the Zipf scale 3 is once in a million words and 4 is ten times. The limits are round, not tuned.
EASY_FROM = 4.5
MEDIUM_FROM = 3.5


def by_frequency(term: str) -> str:
    """The rarer a term's words are in everyday English, the harder it is."""
    zipf = zipf_frequency(term, "en")
    return "e" if zipf >= EASY_FROM else "m" if zipf >= MEDIUM_FROM else "d"


def with_difficulty(terms: pd.DataFrame) -> pd.DataFrame:
    """Keep each difficulty that is given, and fill the blanks from word frequency."""
    rows = zip(terms["term"], terms["difficulty"], strict=True)
    return terms.assign(difficulty=[given or by_frequency(term) for term, given in rows])
