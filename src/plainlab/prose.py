"""The English prose in a text, apart from its headings, list marks, tables, code and line breaks."""

import re
from collections.abc import Iterator

import regex

from plainlab.guards import ENDING
from plainlab.metrics.formulas import rarity

FEWEST_WORDS = 4  # anything shorter is a label
WRAPPED = 50  # characters, from which a line with no closing mark was wrapped
COMMON = 4.5  # the rarity of a word that is met about once in 300,000
MARKER = re.compile(r"\s*(?:>\s*)*(?P<item>(?:[-*+•◦▪–]|\(?(?:\d{1,3}|[ivx]{1,4}|[a-z])[.)]|[A-Z]\))\s+)?")
FENCE = re.compile(r"\s*(?:```|~~~)")
NO_PROSE = re.compile(
    r"#{1,6} |[-=]{3}|.*?(?:\||\S *\t+ *\S|[{};]$)"
)  # a heading, a rule, a table's row, code
OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}--\p{Greek}--µ]|\p{Greek}{4}", regex.VERSION1)


def is_english(sentence: str) -> bool:
    """Whether it has enough words, and half of them are common in English."""
    words = re.findall(r"[^\W\d_]{2,}", sentence.lower())
    is_common = 2 * sum(rarity(word) < COMMON for word in words) >= len(words)
    return len(words) >= FEWEST_WORDS and is_common and not OTHER_SCRIPT.search(sentence)


def _lines(text: str) -> Iterator[tuple[int, int, bool]]:
    """Where the prose of each line starts and ends, and whether it is a list's item."""
    is_fenced = False
    for line in re.finditer(r"[^\r\n]+", text):
        marker = MARKER.match(line[0])
        assert marker
        body = line[0][marker.end() :].rstrip()
        is_code = line[0].startswith(("    ", "\t")) and not (marker["item"] or ENDING.search(body))
        if FENCE.match(line[0]):
            is_fenced = not is_fenced
        elif body and not (is_fenced or is_code or NO_PROSE.match(body)):
            yield line.start() + marker.end(), line.start() + marker.end() + len(body), bool(marker["item"])


def blocks(text: str) -> list[tuple[int, int]]:
    """Where each paragraph or item starts and ends. A line break parts two, unless it wraps a sentence."""
    found: list[tuple[int, int, bool]] = []
    above = ""
    for start, end, is_item in _lines(text):
        is_next = found and re.fullmatch(r"[ \t]*(?:\r\n|\r|\n)[ \t]*", text[found[-1][1] : start])
        if is_next and not ENDING.search(above) and (text[start].islower() or len(above) >= WRAPPED):
            found[-1] = found[-1][0], end, found[-1][2]
        else:
            found.append((start, end, is_item))
        above = text[start:end]
    last = len(text.rstrip())  # a line with no closing mark and more below it is a heading
    return [
        (start, end)
        for start, end, is_item in found
        if is_item or end == last or ENDING.search(text[start:end])
    ]
