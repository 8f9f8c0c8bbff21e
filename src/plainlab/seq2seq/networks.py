"""Encoder-decoders: recurrent ones with and without attention, and a Transformer.

Each has `encode`, which reads a padded source into a state, and `decode`, which continues from a state over
any number of target tokens. So training on whole sentences and decoding token by token share their code.
"""

from typing import Any

import numpy as np

from plainlab.errors import PlainlabError, unknown
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.vocabulary import PAD, START

ARCHITECTURES = ["bigru", "bigru-attention", "bilstm", "bilstm-attention", "transformer"]
HEADS = 4
State = dict[str, Any]  # tensors, or lists of them, whose first axis is the batch
Dense = keras.layers.Dense


def attend(queries: tf.Tensor, keys: tf.Tensor, values: tf.Tensor, visible: tf.Tensor) -> tf.Tensor:
    """Scaled dot-product attention: each query takes a weighted mean of the values that it may see."""
    scores = tf.matmul(queries, keys, transpose_b=True) * queries.shape[-1] ** -0.5
    return tf.matmul(tf.nn.softmax(scores + tf.where(visible, 0.0, -1e9)), values)


class EncoderDecoder(keras.Model):
    def __init__(
        self, source_words: int, target_words: int, width: int, dropout: float, **shape: Any
    ) -> None:
        super().__init__()
        if width % (2 * HEADS):
            raise PlainlabError(f"width must be a multiple of {2 * HEADS}, not {width}.")
        self._config: dict[str, Any] = {"source_words": source_words, "target_words": target_words}
        self._config |= {"width": width, "dropout": dropout, **shape}
        self.width = width
        spread = [keras.initializers.RandomNormal(stddev=0.5) for _ in range(2)]
        self.source_embedding = keras.layers.Embedding(
            source_words, width, spread[0], name="source_embedding"
        )
        self.target_embedding = keras.layers.Embedding(
            target_words, width, spread[1], name="target_embedding"
        )
        self.drop = keras.layers.Dropout(dropout, name="dropout")
        self.to_words = Dense(target_words, name="to_words")

    def encode(self, source: tf.Tensor, training: bool = False) -> State:
        raise NotImplementedError

    def decode(self, previous: tf.Tensor, state: State, training: bool = False) -> tuple[tf.Tensor, State]:
        """Logits for the token after each of `previous`, and the state after the last of them."""
        raise NotImplementedError

    def call(self, inputs: tuple[tf.Tensor, tf.Tensor], training: bool = False) -> tf.Tensor:
        """Logits for each target token, given the source and the tokens before it."""
        source, target = inputs
        previous = tf.pad(target[:, :-1], [[0, 0], [1, 0]], constant_values=START)
        return self.decode(previous, self.encode(source, training), training)[0]

    def build(self, input_shape: Any = None) -> None:
        token = tf.constant([[START]], tf.int64)
        self.call((token, token))

    def get_config(self) -> dict[str, Any]:
        return dict(self._config)


@keras.saving.register_keras_serializable("plainlab")
class Recurrent(EncoderDecoder):
    """A bidirectional encoder whose last states start the decoder, with Luong's attention or without."""

    def __init__(self, cell: str, attention: bool, **common: Any) -> None:
        super().__init__(cell=cell, attention=attention, **common)
        layer = {"gru": keras.layers.GRU, "lstm": keras.layers.LSTM}[cell]
        options = {"return_sequences": True, "return_state": True}
        self.encoder = keras.layers.Bidirectional(layer(self.width // 2, **options), name="encoder")
        self.decoder = layer(self.width, name="decoder", **options)
        self.to_keys = Dense(self.width, use_bias=False, name="attention_keys") if attention else None
        self.combine = Dense(self.width, name="combine")

    def encode(self, source: tf.Tensor, training: bool = False) -> State:
        embedded = self.drop(self.source_embedding(source), training=training)
        memory, *last = self.encoder(embedded, mask=source != PAD)
        forward, backward = last[: len(last) // 2], last[len(last) // 2 :]
        state = {"hidden": [tf.concat(halves, -1) for halves in zip(forward, backward, strict=True)]}
        if self.to_keys is not None:
            state |= {"keys": self.to_keys(memory), "values": memory, "visible": (source != PAD)[:, None]}
        return state

    def decode(self, previous: tf.Tensor, state: State, training: bool = False) -> tuple[tf.Tensor, State]:
        embedded = self.drop(self.target_embedding(previous), training=training)
        outputs, *hidden = self.decoder(embedded, initial_state=state["hidden"])
        if self.to_keys is not None:
            context = attend(outputs, state["keys"], state["values"], state["visible"])
            outputs = tf.concat([outputs, context], -1)
        return self.to_words(self.drop(self.combine(outputs), training=training)), state | {"hidden": hidden}


def _heads(vectors: tf.Tensor) -> tf.Tensor:
    """[batch, tokens, width] as [batch, heads, tokens, width / heads]"""
    shape = [tf.shape(vectors)[0], -1, HEADS, vectors.shape[-1] // HEADS]
    return tf.transpose(tf.reshape(vectors, shape), [0, 2, 1, 3])


class Attention(keras.Layer):
    """Multi-head attention over keys and values that `remember` has made, and that a decoder can keep."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_queries, self.to_memory = Dense(width), Dense(2 * width)
        self.to_output = Dense(width, kernel_initializer="zeros")
        self.built = True

    def remember(self, vectors: tf.Tensor) -> list[tf.Tensor]:
        return [_heads(half) for half in tf.split(self.to_memory(vectors), 2, -1)]

    def read(self, vectors: tf.Tensor, memory: list[tf.Tensor], visible: tf.Tensor) -> tf.Tensor:
        keys, values = memory
        mixed = tf.transpose(attend(_heads(self.to_queries(vectors)), keys, values, visible), [0, 2, 1, 3])
        return self.to_output(tf.reshape(mixed, [tf.shape(vectors)[0], -1, vectors.shape[-1]]))


class Block(keras.Layer):
    """Self-attention, attention to the source in a decoder, and a ReLU network, each normalised first.

    The last layer of each starts at zero, so a new block changes nothing and needs no warm-up.
    """

    def __init__(self, width: int, dropout: float, decoder: bool, name: str) -> None:
        super().__init__(name=name)
        self.own, self.cross = Attention(width), Attention(width) if decoder else None
        self.norms = [keras.layers.LayerNormalization() for _ in range(3 if decoder else 2)]
        self.widen = Dense(4 * width, activation="relu")
        self.narrow = Dense(width, kernel_initializer="zeros")
        self.drop = keras.layers.Dropout(dropout)
        self.built = True

    def apply(
        self, x: tf.Tensor, visible: tf.Tensor, training: bool, past: Any = None, source: Any = None
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """The block's output, and the keys and values of every token so far."""
        normal = self.norms[0](x)
        memory = self.own.remember(normal)
        if past is not None:
            memory = [tf.concat(both, 2) for both in zip(past, memory, strict=True)]
        x += self.drop(self.own.read(normal, memory, visible), training=training)
        if self.cross is not None:
            x += self.drop(self.cross.read(self.norms[2](x), *source), training=training)
        return x + self.drop(self.narrow(self.widen(self.norms[1](x))), training=training), memory


@keras.saving.register_keras_serializable("plainlab")
class Transformer(EncoderDecoder):
    def __init__(self, depth: int, **common: Any) -> None:
        super().__init__(depth=depth, **common)
        shape = self.width, common["dropout"]
        self.encoder = [Block(*shape, decoder=False, name=f"encoder_{n + 1}") for n in range(depth)]
        self.decoder = [Block(*shape, decoder=True, name=f"decoder_{n + 1}") for n in range(depth)]
        self.encoder_norm = keras.layers.LayerNormalization(name="encoder_norm")
        self.decoder_norm = keras.layers.LayerNormalization(name="decoder_norm")

    def _sinusoids(self, positions: tf.Tensor) -> tf.Tensor:
        rates = 10_000 ** -np.linspace(0, 1, self.width // 2, endpoint=False, dtype=np.float32)
        angles = tf.cast(positions, tf.float32)[:, None] * rates
        return tf.concat([tf.sin(angles), tf.cos(angles)], -1)

    def encode(self, source: tf.Tensor, training: bool = False) -> State:
        visible = (source != PAD)[:, None, None]
        x = self.source_embedding(source) + self._sinusoids(tf.range(tf.shape(source)[1]))
        x = self.drop(x, training=training)
        for block in self.encoder:
            x, _ = block.apply(x, visible, training)
        x = self.encoder_norm(x)
        memories = [block.cross.remember(x) for block in self.decoder if block.cross is not None]
        nothing_yet = [[half[:, :, :0] for half in memory] for memory in memories]
        return {"source": memories, "visible": visible, "past": nothing_yet}

    def decode(self, previous: tf.Tensor, state: State, training: bool = False) -> tuple[tf.Tensor, State]:
        done = tf.shape(state["past"][0][0])[2]
        positions = tf.range(done + tf.shape(previous)[1])
        earlier = positions[done:, None] >= positions
        x = self.drop(self.target_embedding(previous) + self._sinusoids(positions[done:]), training=training)
        pasts = []
        for block, past, source in zip(self.decoder, state["past"], state["source"], strict=True):
            x, past = block.apply(x, earlier, training, past, (source, state["visible"]))
            pasts.append(past)
        return self.to_words(self.decoder_norm(x)), state | {"past": pasts}


def translator(
    architecture: str, source_words: int, target_words: int, width: int, layers: int, dropout: float
) -> EncoderDecoder:
    """One of ARCHITECTURES, untrained. `layers` is the Transformer's depth; the others have one a side."""
    if architecture not in ARCHITECTURES:
        raise unknown("architecture", architecture, ARCHITECTURES)
    common = {"source_words": source_words, "target_words": target_words, "width": width, "dropout": dropout}
    if architecture == "transformer":
        return Transformer(layers, **common)
    cell, _, attention = architecture.removeprefix("bi").partition("-")
    return Recurrent(cell, bool(attention), **common)
