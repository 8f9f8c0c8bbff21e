"""From the verse keys of a user's Bible to the verses of our English.

Our verse names follow the Hebrew numbering. Most translations follow the English one, in which some chapters
begin elsewhere and a psalm's title is no verse. Joined by key alone, those chapters would be out of step.
"""

import re
from collections import Counter
from collections.abc import Container, Sequence

Verse = tuple[str, int, int]  # book, chapter, verse
Chapters = dict[tuple[str, int], list[str]]  # our names for the verses of each chapter, in order

_KEY = re.compile(r"(?:([1-4A-Z][A-Z]{2})[ ._]?)?(?:(\d{1,3})[.:_])?(\d{1,3})")

# The chapters that begin elsewhere in the English numbering, each with our name for its first verse.
_STARTS = {
    "GEN": {32: "32:2"}, "EXO": {8: "7:26", 22: "21:37"}, "LEV": {6: "5:20"},
    "NUM": {17: "17:16", 30: "30:2"}, "DEU": {13: "13:2", 23: "23:2", 29: "28:69"},
    "1SA": {21: "21:2", 24: "24:2"}, "2SA": {19: "19:2"}, "1KI": {5: "5:15"}, "2KI": {12: "12:2"},
    "1CH": {6: "5:27"}, "2CH": {2: "1:18", 14: "13:23"}, "NEH": {4: "3:33", 10: "10:2"},
    "JOB": {41: "40:25"}, "ECC": {5: "4:17"}, "SNG": {7: "7:2"}, "ISA": {9: "8:23"}, "JER": {9: "8:23"},
    "EZK": {21: "21:6"}, "DAN": {4: "3:31", 6: "6:2"}, "HOS": {2: "2:3", 12: "12:2", 14: "14:2"},
    "JOL": {3: "4:1"}, "JON": {2: "2:2"}, "MIC": {5: "4:14"}, "NAM": {2: "2:2"}, "ZEC": {2: "2:5"},
    "MAL": {4: "3:19"},
}  # fmt: skip


def parse(key: str) -> list[Verse]:
    """The verses of GEN.1.1, GEN 1:1, GEN.1.1-3 or GEN.1.1+GEN.1.2, within one chapter. Else none."""
    ends = [_KEY.fullmatch(part.strip()) for part in re.split("[-–+,]", key.upper())]
    found = [end for end in ends if end]
    if len(found) < len(ends) or not all(found[0].groups()):
        return []
    book, chapter = found[0][1], int(found[0][2])
    if any((end[1] or book, int(end[2] or chapter)) != (book, chapter) for end in found):
        return []
    first, last = int(found[0][3]), int(found[-1][3])
    return [(book, chapter, verse) for verse in range(first, last + 1)] if first else []


def schemes(names: Sequence[str], english: Container[str]) -> list[Chapters]:
    """The English numbering and the Hebrew one, from all our verse names and those that have a text."""
    ours: Chapters = {}
    for name in names:
        book, place = name.split()
        ours.setdefault((book, int(place.split(":")[0])), []).append(name)
    firsts = {chapter: own[0] for chapter, own in ours.items() if chapter != ("JOL", 4)}
    firsts |= {(book, n): f"{book} {place}" for book, own in _STARTS.items() for n, place in own.items()}
    begins = {name: chapter for chapter, name in firsts.items()}
    theirs: Chapters = {}
    is_old_testament = True
    for name in names:
        is_old_testament &= name != "MAT 1:1"
        if name in begins:
            chapter = theirs.setdefault(begins[name], [])
        if name in english or not is_old_testament:  # a verse that the New Testament omits keeps its number
            chapter.append(name)
    return [theirs, ours]


def locate(given: set[Verse], numberings: Sequence[Chapters]) -> dict[Verse, str | None]:
    """Our name for each verse of one version that exists, or None where its chapter fits no numbering.

    Each book takes the numbering under which its chapters end where they should.
    """
    lasts = {(book, chapter): verse for book, chapter, verse in sorted(given)}
    long = [{at for at in lasts if (*at, len(own.get(at, ())) + 1) in given} for own in numberings]
    overruns = [Counter(book for book, _ in own) for own in long]
    misfits = [
        more + Counter(at[0] for at, last in lasts.items() if last != len(own.get(at, ())))
        for own, more in zip(numberings, overruns, strict=True)
    ]
    sizes = Counter(book for book, _ in lasts)
    chosen = {book: min((own[book], own.total(), n) for n, own in enumerate(misfits))[-1] for book in sizes}
    located: dict[Verse, str | None] = {}
    for book, chapter, verse in given:
        best = chosen[book]
        names = numberings[best].get((book, chapter), [])
        # Many overruns mark a third numbering, such as the Greek of the Psalms, so the rest fit by chance.
        if names and ((book, chapter) in long[best] or overruns[best][book] > max(2, sizes[book] / 5)):
            located[book, chapter, verse] = None
        elif verse <= len(names):
            located[book, chapter, verse] = names[verse - 1]
    return located
