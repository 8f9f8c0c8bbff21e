"""plain-rater: a small metric of simplifications, trained on people's ratings in the manner of LENS.

It is not LENS. Like LENS it rates a source, an output and one reference, learns from an example's three best
references, and takes the best one. Unlike LENS its encoders stay frozen, and its head sees a few clues.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from plainlab import saved
from plainlab.batches import batched
from plainlab.cache import cached, cached_batches
from plainlab.data.splits import Splits
from plainlab.metrics.checks import has_word
from plainlab.pretrained import evidence
from plainlab.pretrained.backend import identity, torch
from plainlab.pretrained.comparing import CHUNK, Case, Metric, cases_of
from plainlab.storage import sha256

from safetensors.torch import load_file, save_file  # isort: skip  (after the backend has prepared torch)

NAME = "plain-rater"
BEST = 3  # references of an example that are trained on
WIDTH, STEPS, CHECK, RATE, DECAY = 16, 300, 10, 0.03, 1e-3
FARTHEST = 6  # standard deviations that a clue may lie from its mean in training


class Head(torch.nn.Module):
    """One hidden layer, whose weights keep the sign that each clue is given: a fault never raises a score."""

    def __init__(self) -> None:
        super().__init__()
        clues = len(evidence.CLUES)
        self.register_buffer("signs", torch.tensor(list(evidence.CLUES.values()), dtype=torch.float32))
        self.register_buffer("mean", torch.zeros(clues))
        self.register_buffer("deviation", torch.ones(clues))
        self.hidden, self.last = torch.nn.Linear(clues, WIDTH), torch.nn.Linear(WIDTH, 1)

    def forward(self, clues: Any) -> Any:
        standard = ((clues - self.mean) / self.deviation).clamp(-FARTHEST, FARTHEST)
        weights = torch.where(self.signs == 0, self.hidden.weight, self.signs * self.hidden.weight.abs())
        hidden = torch.tanh(standard @ weights.T + self.hidden.bias)
        return hidden @ self.last.weight[0].abs() + self.last.bias


@dataclass(frozen=True, eq=False)
class Rater(Metric):
    head: Head
    folder: Path
    dataset: str
    history: pd.DataFrame

    @torch.inference_mode()
    def compare(self, cases: list[Case]) -> list[list[list[float]]]:
        """From 0 to 100: the share of rated outputs that would be worse. One with no word gets 0."""
        scores = (
            ndtr(self.head(torch.from_numpy(clues)).double().numpy()) for clues in evidence.gather(cases)
        )
        written = (np.array(list(map(has_word, case.outputs)))[:, None] for case in cases)
        return [(100 * own * is_written).tolist() for own, is_written in zip(scores, written, strict=True)]


def _examples(rated: pd.DataFrame) -> tuple[Any, Any, Any]:
    """The clues by [example, reference, clue], which of those references there are, and the ratings."""
    cases, places = cases_of(*(list(rated[name]) for name in ("source", "output", "references")))

    def gather(chunk: list[Case]) -> list[Any]:
        return [clues.tolist() for clues in evidence.gather(chunk)]

    key = list(map(identity, evidence.MODELS))
    tables = list(map(torch.tensor, cached_batches("clues", key, batched(cases, CHUNK), gather, "Reading")))
    rows = [tables[case][row, columns] for case, row, columns in places]
    clues = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    present = torch.arange(clues.shape[1]) < torch.tensor(list(map(len, rows)))[:, None]
    return clues, present, torch.tensor(rated["rating"].tolist())


def _loss(head: Head, clues: Any, present: Any, ratings: Any) -> Any:
    best = head(clues).masked_fill(~present, -torch.inf).topk(min(BEST, clues.shape[1])).values
    return (best - ratings[:, None])[best.isfinite()].square().mean()


def fit(train: tuple[Any, Any, Any], valid: tuple[Any, Any, Any], seed: int) -> tuple[Head, list[dict]]:
    """The head at its lowest validation loss, and its history. Each step sees all the examples."""
    torch.manual_seed(seed)
    head, seen = Head(), train[0][train[1]]
    head.mean, head.deviation = seen.mean(0), seen.std(0).clamp(min=1e-3)
    optimizer = torch.optim.Adam(head.parameters(), RATE, weight_decay=DECAY)
    rates = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)
    history, states = [], []
    for step in range(1, STEPS + 1):
        optimizer.zero_grad()
        (loss := _loss(head, *train)).backward()
        optimizer.step()
        rates.step()
        if step % CHECK == 0:
            history.append({"epoch": step, "loss": loss.item(), "valid_loss": _loss(head, *valid).item()})
            states.append({name: value.clone() for name, value in head.state_dict().items()})
    head.load_state_dict(states[int(np.argmin([row["valid_loss"] for row in history]))])
    return head, history


def train(data: Splits, seed: int = 0) -> Rater:
    """Train on tables of ratings, or take the model from the cache."""

    def make(folder: Path) -> None:
        head, history = fit(_examples(data.train), _examples(data.valid), seed)
        save_file(head.state_dict(), folder / "head.safetensors")
        saved.describe(folder, saved.RATER, history, dataset=data.name, clues=list(evidence.CLUES))

    rows = [
        part[["source", "output", "references", "rating"]].values.tolist()
        for part in (data.train, data.valid)
    ]
    return load(cached("rater", [rows, data.name, seed, list(map(identity, evidence.MODELS))], make))


def load(folder: Path | str) -> Rater:
    """A saved plain-rater."""
    folder = Path(folder)
    found, head = saved.description(folder, saved.RATER), Head()
    head.load_state_dict(load_file(folder / "head.safetensors"))
    versions = "+".join(identity(name)[-8:] for name in evidence.MODELS)
    signature = (
        f"{NAME}|train:{found['dataset']}|head:{sha256(folder / 'head.safetensors')[:8]}|encoders:{versions}"
    )
    return Rater(NAME, signature, head, folder, found["dataset"], found["history"])
