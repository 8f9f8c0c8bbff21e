"""What notebook 06 trains and tests on: the profile's corpus, or the user's in its place."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

from plainlab.data import corpus, headwords, quality, toy, verses
from plainlab.data.inputs import read_texts
from plainlab.data.spelling import normalise
from plainlab.data.splits import FEWEST_TO_SPLIT, Splits, flatten, split, take, without_leaks
from plainlab.errors import PlainlabError, unknown

DIRECTIONS = {"both": [False, True], "forward": [False], "backward": [True]}
PARTS = {"sentence": "sentences", "entry": "entries", "book": "books"}  # what each kind's scores are called

Report = dict[str, pd.DataFrame]


def load(settings: SimpleNamespace) -> tuple[list[Splits], Splits | None, Report]:
    """The splits for each direction asked for, any further texts to translate, and any corpus's report."""
    _check(settings)
    texts = Splits("user", _texts_to_translate(settings.input)) if settings.input else None
    if settings.model and texts and not settings.test:
        return [texts], None, {}
    names, data, report = _corpus(settings, texts)
    data = replace(data, train=take(data.train, settings.max_train))
    ways = [one_way(data, names[backward], backward) for backward in DIRECTIONS[settings.direction]]
    return ways, texts, report


def one_way(data: Splits, name: str, backward: bool) -> Splits:
    """The splits in one direction. A test source that has several translations has all as references."""
    test, train, valid = (
        part.assign(source=part["references"].str[0], references=part["source"].map(lambda text: [text]))
        if backward and len(part)
        else part
        for part in (data.test, data.train, data.valid)
    )
    translations: dict[str, list[str]] = {}
    for source, reference in dict.fromkeys(flatten(test)):
        translations.setdefault(source, []).append(reference)
    return Splits(name, test.assign(references=test["source"].map(translations)), train, valid)


def by_kind(
    data: Splits, outputs: Mapping[str, Sequence[str]]
) -> Iterator[tuple[Splits, dict[str, list[str]]]]:
    """Where the test texts are of several kinds, each kind as a data set of its own, with its outputs."""
    kinds = list(data.test.get("kind", []))
    for kind, part in PARTS.items():
        rows = [row for row, own in enumerate(kinds) if own == kind]
        if 0 < len(rows) < len(kinds):
            yield part_of(data, outputs, rows, part)


def by_length(
    data: Splits, outputs: Mapping[str, Sequence[str]], bins: int = 5
) -> Iterator[tuple[float, Splits, dict[str, list[str]]]]:
    """The test texts in bins of about equal size by their sources' words, each with its mean length."""
    lengths = data.test["source"].map(lambda text: len(text.split()))
    for _, own in lengths.groupby(lengths.rank(method="min").sub(1) * bins // len(lengths)):
        yield own.mean(), *part_of(data, outputs, lengths.index.get_indexer(own.index).tolist(), "bin")


def part_of(
    data: Splits, outputs: Mapping[str, Sequence[str]], rows: list[int], name: str
) -> tuple[Splits, dict[str, list[str]]]:
    """Some test rows as a data set of their own, with their outputs."""
    own = {system: [texts[row] for row in rows] for system, texts in outputs.items()}
    return Splits(f"{data.name}-{name}", data.test.iloc[rows].reset_index(drop=True)), own


def _check(settings: SimpleNamespace) -> None:
    if settings.direction not in DIRECTIONS:
        raise unknown("direction", settings.direction, DIRECTIONS)
    if settings.model and settings.corpus:
        raise PlainlabError("A saved `model` is not trained again. Leave out `corpus`, or pass it as `test`.")
    if settings.model and not (settings.input or settings.test):
        raise PlainlabError("Give the saved `model` something to translate: `input`, or pairs as `test`.")
    if settings.start and not (settings.corpus and settings.better):
        raise PlainlabError(
            "`start` is where the better model starts on your `corpus`. Give both, or neither."
        )
    if (settings.input or settings.test) and not (settings.model or settings.corpus):
        raise PlainlabError("To translate your own texts, give a `corpus` to train on or a saved `model`.")
    one_way = settings.test if settings.model else settings.input
    if one_way and settings.direction == "both":
        raise PlainlabError(f"{one_way} is translated one way only: set `direction` to forward or backward.")


def _corpus(settings: SimpleNamespace, texts: Splits | None) -> tuple[list[str], Splits, Report]:
    """The names of the two directions, the splits for the first, and the report."""

    def read(path: Path) -> corpus.Corpus:
        return corpus.read(path, settings.source_column, settings.target_column)

    own, test = ["user-forward", "user-backward"], None
    if settings.test:
        test = corpus.pairs(read(settings.test).rows)
    if settings.corpus:
        return own, *_split(read(settings.corpus), test, texts)
    if test is not None:
        return own, Splits("user", test), {}
    if settings.profile == "sample":
        return ["sample-toy-eng", "sample-eng-toy"], split(toy.pairs(), "sample", "The toy corpus"), {}
    return ["ebible-gof-eng", "ebible-eng-gof"], verses.load("gof"), {}


def _split(given: corpus.Corpus, test: pd.DataFrame | None, texts: Splits | None) -> tuple[Splits, Report]:
    rows = quality.clean(given)
    pairs = corpus.pairs(rows)
    data = headwords.split(pairs, test)
    parts = [data.train, data.valid, *[data.test] * (test is None)]
    corpus.drop(rows, ~rows["id"].isin(pd.concat(parts)["id"]), "shares a text or verse with held-out data")
    if texts:
        train, valid = (without_leaks(part, texts.test) for part in parts[:2])
        data, parts[:2] = replace(data, train=train, valid=valid), (train, valid)
        corpus.drop(rows, ~rows["id"].isin(pd.concat(parts)["id"]), "among the texts to translate")
    if len(pairs) < FEWEST_TO_SPLIT or not 0 < len(data.valid) <= len(data.train) or data.test.empty:
        raise PlainlabError(
            f"{given.path} is too small to split: its {len(pairs):,} usable pairs give {len(data.train):,} "
            f"to train on, {len(data.valid):,} to validate on and {len(data.test):,} to test on. "
            f"Rows dropped: {corpus.reasons(rows) or 'none'}. Give at least {FEWEST_TO_SPLIT} pairs that "
            "differ on both sides, or more books of a Bible."
        )
    return data, quality.report(given, rows)


def _texts_to_translate(path: Path) -> pd.DataFrame:
    """A user's texts, with any references spelled as the models spell."""
    texts = read_texts(path)
    return texts.assign(references=texts["references"].map(lambda own: list(map(normalise, own))))
