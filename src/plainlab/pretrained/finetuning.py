"""AdamW under a one-cycle schedule, stopping early on a validation score."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plainlab.batches import epoch_batches
from plainlab.pretrained.backend import torch
from plainlab.progress import note, progress
from plainlab.storage import replacing

PEAK = 10  # the highest learning rate, as a multiple of the first


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int = 20
    learning_rate: float = 1e-4
    patience: int = 3  # epochs without a better validation score before training stops
    seed: int = 0


def best_epoch(history: list[dict[str, float]], score: str = "valid_sari") -> int:
    """The first epoch with the highest value in the column `score`."""
    return int(max(history, key=lambda row: row[score])["epoch"])


def fit(
    network: Any,
    lengths: list[int],
    batch_loss: Callable[[list[int]], tuple[Any, int]],
    validate: Callable[[], dict[str, float]],
    schedule: Schedule,
    checkpoint: Path,
    label: str,
    score: str = "valid_sari",
) -> list[dict[str, float]]:
    """Train, leave the network at its best epoch, and return a row for each epoch.

    `batch_loss` gives the summed loss and the tokens of the examples at some indices, and `validate` gives
    `score` among others: the higher, the better. Only weights that need gradients are trained. A checkpoint
    left by the same call is resumed.
    """
    steps = -(-len(lengths) // schedule.batch_size)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, PEAK * schedule.learning_rate, steps * schedule.epochs, div_factor=PEAK
    )
    parts = {"network": network, "optimizer": optimizer, "rates": rates}
    history, best = [], {}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        history, best = state["history"], state["best"]
        for name, part in parts.items():
            part.load_state_dict(state.pop(name))
        note(f"{label}: resuming after epoch {len(history)}.")

    with progress(label, total=steps * schedule.epochs, initial=steps * len(history)) as bar:
        for epoch in range(len(history) + 1, schedule.epochs + 1):
            if history and epoch - best_epoch(history, score) > schedule.patience:
                break
            torch.manual_seed(schedule.seed * 100_003 + epoch)  # so that a resumed run drops the same units
            network.train()
            started, total, tokens = time.perf_counter(), 0.0, 0
            for batch in epoch_batches(lengths, schedule.batch_size, schedule.seed, epoch):
                loss, count = batch_loss(batch.tolist())
                (loss / count).backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                rate = rates.get_last_lr()[0]
                optimizer.step()
                rates.step()
                optimizer.zero_grad()
                total, tokens = total + loss.item(), tokens + count
                bar.update()
            row = {"epoch": epoch, "seconds": round(time.perf_counter() - started, 2), "learning_rate": rate}
            network.eval()
            with torch.no_grad():
                history.append(row | {"loss": total / tokens} | validate())
            if best_epoch(history, score) == epoch:
                best = {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
            with replacing(checkpoint) as draft:
                states = {name: part.state_dict() for name, part in parts.items()}
                torch.save(states | {"history": history, "best": best}, draft)
    network.load_state_dict(best)
    return history
