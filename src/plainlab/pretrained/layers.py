"""Texts as the mean of an encoder's lower layers.

A sentence embedding keeps what a text is about. The lower layers also keep how it is worded, and so predict
ratings of difficulty better.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from plainlab.batches import batched, pad
from plainlab.cache import cached
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers
from plainlab.pretrained.embedding import CHUNK, MINILM, WORTH_CACHING, Encoder, Rows, encode
from plainlab.progress import progress

MAX_TOKENS = 128


class Layers(NamedTuple):
    """So many of a model's first layers."""

    model: str
    depth: int


SMALL = Layers(MINILM, 6)
ROBERTA = Layers("FacebookAI/roberta-base", 6)
MPNET = Layers("sentence-transformers/all-mpnet-base-v2", 12)
Encoders = tuple[Layers, ...]


def describe(encoders: Encoders) -> str:
    """What a signature or a cache key says of the encoders."""
    names = (f"{Path(model).name}@{identity(model)[-8:]},layers:{depth}" for model, depth in encoders)
    return "encoders:" + "+".join(names)


@cache
def _load(layers: Layers) -> Encoder:
    options = {"num_hidden_layers": layers.depth, "dtype": torch.float32}
    network = pretrained(transformers.AutoModel, layers.model, **options).to(DEVICE).eval()

    @torch.inference_mode()
    def states(rows: Rows) -> np.ndarray:
        tokens = torch.from_numpy(pad(rows, -1)).to(DEVICE)
        found = network(tokens.clamp(min=0), attention_mask=tokens >= 0, output_hidden_states=True)
        # The start and end marks would outweigh a term of one token.
        own = pad([[0, *[1] * (len(row) - 2), 0] for row in rows], 0)
        return torch.stack(found.hidden_states).mean(0).cpu().numpy() * own[..., None]

    tokenizer = pretrained(transformers.AutoTokenizer, layers.model)
    return Encoder(tokenizer, states, "mean", MAX_TOKENS, network.config.hidden_size, 1024, 1, "float32")


def _spaced(texts: Sequence[str]) -> list[str]:
    """RoBERTa has other tokens for a word that follows no space."""
    return [f" {text}" for text in texts]


def token_counts(texts: Sequence[str], encoders: Encoders) -> np.ndarray:
    """How many pieces each text is cut into, by [text, encoder]. A rare word has many."""
    options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    pieces = (_load(layers).tokenizer(_spaced(texts), **options).input_ids for layers in encoders)
    return np.array([list(map(len, rows)) for rows in pieces]).T


def vectors(texts: Sequence[str], encoders: Encoders) -> np.ndarray:
    """The encoders' vectors side by side, for texts that hold a word. Those of a long list are cached."""
    return np.hstack([_vectors(texts, layers) for layers in encoders])


def _vectors(texts: Sequence[str], layers: Layers) -> np.ndarray:
    places = {
        text: place for place, text in enumerate(sorted(set(texts), key=lambda text: (len(text), text)))
    }

    def compute() -> np.ndarray:
        chunks = progress(f"Reading with {Path(layers.model).name}", batched(_spaced(list(places)), CHUNK))
        return np.concatenate([encode(_load(layers), chunk) for chunk in chunks])

    if sum(map(len, places)) < WORTH_CACHING:
        found = compute()
    else:
        key = [identity(layers.model), layers.depth, list(places)]
        folder = cached("layer-vectors", key, lambda folder: np.save(folder / "vectors.npy", compute()))
        found = np.load(folder / "vectors.npy")
    return found[[places[text] for text in texts]]
