"""From terms to a glossary's headwords. A matcher returns {term: headword} for the terms that it finds."""

import re
from collections.abc import Iterable, Sequence

from thefuzz import process, utils

from plainlab.cache import cached_json
from plainlab.progress import progress

ABBREVIATION = re.compile(r"[A-Z]{2,4}")

_HYPHEN = r"(?<=\w)[-‐‑–](?=\w)"
_IRREGULAR_PLURALS = {
    "alga": "algae", "axis": "axes", "bacterium": "bacteria", "criterion": "criteria", "fungus": "fungi",
    "ganglion": "ganglia", "genus": "genera", "larva": "larvae", "matrix": "matrices",
    "mitochondrion": "mitochondria", "mouse": "mice", "nucleus": "nuclei", "phenomenon": "phenomena",
    "stimulus": "stimuli", "taxon": "taxa", "vertebra": "vertebrae",
}  # fmt: skip
# These look like the plural of another word. Such a list is never complete.
_NOT_PLURALS = {
    "acoustics", "aids", "dynamics", "economics", "ethics", "genetics", "lens", "mechanics", "news",
    "optics", "physics", "shingles", "species",
}  # fmt: skip


def exact(terms: Iterable[str], headwords: Sequence[str]) -> dict[str, str]:
    """The headword that is written as the term is, or else the same in lower case."""
    known = {headword.lower(): headword for headword in reversed(headwords)}
    known.update({headword: headword for headword in headwords})
    return {term: found for term in terms if (found := known.get(term) or known.get(term.lower()))}


def fuzzy(terms: Iterable[str], headwords: Sequence[str]) -> dict[str, tuple[str, int]]:
    """Each term's closest headword and its score out of 100, by thefuzz's `extractOne` as it comes."""
    comparable = sorted({term for term in terms if utils.full_process(term, force_ascii=True)})

    def closest() -> list[tuple[str, int]]:
        return [process.extractOne(term, headwords) for term in progress("Fuzzy matching", comparable)]

    found = cached_json("fuzzy", [comparable, list(headwords)], closest)
    return {term: (headword, score) for term, (headword, score) in zip(comparable, found, strict=True)}


def guarded(terms: Iterable[str], headwords: Sequence[str]) -> dict[str, str]:
    """The headword that differs from the term in case, plural, hyphens or possessives, and in nothing else.

    Up to four capitals are an abbreviation, and keep their case: AIDS is not aid, and PD is not Pd.
    """
    written = set(headwords)
    has_abbreviations = any(map(ABBREVIATION.fullmatch, headwords))
    spelt: dict[str, str] = {}
    singular_of: dict[str, set[str]] = {}
    for headword in sorted(headwords, key=lambda headword: not headword.islower()):
        for spelling in _spellings(headword):
            spelt.setdefault(spelling, headword)
            if not ABBREVIATION.fullmatch(headword):
                for plural in _plurals(spelling):
                    singular_of.setdefault(plural, set()).add(spelling)

    def find(term: str) -> str | None:
        if ABBREVIATION.fullmatch(letters := re.sub(r"['’]?s$", "", term)):
            # A glossary with no abbreviation in capitals may have been put in lower case.
            forms = [term, letters, f"{letters}s", *([] if has_abbreviations else [letters.lower()])]
            return next((form for form in forms if form in written), None)
        if term in written:
            return term
        spellings = _spellings(term)
        singulars = [singular_of.get(spelling, set()) for spelling in spellings]
        forms = [
            *spellings,
            *(form for found in singulars if len(found) == 1 for form in found),  # "bases" has two
            *(plural for spelling in spellings for plural in _plurals(spelling)),
        ]
        for headword in filter(None, map(spelt.get, forms)):
            if not ABBREVIATION.fullmatch(headword) or headword.lower() == term:
                return headword
        return None

    return {term: found for term in terms if (found := find(term))}


def _spellings(term: str) -> list[str]:
    """Lower case and without possessives, with hyphens opened into spaces and then closed up."""
    plain = re.sub(r"(?<=\w)['’]s\b|(?<=s)['’](?!\w)", "", " ".join(term.lower().split()))
    closed = re.sub(rf"(?<!\d){_HYPHEN}|{_HYPHEN}(?!\d)", "", plain)  # 1-2 is not 12
    return list(dict.fromkeys([re.sub(_HYPHEN, " ", plain), closed]))


def _plurals(spelling: str) -> list[str]:
    """The spelling with its last word in the plural."""
    before, space, word = spelling.rpartition(" ")
    if len(word) < 3:  # "vitamin a", "vitamin as"
        return []
    if word.endswith("sis"):
        plural = word[:-2] + "es"
    elif word.endswith(("s", "x", "z", "ch", "sh")):
        plural = word + "es"
    else:
        plural = re.sub(r"(?<![aeiou])y$", "ie", word) + "s"
    forms = [plural, _IRREGULAR_PLURALS.get(word)]
    return [before + space + form for form in forms if form and form not in _NOT_PLURALS]
