"""A network with its vocabularies: trained once, saved and reloaded.

Nothing here imports decoding, so a change to that leaves the trained models in the cache.
"""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from plainlab import saved
from plainlab.cache import cached
from plainlab.data import spelling
from plainlab.data.splits import Splits, flatten
from plainlab.errors import PlainlabError
from plainlab.saved import TAGGER, TRANSLATOR
from plainlab.seq2seq.backend import keras
from plainlab.seq2seq.networks import EncoderDecoder
from plainlab.seq2seq.recipe import Recipe, Search
from plainlab.seq2seq.subwords import TAGS, Subwords
from plainlab.seq2seq.tasks import Example, Task, epoch
from plainlab.seq2seq.training import fit
from plainlab.seq2seq.vocabulary import END, SPECIAL, Vocabulary
from plainlab.storage import sha256

Pairs = list[tuple[str, str]]
Tokens = Vocabulary | Subwords


@dataclass(frozen=True)
class Model:
    name: str
    dataset: str  # what it was trained on
    network: keras.Model
    source: Tokens
    target: Tokens
    languages: list[str]  # that it can be told to write, in the order of their tags
    recipe: Recipe
    pairs: int  # how many were short enough to train on
    history: pd.DataFrame
    folder: Path
    language: str | None = None  # which of its languages it writes unless it is told another

    def fits(self, text: str) -> bool:
        """Whether a text is short enough. One place is the end token's."""
        return len(self.source.encode(text)) < self.recipe.max_length


def train_model(
    name: str,
    build: Callable[[int, int], keras.Model],
    data: Splits | Sequence[Task],
    recipe: Recipe,
    start: Model | None = None,
) -> Model:
    """Train `build(source_words, target_words)`, or take it from the cache if that was done before.

    With `start`, training goes on from that model's weights, and keeps its vocabulary and its tags.
    """
    tasks = [Task(data)] if isinstance(data, Splits) else list(data)
    dataset = "+".join(dict.fromkeys(task.data.trained_on for task in tasks))
    train, valid = ([_whole(getattr(task.data, part)) for task in tasks] for part in ("train", "valid"))
    if not any(train):
        raise PlainlabError(f"{dataset or 'The list of tasks'} has no pairs to train on.")
    if start:
        own = "subwords", "case_marks", "vocabulary", "lower_targets"
        recipe = replace(recipe, **{setting: getattr(start.recipe, setting) for setting in own})
    source, target = (start.source, start.target) if start else _vocabularies(train, recipe)
    known = start.languages if start else []
    languages = list(dict.fromkeys([*known, *(task.language for task in tasks if task.language)]))
    keras.utils.set_random_seed(recipe.seed)
    network = build(len(source), len(target))
    decoder = isinstance(network, EncoderDecoder)
    _check(network, tasks, languages, recipe, start)

    def encode(task: Task, pairs: Pairs) -> list[Example]:
        ending = [TAGS[languages.index(task.language)] if task.language else END] * decoder
        sides = ((source.encode(first), target.encode(second)) for first, second in pairs)
        fitting = (pair for pair in sides if all(0 < len(side) < recipe.max_length for side in pair))
        return [(first + ending, second + [END] * decoder) for first, second in fitting]

    def make(folder: Path) -> None:
        examples = [(task, encode(task, pairs)) for task, pairs in zip(tasks, train, strict=True)]
        checks = [each for task, pairs in zip(tasks, valid, strict=True) for each in encode(task, pairs)]
        count = sum(len(own) for _, own in examples)
        if not (count and checks):
            raise PlainlabError(
                f"{dataset} has {count} training and {len(checks)} validation pairs "
                f"under {recipe.max_length} tokens. Raise the length limit, or give shorter texts."
            )
        if not network.built:
            network.build((None, None))
        if start:
            network.set_weights(start.network.get_weights())
        if decoder and network.tied and not (network.copying or any(task.denoising for task in tasks)):
            writable = network.writable.numpy() if start else np.arange(len(target)) < len(SPECIAL)
            writable[list({token for _, own in examples for _, tokens in own for token in tokens})] = True
            network.writable.assign(writable)
        elif decoder and network.tied:
            network.writable.assign(np.ones(len(target)))
        batches = partial(epoch, examples, len(target), recipe, decoder)
        history = fit(
            network, batches, checks, recipe, folder / ".epoch.npz", f"Training {name} on {dataset}"
        )
        network.save(folder / "network.keras")
        details: dict[str, Any] = {"name": name, "dataset": dataset, "pairs": count, "recipe": asdict(recipe)}
        if isinstance(source, Subwords):
            (folder / "subwords.model").write_bytes(source.model)
            details |= {"languages": languages}
        else:
            details |= {"source": asdict(source), "target": asdict(target)}
        saved.describe(folder, TRANSLATOR if decoder else TAGGER, history, format=2, **details)

    architecture = _unnamed(keras.saving.serialize_keras_object(network))
    mix = [[task.language, task.passes, task.denoising] for task in tasks]
    key = [name, dataset, architecture, asdict(recipe), mix, train, valid, start and sha256(start.folder)]
    return load(cached("keras-model", key, make))


def _whole(pairs: pd.DataFrame) -> Pairs:
    return [pair for pair in flatten(pairs) if all(text.strip() for text in pair)]


def _vocabularies(train: list[Pairs], recipe: Recipe) -> tuple[Tokens, Tokens]:
    pairs = [pair for own in train for pair in own]
    if recipe.subwords:
        shared = Subwords.fit((text for pair in pairs for text in pair), recipe.subwords, recipe.case_marks)
        return shared, shared
    pairs = [
        pair for pair in pairs if all(len(spelling.words(text.lower())) < recipe.max_length for text in pair)
    ]
    return (
        Vocabulary.fit((pair[0] for pair in pairs), recipe.vocabulary, lower=True),
        Vocabulary.fit((pair[1] for pair in pairs), recipe.vocabulary, recipe.lower_targets),
    )


def _check(
    network: keras.Model, tasks: list[Task], languages: list[str], recipe: Recipe, start: Model | None
) -> None:
    """Refuse settings that do not go together."""
    decoder, denoising = isinstance(network, EncoderDecoder), any(task.denoising for task in tasks)
    if not decoder and (languages or denoising or recipe.smoothing or recipe.muon_rate):
        raise PlainlabError("Languages, denoising, smoothing and Muon need a network with a decoder.")
    if not recipe.subwords and (languages or denoising or (decoder and (network.tied or network.copying))):
        raise PlainlabError(
            "Tied embeddings, copying, languages and denoising need one vocabulary for both sides. "
            "Set `subwords` in the recipe."
        )
    if languages and not all(task.language for task in tasks):
        raise PlainlabError(f"Give every task a language, as this model is told {', '.join(languages)}.")
    if len(languages) > len(TAGS):
        raise PlainlabError(f"A model can write {len(TAGS)} languages, not {len(languages)}.")
    if not all(task.passes > 0 for task in tasks):
        raise PlainlabError("A task's passes must be above 0. Leave the task out instead.")
    if start:
        ours, theirs = (_unnamed(each.get_config()) for each in (network, start.network))
        if other := [key for key in theirs if "dropout" not in key and ours.get(key) != theirs[key]]:
            raise PlainlabError(
                f"The model in {start.folder} has another {other[0]} ({theirs[other[0]]}). "
                "To start from it, build with its `network.blank`."
            )


def _unnamed(config: Any) -> Any:
    """A Keras config less the names and object ids, which differ from one process to the next."""
    if isinstance(config, dict):
        return {
            key: _unnamed(value) for key, value in config.items() if key not in ("name", "shared_object_id")
        }
    return [_unnamed(item) for item in config] if isinstance(config, list | tuple) else config


def load(folder: Path | str, kinds: Sequence[str] = (TAGGER, TRANSLATOR)) -> Model:
    """A saved model. Keras's safe mode refuses a file that holds code.

    Each setting that format 1 lacks has a default, in the recipe or the network, that acts as format 1 did.
    """
    folder = Path(folder)
    found = saved.description(folder, *kinds)
    recipe = Recipe(**found["recipe"] | {"search": Search(**found["recipe"].get("search", {}))})
    source: Tokens
    target: Tokens
    try:
        network = keras.saving.load_model(folder / "network.keras", compile=False, safe_mode=True)
        if recipe.subwords:
            source = target = Subwords((folder / "subwords.model").read_bytes(), recipe.case_marks)
            source.encode("")
        else:
            source, target = Vocabulary(**found["source"]), Vocabulary(**found["target"])
    except (OSError, RuntimeError, ValueError, zipfile.BadZipFile) as error:
        raise PlainlabError(f"Could not load the model in {folder}: {error}") from None
    described = {key: found[key] for key in ("name", "dataset", "pairs", "history")}
    languages = found.get("languages", [])
    return Model(
        network=network,
        source=source,
        target=target,
        languages=languages,
        language=found.get("language"),
        recipe=recipe,
        folder=folder,
        **described,
    )
