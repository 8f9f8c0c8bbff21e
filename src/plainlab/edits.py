"""The edits that people made in the training pairs: to check a model's edits by, and to swap hard words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from plainlab.data.spelling import normalise
from plainlab.guards import faults

KNOWN_FROM = 2  # pairs that must show an edit before a model may make it
SWAP_FROM, SWAP_SHARE = 5, 0.02  # pairs that must show a swap, and their share of those that could
TOKEN = re.compile(r"\w+(?:[-']\w+)*|[^\w\s]")


def _tokens(text: str) -> list[str]:
    return TOKEN.findall(normalise(text).lower())


def between(source: str, output: str) -> Iterator[tuple[str, str]]:
    """Each edit, as the words removed and the words added. A cut at either end says which."""
    old, new = _tokens(source), _tokens(output)
    for kind, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        place = "" if kind != "delete" else "<start>" if start == 0 else "<end>" * (stop >= len(old) - 1)
        if kind != "equal":
            yield " ".join(old[start:stop]), " ".join(new[first:last]) or place


@dataclass(frozen=True)
class Edits:
    """Plain lists, so that it is saved as JSON."""

    known: dict[str, list[str]]  # what may take the place of some words
    swaps: dict[str, str]
    neighbours: list[str]  # two tokens that stand together in a reference, one of them from a swap

    @classmethod
    def fit(cls, pairs: Iterable[tuple[str, str]]) -> "Edits":
        """Insertions are never learnt, as they add facts; nor are cuts inside a sentence, which break it."""
        pairs = list(pairs)
        counts = Counter(edit for pair in pairs for edit in set(between(*pair)))
        sources = "\n".join(f" {' '.join(_tokens(source))} " for source, _ in pairs)
        known: dict[str, list[str]] = {}
        swaps: dict[str, str] = {}
        for (old, new), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            if count < KNOWN_FROM or min(len(old), len(new)) < 4:  # "and" is not "or"
                continue
            known.setdefault(old, []).append(new)
            if (
                count >= max(SWAP_FROM, 2 * counts[new, old])
                and count >= SWAP_SHARE * sources.count(f" {old} ")
                and (old + new).replace(" ", "").isalpha()
                and old[:4] != new[:4]  # another form of the same word
            ):
                swaps.setdefault(old, new)
        added = set(" ".join(swaps.values()).split())
        beside = {both for _, text in pairs for both in pairwise(["", *_tokens(text), ""]) if added & {*both}}
        return cls(known, swaps, sorted(map(" ".join, beside)))

    def unknown(self, source: str, output: str) -> list[tuple[str, str]]:
        """The output's edits that people were not seen to make."""
        return [(old, new) for old, new in between(source, output) if new not in self.known.get(old, ())]

    @cached_property
    def _search(self) -> tuple[re.Pattern[str], set[str]]:
        phrases = "|".join(sorted(self.swaps, key=len, reverse=True))
        return re.compile(rf"(?<![\w'’-])(?:{phrases or '(?!)'})(?![\w'’-])", re.IGNORECASE), set(
            self.neighbours
        )

    def swapped(self, text: str) -> str:
        """The text with each swap that the references show beside the same words, on both sides."""
        pattern, neighbours = self._search

        def swap(found: re.Match[str]) -> str:
            new, head = self.swaps.get(found[0].lower(), ""), text[: found.start()]
            before, after = ["", *_tokens(head[-50:])][-1], [*_tokens(text[found.end() :][:50]), ""][0]
            ends = f"{before} {new.partition(' ')[0]}", f"{new.rpartition(' ')[2]} {after}"
            is_name = found[0].istitle() and bool(before)
            if not new or is_name or before == "(" or not neighbours.issuperset(ends):
                return found[0]
            return new if before or found[0].islower() else new.capitalize()

        output = pattern.sub(swap, text)
        return text if faults(text, output) else output
