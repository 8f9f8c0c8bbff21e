"""A BERT or GPT-2 pairing with its tokenisers: trained once, saved, reloaded and run on text."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from plainlab import pieces, saved
from plainlab.batches import batched
from plainlab.cache import cached, cached_batches
from plainlab.data.splits import Splits, flatten
from plainlab.errors import PlainlabError
from plainlab.metrics.sari import sari
from plainlab.pretrained import pairings
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers
from plainlab.pretrained.finetuning import Schedule, best_epoch, fit
from plainlab.pretrained.pairings import Shape, Side
from plainlab.storage import sha256

BATCH = 64
Decoder = Callable[[list[str]], list[tuple[str, bool]]]


@dataclass(frozen=True)
class Simplifier:
    """A saved model. Its weights stay on disk until it runs, so that four fit in a laptop's memory."""

    shape: Shape
    dataset: str  # what it was trained on
    pairs: int  # how many were short enough to train on
    weights: int
    best_epoch: int
    history: pd.DataFrame
    folder: Path

    @property
    def name(self) -> str:
        return self.shape.pairing


def _examples(
    pairs: pd.DataFrame, source: Side, target: Side, limit: int
) -> list[tuple[list[int], list[int]]]:
    texts = flatten(pairs)
    rows = zip(
        source.encode([pair[0] for pair in texts]), target.encode([pair[1] for pair in texts]), strict=True
    )
    return [row for row in rows if max(map(len, row)) <= limit]


def _rewrite(texts: Sequence[str], source: Side, limit: int, decode: Decoder) -> tuple[list[str], list[bool]]:
    return pieces.rewrite(texts, lambda text: len(source.encode([text])[0]) <= limit, decode)


def train_model(shape: Shape, data: Splits, schedule: Schedule) -> Simplifier:
    """Train a pairing, or take it from the cache if that was done before."""

    def make(folder: Path) -> None:
        source, target = pairings.sides(shape)
        examples, valid = (
            _examples(part, source, target, shape.max_tokens) for part in (data.train, data.valid)
        )
        if not (examples and valid):
            raise PlainlabError(
                f"{data.trained_on} has {len(examples)} training and {len(valid)} validation pairs within "
                f"{shape.max_tokens} tokens. Raise max_tokens, or give sentences in place of documents."
            )
        valid = sorted(valid[:: -(-len(valid) // len(data.valid))], key=lambda example: len(example[1]))
        torch.manual_seed(schedule.seed)
        network = pairings.build(shape)

        def loss_of(batch: list[tuple[list[int], list[int]]]) -> tuple[Any, int]:
            return pairings.summed_loss(network, [row[0] for row in batch], [row[1] for row in batch])

        def decode(texts: list[str]) -> list[tuple[str, bool]]:
            batches = batched(texts, BATCH)
            return [
                out for b in batches for out in pairings.greedy(network, source, target, b, shape.max_tokens)
            ]

        def validate() -> dict[str, float]:
            losses, tokens = zip(*map(loss_of, batched(valid, schedule.batch_size)), strict=True)
            sources, references = list(data.valid["source"]), list(data.valid["references"])
            outputs, _ = _rewrite(sources, source, shape.max_tokens, decode)
            score = sari(sources, outputs, references).sari
            return {"valid_loss": float(sum(losses)) / sum(tokens), "valid_sari": score}

        history = fit(
            network,
            [len(example[1]) for example in examples],
            lambda indices: loss_of([examples[index] for index in indices]),
            validate,
            schedule,
            folder / ".epoch.pt",
            f"Training {shape.pairing}",
        )
        network.save_pretrained(folder)
        source.tokenizer.save_pretrained(folder / "source")
        target.tokenizer.save_pretrained(folder / "target")
        details = {"dataset": data.trained_on, "pairs": len(examples), "weights": network.num_parameters()}
        details |= {"best_epoch": best_epoch(history), "shape": asdict(shape), "schedule": asdict(schedule)}
        saved.describe(folder, saved.PAIRING, history, **details)

    checkpoints = [identity(pairings.CHECKPOINTS[half]) for half in pairings.PAIRINGS[shape.pairing]]
    key = [
        asdict(shape),
        asdict(schedule),
        checkpoints,
        data.trained_on,
        flatten(data.train),
        flatten(data.valid),
    ]
    return load(cached("pairing", key, make))


def load(folder: Path | str) -> Simplifier:
    """A saved model."""
    found = saved.description(Path(folder), saved.PAIRING)
    facts = {name: found[name] for name in ("dataset", "pairs", "weights", "best_epoch", "history")}
    return Simplifier(Shape(**found["shape"]), folder=Path(folder), **facts)


def generate(model: Simplifier, texts: Sequence[str]) -> tuple[list[str], list[bool]]:
    """One output for each text, and whether it ran into the length limit. Long texts are split."""
    source, target = (
        Side(pretrained(transformers.AutoTokenizer, model.folder / s)) for s in ("source", "target")
    )
    network = pretrained(transformers.EncoderDecoderModel, model.folder).to(DEVICE)
    limit = model.shape.max_tokens

    def decode(batch: list[str]) -> list[tuple[str, bool]]:
        return pairings.greedy(network, source, target, batch, limit)

    def decode_all(short: list[str]) -> list[tuple[str, bool]]:
        batches, label = batched(short, BATCH), f"Running {model.shape.pairing}"
        return cached_batches("pairing-outputs", sha256(model.folder), batches, decode, label)

    return _rewrite(texts, source, limit, decode_all)
