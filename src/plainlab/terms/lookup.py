"""Looking things up in a glossary: the headwords in sentences, and the definitions of matched terms."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import pandas as pd

from plainlab.errors import PlainlabError
from plainlab.terms.choice import STOP_WORDS
from plainlab.terms.matching import ABBREVIATION, guarded
from plainlab.terms.spotting import by_rules
from plainlab.terms.words import Span, apart

_WORD = re.compile(r"\w+(?:[-‐‑'’]\w+)*[+#]*")
_LONGEST_TERM = 6  # words


def define(
    terms: Iterable[str],
    matches: Mapping[str, str],
    glossary: pd.DataFrame,
    choose: Callable[[Sequence[str]], str],
) -> pd.DataFrame:
    """Each term's headword, definition and explanation, indexed by term and blank where there is none.

    `choose` picks one of a headword's definitions and, apart from that, one of its explanations.
    """
    frame = pd.DataFrame({"headword": {term: matches.get(term, "") for term in terms}}).rename_axis("term")
    entries = glossary[glossary["term"].isin(frame["headword"])]
    for column in ("definition", "explanation"):
        candidates = entries[entries[column] != ""].groupby("term")[column]
        chosen = {headword: choose(texts.tolist()) for headword, texts in candidates}
        frame[column] = [chosen.get(headword, "") for headword in frame["headword"]]
    return frame


def headword_spans(sources: Sequence[str], headwords: Sequence[str]) -> list[list[Span]]:
    """Where headwords stand in each source. Of overlapping ones the first wins, then the longest."""
    spans = [list(_spans(source)) for source in sources]
    matches = guarded({text for own in spans for _, _, text in own}, headwords)
    return [
        apart((start, end) for start, end, text in own if text in matches and _is_term(text, matches[text]))
        for own in spans
    ]


def headwords_in(sentences: pd.DataFrame, headwords: Sequence[str]) -> pd.DataFrame:
    """`terms_at` the headwords. If no sentence holds one, the terms that rules find take their place."""
    sources = sentences["source"].tolist()
    found = headword_spans(sources, headwords)
    terms = terms_at(sentences, found if any(found) else by_rules(sources))
    if terms.empty:
        raise PlainlabError(
            "No headword of the glossary stands in any sentence, and nothing in them looks like an English "
            "term. Set `terms` to a file that lists the terms, or `glossary` to one on their subject."
        )
    return terms


def terms_at(sentences: pd.DataFrame, spans: Sequence[Sequence[Span]]) -> pd.DataFrame:
    """The words at each sentence's spans, once a sentence: snt_id, term, and a blank difficulty."""
    rows = [
        (snt_id, source[start:end], "")
        for snt_id, source, own in zip(sentences["snt_id"], sentences["source"], spans, strict=True)
        for start, end in own
    ]
    terms = pd.DataFrame(rows, columns=["snt_id", "term", "difficulty"], dtype=str)
    return terms.drop_duplicates(ignore_index=True)


def _spans(source: str) -> Iterable[tuple[int, int, str]]:
    """Every run of words, from left to right and the longer first."""
    words = list(_WORD.finditer(source))
    for at, first in enumerate(words):
        for last in reversed(words[at : at + _LONGEST_TERM]):
            yield first.start(), last.end(), source[first.start() : last.end()]


def _is_term(text: str, headword: str) -> bool:
    """In running text "led" is not LED, and "in" is not the inch."""
    if ABBREVIATION.fullmatch(headword):
        return text.startswith(headword)
    return len(text) > 1 and not text.isdigit() and text.lower() not in STOP_WORDS
