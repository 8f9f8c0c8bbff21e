"""Which runs of words are terms: the mean vote of a small network over each frozen encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from plainlab.batches import batched
from plainlab.pretrained.backend import DEVICE, torch
from plainlab.pretrained.finetuning import Schedule, fit
from plainlab.terms.words import Span, apart, words

nn, functional = torch.nn, torch.nn.functional

# A span's class is none, or one of SciERC's kinds. Telling the kinds apart also marks the generic mentions.
CLASSES = ("", "Generic", "Material", "Method", "Metric", "OtherScientificTerm", "Task")
NONE, GENERIC, PADDING = 0, 1, -100
WIDEST = 12  # words of a span
THRESHOLD = 0.45  # the least probability of a term, chosen on SciERC's validation abstracts
WIDTH, SPAN_WIDTH = 256, 64

Mention = tuple[int, int, bool]  # start, end, and whether it is generic, as "it" and "approach" are


class Example(NamedTuple):
    text: str
    spans: list[Span]
    kinds: list[str]
    vectors: Sequence[Any]  # a [word, feature] table from each encoder


def head(features: int) -> Any:
    """The layers for one encoder: a BiLSTM over the words, then a classifier of spans."""
    layers = nn.ModuleDict({
        "narrow": nn.Linear(features, WIDTH),
        "rightwards": nn.LSTM(WIDTH, WIDTH // 2, batch_first=True),
        "leftwards": nn.LSTM(WIDTH, WIDTH // 2, batch_first=True),
        "roles": nn.Linear(WIDTH, 3 * SPAN_WIDTH),
        "classes": nn.Linear(SPAN_WIDTH, len(CLASSES)),
    })  # fmt: skip
    layers.widths = nn.Parameter(torch.zeros(WIDEST, SPAN_WIDTH))
    layers.register_buffer("mean", torch.zeros(features))
    layers.register_buffer("spread", torch.ones(features))
    return layers


def _logits(layers: Any, tables: Sequence[Any]) -> Any:
    """[text, first word, width, class]. Padding does not reach the spans that lie within a text."""

    def dropped(values: Any, share: float) -> Any:  # the same features, for all the words of a text
        return functional.dropout1d(values.mT, share, layers.training).mT

    def ahead(values: Any) -> Any:
        return functional.pad(values, (0, 0, 0, WIDEST - 1)).unfold(1, WIDEST, 1).mT

    vectors = nn.utils.rnn.pad_sequence(list(tables), batch_first=True).to(DEVICE).float()
    vectors = dropped((vectors - layers.mean) / layers.spread, 0.35)
    if layers.training:  # a hidden word has to be guessed from its neighbours
        vectors = vectors * (torch.rand_like(vectors[..., :1]) > 0.05)
    vectors = functional.dropout(functional.gelu(layers.narrow(vectors)), 0.2, layers.training)

    # Each text is reversed in place, as a packed bidirectional LSTM has no fast kernel on a CPU.
    lengths, longest = torch.tensor([len(table) for table in tables]), vectors.shape[1]
    mirror = ((lengths[:, None] - 1 - torch.arange(longest)) % longest)[..., None].to(DEVICE)
    leftwards = layers.leftwards(vectors.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
    states = vectors + torch.cat([layers.rightwards(vectors)[0], leftwards], -1)

    first, last, inside = layers.roles(dropped(states, 0.2)).chunk(3, -1)
    mean_inside = ahead(inside).cumsum(2) / torch.arange(1, WIDEST + 1, device=DEVICE)[:, None]
    return layers.classes(functional.gelu(first[:, :, None] + ahead(last) + mean_inside + layers.widths))


def _labels(example: Example) -> Any:
    """[first word, width]. A span that is too wide, or cuts a word, cannot be learnt."""
    spans = words(example.text)
    firsts, lasts = ({span[side]: place for place, span in enumerate(spans)} for side in (0, 1))
    past_the_end = torch.arange(len(spans))[:, None] + torch.arange(WIDEST) >= len(spans)
    labels = torch.where(past_the_end, PADDING, NONE)
    for (start, end), kind in zip(example.spans, example.kinds, strict=True):
        if start in firsts and end in lasts and lasts[end] - firsts[start] < WIDEST:
            labels[firsts[start], lasts[end] - firsts[start]] = CLASSES.index(kind)
    return labels


@torch.no_grad()
def mentions(heads: Any, texts: Sequence[str], vectors: Sequence[Sequence[Any]]) -> list[list[Mention]]:
    """Each text's likeliest spans that do not overlap. `vectors` has the texts' tables for each head."""
    votes = [_logits(layers, tables).softmax(-1) for layers, tables in zip(heads, vectors, strict=True)]
    found = []
    for text, classes in zip(texts, torch.stack(votes).mean(0).cpu(), strict=True):
        spans, term = words(text), 1 - classes[..., NONE]
        candidates = {
            (spans[first][0], spans[first + width][1]): (first, width)
            for first, width in (term > THRESHOLD).nonzero().tolist()
            if first + width < len(spans)
        }
        generic = classes[..., GENERIC] > term / 2
        kept = apart(sorted(candidates, key=lambda span: -term[candidates[span]]))
        found.append([(*span, bool(generic[candidates[span]])) for span in kept])
    return found


def learn(
    train: list[Example], valid: list[Example], epochs: int, seed: int, checkpoint: Path
) -> tuple[Any, list[dict[str, float]]]:
    """The heads at the epoch with the best validation F1, and a row for each epoch."""
    torch.manual_seed(seed)
    heads = nn.ModuleList()
    for tables in _by_encoder(train):
        vectors = torch.cat(tables).float()
        heads.append(layers := head(vectors.shape[1]))
        layers.mean, layers.spread = vectors.mean(0), vectors.std(0).clamp(min=1e-6)
    heads.to(DEVICE)

    def loss_of(batch: list[Example]) -> tuple[Any, int]:
        labels = nn.utils.rnn.pad_sequence(list(map(_labels, batch)), True, PADDING).to(DEVICE).flatten()
        losses = [
            functional.cross_entropy(_logits(layers, tables).flatten(0, 2), labels, reduction="sum")
            for layers, tables in zip(heads, _by_encoder(batch), strict=True)
        ]
        return sum(losses), len(batch) * len(heads)

    def validate() -> dict[str, float]:
        batches = batched(sorted(valid, key=lambda example: len(example.text)), 32)
        losses, counts = zip(*map(loss_of, batches), strict=True)
        right = total = 0
        for batch in batches:
            found = mentions(heads, [example.text for example in batch], _by_encoder(batch))
            for example, own in zip(batch, found, strict=True):
                right += sum((start, end) in example.spans for start, end, _ in own)
                total += len(own) + len(example.spans)
        return {"valid_loss": float(sum(losses)) / sum(counts), "valid_f1": 2 * right / max(total, 1)}

    history = fit(
        heads,
        [len(example.vectors[0]) for example in train],
        lambda places: loss_of([train[place] for place in places]),
        validate,
        Schedule(epochs, batch_size=16, learning_rate=3e-4, patience=epochs, seed=seed),
        checkpoint,
        "Training the term tagger",
        "valid_f1",
    )
    return heads, history


def _by_encoder(examples: list[Example]) -> list[tuple[Any, ...]]:
    return list(zip(*(example.vectors for example in examples), strict=True))
