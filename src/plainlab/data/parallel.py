"""Real parallel text: Bible verses in three Omotic languages, the UDHR in Kafi Noonoo, and Multi30k."""

from collections.abc import Iterable
from xml.etree import ElementTree

import pandas as pd

from plainlab.data import catalog
from plainlab.data.files import read_lines
from plainlab.data.spelling import normalise
from plainlab.data.splits import Splits, without_leaks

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


def verse_names() -> list[str]:
    """The name of each line of a Bible, in the Hebrew numbering."""
    return read_lines(catalog.file("ebible", "vref.txt"))


def bible(language: str) -> dict[str, str]:
    """The verses in Gofa (gof), Gamo (gmv), Wolaytta (wal) or English (eng), by names such as "MAT 1:2"."""
    lines = read_lines(catalog.file("ebible", BIBLES[language]))
    verses = zip(verse_names(), map(normalise, single_verses(lines)), strict=True)
    return {name: text for name, text in verses if text}


def udhr() -> pd.DataFrame:
    """Real Kafi Noonoo with its English, by paragraph. The two that are split differently are joined."""
    sides = []
    for name in ("udhr_028.xml", "udhr_eng.xml"):
        texts = [
            para.text or "" for para in ElementTree.parse(catalog.file("udhr", name)).iterfind(".//{*}para")
        ]
        sides.append([*texts[:8], " ".join(texts[8:10]), *texts[10:]])
    return as_pairs([f"udhr-{number}" for number in range(1, len(sides[0]) + 1)], *sides)


def multi30k() -> Splits:
    """German to English captions, lower-cased and tokenised as published, less the pairs that leak."""

    def part(name: str) -> pd.DataFrame:
        german, english = (
            read_lines(catalog.file("multi30k", f"{name}.lc.norm.tok.{code}")) for code in ("de", "en")
        )
        ids = [f"{name}-{number}" for number in range(1, len(german) + 1)]
        return pd.DataFrame({"id": ids, "source": german, "references": [[text] for text in english]})

    test, valid = part("test_2016_flickr"), part("val")
    return Splits("multi30k-deu-eng", test, without_leaks(part("train"), valid, test), valid)
