"""Tokens as the rows of one matrix, with no padding. Only attention and recurrence need them side by side."""

from functools import cached_property

from plainlab.seq2seq.backend import tf


class Grid:
    """An arrangement of a matrix's rows. `slots` names each row once, and has -1 for padding."""

    def __init__(self, slots: tf.Tensor) -> None:
        self.slots = tf.maximum(slots, 0)
        flat = tf.reshape(slots, [-1])
        filled = tf.cast(tf.where(flat >= 0)[:, 0], tf.int32)
        self.places = tf.scatter_nd(tf.gather(flat, filled)[:, None], filled, tf.shape(filled))
        self.filled = tf.cast(slots >= 0, tf.float32)[..., None]

    def _rows(self, grid: tf.Tensor, width: int) -> tf.Tensor:
        return tf.gather(tf.reshape(grid, [-1, width]), self.places)

    def spread(self, rows: tf.Tensor) -> tf.Tensor:
        """The rows in their slots. Padding holds a copy of the first, which must not reach any result."""

        @tf.custom_gradient
        def move(rows: tf.Tensor) -> tuple:
            return tf.gather(rows, self.slots), lambda slope: self._rows(slope, rows.shape[-1])

        return move(rows)

    def pack(self, grid: tf.Tensor) -> tf.Tensor:
        """The reverse of `spread`. Each is the other's gradient, which spares a slow scatter."""

        @tf.custom_gradient
        def move(grid: tf.Tensor) -> tuple:
            return self._rows(grid, grid.shape[-1]), lambda slope: tf.gather(slope, self.slots) * self.filled

        return move(grid)


class Layout:
    """Where the tokens of a batch stand. `live` is [sentences, positions], and false on padding."""

    def __init__(self, live: tf.Tensor) -> None:
        self.live = live
        self.where = tf.cast(tf.where(live), tf.int32)  # each token's sentence and position
        counts = tf.cumsum(tf.reshape(tf.cast(live, tf.int32), [-1]))
        self.slots = tf.where(live, tf.reshape(counts, tf.shape(live)) - 1, -1)
        self._by_head: dict[int, Grid] = {}

    @cached_property
    def lengths(self) -> tf.Tensor:
        return tf.reduce_sum(tf.cast(self.live, tf.int32), 1)

    def tokens(self, padded: tf.Tensor) -> tf.Tensor:
        return tf.gather_nd(padded, self.where)

    def by_time(self, backward: bool = False) -> Grid:
        """[positions, sentences], with the padding last in either direction."""
        return Grid(
            tf.transpose(tf.reverse_sequence(self.slots, self.lengths, 1) if backward else self.slots)
        )

    def _heads(self, heads: int) -> Grid:
        if heads not in self._by_head:
            self._by_head[heads] = Grid(self.slots[:, None] * heads + tf.range(heads)[:, None])
        return self._by_head[heads]

    def split(self, vectors: tf.Tensor, heads: int) -> tf.Tensor:
        """[tokens, width] as [sentences, heads, positions, width / heads]"""
        parts = self._heads(heads).spread(tf.reshape(vectors, [-1, vectors.shape[-1] // heads]))
        return tf.ensure_shape(parts, [None, heads, None, None])

    def join(self, parts: tf.Tensor, heads: int) -> tf.Tensor:
        """The reverse of `split`."""
        return tf.reshape(self._heads(heads).pack(parts), [-1, heads * parts.shape[-1]])
