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
    patience: int = 3  # checks without a better validation score before training stops
    seed: int = 0
    checks: int = 1  # validations in an epoch, each with a checkpoint
    warm_up: float = 0.3  # the share of the steps in which the rate climbs


def best_epoch(history: list[dict[str, float]], score: str = "valid_sari") -> float:
    """The first epoch with the highest value in the column `score`."""
    return max(history, key=lambda row: row[score])["epoch"]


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
    """Train, leave the network at its best check, and return a row for each check.

    `batch_loss` gives the summed loss and the tokens of the examples at some indices, and `validate` gives
    `score` among others: the higher, the better. Only weights that need gradients are trained. A checkpoint
    left by the same call is resumed.
    """
    steps = -(-len(lengths) // schedule.batch_size)
    checks = min(schedule.checks, steps)
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), fused=True)
    total_steps = steps * schedule.epochs
    climb = max(schedule.warm_up, 1.5 / total_steps)  # the scheduler divides by zero on a climb of one step
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, PEAK * schedule.learning_rate, total_steps + 1, pct_start=min(climb, 0.9), div_factor=PEAK
    )
    history, best = [], {}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        history, best = state["history"], state["best"]
        network.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        rates.load_state_dict(state["rates"])
        note(f"{label}: resuming after epoch {history[-1]['epoch']}.")

    with progress(label, total=total_steps, initial=rates.last_epoch) as bar:
        for check in range(len(history), schedule.epochs * checks):
            scores = [row[score] for row in history]
            if scores and check - scores.index(max(scores)) > schedule.patience:
                break
            torch.manual_seed(schedule.seed * 100_003 + check + 1)  # a resumed run drops the same units
            network.train()
            epoch, part = divmod(check, checks)
            batches = epoch_batches(lengths, schedule.batch_size, schedule.seed, epoch + 1)
            started, total, tokens = time.perf_counter(), 0.0, 0
            for batch in batches[part::checks]:
                loss, count = batch_loss(batch.tolist())
                (loss / count).backward()
                torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
                rate = rates.get_last_lr()[0]
                optimizer.step()
                rates.step()
                optimizer.zero_grad()
                total, tokens = total + loss.item(), tokens + count
                bar.update()
            row = {"epoch": epoch + 1 if part + 1 == checks else round((check + 1) / checks, 3)}
            row |= {"seconds": round(time.perf_counter() - started, 2), "learning_rate": rate}
            network.eval()
            with torch.no_grad():
                history.append(row | {"loss": total / tokens} | validate())
            now = {name: weight.detach().to("cpu", copy=True) for name, weight in weights.items()}
            if best_epoch(history, score) == row["epoch"]:
                best = now
            if check + 1 < schedule.epochs * checks:
                with replacing(checkpoint) as draft:
                    states = {
                        "weights": now,
                        "optimizer": optimizer.state_dict(),
                        "rates": rates.state_dict(),
                    }
                    torch.save(states | {"history": history, "best": best}, draft)
    network.load_state_dict(best, strict=False)
    return history
