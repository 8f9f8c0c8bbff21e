"""What notebook 06 trains and tests on: the profile's corpus, or the user's in its place."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

from plainlab.data import toy, verses
from plainlab.data.inputs import read_parallel, read_texts
from plainlab.data.parallel import as_pairs
from plainlab.data.spelling import normalise
from plainlab.data.splits import Splits, flatten, split, take, without_leaks
from plainlab.errors import PlainlabError, unknown

DIRECTIONS = {"both": [False, True], "forward": [False], "backward": [True]}


def load(settings: SimpleNamespace) -> tuple[list[Splits], Splits | None]:
    """The splits for each direction that the parameters ask for, and any further texts to translate."""
    _check(settings)
    texts = Splits("user", _texts_to_translate(settings.input)) if settings.input else None
    if settings.model and texts and not settings.test:
        return [texts], None
    names, data = _corpus(settings)
    if texts:
        data = replace(
            data, train=without_leaks(data.train, texts.test), valid=without_leaks(data.valid, texts.test)
        )
    data = replace(data, train=take(data.train, settings.max_train))
    return [_one_way(data, names[backward], backward) for backward in DIRECTIONS[settings.direction]], texts


def _check(settings: SimpleNamespace) -> None:
    if settings.direction not in DIRECTIONS:
        raise unknown("direction", settings.direction, DIRECTIONS)
    if settings.model and settings.corpus:
        raise PlainlabError("A saved `model` is not trained again. Leave out `corpus`, or pass it as `test`.")
    if settings.model and not (settings.input or settings.test):
        raise PlainlabError("Give the saved `model` something to translate: `input`, or pairs as `test`.")
    if (settings.input or settings.test) and not (settings.model or settings.corpus):
        raise PlainlabError("To translate your own texts, give a `corpus` to train on or a saved `model`.")
    one_way = settings.test if settings.model else settings.input
    if one_way and settings.direction == "both":
        raise PlainlabError(f"{one_way} is translated one way only: set `direction` to forward or backward.")


def _corpus(settings: SimpleNamespace) -> tuple[list[str], Splits]:
    """The names of the two directions, and the splits for the first."""

    def read(path: Path) -> pd.DataFrame:
        table = read_parallel(path, settings.source_column, settings.target_column)
        return as_pairs(table["id"], table["source"], table["target"])

    own, test = ["user-forward", "user-backward"], read(settings.test) if settings.test else None
    if settings.corpus:
        return own, split(_distinct(read(settings.corpus)), "user", str(settings.corpus), test)
    if test is not None:
        return own, Splits("user", test)
    if settings.profile == "sample":
        return ["sample-toy-eng", "sample-eng-toy"], split(toy.pairs(), "sample", "The toy corpus")
    return ["ebible-gof-eng", "ebible-eng-gof"], verses.load("gof")


def _distinct(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[~pd.Series(flatten(pairs)).duplicated()].reset_index(drop=True)


def _one_way(data: Splits, name: str, backward: bool) -> Splits:
    """The splits in one direction. A test source that has several translations has all as references."""
    test, train, valid = (
        as_pairs(part["id"], part["references"].str[0], part["source"]) if backward and len(part) else part
        for part in (data.test, data.train, data.valid)
    )
    translations: dict[str, list[str]] = {}
    for source, reference in dict.fromkeys(flatten(test)):
        translations.setdefault(source, []).append(reference)
    return Splits(name, test.assign(references=test["source"].map(translations)), train, valid)


def _texts_to_translate(path: Path) -> pd.DataFrame:
    """A user's texts, with any references spelled as the models spell."""
    texts = read_texts(path)
    return texts.assign(references=texts["references"].map(lambda own: list(map(normalise, own))))
