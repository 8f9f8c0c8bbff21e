"""One fixed split of the Bible by verse, for Wolaytta, Gofa, Gamo and English together.

All verses stand in one random order. Each language tests on the first 1,000 that it has, and validates on the
last 500. So each has a fair sample of its own Bible, yet the samples overlap as far as they can, and few
verses are lost: one that is held out in any language is trained on in none.
"""

from dataclasses import dataclass
from functools import cache

import pandas as pd

from plainlab.data.parallel import BIBLES, bible
from plainlab.data.splits import Splits, rank
from plainlab.errors import unknown
from plainlab.text import match_key

LANGUAGES = {"wal": "Wolaytta", "gof": "Gofa", "gmv": "Gamo"}
BOOKS = ("EST", "JON", "1TH", "JAS")  # held out whole: two stories, and two letters of the New Testament
TEST, VALID = 1000, 500


@dataclass(frozen=True)
class Plan:
    """The names of the verses in each part, by language, and of those that no language may train on."""

    test: dict[str, list[str]]
    valid: dict[str, list[str]]
    books: dict[str, list[str]]
    train: dict[str, list[str]]
    barred: set[str]


def divide(bibles: dict[str, dict[str, str]], test: int = TEST, valid: int = VALID) -> Plan:
    """Split Bibles, each a text by verse name. One of them is "eng", which the others are paired with."""
    keys = {code: {name: match_key(text) for name, text in own.items()} for code, own in bibles.items()}

    def with_repeats(*parts: dict[str, list[str]]) -> set[str]:
        """These verses, and all that read like one of them in any language."""
        names = {name for part in parts for own in part.values() for name in own}
        taken = {own[name] for own in keys.values() for name in names if name in own}
        return {name for own in keys.values() for name, key in own.items() if key in taken}

    books, rest = {}, {}
    for code, own in keys.items():
        first: dict[tuple[str, str], str] = {}
        for name in own:
            if name in keys["eng"]:
                first.setdefault((own[name], keys["eng"][name]), name)
        books[code] = [name for name in first.values() if name.startswith(BOOKS)]
        rest[code] = sorted((name for name in first.values() if not name.startswith(BOOKS)), key=rank)
    tests = {code: names[:test] for code, names in rest.items()}
    whole = {code: [name for name in own if name.startswith(BOOKS)] for code, own in keys.items()}
    tested = with_repeats(tests, whole)
    valids = {code: [name for name in names if name not in tested][-valid:] for code, names in rest.items()}
    barred = tested | with_repeats(valids)
    train = {code: [name for name in names if name not in barred] for code, names in rest.items()}
    return Plan(tests, valids, books, train, barred)


@cache
def _bibles() -> dict[str, dict[str, str]]:
    return {code: bible(code) for code in BIBLES}


@cache
def plan() -> Plan:
    """The split of the catalog's Bibles."""
    return divide(_bibles())


def load(language: str) -> Splits:
    """Wolaytta (wal), Gofa (gof) or Gamo (gmv) to English. Ids are verse names, such as "MAT 1:2"."""
    test, train, valid = (_pairs(language, part) for part in (plan().test, plan().train, plan().valid))
    return Splits(f"ebible-{language}-eng", test, train, valid)


def books(language: str) -> pd.DataFrame:
    """A second test set: whole books, whose names and stories a model has not met in the verses nearby."""
    return _pairs(language, plan().books)


def untranslated(*languages: str) -> list[str]:
    """English to back-translate: the verses that none of these languages has, less the held-out ones."""
    others, english = [_bible(code) for code in languages or LANGUAGES], _bibles()["eng"]
    return [english[name] for name in plan().train["eng"] if not any(name in own for own in others)]


def _bible(language: str) -> dict[str, str]:
    if language not in LANGUAGES:
        raise unknown("language", language, LANGUAGES)
    return _bibles()[language]


def _pairs(language: str, part: dict[str, list[str]]) -> pd.DataFrame:
    own, english, names = _bible(language), _bibles()["eng"], set(part[language])
    rows = [(name, text, [english[name]]) for name, text in own.items() if name in names]
    return pd.DataFrame(rows, columns=["id", "source", "references"])
