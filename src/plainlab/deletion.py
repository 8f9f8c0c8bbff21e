"""Which sentences a lay summary leaves out: a logistic regression on their words and places."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from plainlab.data.alignment import whole_sentences
from plainlab.errors import unknown
from plainlab.metrics.checks import checked_texts
from plainlab.rules import LEVELS

FEWEST = 20  # dropped sentences, and kept ones, to learn from

_vectoriser = partial(TfidfVectorizer, ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+|^")


def _features(
    vectors: TfidfVectorizer, texts: Sequence[str], places: np.ndarray, counts: np.ndarray
) -> sparse.csr_matrix:
    where = np.column_stack([np.eye(5)[5 * places // counts], np.log(counts), places == 0])
    return sparse.hstack([vectors.transform(texts), where / 2], format="csr")


@dataclass(frozen=True)
class Deleter:
    """Plain lists, so that it is saved as JSON."""

    terms: list[str]
    rarities: list[float]  # the terms' inverse document frequencies
    weights: list[float]  # of the terms, and then of the place
    bias: float

    @classmethod
    def fit(cls, aligned: pd.DataFrame) -> "Deleter | None":
        """From the rows of `alignment.align`. None if too few sentences were dropped, or too few kept."""
        dropped = np.array([not references for references in aligned["references"]])
        if min(dropped.sum(), len(dropped) - dropped.sum()) < FEWEST:
            return None
        vectors = _vectoriser(min_df=3).fit(aligned["source"])
        features = _features(vectors, list(aligned["source"]), *aligned[["place", "count"]].to_numpy().T)
        model = LogisticRegression(solver="liblinear", random_state=0).fit(features, dropped)
        terms = vectors.get_feature_names_out().tolist()
        return cls(terms, vectors.idf_.tolist(), model.coef_[0].tolist(), float(model.intercept_[0]))

    @cached_property
    def _vectors(self) -> TfidfVectorizer:
        vectors = _vectoriser(vocabulary=self.terms)
        vectors.idf_ = np.array(self.rarities)
        return vectors

    def chances(self, sentences: Sequence[str]) -> np.ndarray:
        """For each sentence of one document, the probability that it is left out."""
        places, counts = np.arange(len(sentences)), np.full(len(sentences), len(sentences))
        return special.expit(_features(self._vectors, sentences, places, counts) @ self.weights + self.bias)

    def kept(self, sentences: Sequence[str], threshold: float) -> list[str]:
        """The sentences under the threshold. Never fewer than a third of them, which a summary needs."""
        if not sentences:
            return []
        chances = self.chances(sentences)
        safe = np.sort(chances)[(len(sentences) - 1) // 3]
        return [
            text
            for text, chance in zip(sentences, chances, strict=True)
            if chance < threshold or chance <= safe
        ]


def kept_sentences(
    texts: Sequence[str], level: str, deleter: Deleter | None, threshold: float
) -> list[list[str]]:
    """The sentences of each text that are not dropped. Only "documents" lose any."""
    if level not in LEVELS:
        raise unknown("level", level, LEVELS)
    parts = list(map(whole_sentences, checked_texts("texts", texts)))
    return [deleter.kept(own, threshold) for own in parts] if level == "documents" and deleter else parts


def joined(parts: Sequence[Sequence[str]], outputs: "pd.Series[str]") -> list[str]:
    """Each text from the outputs of its sentences."""
    return [" ".join(outputs[sentence] for sentence in own) for own in parts]
