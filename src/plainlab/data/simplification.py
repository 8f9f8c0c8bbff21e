"""What notebooks 03, 04 and 05 train and test on: the profile's data, or the user's in its place."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from plainlab.data import benchmarks, sample
from plainlab.data.inputs import read_pairs, read_texts
from plainlab.data.simpletext import level_of
from plainlab.data.splits import Splits, split, without_leaks

LEVELS = ("sentences", "documents")


def scientific(profile: str, level: str) -> Splits:
    """Sentences or whole abstracts: the sample's, or else Cochrane-auto's."""
    if profile == "sample":
        name, rows = f"sample-{level}", sample.sentences() if level == "sentences" else sample.documents()
        train, valid, test = (rows[rows["split"] == part] for part in ("train", "valid", "test"))
    else:
        name = f"cochrane-auto-{level}"
        train, valid, test = (benchmarks.load(name, part) for part in ("train", "valid", "test"))
    return Splits(
        name, test.reset_index(drop=True), without_leaks(train, valid, test), without_leaks(valid, test)
    )


def own_or(
    default: Callable[[str], Splits], train: list[Path] | None, input: Path | None, trains: bool = True
) -> dict[str, Splits]:
    """The user's data under its level, "sentences" or "documents"; nothing if they gave no file.

    With only `input`, the pairs to train on are `default(level)`, unless no model `trains`.
    """
    texts: pd.DataFrame | None = read_texts(input) if input else None
    if train:
        pairs = read_pairs(train)
        return {level_of(pairs if texts is None else texts): split(pairs, "user", str(train[0]), texts)}
    if texts is None:
        return {}
    level = level_of(texts)
    if not trains:
        return {level: Splits("user", texts)}
    data = default(level)
    parts = {"train": without_leaks(data.train, texts), "valid": without_leaks(data.valid, texts)}
    return {level: replace(data, name="user", test=texts, **parts)}
