"""A term tagger that is trained on marked sentences, saved, reloaded and run on raw text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from safetensors.numpy import load_file, save_file

from plainlab import saved, text
from plainlab.batches import batched
from plainlab.cache import cached, cached_batches
from plainlab.errors import PlainlabError
from plainlab.pretrained import span_network, word_vectors
from plainlab.pretrained.backend import DEVICE, torch
from plainlab.pretrained.finetuning import best_epoch
from plainlab.pretrained.span_network import Example, Mention
from plainlab.pretrained.word_vectors import Encoder
from plainlab.storage import sha256
from plainlab.terms.spotting import for_readers
from plainlab.terms.words import Span, words

LONGEST = 200  # words and marks that are tagged at once
HEADS = "heads.safetensors"


class Recipe(NamedTuple):
    encoders: Sequence[Encoder]
    epochs: int


_ONE = Recipe([Encoder("sentence-transformers/all-MiniLM-L6-v2", [(1, 3), (4, 6)])], epochs=12)
_THREE = Recipe(
    [
        Encoder("sentence-transformers/all-mpnet-base-v2", [(5, 8)]),
        Encoder("FacebookAI/roberta-base", [(5, 8)]),
        Encoder("intfloat/e5-small-v2", [(3, 7), (8, 12)]),
    ],
    epochs=14,
)
RECIPES = {"workshop": _ONE, "full": _THREE, "paper": _THREE}


@dataclass(frozen=True)
class Tagger:
    """A saved model, with its encoders. The weights stay on disk until it runs."""

    dataset: str  # what it was trained on
    encoders: list[Encoder]
    best_epoch: int
    history: pd.DataFrame  # epoch, seconds, learning_rate, loss, valid_loss, valid_f1
    folder: Path


def train(dataset: str, training: pd.DataFrame, valid: pd.DataFrame, recipe: Recipe, seed: int = 0) -> Tagger:
    """Train on tables of source, spans and kinds, or take the model from the cache."""
    rows = pd.concat([training, valid])[["source", "spans", "kinds"]].to_numpy().tolist()
    stores = [word_vectors.stored(encoder, [row[0] for row in rows]) for encoder in recipe.encoders]

    def make(folder: Path) -> None:
        vectors = zip(*map(word_vectors.read, stores), strict=True)
        examples = [Example._make([*row, own]) for row, own in zip(rows, vectors, strict=True)]
        heads, history = span_network.learn(
            examples[: len(training)], examples[len(training) :], recipe.epochs, seed, folder / ".epoch.pt"
        )
        save_file({name: value.cpu().numpy() for name, value in heads.state_dict().items()}, folder / HEADS)
        for place, encoder in enumerate(recipe.encoders):
            for part in word_vectors.load(encoder):
                part.save_pretrained(folder / f"encoder-{place}")
        details = {"dataset": dataset, "encoders": recipe.encoders, "seed": seed}
        saved.describe(folder, saved.SPOTTER, history, best_epoch=best_epoch(history, "valid_f1"), **details)

    key = [dataset, rows, len(training), [store.name for store in stores], recipe, seed, saved.FORMAT]
    return load(cached("term-tagger", key, make, span_network.learn))


def load(folder: Path | str) -> Tagger:
    """A saved model."""
    found = saved.description(Path(folder), saved.SPOTTER)
    encoders = [Encoder(*encoder) for encoder in found["encoders"]]
    return Tagger(found["dataset"], encoders, found["best_epoch"], found["history"], Path(folder))


def spot(model: Tagger, sentences: Sequence[str]) -> list[list[Span]]:
    """The terms to show a reader, as character spans: none is generic, and rules fill the gaps."""
    return for_readers(sentences, _tag(model, sentences))


def entities(model: Tagger, sentences: Sequence[str]) -> list[list[Span]]:
    """All that SciERC would mark, mentions such as "it" and "approach" included. These are what it scores."""
    return [[(start, end) for start, end, _ in own] for own in _tag(model, sentences)]


def _tag(model: Tagger, sentences: Sequence[str]) -> list[list[Mention]]:
    if isinstance(sentences, str):
        raise PlainlabError("The sentences must be a list of texts. Put a single text in a list.")
    encoders = [Encoder(str(model.folder / f"encoder-{at}"), e.bands) for at, e in enumerate(model.encoders)]

    @cache  # not loaded at all if the outputs are in the cache
    def networks() -> tuple[Any, list[tuple[Any, Any]]]:
        weights = {name: torch.from_numpy(value) for name, value in load_file(model.folder / HEADS).items()}
        heads = torch.nn.ModuleList(
            span_network.head(len(weights[f"{at}.mean"])) for at in range(len(encoders))
        )
        heads.load_state_dict(weights)
        return heads.to(DEVICE).eval(), list(map(word_vectors.load, encoders))

    def run(batch: list[str]) -> list[list[Mention]]:
        heads, loaded = networks()
        vectors = [word_vectors.encode(e, *parts, batch) for e, parts in zip(encoders, loaded, strict=True)]
        return span_network.mentions(heads, batch, vectors)

    stretches = [list(_stretches(sentence)) for sentence in sentences]
    distinct = sorted({piece for own in stretches for _, piece in own}, key=lambda piece: (len(piece), piece))
    batches = batched(distinct, word_vectors.BATCH)
    outputs = cached_batches("term-tags", sha256(model.folder / HEADS), batches, run, "Finding terms")
    found = dict(zip(distinct, outputs, strict=True))
    return [
        [
            (offset + start, offset + end, generic)
            for offset, piece in own
            for start, end, generic in found[piece]
        ]
        for own in stretches
    ]


def _stretches(source: str) -> Iterator[tuple[int, str]]:
    """Where each sentence of a text starts, and its words. One that is too long comes in parts."""
    offset = 0
    for sentence in text.sentences(source):
        offset = source.index(sentence, offset)
        for spans in batched(words(sentence), LONGEST):
            # Line breaks and other odd spaces become plain ones, which keeps every offset.
            piece = "".join(" " if sign.isspace() else sign for sign in sentence[spans[0][0] : spans[-1][1]])
            yield offset + spans[0][0], piece
        offset += len(sentence)
