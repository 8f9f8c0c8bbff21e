"""A ladder of models, each of which differs from an earlier one by one change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from plainlab.seq2seq.backend import keras
from plainlab.seq2seq.recipe import Recipe
from plainlab.seq2seq.tasks import Task
from plainlab.seq2seq.trained import Model, train_model


@dataclass(frozen=True)
class Step:
    """All that makes one model. Its network is `build(source_words, target_words, **shape)`."""

    name: str
    build: Callable[..., keras.Model]
    shape: dict[str, Any]
    recipe: Recipe
    tasks: Sequence[Task]
    parent: str | None = None

    def then(self, name: str, **changes: Any) -> "Step":
        """The next step. A change is to `build` or `tasks`, to the recipe, or else to the shape."""
        own = {key: changes.pop(key) for key in ("build", "tasks") if key in changes}
        recipe = replace(self.recipe, **{key: changes.pop(key) for key in vars(self.recipe).keys() & changes})
        return replace(self, name=name, shape=self.shape | changes, recipe=recipe, parent=self.name, **own)

    def train(self) -> Model:
        """From random weights, not from the parent's."""
        return train_model(self.name, partial(self.build, **self.shape), self.tasks, self.recipe)
