"""The recommended translator: one Transformer for every direction, sized to its corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from plainlab import saved
from plainlab.cache import cached
from plainlab.data.quality import reads_as_english
from plainlab.data.splits import Splits, flatten
from plainlab.errors import PlainlabError
from plainlab.progress import estimate
from plainlab.seq2seq.model import Model, generate, load, train_model
from plainlab.seq2seq.networks import translator
from plainlab.seq2seq.recipe import TUNED, TUNED_SHAPE, Recipe
from plainlab.seq2seq.subwords import BYTES, TAGS
from plainlab.seq2seq.tasks import Task
from plainlab.storage import sha256

LARGE = 600_000  # words on both sides, from which the larger network pays
WORDS_TO_READ = 5_500_000  # in all the epochs together, unless that takes under 5 or over 15
TOKENS_A_WORD = 1.5


def task(way: Splits, passes: float = 1) -> Task:
    """A direction as a task. Its tag is "eng" into English, and else the last part of its name."""
    sources, references = way.train["source"], (text for _, text in flatten(way.train))
    into_english = reads_as_english(references) and not reads_as_english(sources)
    return Task(way, "eng" if into_english else way.name.rpartition("-")[2], passes)


def sized(tasks: Sequence[Task], epochs: int | None = None) -> tuple[dict[str, Any], Recipe]:
    """The tuned shape and recipe. Less text gets a smaller network and batches, more epochs and dropout."""
    texts = {text for each in tasks for pair in flatten(each.data.train) for text in pair}
    words = max(1, sum(len(text.split()) for text in texts))
    epochs = epochs or min(15, max(5, round(WORDS_TO_READ / words)))
    batch = min(2000, max(200, words // 200))
    steps = epochs * _tokens(tasks) / batch
    # The decay was tuned on thousands of steps. Spread over a few, it would undo each of them.
    recipe = replace(TUNED, epochs=epochs, batch_tokens=batch, weight_decay=round(min(6.0, steps / 250), 1))
    shape = TUNED_SHAPE | {"dropout": 0.1 if epochs > 8 else 0.0}
    if words >= LARGE:
        return shape, recipe
    return shape | {"width": 128, "layers": 2}, replace(recipe, subwords=4000, muon_rate=2e-3)


def _tokens(tasks: Sequence[Task]) -> float:
    """About how many an epoch has, as the mean of the two sides."""
    words = sum(
        each.passes * len(text.split())
        for each in tasks
        for pair in flatten(each.data.train)
        for text in pair
    )
    return TOKENS_A_WORD * words / 2


def starting_point(folder: Path, data: Splits) -> Model:
    """A saved translator that one for this data can go on from."""
    model = load(folder, [saved.TRANSLATOR])
    if not model.recipe.subwords:
        raise PlainlabError(
            f"{folder} knows whole words only, so it cannot learn another language. "
            "As `start`, name a model whose folder ends in -plainlab."
        )
    for side in zip(*flatten(data.train), strict=True):
        tokens = np.array(model.source.encode(" ".join(side)))
        if (share := (tokens < TAGS.stop + BYTES).mean()) > 0.25:
            raise PlainlabError(
                f"{folder} has never seen the letters of texts such as {side[0][:30]!r}: it would spell "
                f"{share:.0%} of their tokens byte by byte. Leave out `start`, or name another model."
            )
    return model


def train(
    tasks: Sequence[Task], epochs: int | None = None, seed: int = 0, start: Model | None = None
) -> Model:
    """One model of all the tasks."""
    shape, recipe = sized(tasks, epochs)
    build = partial(translator, "transformer", **shape)
    if start:  # decay would erase what it knows, and it needs fewer epochs
        build = partial(start.network.blank, dropout=0.1)
        recipe = replace(recipe, weight_decay=0.0, muon_rate=6e-4, epochs=epochs or (recipe.epochs + 1) // 2)
    width = start.network.width if start else shape["width"]
    estimate(weights=70 * width**2, tokens=3 * recipe.epochs * _tokens(tasks), gigaflops=100)
    return train_model("plainlab", build, tasks, replace(recipe, seed=seed), start)


def directed(model: Model, way: Task) -> Model:
    """A copy that writes one task's language unless it is told another."""
    changes = {"language": way.language, "dataset": way.data.name}

    def make(folder: Path) -> None:
        saved.copy(model.folder, folder, **changes)

    return load(cached("keras-direction", [sha256(model.folder), changes], make))


def check_way(model: Model, direction: str) -> None:
    """Refuse a `direction` that a directed copy was not saved for."""
    own = "backward" if model.dataset == "user-backward" or "-eng-" in model.dataset else "forward"
    if model.language and direction not in ("both", own):
        raise PlainlabError(
            f"{model.folder} translates {own} ({model.dataset}), not {direction}. "
            "As `model`, name the other direction's folder."
        )


def back_translated(model: Model, texts: Sequence[str], language: str) -> Splits:
    """Pairs whose references are the texts, and whose sources are the model's translations of them."""
    sources, cut = generate(model, texts, language)
    pairs = pd.DataFrame({"id": range(len(texts)), "source": sources, "references": [[t] for t in texts]})
    return Splits("back-translated", pairs[:0], train=pairs[[not flag for flag in cut]])
