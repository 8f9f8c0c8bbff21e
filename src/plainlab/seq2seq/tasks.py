"""From pairs of texts to the batches of an epoch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plainlab.batches import epoch_batches
from plainlab.data.splits import Splits
from plainlab.seq2seq.recipe import Recipe
from plainlab.seq2seq.subwords import BYTES, TAGS
from plainlab.seq2seq.vocabulary import UNKNOWN

Example = tuple[list[int], list[int]]
POOL = 20  # batches sorted together


@dataclass(frozen=True)
class Task:
    """One of the things that a model learns. The validation pairs of all tasks are pooled."""

    data: Splits
    language: str = ""  # of the references. The model is told it by a tag; with none there is no tag
    passes: float = 1  # over the pairs in an epoch
    denoising: bool = False  # whether to write each reference from a damaged copy, in place of its source


def damaged(example: Example, words: int, random: np.random.Generator) -> Example:
    """A target with some tokens made random, which only copying gets right, and a source with gaps in it."""
    tokens = np.array(example[1][:-1])
    swapped = random.random(len(tokens)) < 0.08
    tokens[swapped] = random.integers(TAGS.stop + BYTES, words, swapped.sum())
    source = tokens.tolist()
    for _ in range(1 + len(tokens) // 15 if len(tokens) >= 4 else 0):
        start = random.integers(len(source))
        source[start : start + random.integers(1, 4)] = [UNKNOWN]
    return source + example[0][-1:], tokens.tolist() + example[1][-1:]


def token_batches(examples: Sequence[Example], tokens: int, random: np.random.Generator) -> list[np.ndarray]:
    """Shuffled batches of indices of like length, with about so many tokens as the mean of the two sides."""
    lengths = np.array([[len(source), len(target)] for source, target in examples])
    sizes = lengths.sum(1)
    count = -(-sizes.sum() // (2 * tokens))

    def numbers(order: np.ndarray) -> np.ndarray:
        return (sizes[order].cumsum() - 1) * count // sizes.sum()

    order = random.permutation(len(examples))
    order = order[np.lexsort((lengths.max(1)[order], numbers(order) // POOL))]
    batches = np.split(order, np.flatnonzero(np.diff(numbers(order))) + 1)
    return [batches[index] for index in random.permutation(len(batches))]


def epoch(
    tasks: Sequence[tuple[Task, list[Example]]], words: int, recipe: Recipe, decoder: bool, number: int
) -> list[list[Example]]:
    """The batches of an epoch, which are the same whenever it is made."""
    random = np.random.default_rng([recipe.seed, number, 1])
    examples: list[Example] = []
    for task, own in tasks:
        whole, part = divmod(int(np.ceil(task.passes * len(own))), max(len(own), 1))
        drawn = own * whole + [own[index] for index in random.permutation(len(own))[:part]]
        examples += [damaged(example, words, random) for example in drawn] if task.denoising else drawn
    if recipe.batch_tokens:
        batches = token_batches(examples, recipe.batch_tokens, random)
    else:
        lengths = [len(target) if decoder else 0 for _, target in examples]
        batches = epoch_batches(lengths, recipe.batch_size, recipe.seed, number)
    return [[examples[index] for index in batch] for batch in batches]
