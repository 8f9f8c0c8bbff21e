"""Adam, with Muon for the hidden matrices if the recipe asks, on one schedule of rates and weight decay."""

import numpy as np

from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.recipe import Recipe

MOMENTUM = 0.9
BLOCK = 64  # rows orthogonalised together: as good as whole matrices, at a third of the cost


def schedule(step: tf.Tensor, steps: int, recipe: Recipe) -> tf.Tensor:
    """The share of the full rate at a step, counted from 1: it rises, holds, and falls."""
    rising, falling = (
        step / max(recipe.warm_up * steps, 1),
        (steps + 1 - step) / max(recipe.cool_down * steps, 1),
    )
    return tf.minimum(1.0, tf.minimum(rising, falling))


def orthogonalised(blocks: tf.Tensor) -> tf.Tensor:
    """Matrices with their singular values all brought near 1, by five Newton-Schulz steps."""
    x = blocks * tf.math.rsqrt(tf.reduce_sum(tf.square(blocks), [1, 2], keepdims=True) + 1e-24)
    for _ in range(5):
        gram = tf.matmul(x, x, transpose_b=True)
        x = 3.4445 * x + (2.0315 * (gram @ gram) - 4.775 * gram) @ x
    return x


class Muon:
    """Nesterov momentum, orthogonalised in blocks of rows as wide as the network."""

    def __init__(self, matrices: list[keras.Variable], width: int) -> None:
        self.shapes, self.block = [tuple(matrix.shape) for matrix in matrices], (min(BLOCK, width), width)
        size = self.block[0] * width
        filled = [np.diff([*range(0, rows * columns, size), rows * columns]) for rows, columns in self.shapes]
        self.spans = [len(blocks) * size for blocks in filled]
        self.norms = np.sqrt(np.concatenate(filled), dtype=np.float32)[:, None, None]
        self.momentum = tf.Variable(tf.zeros([len(self.norms), *self.block]))

    def directions(self, slopes: list[tf.Tensor]) -> list[tf.Tensor]:
        """For each matrix, a change whose root mean square is 1."""
        turned = [rows <= self.block[1] for rows, _ in self.shapes]  # so that a block is of whole neurons
        flat = [
            tf.pad(tf.reshape(tf.transpose(slope) if turn else slope, [-1]), [[0, span - rows * columns]])
            for slope, turn, span, (rows, columns) in zip(
                slopes, turned, self.spans, self.shapes, strict=True
            )
        ]
        slope = tf.reshape(tf.concat(flat, 0), self.momentum.shape)
        x = orthogonalised(slope + MOMENTUM * self.momentum.assign(MOMENTUM * self.momentum + slope))
        x *= self.norms / (tf.sqrt(tf.reduce_sum(tf.square(x), [1, 2], keepdims=True)) + 1e-6)
        parts = zip(tf.split(tf.reshape(x, [-1]), self.spans), turned, self.shapes, strict=True)
        return [
            tf.transpose(tf.reshape(part[: rows * columns], [columns, rows]))
            if turn
            else tf.reshape(part[: rows * columns], [rows, columns])
            for part, turn, (rows, columns) in parts
        ]


class Optimiser:
    """`hidden` are the matrices for Muon, if the recipe has a rate for it."""

    def __init__(
        self,
        weights: list[keras.Variable],
        hidden: list[keras.Variable],
        width: int,
        recipe: Recipe,
        steps: int,
    ) -> None:
        self.recipe, self.steps, self.weights = recipe, steps, weights
        for_muon = {id(matrix) for matrix in hidden if recipe.muon_rate}
        self.hidden = [index for index, weight in enumerate(weights) if id(weight) in for_muon]
        self.muon = Muon([weights[index] for index in self.hidden], width) if self.hidden else None
        self.moments = {
            index: [tf.Variable(tf.zeros(weight.shape)) for _ in range(2)]
            for index, weight in enumerate(weights)
            if id(weight) not in for_muon
        }
        self.step = tf.Variable(0.0)
        self.variables = [
            self.step,
            *tf.nest.flatten(self.moments),
            *([self.muon.momentum] if self.muon else []),
        ]

    def apply(self, slopes: list[tf.Tensor]) -> None:
        recipe, step = self.recipe, self.step.assign_add(1.0)
        share = schedule(step, self.steps, recipe)
        if recipe.weight_decay:
            kept = tf.exp(-share * recipe.weight_decay / self.steps)
            for weight in self.weights:
                if weight.name.endswith(("kernel", "embeddings")):
                    weight.value.assign(weight.value * kept)
        powers = 0.9**step, recipe.beta_2**step
        for index, (mean, square) in self.moments.items():
            tf.raw_ops.ResourceApplyAdam(
                var=self.weights[index].value.handle,
                m=mean.handle,
                v=square.handle,
                beta1_power=powers[0],
                beta2_power=powers[1],
                lr=share * recipe.learning_rate,
                beta1=0.9,
                beta2=recipe.beta_2,
                epsilon=recipe.epsilon,
                grad=slopes[index],
            )
        if self.muon:
            directions = self.muon.directions([slopes[index] for index in self.hidden])
            for index, direction in zip(self.hidden, directions, strict=True):
                self.weights[index].value.assign_sub(direction * (share * recipe.muon_rate))
