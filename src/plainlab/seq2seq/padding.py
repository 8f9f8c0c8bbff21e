"""How much of a fixed-length model's loss is padding."""

import pandas as pd

from plainlab.batches import batched, pad
from plainlab.seq2seq.backend import tf
from plainlab.seq2seq.model import Model
from plainlab.seq2seq.training import summary, tally
from plainlab.seq2seq.vocabulary import PAD


def losses(model: Model, pairs: list[tuple[str, str]], wrong_sources: bool = False) -> pd.DataFrame:
    """A row for each pair that fits: its loss with and without padding, and its share of padding.

    With `wrong_sources`, the model reads another pair's source, of about the same length.
    """
    usable = [pair for pair in pairs if all(model.fits(text) for text in pair)]
    examples = [(model.source.encode(source), model.target.encode(target)) for source, target in usable]
    examples = sorted((example for example in examples if all(example)), key=lambda pair: len(pair[0]))
    if wrong_sources:
        distinct = list(dict.fromkeys(tuple(source) for source, _ in examples))
        other = dict(zip(distinct, distinct[1:] + distinct[-2:-1], strict=False))
        examples = [(list(other[tuple(source)]), target) for source, target in examples if other]
    rows = []
    for batch in batched(examples, model.recipe.batch_size):
        sources, targets = (
            tf.constant(pad(side, PAD, model.recipe.max_length)) for side in zip(*batch, strict=True)
        )
        for logits, target in zip(model.network(sources), targets, strict=True):
            rows.append(summary(tally(logits[None], target[None]).numpy(), 1, model.recipe, decoder=False))
    return pd.DataFrame(rows, columns=["loss", "word_loss", "padding_share"])
