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
from plainlab.pretrained import pairings, pointer, proofreading
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers
from plainlab.pretrained.finetuning import Schedule, best_epoch, fit
from plainlab.pretrained.pairings import Shape, Side
from plainlab.storage import sha256

from safetensors.torch import load_file, save_file  # isort: skip  (after the backend has prepared torch)

BATCH = 64
Decoder = Callable[[list[str]], list[tuple[str, bool]]]


@dataclass(frozen=True)
class Simplifier:
    """A saved model. Its weights stay on disk until it runs, so that four fit in a laptop's memory."""

    shape: Shape
    dataset: str  # what it was trained on
    pairs: int  # how many were short enough to train on
    weights: int
    best_epoch: float
    history: pd.DataFrame
    folder: Path
    name: str
    boldness: float = 0.0  # how far a model with a pointer is pushed from copying, and then proofread


def _rewrite(texts: Sequence[str], source: Side, limit: int, decode: Decoder) -> tuple[list[str], list[bool]]:
    return pieces.rewrite(texts, lambda text: len(source.encode([text])[0]) <= limit, decode)


def _examples(shape: Shape, pairs: pd.DataFrame, source: Side, target: Side) -> list[tuple[Any, list[int]]]:
    sources, targets = ([pair[side] for pair in flatten(pairs)] for side in (0, 1))
    rows = zip(pointer.sources(sources, source, target), target.encode(targets), strict=True)
    return [row for row in rows if max(len(row[0].read), len(row[1])) <= shape.max_tokens]


def _greedy(
    network: Any, source: Side, target: Side, texts: list[str], limit: int, boldness: float = 0.0
) -> list[tuple[str, bool]]:
    if not isinstance(network, pointer.Pointing):
        return pairings.greedy(network, source, target, texts, limit)
    batch = pointer.sources(texts, source, target)
    rows = network.greedy(batch, 2 * limit, boldness)  # the decoder may cut a text into more tokens
    outputs = list(map(target.decode, rows, texts))
    outputs = proofreading.proofread(texts, outputs) if boldness else outputs
    return [(output, target.end not in row) for output, row in zip(outputs, rows, strict=True)]


def train_model(shape: Shape, data: Splits, schedule: Schedule) -> Simplifier:
    """Train a pairing, or take it from the cache if that was done before.

    The paper keeps the epoch with the best validation SARI. With a pointer, the lowest loss decides.
    """

    def make(folder: Path) -> None:
        source, target = pairings.sides(shape)
        examples, valid = (_examples(shape, part, source, target) for part in (data.train, data.valid))
        if not (examples and valid):
            raise PlainlabError(
                f"{data.trained_on} has {len(examples)} training and {len(valid)} validation pairs within "
                f"{shape.max_tokens} tokens. Raise max_tokens, or give sentences in place of documents."
            )
        valid = sorted(valid[:: -(-len(valid) // len(data.valid))], key=lambda example: len(example[1]))
        torch.manual_seed(schedule.seed)
        network = pairing = pairings.build(shape)
        if shape.pointer:
            network = pointer.Pointing(pairing)
            network.start([row[1] for row in examples])
            for half in pairing.encoder, pairing.decoder:
                half.get_input_embeddings().requires_grad_(False)

        def loss_of(batch: list[tuple[Any, list[int]]]) -> tuple[Any, int]:
            sources, targets = [row[0] for row in batch], [row[1] for row in batch]
            if shape.pointer:
                return network.summed_loss(sources, targets)
            return pairings.summed_loss(network, [each.read for each in sources], targets)

        def decode(texts: list[str]) -> list[tuple[str, bool]]:
            batches = batched(texts, BATCH)
            return [out for b in batches for out in _greedy(network, source, target, b, shape.max_tokens)]

        def validate() -> dict[str, float]:
            losses, tokens = zip(*map(loss_of, batched(valid, schedule.batch_size)), strict=True)
            sources, references = list(data.valid["source"]), list(data.valid["references"])
            outputs, _ = _rewrite(sources, source, shape.max_tokens, decode)
            loss, score = float(sum(losses)) / sum(tokens), sari(sources, outputs, references).sari
            return {"valid_loss": loss, "valid_likelihood": -loss, "valid_sari": score}

        score = "valid_likelihood" if shape.pointer else "valid_sari"
        history = fit(
            network,
            [len(example[0].read) + len(example[1]) for example in examples],
            lambda indices: loss_of([examples[index] for index in indices]),
            validate,
            schedule,
            folder / ".epoch.pt",
            f"Training {shape.pairing}",
            score,
        )
        pairing.save_pretrained(folder)
        if shape.pointer:
            save_file(network.head.state_dict(), folder / "pointer.safetensors")
        source.tokenizer.save_pretrained(folder / "source")
        target.tokenizer.save_pretrained(folder / "target")
        details = {"dataset": data.trained_on, "pairs": len(examples), "shape": asdict(shape)}
        details |= {"best_epoch": best_epoch(history, score), "schedule": asdict(schedule)}
        weights = sum(weight.numel() for weight in network.parameters())
        saved.describe(folder, saved.PAIRING, history, format=3, weights=weights, **details)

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
    shape = Shape(**found["shape"])
    return Simplifier(
        shape,
        folder=Path(folder),
        name=found.get("name", shape.pairing),
        boldness=found.get("boldness", 0.0),
        **facts,
    )


def generate(model: Simplifier, texts: Sequence[str]) -> tuple[list[str], list[bool]]:
    """One output for each text, and whether it ran into the length limit. Long texts are split."""
    source, target = (
        Side(pretrained(transformers.AutoTokenizer, model.folder / s)) for s in ("source", "target")
    )
    network = pretrained(transformers.EncoderDecoderModel, model.folder).to(DEVICE)
    if model.shape.pointer:
        network = pointer.Pointing(network)
        network.head.load_state_dict(load_file(model.folder / "pointer.safetensors"))
    limit, key = model.shape.max_tokens, [sha256(model.folder), model.boldness]

    def decode(batch: list[str]) -> list[tuple[str, bool]]:
        return _greedy(network, source, target, batch, limit, model.boldness)

    def decode_all(short: list[str]) -> list[tuple[str, bool]]:
        batches, label = batched(short, BATCH), f"Running {model.shape.pairing}"
        return cached_batches("pairing-outputs", key, batches, decode, label)

    return _rewrite(texts, source, limit, decode_all)
