"""Choosing how far a pairing with a pointer is pushed from copying."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from plainlab import saved
from plainlab.cache import cached
from plainlab.pretrained.simplifier import Simplifier, generate, load
from plainlab.storage import sha256
from plainlab.tuning import best_value

VALUES = (0.0, 2.5, 3.5)
BLEU_KEPT = 0.85


def tune(model: Simplifier, valid: pd.DataFrame) -> tuple[Simplifier, pd.DataFrame]:
    """The model, saved with its name and the boldness that does best on these pairs, and every trial."""
    sources, values = list(valid["source"]), VALUES if model.shape.pointer else VALUES[:1]
    written = {value: generate(replace(model, boldness=value), sources)[0] for value in values}
    value, trials = best_value(valid, written, BLEU_KEPT)
    details = {"name": model.name, "boldness": value or 0.0}

    def make(folder: Path) -> None:
        saved.copy(model.folder, folder, **details)

    folder = cached("tuned-pairing", [sha256(model.folder), details], make)
    return load(folder), trials.assign(chosen=trials.index == details["boldness"]).rename_axis("boldness")
