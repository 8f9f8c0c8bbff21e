"""The five architectures: recurrent ones with and without attention, and a Transformer.

Each comes in two styles. The textbook's has biases, layer normalisation, sinusoids and Luong's attention. The
other has no biases but the recurrent cells', RMS normalisation, rotary positions and heads of 32 units.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from plainlab.errors import unknown
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.encoder_decoder import EncoderDecoder, Memory, Past
from plainlab.seq2seq.layers import Rotation, attend, dense, hiding, recur, rms_norm, sinusoids, small
from plainlab.seq2seq.packing import Layout

ARCHITECTURES = ["bigru", "bigru-attention", "bilstm", "bilstm-attention", "transformer"]
STYLE = ["textbook", "tied", "copying", "token_dropout"]
Change = Callable[[tf.Tensor], tf.Tensor]


@keras.saving.register_keras_serializable("plainlab")
class Recurrent(EncoderDecoder):
    """A bidirectional encoder whose last states start the decoder, with attention or without."""

    def __init__(self, cell: str, attention: bool, **common: Any) -> None:
        super().__init__(cell=cell, attention=attention, **common)
        layer = {"gru": keras.layers.GRU, "lstm": keras.layers.LSTM}[cell]

        def recurrent(units: int, name: str | None = None) -> keras.Layer:
            start = {} if self.textbook else {"kernel_initializer": small(), "recurrent_initializer": small()}
            return layer(units, name=name, **start)

        self.encoder = keras.layers.Bidirectional(recurrent(self.width // 2), name="encoder")
        self.decoder = recurrent(self.width, "decoder")
        linear = partial(dense, self.width, self.textbook)
        self.to_keys = linear(use_bias=False, name="attention_keys") if attention else None
        self.to_queries = linear(name="attention_queries") if attention and not self.textbook else None
        self.combine = linear(name="combine")

    def build(self, input_shape: Any = None) -> None:
        for layer in (self.encoder, self.decoder):
            layer.build((None, None, self.width))
        super().build()

    def read(self, x: tf.Tensor, layout: Layout, training: bool) -> tuple[tf.Tensor, Memory, Past]:
        x = self.drop.apply(x, training)
        inputs = x if self.textbook else rms_norm(x)
        forth, last = recur(self.encoder.forward_layer.cell, inputs, layout, None)
        back, first = recur(self.encoder.backward_layer.cell, inputs, layout, None, backward=True)
        both = tf.concat([forth, back], -1)
        x = both if self.textbook else rms_norm(x + 2 * self.drop.apply(both, training))
        memory, heads = {}, 1 if self.textbook else self.heads
        if self.to_keys is not None:
            memory["source"] = [layout.split(self.to_keys(x), heads), layout.split(x, heads)]
        return x, memory, [tf.concat(halves, -1) for halves in zip(last, first, strict=True)]

    def write(
        self, x: tf.Tensor, layout: Layout, by_source: Layout, memory: Memory, past: Past, training: bool
    ) -> tuple[tf.Tensor, Past, tf.Tensor | None]:
        x, past = recur(self.decoder.cell, self.drop.apply(x, training), layout, past)
        x, weights = x if self.textbook else rms_norm(x), None
        if self.to_keys is not None:
            keys, values = memory["source"]
            queries = x if self.to_queries is None else self.to_queries(x)
            context, weights = attend(queries, by_source, keys, values, memory["hidden"])
            x = tf.concat([x, context], -1)
        x = self.drop.apply(self.combine(x), training)
        return x if self.textbook else rms_norm(tf.tanh(x)), past, weights


class Attention(keras.Layer):
    """Multi-head attention over keys and values that `remember` has made, and that a decoder can keep."""

    def __init__(self, width: int, heads: int, textbook: bool) -> None:
        super().__init__()
        self.to_queries, self.to_memory = dense(width, textbook), dense(2 * width, textbook)
        self.to_output = dense(width, textbook, zeros=True)
        self.heads, self.built = heads, True

    def remember(self, x: tf.Tensor, layout: Layout, turn: Change = tf.identity) -> list[tf.Tensor]:
        keys, values = tf.split(self.to_memory(x), 2, -1)
        return [layout.split(turn(keys), self.heads), layout.split(values, self.heads)]

    def read(
        self,
        x: tf.Tensor,
        layout: Layout,
        memory: list[tf.Tensor],
        hidden: tf.Tensor,
        turn: Change = tf.identity,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        mixed, weights = attend(turn(self.to_queries(x)), layout, memory[0], memory[1], hidden)
        return self.to_output(mixed), weights


def _norm(textbook: bool, name: str | None = None) -> Change:
    return keras.layers.LayerNormalization(name=name) if textbook else lambda x: rms_norm(x)


class Block(keras.Layer):
    """Self-attention, attention to the source in a decoder, and a ReLU network, each normalised first.

    In the textbook style the last layer of each starts at zero, so a new block needs no warm-up.
    """

    def __init__(self, width: int, heads: int, inner: int, textbook: bool, decoder: bool, name: str) -> None:
        super().__init__(name=name)
        self.own = Attention(width, heads, textbook)
        self.cross = Attention(width, heads, textbook) if decoder else None
        self.norms = [_norm(textbook) for _ in range(3 if decoder else 2)]
        self.widen, self.narrow = (
            dense(inner, textbook, activation="relu"),
            dense(width, textbook, zeros=True),
        )
        self.built = True

    def apply(
        self,
        x: tf.Tensor,
        layout: Layout,
        hidden: tf.Tensor,
        turn: Change,
        drop: Change,
        past: Past | None = None,
        source: Any = None,
    ) -> tuple[tf.Tensor, Past, tf.Tensor]:
        """The block's output, the keys and values of every token so far, and its last attention's weights."""
        normal = self.norms[0](x)
        memory = self.own.remember(normal, layout, turn)
        if past is not None and past[0].shape[2] != 0:
            memory = [tf.concat(both, 2) for both in zip(past, memory, strict=True)]
        change, weights = self.own.read(normal, layout, memory, hidden, turn)
        x += drop(change)
        if self.cross is not None:
            change, weights = self.cross.read(self.norms[2](x), *source)
            x += drop(change)
        return x + drop(self.narrow(self.widen(self.norms[1](x)))), memory, weights


@keras.saving.register_keras_serializable("plainlab")
class Transformer(EncoderDecoder):
    def __init__(
        self, depth: int, decoder_depth: int | None = None, expansion: int = 4, **common: Any
    ) -> None:
        super().__init__(depth=depth, decoder_depth=decoder_depth, expansion=expansion, **common)
        block = partial(Block, self.width, self.heads, expansion * self.width, self.textbook)
        self.encoder = [block(False, f"encoder_{n + 1}") for n in range(depth)]
        self.decoder = [block(True, f"decoder_{n + 1}") for n in range(decoder_depth or depth)]
        self.encoder_norm = _norm(self.textbook, "encoder_norm")
        self.decoder_norm = _norm(self.textbook, "decoder_norm")

    def _placed(self, x: tf.Tensor, positions: tf.Tensor) -> tuple[tf.Tensor, Change]:
        """The embeddings, and what to do to queries and keys. One of the two carries the positions."""
        if self.textbook:
            return x + tf.concat(sinusoids(positions, self.width, 10_000), -1), tf.identity
        return x, Rotation(positions, self.width, self.heads)

    def read(self, x: tf.Tensor, layout: Layout, training: bool) -> tuple[tf.Tensor, Memory, Past]:
        x, turn = self._placed(x, layout.where[:, 1])
        hidden, drop = hiding(layout.live)[:, None, None], partial(self.drop.apply, training=training)
        x = drop(x)
        for block in self.encoder:
            x, _, _ = block.apply(x, layout, hidden, turn, drop)
        x = self.encoder_norm(x)
        sources = [block.cross.remember(x, layout) for block in self.decoder if block.cross is not None]
        nothing_yet = tf.zeros([tf.shape(layout.live)[0], self.heads, 0, self.width // self.heads])
        return x, {"source": sources}, [[nothing_yet] * 2 for _ in sources]

    def write(
        self, x: tf.Tensor, layout: Layout, by_source: Layout, memory: Memory, past: Past, training: bool
    ) -> tuple[tf.Tensor, Past, tf.Tensor | None]:
        done = tf.shape(past[0][0])[2]
        x, turn = self._placed(x, done + layout.where[:, 1])
        positions = tf.range(done + tf.shape(layout.live)[1])
        later, drop = hiding(positions[done:, None] >= positions), partial(self.drop.apply, training=training)
        x, pasts = drop(x), []
        for block, own, source in zip(self.decoder, past, memory["source"], strict=True):
            x, own, weights = block.apply(
                x, layout, later, turn, drop, own, (by_source, source, memory["hidden"])
            )
            pasts.append(own)
        return self.decoder_norm(x), pasts, weights


def translator(
    architecture: str,
    source_words: int,
    target_words: int,
    width: int,
    layers: int,
    dropout: float,
    decoder_layers: int | None = None,
    expansion: int = 4,
    **style: Any,
) -> EncoderDecoder:
    """One of ARCHITECTURES, untrained. `style` is any of textbook, tied, copying and token_dropout.

    `layers`, `decoder_layers` (None is as many) and `expansion` (of the ReLU networks' width) shape the
    Transformer. The others have one layer a side.
    """
    if architecture not in ARCHITECTURES:
        raise unknown("architecture", architecture, ARCHITECTURES)
    if extra := style.keys() - set(STYLE):
        raise unknown("option", min(extra), STYLE)
    common = {"source_words": source_words, "target_words": target_words, "width": width, "dropout": dropout}
    if architecture == "transformer":
        return Transformer(layers, decoder_layers, expansion, **common, **style)
    cell, _, attention = architecture.removeprefix("bi").partition("-")
    return Recurrent(cell, bool(attention), **common, **style)
