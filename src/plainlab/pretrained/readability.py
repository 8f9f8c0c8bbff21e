"""How hard a text is to read, learned from people's ratings of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from plainlab.data.difficulty import Rated
from plainlab.errors import unknown
from plainlab.metrics.checks import checked_texts
from plainlab.metrics.formulas import SIGNATURE, is_familiar, rarity, words
from plainlab.metrics.ngrams import ratio
from plainlab.metrics.readability import syllables
from plainlab.pretrained import regression
from plainlab.pretrained.layers import ROBERTA, SMALL, Encoders, describe, token_counts, vectors
from plainlab.text import sentences

# RoBERTa adds 0.001 to Pearson's r and makes rating four times slower, which only a GPU hides.
ENCODERS: dict[str, Encoders] = {
    "sample": (SMALL,),
    "workshop": (SMALL,),
    "full": (SMALL,),
    "paper": (SMALL, ROBERTA),
}
RECIPE = regression.Recipe((("sentence", 1, 0.15), ("vectors", 0.5, 0.25)), tree_share=0.5)
NUMBER_RARITY = 2  # any number is as plain as a common word


@dataclass(frozen=True, repr=False)
class ReadabilityModel:
    arrays: regression.Arrays
    encoders: Encoders
    signature: str

    def rate(self, texts: Sequence[str]) -> np.ndarray:
        """Each English text's rating, higher being harder. A text with no word gets NaN.

        A text is rated by sentence, and a sentence counts by its words, so that headings weigh little.
        """
        texts = checked_texts("texts", texts)
        parts = [(place, part) for place, text in enumerate(texts) for part in sentences(text) if words(part)]
        if not parts:
            return np.full(len(texts), np.nan)
        places, sources = zip(*parts, strict=True)
        ratings = regression.predict(self.arrays, _views(sources, self.encoders), RECIPE)
        sizes = np.array([len(words(source)) for source in sources])
        totals = np.bincount(places, sizes * ratings, len(texts))
        return ratio(totals, np.bincount(places, sizes, len(texts)), np.nan)


def train_readability(data: Rated, profile: str = "full") -> ReadabilityModel:
    """The model of `data.train`, cached. The profile chooses the encoders that read the sentences."""
    if profile not in ENCODERS:
        raise unknown("profile", profile, ENCODERS)
    encoders = ENCODERS[profile]
    sources, ratings = list(data.train["source"]), data.train["rating"].to_numpy(float)
    signature = f"{regression.METHOD}|train:{len(sources)}|{describe(encoders)}|{SIGNATURE}"
    views = partial(_views, sources, encoders)
    arrays = regression.trained("readability", [sources, signature], views, ratings, RECIPE)
    return ReadabilityModel(arrays, encoders, signature)


def _views(sources: Sequence[str], encoders: Encoders) -> regression.Arrays:
    features = list(map(_features, sources, token_counts(sources, encoders).mean(1)))
    return {"sentence": np.array(features), "vectors": vectors(sources, encoders)}


def _features(source: str, tokens: float) -> list[float]:
    own = words(source)
    rarities = np.array([NUMBER_RARITY if word.isdigit() else rarity(word) for word in own])
    letters, beats = np.array([(len(word), syllables(word)) for word in own]).T
    counts = [
        *(len(own), len(source), tokens, len(set(map(str.lower, own))), beats.sum(), (beats >= 3).sum()),
        *((rarities > limit).sum() for limit in (3, 3.5, 4, 4.5, 5, 6, 7)),
        sum(not is_familiar(word) for word in own),
        sum(word[1:] != word[1:].lower() for word in own),  # abbreviations
        sum(word.isdigit() for word in own),
        sum(word.istitle() for word in own[1:]),  # names
        *(source.count(sign) for sign in ",(-;%"),
        tokens / len(own),
    ]
    rarest = sorted([*rarities, 0, 0, 0, 0], reverse=True)[:5]
    spread = [rarities.mean(), rarities.std(), letters.mean(), letters.max(), beats.mean()]
    return [*np.log1p(counts), *rarest, *spread]
