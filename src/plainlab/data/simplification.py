"""What notebooks 03, 04, 05 and 08 train and test on: the profile's data, or the user's in its place."""

from collections.abc import Callable
from pathlib import Path

from plainlab.data import benchmarks, sample
from plainlab.data.inputs import read_pairs, read_texts
from plainlab.data.simpletext import level_of
from plainlab.data.splits import Splits, split, without_leaks
from plainlab.errors import PlainlabError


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
    texts = read_texts(input) if input else None
    if train:
        if not trains:
            raise PlainlabError(
                "A saved `model` is not trained again. Leave out `train`, or pass it as `input`."
            )
        pairs = read_pairs(train)
        level = level_of(pairs)
        if texts is not None and level_of(texts) != level:
            raise PlainlabError(
                f"{train[0]} holds {level} and {input} holds {level_of(texts)}, so an overlap between "
                "them would go unseen. Train without `input`, then give `input` and the saved `model`."
            )
        return {level: split(pairs, "user", str(train[0]), texts)}
    if texts is None:
        return {}
    level = level_of(texts)
    if not trains:
        return {level: Splits("user", texts)}
    data = default(level)
    return {
        level: Splits(
            "user", texts, without_leaks(data.train, texts), without_leaks(data.valid, texts), data.name
        )
    }
