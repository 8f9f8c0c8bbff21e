"""From a trained network's scores to token indices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plainlab.batches import pad
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.encoder_decoder import EncoderDecoder, Memory, Past
from plainlab.seq2seq.recipe import Search
from plainlab.seq2seq.vocabulary import END, PAD, START, UNKNOWN

Decoded = tuple[list[int], bool]  # the tokens, and whether the length limit cut them off
GROUP = 32  # tokens whose best stands for them all in the first round of finding the best few
NEVER = -1e30


def by_position(network: keras.Model, sources: list[list[int]], length: int) -> list[Decoded]:
    """The likeliest word at each position, for a network that has no decoder."""
    scores = np.array(network(pad(sources, PAD, length)))
    scores[..., [START, END, UNKNOWN]] = -np.inf
    return [(row[row != PAD].tolist(), bool(row[-1] != PAD)) for row in scores.argmax(-1)]


def best_few(chances: tf.Tensor, scores: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The 2 x beam best ways to go on for each source, best first: their scores, beams and columns.

    `scores` is [sources, beam]. The best few lie in the few groups with the best maxima, and a maximum is far
    cheaper than a ranking.
    """
    (sources, beam), groups = tf.unstack(tf.shape(scores)), chances.shape[1] // GROUP
    grouped = tf.reshape(chances, [-1, GROUP])
    peaks = tf.math.log(tf.reshape(tf.reduce_max(grouped, 1), [sources, beam, groups])) + scores[..., None]
    chosen = tf.math.top_k(tf.reshape(peaks, [sources, -1]), 2 * beam).indices
    totals = tf.math.log(tf.gather(grouped, chosen + tf.range(sources)[:, None] * beam * groups))
    totals += tf.gather(scores, chosen // groups, batch_dims=1)[..., None]
    best, places = tf.math.top_k(tf.reshape(totals, [sources, -1]), 2 * beam)
    chosen = tf.gather(chosen, places // GROUP, batch_dims=1)
    return tf.maximum(best, NEVER), chosen // groups, chosen % groups * GROUP + places % GROUP


class Searcher:
    """Beam search over a batch. The decoder's state stays in tensors, and each step is one traced call."""

    def __init__(self, network: EncoderDecoder, tags: Sequence[int] = ()) -> None:
        self.network = network
        tokens, table = network.table()
        spare = -len(tokens) % GROUP + GROUP
        self.tokens = np.pad(tokens.numpy(), (0, spare), constant_values=PAD)  # of each column of the scores
        self.table = tf.transpose(tf.pad(table, [[0, spare], [0, 0]]))
        self.allowed = tf.constant(~np.isin(self.tokens, [PAD, START, UNKNOWN, *tags]))
        self.barred = tf.where(self.allowed, 0.0, NEVER)
        rows, grid = tf.TensorSpec([None], tf.int64), tf.TensorSpec([None, None], tf.int64)
        self._encode = tf.function(network.encode, autograph=False).get_concrete_function(grid)

        def of_any_length(tensor: tf.Tensor) -> tf.TensorSpec:
            return tf.TensorSpec([size or None for size in tensor.shape], tensor.dtype)

        memory, past = tf.nest.map_structure(of_any_length, self._encode.structured_outputs)
        self._step = tf.function(self._advance, autograph=False).get_concrete_function(
            memory, past, rows, rows, tf.TensorSpec([None, None]), grid, tf.TensorSpec([])
        )

    def _advance(
        self,
        memory: Memory,
        past: Past,
        parents: tf.Tensor,
        previous: tf.Tensor,
        scores: tf.Tensor,
        repeats: tf.Tensor,
        write_bias: tf.Tensor,
    ) -> tuple[Past, tuple[tf.Tensor, tf.Tensor, tf.Tensor]]:
        found, past = self.network.decode(previous[:, None], memory, _rows(past, parents))
        chances = tf.nn.softmax(tf.nn.bias_add(found["vectors"] @ self.table, self.barred))
        if self.network.copying:
            found["pointed"] = tf.where(tf.gather(self.allowed, found["source"]), found["pointed"], 0.0)
            found["gate"] += write_bias
        chances = self.network.with_copies(chances, found)
        return past, best_few(
            tf.tensor_scatter_nd_update(chances, repeats, tf.zeros(tf.shape(repeats)[:1])), scores
        )

    def __call__(self, sources: list[list[int]], limit: int, search: Search) -> list[Decoded]:
        """The best output of each source, of at most `limit` tokens. A finished source leaves the batch."""
        beam, count = search.beam, len(sources)
        limits = np.full(count, limit)
        if search.stretch:
            limits = np.minimum(limits, [int(search.stretch * len(source)) + 10 for source in sources])
        outputs: list[Decoded] = [([], True)] * count
        best, ended, active = np.full(count, -np.inf), np.zeros(count, int), np.arange(count)
        memory, past = self._encode(tf.constant(pad(sources, PAD)))
        # The first step has one candidate for each source; the rest of the beam starts dead.
        parents, previous = active.repeat(beam), memory["first"].numpy().repeat(beam)
        scores = np.tile(np.array([0] + [NEVER] * (beam - 1), np.float32), (count, 1))
        written = np.zeros((count * beam, 0), np.int64)  # as columns of the scores
        for length in range(1, limit + 1):
            given = (
                parents,
                previous,
                scores,
                _repeats(written, search.no_repeat),
                np.float32(search.write_bias),
            )
            past, few = self._step(memory, past, *map(tf.constant, given))
            totals, beams, columns = (part.numpy() for part in few)
            rows = beams + np.arange(len(active))[:, None] * beam
            means, ends = totals / length**search.length_exponent, columns == END
            for place, rank in np.argwhere((ends & (totals > NEVER))[:, :beam]):
                index = active[place]
                ended[index] += 1
                if means[place, rank] > best[index]:
                    best[index] = means[place, rank]
                    outputs[index] = self.tokens[written[rows[place, rank]]].tolist(), False
            going = np.argsort(ends, axis=1, kind="stable")[:, :beam]
            scores, means, rows, columns = (
                np.take_along_axis(each, going, 1) for each in (totals, means, rows, columns)
            )
            written = np.concatenate([written[rows], columns[..., None]], -1)
            for place in np.flatnonzero((limits[active] == length) & (ended[active] == 0)):
                outputs[active[place]] = self.tokens[written[place, 0]].tolist(), True
            settled = (ended[active] >= beam) & (best[active] >= means[:, 0])
            left = np.flatnonzero(~settled & (limits[active] > length))
            if not len(left):
                break
            if len(left) < len(active):
                memory = _rows(memory, tf.constant(left))
            active, scores, parents = active[left], scores[left], rows[left].ravel()
            written = written[left].reshape(-1, length)
            previous = np.maximum(self.tokens[written[:, -1]], START)  # a dead candidate may hold padding
        return outputs


def _rows(state: Any, rows: tf.Tensor) -> Any:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), state)


def _repeats(written: np.ndarray, size: int | None) -> np.ndarray:
    """The row and the column of each token that would complete a run of `size` for the second time."""
    if not size or written.shape[1] < size:
        return np.zeros((0, 2), np.int64)
    runs = np.lib.stride_tricks.sliding_window_view(written, size, 1)
    rows, starts = np.nonzero((runs[..., :-1] == runs[:, -1:, 1:]).all(-1))
    return np.stack([rows, runs[rows, starts, -1]], 1)
