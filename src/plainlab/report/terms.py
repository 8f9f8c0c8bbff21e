"""A text with its terms marked by difficulty and defined on hover, in HTML with no script."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from IPython.display import HTML, display

from plainlab.errors import PlainlabError
from plainlab.report.html import _render
from plainlab.terms.places import pattern
from plainlab.text import plain_spaces

LEVELS = {"e": "easy", "m": "medium", "d": "difficult"}

_OPTIONAL = {"definition": "", "explanation": "", "origin": "", "link": "", "generated": False}


@dataclass
class _Piece:
    """A stretch of a sentence, with the terms that stand in it: none, one, or several that overlap."""

    text: str
    terms: list[Any]

    @property
    def difficulty(self) -> str:
        return max((term.difficulty for term in self.terms), key=list(LEVELS).index)

    @property
    def told(self) -> list[Any]:
        return [self.terms[0], *(term for term in self.terms[1:] if term.definition)]


def page(sentences: pd.DataFrame, terms: pd.DataFrame) -> str:
    """A whole page that loads and runs nothing: the sentences (snt_id, source), then their definitions.

    `terms` has snt_id, term and difficulty (e, m or d). It may have definition, explanation, origin (where
    the definition is from, in words), link (that origin's address) and generated (whether a model wrote it).
    Terms of other sentences are left out.
    """
    return _render("terms_page.html", **_content(sentences, terms))


def show(sentences: pd.DataFrame, terms: pd.DataFrame) -> None:
    """Show the content of `page` in a notebook."""
    display(HTML(_render("terms.html", **_content(sentences, terms))))


def _content(sentences: pd.DataFrame, terms: pd.DataFrame) -> dict[str, Any]:
    terms = terms[terms["snt_id"].isin(sentences["snt_id"])].drop_duplicates(["snt_id", "term"])
    terms = (
        terms.reindex(columns=["snt_id", "term", "difficulty", *_OPTIONAL]).astype(object).fillna(_OPTIONAL)
    )
    by_sentence: dict[Any, list[Any]] = {}
    for term in terms.itertuples():
        if term.difficulty not in LEVELS:
            raise PlainlabError(f"The difficulty of {term.term!r} is {term.difficulty!r}. Give e, m or d.")
        by_sentence.setdefault(term.snt_id, []).append(term)
    defined = terms[terms["definition"] != ""].drop_duplicates(["term", "definition"])
    return {
        "sentences": [
            _pieces(plain_spaces(source), by_sentence.get(name, []))
            for name, source in zip(sentences["snt_id"], sentences["source"], strict=True)
        ],
        "defined": sorted(defined.itertuples(), key=lambda term: str(term.term).casefold()),
        "levels": LEVELS,
    }


def _pieces(source: str, terms: list[Any]) -> list[_Piece]:
    """The whole source in order. Terms that overlap share one piece, the first and longest leading."""
    places = [(*match.span(), term) for term in terms for match in pattern(term.term).finditer(source)]
    pieces, done = [_Piece("", [])], 0
    for start, end, term in sorted(places, key=lambda place: (place[0], -place[1])):
        if start >= done:
            pieces += [_Piece(source[done:start], []), _Piece(source[start:end], [term])]
        else:
            pieces[-1].text += source[done:end]
            if term not in pieces[-1].terms:
                pieces[-1].terms.append(term)
        done = max(done, end)
    return [*pieces, _Piece(source[done:], [])]
