"""What notebook 06 has beside its main corpus: related languages, untranslated English and harder tests."""

from collections.abc import Sequence

import pandas as pd

from plainlab.data import parallel, toy, verses
from plainlab.data.splits import Splits, has_near_copy, rank, split, without_leaks
from plainlab.data.translation import one_way


def languages(main: Splits) -> list[Splits]:
    """Related languages, the largest first, in the direction of `main`. A user's corpus has none."""
    if main.name.startswith("ebible"):
        others = [verses.load("wal"), verses.load("gmv")]
    elif main.name.startswith("sample"):  # the same grammar with other roots
        kin = without_leaks(toy.pairs(800, seed=1), main.train, main.valid, main.test)
        others = [split(kin, "sample-kin-eng", "The related toy corpus")]
    else:
        return []
    return others if _into_english(main) else list(map(turned, others))


def turned(data: Splits) -> Splits:
    """The other direction, under its own name."""
    if data.name.startswith("user"):
        return one_way(data, "user-backward" if data.name == "user-forward" else "user-forward", True)
    corpus, source, target = data.name.split("-")
    return one_way(data, f"{corpus}-{target}-{source}", True)


def untranslated(main: Splits) -> list[str]:
    """As many other English texts as `main` has training pairs; none unless it translates into English."""
    if not _into_english(main):
        return []
    if main.name.startswith("ebible"):
        texts = verses.untranslated("gof")
    else:
        fresh = without_leaks(toy.pairs(2000, seed=2), main.train, main.valid, main.test)
        texts = list(fresh["references"].str[0])
    return sorted(set(texts), key=rank)[: len(main.train)]


def _into_english(data: Splits) -> bool:
    return data.name.endswith("-eng")


def books(way: Splits) -> Splits:
    """A Bible's held-out books, in the same direction."""
    (language,) = set(way.name.split("-")[1:]) - {"eng"}
    return one_way(Splits("", verses.books(language)), f"{way.name}-books", not _into_english(way))


def kafi_noonoo() -> Splits:
    """The only real Kafi Noonoo that we have, to English."""
    return Splits("udhr-kbr-eng", parallel.udhr())


def novel(way: Splits, trained_on: Sequence[Splits]) -> list[int]:
    """The test rows that share no run of eight words with a training text, in any language."""
    near = has_near_copy(way.test, pd.concat([each.train for each in trained_on]))
    return [row for row, flag in enumerate(near) if not flag]
