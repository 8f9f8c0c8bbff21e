"""The training loop, which keeps the loss on words apart from the loss on padding."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from plainlab.batches import batched, epoch_batches, pad
from plainlab.progress import note, progress
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.networks import EncoderDecoder
from plainlab.seq2seq.vocabulary import PAD, UNKNOWN
from plainlab.storage import replacing

Example = tuple[list[int], list[int]]
BATCH = [tf.TensorSpec([None, None], tf.int64)] * 2


@dataclass(frozen=True)
class Recipe:
    """How a network is trained."""

    max_length: int  # tokens; longer pairs are left out, and longer inputs are split
    epochs: int
    batch_size: int = 32
    learning_rate: float = 0.001
    vocabulary: int | None = None  # words on each side; None keeps all
    lower_targets: bool = False
    count_padding: bool = False  # whether padded positions are part of the loss
    seed: int = 0


def tally(logits: tf.Tensor, target: tf.Tensor) -> tf.Tensor:
    """Positions, summed loss and right guesses: a row for words and a row for padding.

    To guess "unknown" for a word outside the vocabulary is not to be right.
    """
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(target, logits)
    right = tf.cast((tf.argmax(logits, -1) == target) & (target != UNKNOWN), tf.float32)
    kinds = tf.cast(tf.stack([target != PAD, target == PAD]), tf.float32)
    return tf.einsum("kbt,mbt->km", kinds, tf.stack([tf.ones_like(losses), losses, right]))


def objective(totals: tf.Tensor, count_padding: bool) -> tf.Tensor:
    """The mean loss over words, or over words and padding alike."""
    counted = totals[0] + totals[1] if count_padding else totals[0]
    return counted[1] / counted[0]


def summary(totals: np.ndarray, examples: int, recipe: Recipe, decoder: bool) -> dict[str, float]:
    """Loss and accuracy, over words alone and over all `max_length` positions of every example."""
    (words, word_loss, right_words), (_, padding_loss, right_padding) = totals.tolist()
    positions = examples * recipe.max_length
    if decoder:  # what follows a decoder's end token is padding by rule, so it is always right
        right_padding = positions - words
    return {
        "loss": float(objective(totals, recipe.count_padding)),
        "word_loss": word_loss / words,
        "accuracy": 100 * right_words / words,
        "padded_accuracy": 100 * (right_words + right_padding) / positions,
        "padding_share": 100 * (1 - words / positions),
    } | ({} if decoder else {"padding_loss": padding_loss / max(positions - words, 1)})


def fit(
    network: keras.Model,
    train: list[Example],
    valid: list[Example],
    recipe: Recipe,
    checkpoint: Path,
    label: str,
) -> list[dict[str, float]]:
    """Train with Adam and return a row for each epoch. A checkpoint left by the same call is resumed."""
    decoder = isinstance(network, EncoderDecoder)
    optimizer = keras.optimizers.Adam(recipe.learning_rate, global_clipnorm=1.0 if decoder else None)
    optimizer.build(network.trainable_variables)
    variables = [*network.variables, *optimizer.variables]  # the dropout's random state is among them

    def arrays(examples: list[Example]) -> list[tf.Tensor]:
        # Without a decoder, position i of the source gives position i of the output: one fixed length.
        length = 1 if decoder else recipe.max_length
        return [tf.constant(pad(side, PAD, length)) for side in zip(*examples, strict=True)]

    def forward(source: tf.Tensor, target: tf.Tensor, training: bool = False) -> tf.Tensor:
        return tally(network((source, target) if decoder else source, training=training), target)

    def step(source: tf.Tensor, target: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            totals = forward(source, target, training=True)
            loss = objective(totals, recipe.count_padding)
        optimizer.apply(tape.gradient(loss, network.trainable_variables), network.trainable_variables)
        return totals

    history = _restore(checkpoint, variables)
    if history:
        note(f"{label}: resuming after epoch {len(history)}.")
    learn, check = (tf.function(f, autograph=False).get_concrete_function(*BATCH) for f in (step, forward))
    lengths = [len(target) if decoder else 0 for _, target in train]
    valid = sorted(valid, key=lambda example: len(example[1]))
    valid_batches = [arrays(batch) for batch in batched(valid, recipe.batch_size)]
    steps = -(-len(train) // recipe.batch_size)
    with progress(label, total=steps * recipe.epochs, initial=steps * len(history)) as bar:
        for epoch in range(len(history) + 1, recipe.epochs + 1):
            started, totals = time.perf_counter(), np.zeros((2, 3))
            for batch in epoch_batches(lengths, recipe.batch_size, recipe.seed, epoch):
                totals += learn(*arrays([train[index] for index in batch])).numpy()
                bar.update()
            row = {"epoch": epoch, "seconds": round(time.perf_counter() - started, 2), "steps": steps}
            row |= summary(totals, len(train), recipe, decoder)
            totals = np.sum([check(*batch).numpy() for batch in valid_batches], axis=0, dtype=np.float64)
            row |= {
                f"valid_{name}": value for name, value in summary(totals, len(valid), recipe, decoder).items()
            }
            history.append(row)
            with replacing(checkpoint) as draft:
                np.savez(draft, *(variable.numpy() for variable in variables), history=json.dumps(history))
    return history


def _restore(checkpoint: Path, variables: list[keras.Variable]) -> list[dict[str, float]]:
    if not checkpoint.exists():
        return []
    with np.load(checkpoint) as saved:
        for index, variable in enumerate(variables):
            variable.assign(saved[f"arr_{index}"])
        return json.loads(saved["history"].item())
