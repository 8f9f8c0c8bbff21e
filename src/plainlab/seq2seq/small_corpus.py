"""The recommended translator: one Transformer for every direction, sized to its corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from plainlab import saved
from plainlab.cache import cached
from plainlab.data.splits import Splits, flatten
from plainlab.errors import PlainlabError
from plainlab.progress import estimate
from plainlab.seq2seq.model import Model, generate, load, train_model
from plainlab.seq2seq.networks import translator
from plainlab.seq2seq.recipe import TUNED, TUNED_SHAPE, Recipe
from plainlab.seq2seq.tasks import Task
from plainlab.storage import sha256

LARGE = 600_000  # words on both sides, from which the larger network pays
WORDS_TO_READ = 5_500_000  # in all the epochs together, unless that takes under 5 or over 15
TOKENS_A_WORD = 1.5


def task(way: Splits, passes: float = 1) -> Task:
    """A direction as a task. The last part of its name is its tag, so all that end in "-eng" share one."""
    return Task(way, way.name.rpartition("-")[2], passes)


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


def starting_point(folder: Path) -> Model:
    """A saved translator that another can go on from."""
    model = load(folder, [saved.TRANSLATOR])
    if not model.recipe.subwords:
        raise PlainlabError(
            f"{folder} knows whole words only, so it cannot learn another language. "
            "As `start`, name a model whose folder ends in -plainlab."
        )
    return model


def train(
    tasks: Sequence[Task], epochs: int | None = None, seed: int = 0, start: Model | None = None
) -> dict[str, Model]:
    """One model of all the tasks, saved once for each with that task's direction as its default."""
    shape, recipe = sized(tasks, epochs)
    build = partial(translator, "transformer", **shape)
    if start:  # decay would erase what it knows, and it needs fewer epochs
        build = partial(start.network.blank, dropout=0.1)
        recipe = replace(recipe, weight_decay=0.0, muon_rate=6e-4, epochs=epochs or (recipe.epochs + 1) // 2)
    width = start.network.width if start else shape["width"]
    estimate(weights=70 * width**2, tokens=3 * recipe.epochs * _tokens(tasks), gigaflops=100)
    model = train_model("plainlab", build, tasks, replace(recipe, seed=seed), start)
    return {each.data.name: directed(model, each) for each in tasks}


def directed(model: Model, way: Task) -> Model:
    """A copy that writes one task's language unless it is told another."""
    changes = {"language": way.language, "dataset": way.data.name}

    def make(folder: Path) -> None:
        saved.copy(model.folder, folder, **changes)

    return load(cached("keras-direction", [sha256(model.folder), changes], make))


def back_translated(model: Model, texts: Sequence[str], language: str) -> Splits:
    """Pairs whose references are the texts, and whose sources are the model's translations of them."""
    sources, cut = generate(model, texts, language)
    pairs = pd.DataFrame({"id": range(len(texts)), "source": sources, "references": [[t] for t in texts]})
    return Splits("back-translated", pairs[:0], train=pairs[[not flag for flag in cut]])
