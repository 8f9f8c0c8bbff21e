"""Words as character spans of a raw text."""

from collections.abc import Iterable

import regex

Span = tuple[int, int]  # text[start:end]

# Hyphens, slashes and dots join a word's parts (IL-6, and/or, 4.1, C++), and a possessive stands alone.
PART = r"[\p{L}\p{M}\p{N}]++"
_WORD = regex.compile(rf"['’]s\b|{PART}(?:(?:[-‐‑/.&]|['’](?!s\b)){PART})*+(?:\+\+?|#)?|\S")


def words(text: str) -> list[Span]:
    """Each word and each punctuation mark."""
    return [match.span() for match in _WORD.finditer(text)]


def apart(spans: Iterable[Span]) -> list[Span]:
    """The spans in the text's order, less each one that overlaps a span which was listed and kept before."""
    kept, taken = [], set[int]()
    for span in spans:
        if taken.isdisjoint(range(*span)):
            kept.append(span)
            taken.update(range(*span))
    return sorted(kept)
