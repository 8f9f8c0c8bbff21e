"""BERTScore (Zhang et al. 2020): each token is matched with the most similar token of another text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from plainlab.pretrained import embedding
from plainlab.pretrained.backend import identity, pretrained, transformers
from plainlab.pretrained.comparing import Case, Metric, texts_of
from plainlab.pretrained.layers import Layers

STANDARD = Layers("FacebookAI/roberta-large", 17)
MAX_TOKENS = 510


@cache
def encoder(layers: Layers) -> embedding.Encoder:
    tokenizer = pretrained(transformers.AutoTokenizer, layers.model)
    return embedding.reader(layers.model, tokenizer, "mean", MAX_TOKENS, depth=layers.depth)


def token_vectors(texts: Sequence[str], layers: Layers) -> dict[str, np.ndarray]:
    """Each text's unit vectors by [token, width], the start and end marks among them."""
    model = encoder(layers)
    rows = embedding.tokens(model, [f" {text.strip()}".rstrip() for text in texts])
    found = embedding.each_row(model, rows, lambda states: states / np.linalg.norm(states, axis=1)[:, None])
    return dict(zip(texts, found, strict=True))


def matches(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each token of each text, its cosine with its best match in the other. An empty text has a 0."""
    if min(len(first), len(second)) <= 2:
        return np.zeros(1), np.zeros(1)
    cosines = first @ second.T
    return cosines[1:-1].max(1), cosines[:, 1:-1].max(0)


@dataclass(frozen=True, eq=False)
class BertScore(Metric):
    layers: Layers

    def compare(self, cases: list[Case]) -> list[list[list[float]]]:
        vectors = token_vectors(texts_of([case._replace(source="") for case in cases]), self.layers)
        return [
            [[100 * float(matches(vectors[o], vectors[r])[0].mean()) for r in references] for o in outputs]
            for _, outputs, references in cases
        ]


def load(layers: Layers = STANDARD) -> BertScore:
    """BERTScore's precision, from 0 to 100, with no idf weights and no rescaling."""
    weights = f"{layers.model}@{identity(layers.model)[-8:]},layer:{layers.depth},{encoder(layers).signature}"
    return BertScore("bertscore", f"bertscore|precision|{weights}|idf:no|rescaled:no", layers)
