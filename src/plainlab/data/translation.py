"""Parallel text for notebook 06: Bible verses, the Kafi Noonoo UDHR, the toy language or a user's corpus."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pandas as pd

from plainlab.data import catalog, toy
from plainlab.data.files import read_lines
from plainlab.data.inputs import read_parallel, read_texts
from plainlab.data.spelling import normalise
from plainlab.data.splits import Splits, split, take
from plainlab.errors import PlainlabError, unknown

BIBLES = {"gof": "gofwftw.txt", "gmv": "gmvggm.txt", "wal": "wal.txt", "eng": "engwebp.txt"}
DIRECTIONS = {"both": ["forward", "backward"], "forward": ["forward"], "backward": ["backward"]}
RANGE = "<range>"  # this verse's text stands in the verse before it


def _listed(text: str) -> list[str]:
    return [text]


def _pairs(ids: list[str], sources: list[str], targets: list[str]) -> pd.DataFrame:
    """Normalised pairs, each once, without those that lack a side."""
    table = pd.DataFrame({"id": ids, "source": map(normalise, sources), "target": map(normalise, targets)})
    table = table[(table["source"] != "") & (table["target"] != "")].drop_duplicates(["source", "target"])
    return table[["id", "source"]].assign(references=table["target"].map(_listed)).reset_index(drop=True)


def single_verses(lines: list[str]) -> list[str]:
    """The lines of a Bible, with those blanked that hold several verses or none of their own."""
    return [
        "" if RANGE in (line, after) else line for line, after in zip(lines, [*lines[1:], ""], strict=True)
    ]


def bible(language: str) -> pd.DataFrame:
    """Verses in Gofa (gof), Gamo (gmv) or Wolaytta (wal), each with its English. Ids are verse names."""
    verses = read_lines(catalog.file("ebible", "vref.txt"))
    sides = [single_verses(read_lines(catalog.file("ebible", BIBLES[code]))) for code in (language, "eng")]
    return _pairs(verses, *((side + [""] * len(verses))[: len(verses)] for side in sides))


def udhr() -> pd.DataFrame:
    """Real Kafi Noonoo with its English, by paragraph. The two that are split differently are joined."""
    sides = []
    for name in ("udhr_028.xml", "udhr_eng.xml"):
        texts = [
            para.text or "" for para in ElementTree.parse(catalog.file("udhr", name)).iterfind(".//{*}para")
        ]
        sides.append([*texts[:8], " ".join(texts[8:10]), *texts[10:]])
    return _pairs([f"udhr-{number}" for number in range(1, len(sides[0]) + 1)], *sides)


def backward(data: Splits, name: str) -> Splits:
    """The same splits, to translate the other way."""

    def swap(pairs: pd.DataFrame) -> pd.DataFrame:
        return pairs.assign(source=pairs["references"].str[0], references=pairs["source"].map(_listed))

    return Splits(name, swap(data.test), swap(data.train), swap(data.valid))


def load(settings: SimpleNamespace) -> list[Splits]:
    """The splits for each direction that notebook 06's parameters ask for."""
    if settings.direction not in DIRECTIONS:
        raise unknown("direction", settings.direction, DIRECTIONS)
    if settings.model and settings.input and not settings.test:
        return [Splits("user", texts_to_translate(settings.input))]
    if settings.direction == "both" and (settings.input or settings.model):
        raise PlainlabError("`input` and `model` go one way only: set `direction` to forward or backward.")

    def read(path: Path) -> pd.DataFrame:
        table = read_parallel(path, settings.source_column, settings.target_column)
        return _pairs(list(table["id"]), list(table["source"]), list(table["target"]))

    test = read(settings.test) if settings.test else None
    names = ["user-forward", "user-backward"]
    if settings.model and test is not None:
        data = Splits(names[0], test)
    elif settings.corpus:
        data = split(read(settings.corpus), names[0], str(settings.corpus), test)
    elif settings.model or settings.test or settings.input:
        raise PlainlabError(
            "Your own texts need your own `corpus` to train on or a saved `model`, and a `model` needs "
            "`input`, `test` or `corpus`. Give both."
        )
    elif settings.profile == "sample":
        names = ["sample-toy-eng", "sample-eng-toy"]
        data = split(toy.pairs(), names[0], "The toy corpus")
    else:
        names = ["ebible-gof-eng", "ebible-eng-gof"]
        data = split(bible("gof"), names[0], "The Gofa Bible")
    data = replace(data, train=take(data.train, settings.max_train))
    ways = {"forward": data, "backward": backward(data, names[1])}
    return [ways[direction] for direction in DIRECTIONS[settings.direction]]


def texts_to_translate(path: Path) -> pd.DataFrame:
    """A user's texts, with any references spelled as the models spell."""
    texts = read_texts(path)
    return texts.assign(references=texts["references"].map(lambda own: list(map(normalise, own))))
