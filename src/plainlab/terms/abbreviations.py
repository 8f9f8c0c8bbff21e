"""Abbreviations, and the long forms that a text gives for them, by rules alone."""

from collections.abc import Iterator
from functools import cache
from math import inf

import regex
from bm25s.stopwords import STOPWORDS_EN_PLUS
from wordfreq import zipf_frequency

from plainlab.terms.words import PART, Span

Pair = tuple[Span, Span | None]

LONGEST = 12  # characters of a short form
REACH = 200  # characters between a short form and the far end of its long form

# What a reading of a short form costs for each way in which it is not just the long form's initials.
SKIPPED_LINK, NEXT_LETTER, LATER_LETTER, SPARE_WORD = 0.05, 0.15, 0.35, 0.3
SKIPPED_WORD, NO_INITIAL, STRAY_LETTER = 0.7, 0.9, 1.2

_LINK = regex.compile(r"an?|and|as|at|by|for|from|in|of|on|or|over|the|to|via|with|s|\d+")
_STOP_WORDS = frozenset(STOPWORDS_EN_PLUS)
_PART = regex.compile(PART)
_COMPOUND = regex.compile(rf"{PART}(?:[-‐‑&]{PART})*+")
_ROMAN = regex.compile(r"I{2,3}|IV|VI{1,3}|IX|XI{1,3}")
_PHRASE = r"(?:[\p{L}\p{M}\p{N}\s‐‑–/'’&-]|,(?= \p{Ll}))*"  # what a long form is made of
_PHRASE_AFTER, _PHRASE_BEFORE = regex.compile(_PHRASE), regex.compile(f"(?r){_PHRASE}")
_OPENS = regex.compile(
    r"""(?r)["”]?\s*[(\[]\s*(?:or )?["“]?|,? (?:or|(?:abbreviated|denoted)(?: as| to)?|termed) """
)
_CLOSES = regex.compile(r"""["”]?\s*[)\],;.]""")
_INTRODUCES = regex.compile(
    r"""\)?(?:\s*[(\[=:–—]| - |,? (?:stands for|(?:is )?short for|means|denotes))\s*(?:the |an? )?["“]?"""
)
_SENTENCE_END = regex.compile(r"[.!?]\s+(?=\p{Lu})|\n\s*\n")


def find(text: str) -> list[Pair]:
    """Each abbreviation in order, with its long form if that stands in the same sentence."""
    return [pair for match in _COMPOUND.finditer(text) for pair in _in_word(text, match.span())]


def expansions(text: str) -> dict[str, str]:
    """The long form of each abbreviation that the text spells out. Of several, the nearest counts.

    Words that just have the right initials need capitals: CPR is not "cardiac patients received".
    """
    pairs = [
        (short, long)
        for short, long in find(text)
        if long and (long == _beside(text, short) or text[slice(*long)].replace(" of ", " ").istitle())
    ]
    pairs.sort(key=lambda pair: max(pair[0][0] - pair[1][1], pair[1][0] - pair[0][1]))
    found: dict[str, str] = {}
    for short, long in pairs:
        found.setdefault(text[slice(*short)], " ".join(text[slice(*long)].split()))
    return found


def by_initials(text: str) -> list[Pair]:
    """The baseline: each word in capitals, with the words just before it if their initials spell it."""
    parts, found = list(_PART.finditer(text)), []
    for place, part in enumerate(parts):
        if len(part[0]) > 1 and part[0].isupper():
            before = parts[max(0, place - len(part[0])) : place]
            fits = "".join(word[0][0] for word in before).upper() == part[0]
            found.append((part.span(), (before[0].start(), before[-1].end()) if fits else None))
    return found


def _in_word(text: str, word: Span) -> Iterator[Pair]:
    if long := _beside(text, word):
        yield word, long
        return
    for short in _capitalised(text, word):
        long = _beside(text, short) or _nearby(text, short)
        if long or not _is_ordinary(text[slice(*short)]):
            yield short, long


def _looks_short(word: str) -> bool:
    """Mostly capitals, as in MRI, mRNA and RCTs, or a digit and a capital, as in 3D."""
    stem = word.removesuffix("s")
    capitals = sum(map(str.isupper, stem))
    if capitals < 2:
        return bool(regex.fullmatch(r"\d[DG]", word))
    return 2 * capitals >= sum(map(str.isalpha, stem)) and len(word) <= LONGEST


def _is_ordinary(word: str) -> bool:
    """A Roman numeral, or an everyday word that is only written in capitals, as headings are."""
    everyday = len(word) >= 5 and word.isalpha() and word.isupper() and zipf_frequency(word, "en") >= 4
    return everyday or bool(_ROMAN.fullmatch(word))


def _capitalised(text: str, word: Span) -> Iterator[Span]:
    """The abbreviations in a word: all of SARS-CoV-2, and the start of CNN-based."""
    run: list[regex.Match[str]] = []
    for part in [*_PART.finditer(text, *word), None]:
        if part and (_looks_short(part[0]) or part[0].isupper() or (run and part[0].isdigit())):
            run.append(part)
            continue
        if _looks_short("".join(each[0] for each in run)):
            yield run[0].start(), run[-1].end()
        run = []


def _letters(short: str) -> str:
    return "".join(filter(str.isalpha, regex.sub(r"(?<=\p{Lu})s$", "", short))).lower()


def _beside(text: str, short: Span) -> Span | None:
    """The long form in "long form (LF)", "LF (long form)", "LF: long form" and the like."""
    word = text[slice(*short)]
    if len(word) > LONGEST or len(letters := _letters(word)) < 2:
        return None
    # The less a word looks like an abbreviation, the more exactly its letters must fit.
    limit = 0.2 if word.islower() else 1.0 if word[1:].islower() else 0.3 + 0.45 * len(letters)
    best = None
    for parts, spare in _candidates(text, short, 2 * len(letters) + 4):
        names = [part[0] for part in parts]
        if word in names or (_looks_short(names[0]) and len(names) == 1) or len("".join(names)) <= len(word):
            continue
        cost = _cost(letters, [name.lower() for name in names[: len(names) - spare]]) + SPARE_WORD * spare
        if cost < limit:
            limit, best = cost, (parts[0].start(), parts[-1].end())
    return best and _whole_words(text, best)


def _candidates(text: str, short: Span, most: int) -> Iterator[tuple[list[regex.Match[str]], int]]:
    """Runs of up to `most` words that stand where a long form would, and how many last ones are spare."""
    start, end = short
    if _CLOSES.match(text, end) and (opening := _OPENS.match(text, max(0, start - 30), start)):
        parts = _parts(_PHRASE_BEFORE.match(text, max(0, start - REACH), opening.start()))[-most:]
        yield from ((parts[first:], spare) for spare in range(3) for first in range(len(parts) - spare))
    if sum(map(str.isupper, text[start:end])) >= 2 and (link := _INTRODUCES.match(text, end)):
        parts = _parts(_PHRASE_AFTER.match(text, link.end(), end + REACH))[:most]
        yield from ((parts[: last + 1], 0) for last in range(len(parts)))


def _parts(phrase: regex.Match[str] | None) -> list[regex.Match[str]]:
    return list(_PART.finditer(phrase.string, *phrase.span())) if phrase else []


def _whole_words(text: str, span: Span) -> Span:
    """The span, widened to the ends of hyphenated words: NMF is not "negative matrix factorisation"."""
    around = _COMPOUND.finditer(text, max(0, span[0] - 30), span[1] + 30)
    inside = [word for word in around if word.end() > span[0] and word.start() < span[1]]
    return inside[0].start(), inside[-1].end()


def _cost(letters: str, parts: list[str]) -> float:
    """The cost of the cheapest way to read the letters off the words, in order."""
    if parts[0][0] != letters[0] or _LINK.fullmatch(parts[-1]) or parts[0] in ("a", "an", "and", "of", "the"):
        return inf

    @cache
    def rest(letter: int, part: int) -> float:
        if part == len(parts):
            return STRAY_LETTER * (len(letters) - letter)
        word, costs = parts[part], []
        if part:
            costs.append(rest(letter, part + 1) + (SKIPPED_LINK if _LINK.fullmatch(word) else SKIPPED_WORD))
        if part and letter < len(letters):
            costs.append(rest(letter + 1, part) + STRAY_LETTER)
        spent, at = 0.0, 0
        for used in range(letter, len(letters)):
            if (found := word.find(letters[used], at)) < 0:
                break
            if found:
                spent += NO_INITIAL if not at else NEXT_LETTER if found == at else LATER_LETTER
            at = found + 1
            costs.append(rest(used + 1, part + 1) + spent)
        return min(costs)

    return rest(0, 0)


def _nearby(text: str, short: Span) -> Span | None:
    """The nearest words of the sentence whose initials are exactly the letters.

    Two initials often fit by chance, so two words count only if both have capitals.
    """
    letters = _letters(text[slice(*short)])
    start, end = max(0, short[0] - REACH), short[1] + REACH
    for stop in _SENTENCE_END.finditer(text, start, end):
        start, end = (stop.end(), end) if stop.end() <= short[0] else (start, min(end, stop.start()))
    parts = [part for part in _PART.finditer(text, start, end) if part[0] != "of"]
    initials = "".join(_initial(part[0], len(letters) > 2) for part in parts)
    hits = regex.finditer(regex.escape(letters), initials, overlapped=True) if len(letters) > 1 else []
    spans = [(parts[hit.start()].start(), parts[hit.end() - 1].end()) for hit in hits]
    unbroken = [span for span in spans if regex.fullmatch(r"[\w\s-]+", text[slice(*span)])]
    return min(unbroken, key=lambda span: abs(span[0] - short[0]), default=None)


def _initial(word: str, any_case: bool) -> str:
    fits = len(word) > 1 and word[1:].islower() and word.lower() not in _STOP_WORDS
    return word[0].lower()[0] if fits and (any_case or word[0].isupper()) else "-"
