"""A network with its vocabularies: trained once, saved, reloaded and run on text."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from plainlab import pieces, saved
from plainlab.batches import batched
from plainlab.cache import cached, cached_batches
from plainlab.data import spelling
from plainlab.data.splits import Splits, flatten
from plainlab.errors import PlainlabError
from plainlab.saved import TAGGER, TRANSLATOR
from plainlab.seq2seq.backend import keras
from plainlab.seq2seq.decoding import by_position, greedy
from plainlab.seq2seq.networks import EncoderDecoder
from plainlab.seq2seq.training import Example, Recipe, fit
from plainlab.seq2seq.vocabulary import END, UNKNOWN, Vocabulary
from plainlab.storage import sha256

TOKENS_A_BATCH = 12_000


@dataclass(frozen=True)
class Model:
    name: str
    dataset: str  # what it was trained on
    network: keras.Model
    source: Vocabulary
    target: Vocabulary
    recipe: Recipe
    pairs: int  # how many were short enough to train on
    history: pd.DataFrame
    folder: Path


def fits(text: str, recipe: Recipe) -> bool:
    """Whether a text is short enough for a model."""
    return len(spelling.words(text.lower())) < recipe.max_length  # one place is the end token's


def train_model(name: str, build: Callable[[int, int], keras.Model], data: Splits, recipe: Recipe) -> Model:
    """Train `build(source_words, target_words)`, or take it from the cache if that was done before."""
    train_pairs, valid_pairs = (
        [pair for pair in flatten(part) if all(text.strip() and fits(text, recipe) for text in pair)]
        for part in (data.train, data.valid)
    )
    if not (train_pairs and valid_pairs):
        raise PlainlabError(
            f"{data.trained_on} has {len(train_pairs)} training and {len(valid_pairs)} validation pairs "
            f"under {recipe.max_length} tokens. Raise the length limit, or give shorter texts."
        )
    source = Vocabulary.fit((pair[0] for pair in train_pairs), recipe.vocabulary, lower=True)
    target = Vocabulary.fit((pair[1] for pair in train_pairs), recipe.vocabulary, recipe.lower_targets)
    keras.utils.set_random_seed(recipe.seed)
    network = build(len(source), len(target))
    end = [END] if isinstance(network, EncoderDecoder) else []

    def encode(pairs: list[tuple[str, str]]) -> list[Example]:
        return [(source.encode(first) + end, target.encode(second) + end) for first, second in pairs]

    def make(folder: Path) -> None:
        if not network.built:
            network.build((None, None))
        label = f"Training {name} on {data.trained_on}"
        history = fit(network, encode(train_pairs), encode(valid_pairs), recipe, folder / ".epoch.npz", label)
        network.save(folder / "network.keras")
        details = {
            "name": name,
            "dataset": data.trained_on,
            "pairs": len(train_pairs),
            "recipe": asdict(recipe),
        }
        vocabularies = {"source": asdict(source), "target": asdict(target)}
        saved.describe(folder, TRANSLATOR if end else TAGGER, history, **details, **vocabularies)

    architecture = _unnamed(keras.saving.serialize_keras_object(network))
    key = [name, data.trained_on, architecture, asdict(recipe), train_pairs, valid_pairs]
    return load(cached("keras-model", key, make))


def _unnamed(config: Any) -> Any:
    """A Keras config less the names and object ids, which differ from one process to the next."""
    if isinstance(config, dict):
        return {
            key: _unnamed(value) for key, value in config.items() if key not in ("name", "shared_object_id")
        }
    return [_unnamed(item) for item in config] if isinstance(config, list | tuple) else config


def load(folder: Path | str, kinds: Sequence[str] = (TAGGER, TRANSLATOR)) -> Model:
    """A saved model. Keras's safe mode refuses a file that holds code."""
    folder = Path(folder)
    found = saved.description(folder, *kinds)
    try:
        network = keras.saving.load_model(folder / "network.keras", compile=False, safe_mode=True)
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise PlainlabError(f"Could not load the model in {folder}: {error}") from None
    source, target = Vocabulary(**found["source"]), Vocabulary(**found["target"])
    recipe, history = Recipe(**found["recipe"]), found["history"]
    return Model(
        found["name"], found["dataset"], network, source, target, recipe, found["pairs"], history, folder
    )


def generate(model: Model, texts: Sequence[str]) -> tuple[list[str], list[bool]]:
    """One output for each text, and whether it ran into the length limit. Long texts are split."""
    length = model.recipe.max_length

    def decode(batch: list[str]) -> list[tuple[str, bool]]:
        sources = [model.source.encode(text) for text in batch]
        if isinstance(model.network, EncoderDecoder):
            decoded = greedy(model.network, [[*source, END] for source in sources], length)
        else:
            decoded = by_position(model.network, sources, length)
        return [(model.target.decode(tokens), cut) for tokens, cut in decoded]

    def decode_all(short: list[str]) -> list[tuple[str, bool]]:
        batches = batched(short, max(1, TOKENS_A_BATCH // length))
        return cached_batches("keras-outputs", sha256(model.folder), batches, decode, f"Running {model.name}")

    return pieces.rewrite(texts, lambda text: fits(text, model.recipe), decode_all)


def check_direction(model: Model, pairs: pd.DataFrame) -> None:
    """Refuse pairs whose references, and not their sources, are in the language that the model reads."""
    sides = [model.source.encode(" ".join(side)) for side in zip(*flatten(pairs), strict=True)]
    unknown = [side.count(UNKNOWN) / max(len(side), 1) for side in sides]
    if unknown and unknown[0] > unknown[1] + 0.2:
        raise PlainlabError(
            f"The model was trained on {model.dataset}. It knows {1 - unknown[0]:.0%} of the sources' words "
            f"and {1 - unknown[1]:.0%} of the references', so it goes the other way. Change `direction`."
        )
