"""The parts that the networks share. Vectors are [tokens, width]."""

from typing import Any

import numpy as np

from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.packing import Layout

MASKS = 4096


def dense(width: int, textbook: bool, zeros: bool = False, **options: Any) -> keras.Layer:
    """A linear layer. The textbook's has a bias, and can start at zero."""
    if textbook:
        return keras.layers.Dense(width, kernel_initializer="zeros" if zeros else "glorot_uniform", **options)
    return keras.layers.Dense(width, kernel_initializer=small(), **options | {"use_bias": False})


def small() -> keras.Initializer:
    return keras.initializers.VarianceScaling(0.6**2, distribution="untruncated_normal")


@tf.custom_gradient
def rms_norm(x: tf.Tensor) -> tuple:
    """Each row, scaled to a root mean square of 1."""
    scale = tf.math.rsqrt(tf.reduce_mean(tf.square(x), -1, keepdims=True) + 1e-6)
    y = x * scale
    return y, lambda slope: (slope - y * tf.reduce_mean(slope * y, -1, keepdims=True)) * scale


class Dropout(keras.Layer):
    """Each token draws one of some thousands of ready masks, which is far cheaper than a draw a unit."""

    def __init__(self, rate: float, width: int) -> None:
        super().__init__()
        self.rate, self.seeds, self.built = rate, keras.random.SeedGenerator(), True
        self.masks = tf.constant(
            (np.random.default_rng(0).random((MASKS, width)) >= rate) / (1 - rate), "float32"
        )

    def apply(self, x: tf.Tensor, training: bool) -> tf.Tensor:
        if not (training and self.rate):
            return x
        drawn = tf.random.stateless_uniform(tf.shape(x)[:1], self.seeds.next(), 0, MASKS, tf.int32)
        return x * tf.gather(self.masks, drawn)


def hiding(visible: tf.Tensor) -> tf.Tensor:
    """What to add to attention's scores so that only the visible places get any weight."""
    return tf.where(visible, 0.0, -1e9)


def attend(
    queries: tf.Tensor, layout: Layout, keys: tf.Tensor, values: tf.Tensor, hidden: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Scaled dot-product attention: each query's weighted mean of the values, and the weights."""
    _, heads, _, size = keys.shape
    scores = tf.matmul(layout.split(queries * size**-0.5, heads), keys, transpose_b=True)
    weights = tf.nn.softmax(scores + hidden)
    return layout.join(tf.matmul(weights, values), heads), weights


def sinusoids(positions: tf.Tensor, size: int, base: float) -> tuple[tf.Tensor, tf.Tensor]:
    """The sines and the cosines of each position at size / 2 frequencies."""
    rates = base ** -np.linspace(0, 1, size // 2, endpoint=False, dtype=np.float32)
    angles = tf.cast(tf.range(tf.reduce_max(positions) + 1), tf.float32)[:, None] * rates
    return tf.gather(tf.sin(angles), positions), tf.gather(tf.cos(angles), positions)


class Rotation:
    """Rotary positions: each head's vector is normalised, then turned further the later it stands."""

    def __init__(self, positions: tf.Tensor, width: int, heads: int) -> None:
        self.size = width // heads
        sines, cosines = sinusoids(positions, self.size, 1000.0)
        self.sines = tf.reshape(tf.concat([-sines, sines] * heads, 1), [-1, self.size])
        self.cosines = tf.reshape(tf.concat([cosines, cosines] * heads, 1), [-1, self.size])

    def __call__(self, vectors: tf.Tensor) -> tf.Tensor:
        x = rms_norm(tf.reshape(vectors, [-1, self.size]))
        swapped = tf.reshape(tf.reverse(tf.reshape(x, [-1, 2, self.size // 2]), [1]), [-1, self.size])
        return tf.reshape(x * self.cosines + swapped * self.sines, [-1, vectors.shape[-1]])


def recur(
    cell: keras.Layer, x: tf.Tensor, layout: Layout, state: list[tf.Tensor] | None, backward: bool = False
) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """A Keras GRU or LSTM cell's outputs along each sentence, and its state after the last token.

    The inputs of all steps are projected in one product, which is faster than TensorFlow's fused LSTM.
    """
    grid, sentences = layout.by_time(backward), tf.shape(layout.live)[0]
    is_lstm, kernel = isinstance(cell, keras.layers.LSTMCell), tf.convert_to_tensor(cell.recurrent_kernel)
    biases = [cell.bias] if is_lstm else tf.unstack(cell.bias)

    def lstm(state: list[tf.Tensor], inputs: tf.Tensor) -> list[tf.Tensor]:
        enter, forget, candidate, leave = tf.split(inputs + state[0] @ kernel, 4, 1)
        kept = tf.sigmoid(forget) * state[1] + tf.sigmoid(enter) * tf.tanh(candidate)
        return [tf.sigmoid(leave) * tf.tanh(kept), kept]

    def gru(state: list[tf.Tensor], inputs: tf.Tensor) -> list[tf.Tensor]:
        new, old = tf.split(inputs, 3, 1), tf.split(tf.nn.bias_add(state[0] @ kernel, biases[1]), 3, 1)
        candidate = tf.tanh(new[2] + tf.sigmoid(new[1] + old[1]) * old[2])
        return [candidate + tf.sigmoid(new[0] + old[0]) * (state[0] - candidate)]

    projected = grid.spread(tf.nn.bias_add(x @ cell.kernel, biases[0]))
    state = state or [tf.zeros([sentences, cell.units])] * (1 + is_lstm)
    steps = tf.scan(lstm if is_lstm else gru, projected, list(state))
    steps = [tf.ensure_shape(each, [None, None, cell.units]) for each in steps]
    last = tf.stack([layout.lengths - 1, tf.range(sentences)], 1)
    return grid.pack(steps[0]), [tf.gather_nd(each, last) for each in steps]


def cross_entropy(vectors: tf.Tensor, table: tf.Tensor, wanted: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The loss of softmax(vectors @ table.T) on the wanted rows of the table, and that softmax.

    The gradient goes straight from the softmax into two products, with no other pass over [tokens, words].
    """

    @tf.custom_gradient
    def fused(vectors: tf.Tensor, table: tf.Tensor) -> tuple:
        chances = tf.nn.softmax(tf.matmul(vectors, table, transpose_b=True))

        def gradient(slope: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            weighted = vectors * slope[:, None]
            own = tf.math.unsorted_segment_sum(weighted, wanted, tf.shape(table)[0])
            return (
                (chances @ table - tf.gather(table, wanted)) * slope[:, None],
                tf.matmul(chances, weighted, transpose_a=True) - own,
            )

        return (-tf.math.log(tf.gather(chances, wanted, batch_dims=1) + 1e-37), chances), gradient

    losses, chances = fused(vectors, table)
    return losses, tf.stop_gradient(chances)
