"""From a trained network's scores to token indices."""

import numpy as np

from plainlab.batches import pad
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.networks import EncoderDecoder
from plainlab.seq2seq.vocabulary import END, PAD, START, UNKNOWN

Decoded = tuple[list[int], bool]  # the tokens, and whether the length limit cut them off


def _best(logits: tf.Tensor, banned: list[int]) -> np.ndarray:
    scores = np.array(logits)
    scores[..., banned] = -np.inf
    return scores.argmax(-1)


def by_position(network: keras.Model, sources: list[list[int]], length: int) -> list[Decoded]:
    """The likeliest word at each position, for a network that has no decoder."""
    rows = _best(network(pad(sources, PAD, length)), [START, END, UNKNOWN])
    return [(row[row != PAD].tolist(), bool(row[-1] != PAD)) for row in rows]


def greedy(network: EncoderDecoder, sources: list[list[int]], limit: int) -> list[Decoded]:
    """The likeliest next word, until the end token. A finished sentence leaves the batch."""
    outputs: list[list[int]] = [[] for _ in sources]
    state = network.encode(tf.constant(pad(sources, PAD)))
    unfinished, tokens = np.arange(len(sources)), np.full((len(sources), 1), START)
    for _ in range(limit):
        logits, state = network.decode(tf.constant(tokens), state)
        tokens = _best(logits, [PAD, START, UNKNOWN])
        going = np.flatnonzero(tokens[:, 0] != END)
        if len(going) < len(unfinished):
            state = tf.nest.map_structure(lambda tensor, rows=going: tf.gather(tensor, rows), state)
            unfinished, tokens = unfinished[going], tokens[going]
        if not len(unfinished):
            break
        for index, token in zip(unfinished, tokens[:, 0].tolist(), strict=True):
            outputs[index].append(token)
    return [(output, len(output) == limit) for output in outputs]
