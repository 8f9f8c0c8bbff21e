"""What all encoder-decoders share: embeddings, the output layer, copying and the loss.

`encode` reads padded sources. `decode` continues from its state over any number of target tokens, so training
on whole sentences and decoding token by token share their code.
"""

import math
from typing import Any

from plainlab.errors import PlainlabError
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.layers import Dropout, attend, cross_entropy, dense, hiding
from plainlab.seq2seq.packing import Grid, Layout
from plainlab.seq2seq.vocabulary import END, PAD, START, UNKNOWN

Memory = dict[str, Any]  # of the sources: tensors, or lists of them, with a row for each source
Past = list[Any]  # of the tokens written so far, with a row for each output; a source may have several


class EncoderDecoder(keras.Model):
    """A saved network's weights are found by the names of its attributes and the order of its layers."""

    def __init__(
        self,
        source_words: int,
        target_words: int,
        width: int,
        dropout: float,
        textbook: bool = True,
        tied: bool = False,
        copying: bool = False,
        token_dropout: float = 0.0,
        **shape: Any,
    ) -> None:
        super().__init__()
        if width < 8 or width % 8:
            raise PlainlabError(f"width must be a multiple of 8, not {width}.")
        if not (0 <= dropout < 1 and 0 <= token_dropout < 1):
            raise PlainlabError(f"Dropout must be from 0 to under 1, not {dropout} and {token_dropout}.")
        self._config: dict[str, Any] = {"source_words": source_words, "target_words": target_words}
        self._config |= {"width": width, "dropout": dropout, "token_dropout": token_dropout}
        self._config |= {"textbook": textbook, "tied": tied, "copying": copying, **shape}
        self.width, self.textbook, self.tied, self.copying = width, textbook, tied, copying
        self.heads = 4 if textbook else width // math.gcd(width, 32)
        self.scale = 1.0 if textbook and not tied else width**0.5

        def embedding(words: int, name: str) -> keras.Layer:
            spread = keras.initializers.RandomNormal(stddev=0.5 / self.scale)
            return keras.layers.Embedding(words, width, spread, name=name)

        self.source_embedding = embedding(source_words, "embedding" if tied else "source_embedding")
        self.target_embedding = self.source_embedding if tied else embedding(target_words, "target_embedding")
        self.drop, self.drop_tokens = Dropout(dropout, width), Dropout(token_dropout, 1)
        self.to_words = None if tied else dense(target_words, textbook, name="to_words")
        self.gain = None if textbook else self.add_weight((width,), "ones", name="gain")
        # Scoring only the tokens that training's targets hold saves half of the largest product.
        self.writable = self.add_weight((target_words,), "ones", trainable=False) if tied else None
        if copying:
            self.pointer = [dense(width, False, name=f"pointer_{part}") for part in ("queries", "keys")]
            self.gate = self.add_weight((width,), "zeros", name="gate")

    def read(self, x: tf.Tensor, layout: Layout, training: bool) -> tuple[tf.Tensor, Memory, Past]:
        """From the sources' embeddings: a vector for each token, and the decoder's first state."""
        raise NotImplementedError

    def write(
        self, x: tf.Tensor, layout: Layout, by_source: Layout, memory: Memory, past: Past, training: bool
    ) -> tuple[tf.Tensor, Past, tf.Tensor | None]:
        """From the targets' embeddings: a vector for each token, the next state, and the last attention."""
        raise NotImplementedError

    def _embed(self, embedding: keras.Layer, tokens: tf.Tensor, training: bool) -> tf.Tensor:
        x = tf.gather(embedding.embeddings, tokens) * self.scale
        return self.drop_tokens.apply(x, training) * (1 - training * self.drop_tokens.rate)

    def encode(self, source: tf.Tensor, training: bool = False) -> tuple[Memory, Past]:
        """A source ends with the end token, or with the tag of a language, which then starts the output."""
        layout = Layout(source != PAD)
        x = self._embed(self.source_embedding, layout.tokens(source), training)
        x, memory, past = self.read(x, layout, training)
        last = tf.gather(source, layout.lengths - 1, batch_dims=1)
        memory |= {"hidden": hiding(layout.live)[:, None, None]}
        memory |= {"first": tf.where(last == END, tf.cast(START, last.dtype), last)}
        if self.copying:
            memory |= {"tokens": source, "pointer": layout.split(self.pointer[1](x), 1)}
        return memory, past

    def decode(
        self, previous: tf.Tensor, memory: Memory, past: Past, training: bool = False
    ) -> tuple[dict[str, tf.Tensor], Past]:
        """What the network makes of each token of `previous` that is no padding, and the state after them.

        The outputs of one source are neighbouring rows, and attend to it together.
        """
        layout = Layout(previous != PAD)
        by_source = Layout(tf.reshape(layout.live, [tf.shape(memory["first"])[0], -1]))
        x = self._embed(self.target_embedding, layout.tokens(previous), training)
        x, past, attention = self.write(x, layout, by_source, memory, past, training)
        found = {"attention": attention, "vectors": x if self.gain is None else x * self.gain}
        if self.to_words is not None and self.textbook:  # a constant input, whose weights are the bias
            found["vectors"] = tf.pad(x, [[0, 0], [0, 1]], constant_values=1.0)
        if self.copying:
            keys = memory["pointer"]
            _, weights = attend(self.pointer[0](x), by_source, keys, keys, memory["hidden"])
            found["pointed"] = tf.gather_nd(weights[:, 0], by_source.where)
            found["source"] = tf.gather(memory["tokens"], by_source.where[:, 0])
            found["gate"] = tf.reduce_sum(x * self.gate, -1)
        return found, past

    def table(self) -> tuple[tf.Tensor, tf.Tensor]:
        """The tokens that can be written, the special ones first, and the output layer's row for each."""
        if self.to_words is None:
            tokens = tf.where(self.writable)[:, 0]
            return tokens, tf.gather(self.target_embedding.embeddings, tokens)
        parts = [self.to_words.kernel, *([self.to_words.bias[None]] if self.textbook else [])]
        return tf.range(self.to_words.units, dtype=tf.int64), tf.transpose(tf.concat(parts, 0))

    def with_copies(self, chances: tf.Tensor, found: dict[str, tf.Tensor]) -> tf.Tensor:
        """Mix the output layer's probabilities with the pointer's, by the gate. Every token is writable."""
        if not self.copying:
            return chances
        written = tf.sigmoid(found["gate"])[:, None]
        rows = tf.broadcast_to(tf.range(tf.shape(chances, tf.int64)[0])[:, None], tf.shape(found["source"]))
        places = tf.stack([rows, found["source"]], -1)
        return tf.tensor_scatter_nd_add(chances * written, places, found["pointed"] * (1 - written))

    def follow(self, source: tf.Tensor, target: tf.Tensor, training: bool = False) -> dict[str, tf.Tensor]:
        """`decode` for each target token, given the source and the tokens before it."""
        memory, past = self.encode(source, training)
        previous = tf.concat([memory["first"][:, None], target[:, :-1]], 1) * tf.sign(target)
        return self.decode(previous, memory, past, training)[0]

    def losses(
        self, source: tf.Tensor, target: tf.Tensor, training: bool = False, smoothing: float = 0.0
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """For each target token: the loss to train on, its cross-entropy, and whether it is the likeliest."""
        found, wanted = self.follow(source, target, training), tf.boolean_mask(target, target != PAD)
        tokens, table = self.table()
        rows = tf.minimum(tf.searchsorted(tokens, wanted), tf.size(tokens) - 1)
        rows = tf.where(tf.gather(tokens, rows) == wanted, rows, UNKNOWN)
        written, chances = cross_entropy(found["vectors"], table, rows)
        losses = smoothed = written
        if self.copying:
            pointed = tf.reduce_sum(tf.where(found["source"] == wanted[:, None], found["pointed"], 0.0), -1)
            ways = [tf.math.log_sigmoid(found["gate"]) - written]
            ways.append(tf.math.log_sigmoid(-found["gate"]) + tf.math.log(pointed + 1e-9))
            losses = smoothed = -tf.reduce_logsumexp(tf.stack(ways), 0)
        if smoothing:  # the mean loss over all tokens differs from the wanted one's only by their logits
            lead = tf.reduce_sum(found["vectors"] * (tf.gather(table, rows) - tf.reduce_mean(table, 0)), -1)
            smoothed = (1 - smoothing) * losses + smoothing * (written + lead)
        chances = self.with_copies(chances, found)
        right = (tf.gather(chances, rows, batch_dims=1) == tf.reduce_max(chances, -1)) & (rows != UNKNOWN)
        return smoothed, losses, tf.cast(right, tf.float32)

    def call(self, inputs: tuple[tf.Tensor, tf.Tensor], training: bool = False) -> tf.Tensor:
        """The probabilities of the writable tokens, as [sentences, target positions, tokens]."""
        found = self.follow(*inputs, training)
        chances = tf.nn.softmax(tf.matmul(found["vectors"], self.table()[1], transpose_b=True))
        return Grid(Layout(inputs[1] != PAD).slots).spread(self.with_copies(chances, found))

    def build(self, input_shape: Any = None) -> None:
        self.source_embedding.build()
        self.target_embedding.build()
        if self.to_words is not None:
            self.to_words.build((None, self.width))
        self.follow(*[tf.constant([[END]], tf.int64)] * 2)

    def hidden_matrices(self) -> list[keras.Variable]:
        """The matrices between the embeddings and the output layer."""
        output = None if self.to_words is None else self.to_words.kernel
        return [
            each for each in self.trainable_variables if each.name.endswith("kernel") and each is not output
        ]

    def get_config(self) -> dict[str, Any]:
        return dict(self._config)

    def blank(self, source_words: int, target_words: int, **changes: Any) -> "EncoderDecoder":
        """An untrained network of this shape."""
        sizes: dict[str, Any] = {"source_words": source_words, "target_words": target_words}
        return type(self)(**self.get_config() | sizes | changes)
