"""Metrics of a sentence's simplicity alone: the published SLE, and plain-level, trained in its manner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from plainlab.batches import batched
from plainlab.data.difficulty import Rated
from plainlab.data.splits import Splits
from plainlab.errors import PlainlabError
from plainlab.metrics.checks import checked_texts
from plainlab.metrics.readability import grades
from plainlab.pretrained import readability
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers
from plainlab.pretrained.comparing import Case, Metric

SLE = "liamcripwell/sle-base"
SLE_TOKENS = 128
LEVEL = "plain-level"


@dataclass(frozen=True, eq=False)
class Simplicity(Metric):
    """It reads neither source nor reference, so `score` is the output's `level`."""

    rate: Callable[[list[str]], np.ndarray]

    def level(self, texts: Sequence[str]) -> np.ndarray:
        """Higher is simpler."""
        texts = checked_texts("texts", texts)
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        levels = dict(zip(distinct, self.rate(distinct), strict=True))
        return np.array([levels[text] for text in texts], float)

    def delta(self, sources: Sequence[str], outputs: Sequence[str]) -> np.ndarray:
        """Each output's level minus its source's."""
        before = self.level(sources)
        return self.level(checked_texts("outputs", outputs, len(before))) - before

    def compare(self, cases: list[Case]) -> list[list[list[float]]]:
        levels = iter(self.level([text for case in cases for text in case.outputs]).tolist())
        return [[[next(levels)] * len(case.references) for _ in case.outputs] for case in cases]


def load_sle(name: str = SLE) -> Simplicity:
    """A published SLE checkpoint, by hub name or folder: a classifier with one output."""
    options = {"use_safetensors": None, "output_loading_info": True, "dtype": torch.float32}
    network, loading = pretrained(transformers.AutoModelForSequenceClassification, name, **options)
    if loading["missing_keys"] or network.config.num_labels != 1:
        raise PlainlabError(f"{name} is not a trained classifier with one output. Name one such as {SLE}.")
    tokenizer = pretrained(transformers.AutoTokenizer, name)
    cut = {"truncation": True, "max_length": SLE_TOKENS, "split_special_tokens": True}
    network.to(DEVICE).eval()

    @torch.inference_mode()
    def rate(texts: list[str]) -> np.ndarray:
        batches = (tokenizer(batch, padding=True, return_tensors="pt", **cut) for batch in batched(texts, 16))
        return torch.cat([network(**batch.to(DEVICE)).logits[:, 0] for batch in batches]).cpu().numpy()

    return Simplicity("sle", f"sle|{identity(name)}|tokens:{SLE_TOKENS}", rate)


def soft_levels(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each distinct sentence's level, moved by up to one either way by how its FKGL ranks in that level."""
    texts = pd.concat([pairs["source"], pairs["references"].str[0]])
    levels = pd.concat([pairs["level"], pairs["easier_level"]])
    table = (
        pd.DataFrame({"source": list(texts), "level": list(levels)}).groupby("source").mean().reset_index()
    )
    table = table.assign(grade=grades(list(table["source"]))).dropna()
    return table.assign(soft=table["level"] + 1 - 2 * table.groupby("level")["grade"].rank(pct=True))


def train_level(data: Splits) -> Simplicity:
    """plain-level, from pairs at two levels. It is not SLE. A text with no word gets the highest level."""
    table = soft_levels(data.train)
    rows = table.assign(rating=-table["soft"])
    model = readability.train_readability(Rated(rows, rows[:0], rows[:0]))

    def rate(texts: list[str]) -> np.ndarray:
        return np.nan_to_num(-model.rate(texts), nan=table["soft"].max())

    weights = f"{model.arrays['weights'].sum():.6g}"
    return Simplicity(LEVEL, f"{LEVEL}|train:{data.name}|weights:{weights}|{model.signature}", rate)
