"""Real parallel text: Bible verses in three Omotic languages, and the UDHR in Kafi Noonoo."""

from collections.abc import Iterable
from xml.etree import ElementTree

import pandas as pd

from plainlab.data import catalog
from plainlab.data.files import read_lines
from plainlab.data.spelling import normalise

BIBLES = {"gof": "gofwftw.txt", "gmv": "gmvggm.txt", "wal": "wal.txt", "eng": "engwebp.txt"}
RANGE = "<range>"  # this verse's text stands in the verse before it


def as_pairs(ids: Iterable[str], sources: Iterable[str], targets: Iterable[str]) -> pd.DataFrame:
    """Normalised pairs, without those that lack a side."""
    rows = zip(ids, map(normalise, sources), map(normalise, targets), strict=True)
    whole = [(id_, source, [target]) for id_, source, target in rows if source and target]
    return pd.DataFrame(whole, columns=["id", "source", "references"])


def single_verses(lines: list[str]) -> list[str]:
    """The lines of a Bible, with those blanked that hold several verses or none of their own."""
    return [
        "" if RANGE in (line, after) else line for line, after in zip(lines, [*lines[1:], ""], strict=True)
    ]


def bible(language: str) -> pd.DataFrame:
    """Verses in Gofa (gof), Gamo (gmv) or Wolaytta (wal), each with its English. Ids are verse names."""
    verses = read_lines(catalog.file("ebible", "vref.txt"))
    sides = [single_verses(read_lines(catalog.file("ebible", BIBLES[code]))) for code in (language, "eng")]
    return as_pairs(verses, *((side + [""] * len(verses))[: len(verses)] for side in sides))


def udhr() -> pd.DataFrame:
    """Real Kafi Noonoo with its English, by paragraph. The two that are split differently are joined."""
    sides = []
    for name in ("udhr_028.xml", "udhr_eng.xml"):
        texts = [
            para.text or "" for para in ElementTree.parse(catalog.file("udhr", name)).iterfind(".//{*}para")
        ]
        sides.append([*texts[:8], " ".join(texts[8:10]), *texts[10:]])
    return as_pairs([f"udhr-{number}" for number in range(1, len(sides[0]) + 1)], *sides)
