"""How hard a term is in its sentence, learned from people's ratings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

import numpy as np
from Stemmer import Stemmer
from wordfreq import get_frequency_dict

from plainlab.data.difficulty import Rated
from plainlab.errors import unknown
from plainlab.metrics.checks import checked_texts
from plainlab.metrics.formulas import SIGNATURE, is_familiar, rarity, words
from plainlab.metrics.readability import syllables
from plainlab.pretrained import regression
from plainlab.pretrained.layers import MPNET, ROBERTA, SMALL, Encoders, describe, token_counts, vectors

ENCODERS: dict[str, Encoders] = {
    "sample": (SMALL,),
    "workshop": (SMALL,),
    "full": (ROBERTA, MPNET),
    "paper": (ROBERTA, MPNET),
}
# The narrow last kernel lets a term's own ratings in other sentences count for that term alone.
RECIPE = regression.Recipe(
    (("term", 1, 0.15), ("context", 0.1, 0.15), ("vectors", 0.5, 0.4), ("vectors", 0.05, 10)), tree_share=0.2
)
FAMILY_WORDS = 100_000  # the commonest words of English, which are grouped by stem
CONTEXT_FEATURES = 13

_stem = Stemmer("english").stemWord


@dataclass(frozen=True, repr=False)
class DifficultyModel:
    arrays: regression.Arrays
    encoders: Encoders
    signature: str

    def rate(self, terms: Sequence[str], sources: Sequence[str]) -> np.ndarray:
        """Each English term's rating, from 0 (very easy) to 1. A term with no letter or digit gets NaN.

        A source is the term's sentence. Where it is "", or lacks the term, an average sentence is assumed.
        """
        if not isinstance(terms, str) and not len(terms):
            return np.zeros(0)
        terms = checked_texts("terms", terms)
        sources = checked_texts("sources", sources, len(terms))
        ratings = np.full(len(terms), np.nan)
        if rated := [place for place, term in enumerate(terms) if words(term)]:
            views = _views([(terms[place], sources[place]) for place in rated], self.encoders)
            ratings[rated] = regression.predict(self.arrays, views, RECIPE)
        return ratings


def train_difficulty(data: Rated, profile: str = "full") -> DifficultyModel:
    """The model of `data.train`, cached. The profile chooses the encoders that read the terms."""
    if profile not in ENCODERS:
        raise unknown("profile", profile, ENCODERS)
    encoders, ratings = ENCODERS[profile], data.train["rating"].to_numpy(float)
    pairs = list(zip(data.train["term"], data.train["source"], strict=True))
    signature = f"{regression.METHOD}|train:{len(pairs)}|{describe(encoders)}|{SIGNATURE}"
    arrays = regression.trained(
        "difficulty", [pairs, signature], partial(_views, pairs, encoders), ratings, RECIPE
    )
    return DifficultyModel(arrays, encoders, signature)


def _views(pairs: list[tuple[str, str]], encoders: Encoders) -> regression.Arrays:
    terms = [term for term, _ in pairs]
    return {
        "term": np.hstack([list(map(_term_features, terms)), np.log(token_counts(terms, encoders))]),
        "context": np.array([_context_features(term, source) for term, source in pairs]),
        "vectors": vectors(terms, encoders),
    }


@cache
def _families() -> tuple[Counter[str], Counter[str]]:
    """How often the words of each stem occur in a billion, and how many they are."""
    uses, members = Counter[str](), Counter[str]()
    for word, frequency in islice(get_frequency_dict("en").items(), FAMILY_WORDS):
        uses[_stem(word)] += round(frequency * 1e9)
        members[_stem(word)] += 1
    return uses, members


def _word_features(word: str) -> list[float]:
    uses, members = (counts[_stem(word.lower())] for counts in _families())
    family_rarity = min(rarity(word), 8 - np.log10(uses + 1))
    size = [rarity(word), family_rarity, np.log1p(members), len(word), syllables(word), is_familiar(word)]
    return [*size, word.isupper(), word.istitle(), word.endswith("s")]


def _term_features(term: str) -> list[float]:
    """The extremes over its words, and its last word, so that a term of any length has the same features."""
    each = np.array(list(map(_word_features, words(term))), float)
    return [len(each) > 1, *each.max(0), *each.min(0)[:6], *each[-1, :6]]


def _context_features(term: str, source: str) -> list[float]:
    uses = list(re.finditer(rf"(?<![^\W_]){re.escape(term)}(?![^\W_])", source, re.IGNORECASE))
    if not uses:
        return [np.nan] * CONTEXT_FEATURES
    start, end = next((use for use in uses if use[0] == term), uses[0]).span()
    own, before, after = words(source), words(source[:start]), words(source[end:])
    rarities = np.array(list(map(rarity, own)))
    features = [np.log(len(own)), rarities.mean(), rarities.max(), (rarities > 5).mean()]
    features += [np.mean(list(map(is_familiar, own))), len(before) / len(own), not before]
    features += [source[:start].endswith("("), len(uses) > 1]
    for neighbour in before[-1:], after[:1]:
        features += [rarity(neighbour[0]), neighbour[0][0].isupper()] if neighbour else [0, False]
    return features
