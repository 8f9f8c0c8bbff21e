"""Texts as unit vectors, by a sentence-embedding model. On a CPU, (Ro)BERT(a) runs in 8-bit integers."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from plainlab.batches import batched, pad
from plainlab.cache import cached
from plainlab.errors import PlainlabError
from plainlab.pretrained import int8
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers
from plainlab.progress import progress

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CHUNK = 512  # texts that are cached together
WORTH_CACHING = 20_000  # characters
Rows = list[list[int]]


@dataclass(frozen=True)
class Encoder:
    tokenizer: Any
    states: Callable[[Rows], np.ndarray]  # [text, token, width]
    pooling: str
    max_tokens: int
    width: int
    batch_tokens: int
    threads: int
    signature: str


def _settings(name: str, file: str) -> Any:
    try:
        return json.loads(Path(transformers.utils.cached_file(name, file)).read_bytes())
    except (OSError, ValueError):
        raise PlainlabError(
            f"{name} has no readable {file}. Name a model saved by sentence-transformers, such as {MINILM}."
        ) from None


def _pooling(name: str) -> str:
    """How the model makes one vector of its tokens' states."""
    steps = {module["type"].rpartition(".")[2] for module in _settings(name, "modules.json")}
    found = _settings(name, "1_Pooling/config.json")
    modes = [key.split("_")[2] for key, value in found.items() if key.startswith("pooling_mode_") and value]
    mode = found.get("pooling_mode", "+".join(modes))
    if mode not in ("mean", "cls") or steps - {"Transformer", "Pooling", "Normalize"}:
        raise PlainlabError(f"{name} does not end in plain mean or CLS pooling. Name a model that does.")
    return mode


def _in_floats(name: str, **shape: int) -> Callable[[Rows], np.ndarray]:
    network = pretrained(transformers.AutoModel, name, dtype=torch.float32, **shape).to(DEVICE).eval()

    @torch.inference_mode()
    def states(rows: Rows) -> np.ndarray:
        tokens = torch.from_numpy(pad(rows, -1)).to(DEVICE)
        return network(tokens.clamp(min=0), attention_mask=tokens >= 0).last_hidden_state.cpu().numpy()

    return states


def _in_integers(name: str, **shape: int) -> Callable[[Rows], np.ndarray]:
    def convert(folder: Path) -> None:
        int8.write(
            pretrained(transformers.AutoModel, name, dtype=torch.float32, **shape), name, folder / "int8"
        )

    folder = cached("int8-encoder", [identity(name), shape, ctranslate2.__version__], convert)
    engine = int8.load(ctranslate2.Encoder, folder / "int8")
    return lambda rows: np.asarray(engine.forward_batch(rows).last_hidden_state)


@cache
def load(name: str, quantise: bool = True) -> Encoder:
    """A model by hub name or folder. Without `quantise` it keeps its 32-bit weights, as on a GPU."""
    config = pretrained(transformers.AutoConfig, name)
    tokenizer = pretrained(transformers.AutoTokenizer, name)
    most = _settings(name, "sentence_bert_config.json").get("max_seq_length") or tokenizer.model_max_length
    return reader(name, tokenizer, _pooling(name), min(most, config.max_position_embeddings), quantise)


def reader(
    name: str, tokenizer: Any, pooling: str, max_tokens: int, quantise: bool = True, depth: int | None = None
) -> Encoder:
    """Any encoder, whether or not sentence-transformers saved it, or its first `depth` layers."""
    config = pretrained(transformers.AutoConfig, name)
    shape = pooling, max_tokens, config.hidden_size
    layers = {"num_hidden_layers": depth} if depth else {}
    if quantise and DEVICE == "cpu" and config.model_type in ("bert", "roberta"):
        threads = torch.get_num_threads()
        return Encoder(tokenizer, _in_integers(name, **layers), *shape, 400, threads, "int8")
    return Encoder(
        tokenizer, _in_floats(name, **layers), *shape, 1024 if DEVICE == "cpu" else 32_768, 1, "float32"
    )


def _batches(encoder: Encoder, rows: Rows) -> Iterator[list[int]]:
    """Indices, the longest rows first. In 8 bits only rows of one length go together, as padding would
    change their rounding, and so make a text's vector depend on its neighbours."""
    order = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
    for _, group in groupby(order, lambda index: encoder.signature == "int8" and len(rows[index])):
        left = list(group)
        while left:
            size = max(1, encoder.batch_tokens // len(rows[left[0]]))
            yield left[:size]
            left = left[size:]


def tokens(encoder: Encoder, texts: list[str]) -> Rows:
    """Each text's first `max_tokens` tokens."""
    options = {"truncation": True, "max_length": encoder.max_tokens, "split_special_tokens": True}
    return encoder.tokenizer(texts, return_attention_mask=False, **options).input_ids


def encode(encoder: Encoder, texts: list[str]) -> np.ndarray:
    """A unit vector for each text."""
    vectors = summed_states(encoder, tokens(encoder, texts))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def each_row(encoder: Encoder, rows: Rows, keep: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
    """For each row, what `keep` makes of its states by [token, width]."""
    found = {}

    def fill(batch: list[int]) -> None:
        for index, states in zip(batch, encoder.states([rows[index] for index in batch]), strict=True):
            found[index] = keep(states[: len(rows[index])])

    with ThreadPoolExecutor(encoder.threads) as pool:
        list(pool.map(fill, _batches(encoder, rows)))
    return [found[index] for index in range(len(rows))]


def summed_states(encoder: Encoder, rows: Rows) -> np.ndarray:
    """For each row, the sum of its tokens' states, or under CLS pooling the first one's."""
    sums = each_row(encoder, rows, lambda states: states[: None if encoder.pooling == "mean" else 1].sum(0))
    return np.array(sums, np.float32).reshape(len(rows), encoder.width)


def _save(encoder: Encoder, texts: list[str], folder: Path) -> None:
    np.save(folder / "vectors.npy", encode(encoder, texts))


def embed(texts: Sequence[str], model: str = MINILM) -> np.ndarray:
    """`encode`, with long lists cached in chunks: a call resumes, and texts added at the end cost little."""
    if isinstance(texts, str):
        raise PlainlabError("Pass a list of texts, not one string.")
    encoder, key = load(model), _identity(model)
    vectors = np.empty((len(texts), encoder.width), np.float32)
    with progress(f"Embedding with {Path(model).name}", total=len(texts)) as bar:
        for number, chunk in enumerate(batched(list(texts), CHUNK)):
            if sum(map(len, chunk)) < WORTH_CACHING:
                found = encode(encoder, chunk)
            else:
                folder = cached("vectors", [key, encoder.signature, chunk], partial(_save, encoder, chunk))
                found = np.load(folder / "vectors.npy")
            vectors[number * CHUNK : number * CHUNK + len(chunk)] = found
            bar.update(len(chunk))
    return vectors


_identity = cache(identity)
