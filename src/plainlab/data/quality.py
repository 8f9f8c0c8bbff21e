"""Cleaning a user's corpus, and the report on what was dropped, repaired or found doubtful."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import pandas as pd
import regex

from plainlab.data.corpus import Corpus, drop
from plainlab.data.spelling import APOSTROPHES
from plainlab.text import match_key

SCRIPTS = {"Latin": r"\p{Latin}", "Ethiopic": r"\p{Ethiopic}", "other": r"[^\P{L}\p{Latin}\p{Ethiopic}]"}
COMMON_ENGLISH = {"the", "of", "and", "that", "is", "was", "with", "for", "you", "his", "they", "not"}
SWAPPED_ODDS = 5.0  # nats by which each side must look more like the other column than like its own
ODD_RATIO = 2.5  # times the usual ratio of lengths, either way

_LETTERS = {name: regex.compile(f"{letter}+") for name, letter in SCRIPTS.items()}
_BROKEN = regex.compile("\ufffd|â€|Ã[\x80-¿]|á[ˆ‰Š‹Œ]|\\?{3}")  # UTF-8 misread, or saved in a code page
_MARKS = ["'", *map(chr, APOSTROPHES)]


def clean(corpus: Corpus) -> pd.DataFrame:
    """The corpus's rows, with swapped ones put right and marked so, and those unfit to train on dropped."""
    rows = corpus.rows.copy()
    usable = rows[rows["dropped"] == ""]
    swapped = usable.index[_swapped(list(usable["source"]), list(usable["target"]))]
    rows["swapped"] = rows.index.isin(swapped)
    rows.loc[swapped, ["source", "target"]] = rows.loc[swapped, ["target", "source"]].to_numpy()

    # A model that learnt from versions in two scripts would write either at random.
    texts = rows.loc[usable.index].groupby("version")["source"].agg(" ".join)
    scripts = rows["version"].map(texts.map(_main_script))
    drop(rows, scripts != scripts[usable.index].mode()[0], "version in another script")

    # The apostrophe is a letter, so words that differ in nothing else are still different words.
    sides = [rows[side].str.replace("'", "ʔ").map(match_key) for side in ("source", "target")]
    drop(rows, (sides[0] == sides[1]) & (rows["kind"] == "sentence"), "untranslated copy")
    drop(rows, pd.concat([*sides, rows["dropped"]], axis=1).duplicated(), "duplicate")
    return rows


def report(corpus: Corpus, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Three tables on the cleaned rows: a summary, the two columns, and each row with a finding."""
    kept = rows[rows["dropped"] == ""]
    typed = pd.Series(corpus.typed)[kept.index]
    noted = {
        ("columns swapped", "swapped back"): kept["swapped"],
        ("same text on both sides", "kept"): kept["source"].str.casefold() == kept["target"].str.casefold(),
        ("odd length ratio", "kept"): _odd_lengths(kept),
        ("mixed scripts", "kept"): _off_script(kept["source"]) | _off_script(kept["target"]),
        ("broken characters", "kept"): typed.map(lambda text: bool(_BROKEN.search(text))),
        ("another kind of apostrophe", "unified"): _rarer_marks(typed),
    }
    found = {(str(why), "dropped"): own for why, own in rows.groupby("dropped", sort=False) if why}
    found |= {finding: kept[which] for finding, which in noted.items()}
    counted = {("read", ""): rows} | found | {("usable", ""): kept}
    counted |= {("usable as dictionary entries", ""): kept[kept["kind"] == "entry"]}
    summary = [
        (*finding, len(own), round(100 * len(own) / len(rows), 1), _first(own) if finding in found else "")
        for finding, own in counted.items()
    ]
    listed = pd.concat(own.assign(finding=finding, action=action) for (finding, action), own in found.items())
    return {
        "quality": pd.DataFrame(summary, columns=["finding", "action", "rows", "% of rows", "first rows"]),
        "quality_columns": pd.DataFrame(
            _column(name, list(kept[side]))
            for name, side in zip(corpus.columns, ("source", "target"), strict=True)
        ),
        "quality_rows": listed[["row", "finding", "action", "source", "target"]].sort_values(
            "row", kind="stable", ignore_index=True
        ),
    }


def _first(rows: pd.DataFrame, count: int = 5) -> str:
    return ", ".join([*map(str, rows["row"].head(count)), *["…"] * (len(rows) > count)])


def _column(name: str, texts: list[str]) -> dict[str, object]:
    words = " ".join(texts).lower().split()
    script, size = _main_script(" ".join(words)), max(len(words), 1)
    is_english = reads_as_english(words)
    marked = sum("'" in word.strip("'") or "7" in word.strip("0123456789") for word in words) / size
    is_bare = script == "Latin" and not is_english and size >= 500 and marked < 0.002
    return {
        "column": name,
        "script": script,
        "reads as English": is_english,
        "% of words with an apostrophe or 7": round(100 * marked, 1),
        "finding": "apostrophes missing, if this is Kafi Noonoo" if is_bare else "",
    }


def reads_as_english(texts: Iterable[str]) -> bool:
    words = " ".join(texts).lower().split()
    return sum(word in COMMON_ENGLISH for word in words) > 0.05 * len(words)


def _main_script(text: str) -> str:
    return max(_LETTERS, key=lambda name: sum(map(len, _LETTERS[name].findall(text))))


def _off_script(texts: "pd.Series[str]") -> "pd.Series[bool]":
    """The texts that have a letter outside the main script of them all."""
    main = _main_script(" ".join(texts))
    others = regex.compile("|".join(letter for name, letter in SCRIPTS.items() if name != main))
    return texts.map(lambda text: bool(others.search(text)))


def _rarer_marks(texts: "pd.Series[str]") -> "pd.Series[bool]":
    """The texts that type the apostrophe inside a word otherwise than most do."""
    inside = regex.compile(rf"(?<=\w)[{''.join(_MARKS)}](?=\w)")
    marks = [inside.findall(text) for text in texts]
    usual = {mark for mark, _ in Counter(mark for own in marks for mark in own).most_common(1)}
    return pd.Series([not usual.issuperset(own) for own in marks], texts.index)


def _odd_lengths(rows: pd.DataFrame) -> "pd.Series[bool]":
    """The sentences with one side far longer than is usual. A headword may well have a long gloss."""
    ratios = (rows["source"].str.len() / rows["target"].str.len()).where(rows["kind"] == "sentence")
    ratios /= ratios.median()
    return (ratios > ODD_RATIO) | (ratios < 1 / ODD_RATIO)


def _swapped(sources: Sequence[str], targets: Sequence[str]) -> list[bool]:
    """The pairs whose two sides each look like the other column, by their runs of three letters."""

    def runs(word: str) -> list[str]:
        return [f" {word} "[start : start + 3] for start in range(len(word))]

    counts: list[Counter[str]] = [Counter(), Counter()]
    for own, texts in zip(counts, (sources, targets), strict=True):
        for word, count in Counter(" ".join(texts).lower().split()).items():
            for run in runs(word):
                own[run] += count
    totals = [own.total() for own in counts]

    @cache
    def odds(word: str) -> float:
        """How much likelier the word is among the sources than among the targets."""
        rates = (
            [own[run] / n + 1 / min(totals) for own, n in zip(counts, totals, strict=True)]
            for run in runs(word)
        )
        return sum(math.log(first / second) for first, second in rates)

    return [
        min(-sum(map(odds, source.lower().split())), sum(map(odds, target.lower().split()))) > SWAPPED_ODDS
        for source, target in zip(sources, targets, strict=True)
    ]
