"""The training loop, which keeps the loss on words apart from the loss on padding."""

import json
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from plainlab.batches import batched, pad
from plainlab.errors import PlainlabError
from plainlab.progress import note, progress
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.encoder_decoder import EncoderDecoder
from plainlab.seq2seq.optimiser import Optimiser
from plainlab.seq2seq.recipe import Recipe
from plainlab.seq2seq.tasks import Example
from plainlab.seq2seq.vocabulary import PAD, UNKNOWN
from plainlab.storage import replacing

History = list[dict[str, float]]
BATCH = [tf.TensorSpec([None, None], tf.int64)] * 2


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


class Learner:
    """A network's step of training and its check, each traced once. Both give a batch's `tally`."""

    def __init__(self, network: keras.Model, recipe: Recipe, steps: int) -> None:
        self.network, self.recipe, self.decoder = network, recipe, isinstance(network, EncoderDecoder)
        hidden, width = (network.hidden_matrices(), network.width) if self.decoder else ([], 0)
        self.optimiser = Optimiser(network.trainable_variables, hidden, width, recipe, steps)
        self._learn = tf.function(self._step, autograph=False).get_concrete_function(*BATCH)
        self._check = tf.function(
            lambda *batch: self._forward(*batch)[1], input_signature=BATCH, autograph=False
        )

    def _forward(self, source: tf.Tensor, target: tf.Tensor, training: bool = False) -> tuple:
        if not self.decoder:
            totals = tally(self.network(source, training=training), target)
            return objective(totals, self.recipe.count_padding), totals
        smoothed, losses, right = self.network.losses(source, target, training, self.recipe.smoothing)
        words = tf.reduce_sum(tf.stack([tf.ones_like(losses), losses, right]), 1)
        return tf.reduce_mean(smoothed), tf.stack([words, tf.zeros(3)])

    def _step(self, source: tf.Tensor, target: tf.Tensor) -> tf.Tensor:
        loss, totals = self._forward(source, target, training=True)
        weights = [weight.value for weight in self.network.trainable_variables]
        slopes = [tf.convert_to_tensor(slope) for slope in tf.gradients(loss, weights)]
        self.optimiser.apply(tf.clip_by_global_norm(slopes, 1.0)[0] if self.decoder else slopes)
        return totals

    def _arrays(self, batch: list[Example]) -> list[tf.Tensor]:
        # Without a decoder, position i of the source gives position i of the output: one fixed length.
        length = 1 if self.decoder else self.recipe.max_length
        return [tf.constant(pad(side, PAD, length)) for side in zip(*batch, strict=True)]

    def learn(self, batch: list[Example]) -> np.ndarray:
        return self._learn(*self._arrays(batch)).numpy().astype(np.float64)

    def check(self, batch: list[Example]) -> np.ndarray:
        return self._check(*self._arrays(batch)).numpy().astype(np.float64)


def kept_epoch(history: History, recipe: Recipe) -> int:
    """The epoch whose weights a model has: the last, or with patience the best on validation."""
    losses = [row["valid_word_loss"] for row in history]
    return losses.index(min(losses)) + 1 if recipe.patience and losses else len(losses)


def fit(
    network: keras.Model,
    batches: Callable[[int], list[list[Example]]],
    valid: list[Example],
    recipe: Recipe,
    checkpoint: Path,
    label: str,
) -> History:
    """Train on `batches(epoch)`, and return a row for each epoch. The same call's checkpoint is resumed."""
    steps = [len(batches(epoch)) for epoch in range(1, recipe.epochs + 1)]
    learner, weights = Learner(network, recipe, sum(steps)), network.trainable_variables
    variables = [*network.variables, *learner.optimiser.variables]  # the dropout's random state is among them
    history, recent, kept = _restore(checkpoint, variables)
    if history:
        note(f"{label}: resuming after epoch {len(history)}.")
    valid_batches = batched(sorted(valid, key=lambda example: len(example[1])), recipe.batch_size)
    with progress(label, total=sum(steps), initial=sum(steps[: len(history)])) as bar:
        for epoch in range(len(history) + 1, recipe.epochs + 1):
            if recipe.patience and len(history) - kept_epoch(history, recipe) >= recipe.patience:
                break
            started, totals, examples = time.perf_counter(), np.zeros((2, 3)), 0
            for batch in batches(epoch):
                totals, examples = totals + learner.learn(batch), examples + len(batch)
                if not np.isfinite(totals).all():
                    raise PlainlabError(f"{label}: the loss is no number in epoch {epoch}. Lower the rates.")
                bar.update()
            row = {
                "epoch": epoch,
                "seconds": round(time.perf_counter() - started, 2),
                "steps": steps[epoch - 1],
            }
            row |= summary(totals, examples, recipe, learner.decoder)
            totals = np.sum([learner.check(batch) for batch in valid_batches], axis=0)
            checked = summary(totals, len(valid), recipe, learner.decoder)
            history.append(row | {f"valid_{name}": value for name, value in checked.items()})
            recent = [*recent, np.concatenate([weight.numpy().ravel() for weight in weights])][
                -recipe.average :
            ]
            if kept_epoch(history, recipe) == epoch:
                kept = np.mean(recent, 0)
            with replacing(checkpoint) as draft:
                values = (variable.numpy() for variable in variables)
                np.savez(draft, *values, history=json.dumps(history), recent=np.array(recent), kept=kept)
    ends = np.cumsum([np.prod(weight.shape) for weight in weights])
    for weight, value in zip(weights, np.split(kept, ends[:-1]), strict=True):
        weight.assign(value.reshape(weight.shape))
    return history


def _restore(
    checkpoint: Path, variables: list[keras.Variable]
) -> tuple[History, list[np.ndarray], np.ndarray]:
    """The history, the weights of the latest epochs, and the weights to keep."""
    if not checkpoint.exists():
        return [], [], np.empty(0)
    with np.load(checkpoint) as saved:
        for index, variable in enumerate(variables):
            variable.assign(saved[f"arr_{index}"])
        return json.loads(saved["history"].item()), list(saved["recent"]), saved["kept"]
