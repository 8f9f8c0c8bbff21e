"""A rule that tells a right match from a wrong one, and says how it is wrong."""

import re
from collections.abc import Mapping

import pandas as pd
import Stemmer
from matplotlib.figure import Figure

from plainlab.report.plots import COLOURS, HATCHES, figure
from plainlab.terms.variants import spellings

WRONG = ["drops words", "adds words", "another word"]
KINDS = ["right", *WRONG, "no match"]


def match_kind(term: str, headword: str) -> str:
    """Right if the headword has the term's word stems, or its letters but for spacing and a plural ending.

    British and American spellings count as one.
    """
    if not headword:
        return "no match"
    words = _words(term), _words(headword)
    asked, found = map(Stemmer.Stemmer("english").stemWords, words)
    shorter, longer = sorted(map("".join, words), key=len)
    if asked == found or longer in (shorter, f"{shorter}s", f"{shorter}es"):
        return "right"
    if set(found) < set(asked):
        return "drops words"
    return "adds words" if set(found) > set(asked) else "another word"


def judge(found: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The kind of every match in each system's `define` frame: system, term, headword, kind, definition."""
    rows = [
        (system, term, headword, match_kind(term, headword), definition)
        for system, frame in found.items()
        for term, headword, definition in zip(
            frame.index, frame["headword"], frame["definition"], strict=True
        )
    ]
    return pd.DataFrame(rows, columns=["system", "term", "headword", "kind", "definition"])


def count_kinds(judged: pd.DataFrame) -> pd.DataFrame:
    """How many terms of each kind (column) each system (row) has."""
    counts = pd.crosstab(judged["system"], judged["kind"])
    return counts.reindex(index=judged["system"].unique(), columns=KINDS, fill_value=0)


def kind_bars(counts: pd.DataFrame, title: str) -> Figure:
    """`count_kinds` as a stacked bar for each system. The wrong kinds are hatched."""
    fig, ax = figure(title, "terms", "system")
    fig.set_figheight(3.0)
    left = counts.cumsum(axis=1) - counts
    for kind, colour, hatch in zip(KINDS, [*COLOURS[:4], "#DDDDDD"], [*HATCHES[:4], ""], strict=True):
        label = f"wrong: {kind}" if kind in WRONG else kind
        ax.barh(
            counts.index, counts[kind], left=left[kind], color=colour, hatch=hatch, ec="white", label=label
        )
    ax.invert_yaxis()
    ax.grid(axis="y", visible=False)
    fig.legend(loc="outside lower center", ncols=len(KINDS), columnspacing=1, handlelength=1.5)
    return fig


def _words(term: str) -> list[str]:
    return re.findall(r"[^\W_]+[+#]*", spellings(term)[0])
