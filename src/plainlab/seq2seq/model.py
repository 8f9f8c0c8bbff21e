"""Running a trained model on text."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache

import numpy as np
import pandas as pd

from plainlab import pieces
from plainlab.batches import batched, pad
from plainlab.cache import cached_batches
from plainlab.data.splits import flatten
from plainlab.errors import PlainlabError, unknown
from plainlab.seq2seq.backend import tf
from plainlab.seq2seq.decoding import Searcher, by_position
from plainlab.seq2seq.encoder_decoder import EncoderDecoder
from plainlab.seq2seq.recipe import Search
from plainlab.seq2seq.subwords import TAGS
from plainlab.seq2seq.trained import Model, load, train_model
from plainlab.seq2seq.vocabulary import END, PAD, UNKNOWN
from plainlab.storage import sha256

__all__ = ["Model", "attention", "check_direction", "generate", "has_attention", "load", "train_model"]

TOKENS_A_BATCH = 12_000  # of a tagger
CANDIDATES_A_BATCH = 400  # of a search

_searcher = lru_cache(maxsize=2)(Searcher)  # tracing takes about a second


def _ending(model: Model, language: str | None) -> int:
    """The token that ends a source: the tag of the language to write, if the model has tags."""
    if not model.languages:
        if language:
            raise PlainlabError(f"The model in {model.folder} goes one way only. Leave out `language`.")
        return END
    language = language or model.language
    if not language and len(model.languages) > 1:
        raise PlainlabError(f"Say which `language` the model should write: {', '.join(model.languages)}.")
    if language and language not in model.languages:
        raise unknown("language", language, model.languages)
    return TAGS[model.languages.index(language) if language else 0]


def generate(
    model: Model, texts: Sequence[str], language: str | None = None, search: Search | None = None
) -> tuple[list[str], list[bool]]:
    """One output for each text, and whether it ran into the length limit. Long texts are split.

    `language` is the one to write, if not the model's own. `search` takes the place of the recipe's.
    """
    length, ending, how = model.recipe.max_length, _ending(model, language), search or model.recipe.search
    decoder = isinstance(model.network, EncoderDecoder)

    def decode(batch: list[str]) -> list[tuple[str, bool]]:
        sources = [model.source.encode(text) for text in batch]
        if decoder:
            searcher = _searcher(model.network, TAGS if model.recipe.subwords else ())
            decoded = searcher([[*source, ending] for source in sources], length, how)
        else:
            decoded = by_position(model.network, sources, length)
        return [(model.target.decode(tokens), cut) for tokens, cut in decoded]

    def decode_all(short: list[str]) -> list[tuple[str, bool]]:
        batches = batched(
            short, max(1, CANDIDATES_A_BATCH // how.beam if decoder else TOKENS_A_BATCH // length)
        )
        key = [sha256(model.folder), ending, asdict(how)]
        return cached_batches("keras-outputs", key, batches, decode, f"Running {model.name}")

    return pieces.rewrite(texts, model.fits, decode_all)


def has_attention(model: Model) -> bool:
    return isinstance(model.network, EncoderDecoder) and model.network.get_config().get("attention", True)


def attention(model: Model, source: str, output: str, language: str | None = None) -> pd.DataFrame:
    """Where the model looks as it writes an output: a row for each of its tokens, a column for each source's.

    These are the weights of the last layer that attends to the source, as the mean of its heads.
    """
    read, written = (
        [*model.source.encode(source), _ending(model, language)],
        [*model.target.encode(output), END],
    )
    if not has_attention(model):
        raise PlainlabError(f"{model.name} has no attention. Choose a model that has.")
    weights = model.network.follow(*(tf.constant([each], tf.int64) for each in (read, written)))["attention"]
    names = model.source.words.copy()
    for tag, name in zip(TAGS, model.languages, strict=False):
        names[tag] = f"<{name}>"
    rows, columns = [model.target.words[token] for token in written], [names[token] for token in read]
    return pd.DataFrame(weights[0].numpy().mean(0), rows, columns)


def check_direction(model: Model, pairs: pd.DataFrame) -> None:
    """Refuse pairs whose references, and not their sources, are in the language that the model reads."""
    sides = [np.array(model.source.encode(" ".join(side)), int) for side in zip(*flatten(pairs), strict=True)]
    if not sides or not all(map(len, sides)):
        return
    if model.languages:  # it knows both sides, so what counts is which way it finds likelier
        _check_tagged(model, pairs)
        return
    if getattr(model.network, "tied", False):  # one vocabulary: what counts is which part of it gets written
        verb, known = "can write", [model.network.writable.numpy()[side].mean() for side in sides]
        lead = known[0] - known[1]
    else:
        verb, known = "knows", [(side != UNKNOWN).mean() for side in sides]
        lead = known[1] - known[0]
    if lead > 0.2:
        raise PlainlabError(
            f"The model was trained on {model.dataset}. It {verb} {known[0]:.0%} of the sources' words "
            f"and {known[1]:.0%} of the references', so it goes the other way. Change `direction`."
        )


def _check_tagged(model: Model, pairs: pd.DataFrame) -> None:
    limit, ending = model.recipe.max_length - 1, _ending(model, None)
    sides = [
        [model.source.encode(text)[:limit] for text in side]
        for side in zip(*flatten(pairs[:50]), strict=True)
    ]

    def loss(sources: list[list[int]], targets: list[list[int]]) -> float:
        batch = [[*each, ending] for each in sources], [[*each, END] for each in targets]
        return float(np.mean(model.network.losses(*(tf.constant(pad(side, PAD)) for side in batch))[1]))

    given, turned = loss(*sides), loss(*sides[::-1])
    if turned < 0.8 * given:
        raise PlainlabError(
            f"The model translates {model.dataset}. Its loss is {given:.1f} on these pairs and {turned:.1f} "
            "with their sides swapped, so it goes the other way. Change `direction`."
        )
