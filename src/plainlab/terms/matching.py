"""From terms to a glossary's headwords. A matcher returns {term: headword} for the terms that it finds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from thefuzz import process, utils
from wordfreq import get_frequency_dict

from plainlab.cache import cached_json
from plainlab.progress import progress
from plainlab.terms.variants import plurals, slips, spellings

ABBREVIATION = re.compile(r"[A-Z]{2,4}")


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
    """The headword that is the same term, however it is written: see `variants` for what is forgiven.

    Up to four capitals are an abbreviation, and keep their case: AIDS is not aid, and PD is not Pd. So do the
    symbols of one or two letters: Mg is not mg. A typing slip is mended only in a word that neither English
    nor the glossary has, and only if there is one way to mend it.
    """
    written = set(headwords)
    has_abbreviations = any(map(ABBREVIATION.fullmatch, headwords))
    spelt: dict[str, str] = {}
    singular_of: dict[str, set[str]] = {}
    for headword in sorted(headwords, key=lambda headword: not headword.islower()):
        for spelling in spellings(headword):
            spelt.setdefault(spelling, headword)
            if not ABBREVIATION.fullmatch(headword):
                for plural in plurals(spelling):
                    singular_of.setdefault(plural, set()).add(spelling)
    vocabulary = {word for spelling in chain(spelt, singular_of) for word in spelling.split()}

    @cache
    def mended(word: str) -> str:
        meant = set() if word in vocabulary else vocabulary.intersection(slips(word))
        return meant.pop() if len(meant) == 1 and word not in get_frequency_dict("en") else word

    def respelt(forms: list[str]) -> Iterator[str]:
        """The spellings that may be a headword's, the nearest first."""
        yield from forms
        for form in forms:
            if len(singulars := singular_of.get(form, set())) == 1:  # "bases" has two
                yield from singulars
        for form in forms:
            yield from plurals(form)

    def find(term: str) -> str | None:
        if ABBREVIATION.fullmatch(letters := re.sub(r"['’]?s$", "", term)):
            # A glossary with no abbreviation in capitals may have been put in lower case.
            forms = [term, letters, f"{letters}s", *([] if has_abbreviations else [letters.lower()])]
            return next((form for form in forms if form in written), None)
        if term in written:
            return term
        if len(term) <= 2 and term.isascii():
            return None
        forms = spellings(term)
        meant = [" ".join(map(mended, forms[0].split()))]  # closed up, factor VIII would be a slip for VII
        for headword in filter(None, map(spelt.get, chain(respelt(forms), respelt(meant)))):
            if not ABBREVIATION.fullmatch(headword) or headword.lower() == term:
                return headword
        return None

    return {term: found for term in terms if (found := find(term))}
