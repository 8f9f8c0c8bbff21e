"""What a text itself says of its terms: long forms, "X is a ...", "X, a ...," and "... is called X"."""

import re
from collections import defaultdict
from functools import cache

import pandas as pd

from plainlab.terms.abbreviations import expansions
from plainlab.text import sentences as split

LONGEST = 40  # words

_ARTICLE = r"(?:(?:an?|the)\s+)?"
_ABBREVIATION = r"(?:\s+\([^()]{1,20}\))?"
_CLAUSE = r"(?:[^;.!?]|\.(?=\S))+"
_MEANS = r"(?:(?:is|are|was|were) defined as|refers? to|is the (?:term|name) for)"
_CUE = re.compile(rf"{_MEANS}|(?: is |, |\()an? | (?:called|known as|termed) ")
# "X is a major cause of death" and "X is a promising method" judge X, and do not say what it is.
_VERDICT = re.compile(
    r"\b(?:major|uncommon|priority|option|burden|hallmark|leading|common|frequent|important|key|critical"
    r"|crucial|serious|hard|difficult"
    r"|significant|growing|promising|popular|powerful|useful|good|bad|better|poor|strong|great|big|known"
    r"|essential|effective|attractive|challeng\w+|potential|possible|risk|problem|concern|threat"
    r"|cause|result|consequence|finding|effect|advantage|increase|decrease|reduction|little|bit|lot|few)\b",
    re.IGNORECASE,
)
_HEAD_ENDS = re.compile(r"\s(?:of|that|which|who|for|in|to|with|by|from|on|used|made)\s")
_PHRASE_STARTS = (
    r"(?:^|[,;:] |\b(?:an?|the|its|their|our) )"  # "gestational diabetes (a ...)" is not of diabetes
)


def stated(term: str, sentence: str) -> str:
    """What the sentence says that the term is, or "". It misses many definitions, so as to invent few."""
    name = re.escape(term) + _ABBREVIATION
    sure = [
        rf"^{_ARTICLE}{name},? {_MEANS} ({_CLAUSE})",
        rf"^({_CLAUSE}?) (?:is|are) (?:called|known as|termed) {_ARTICLE}{name}\.?$",
    ]
    likely = [
        rf"^{_ARTICLE}{name} is (an? {_CLAUSE}?)(?:,? (?:but|and (?:it|we|is|has))\b|[;.!?](?!\S)|$)",
        rf"^{_ARTICLE}{name}, (an? [^,;()]+),(?! (?:an?|and|or)\b)",
        rf"{_PHRASE_STARTS}{re.escape(term)} \((an? [^()]+)\)",
    ]
    for pattern in [*sure, *likely]:
        if found := re.search(pattern, sentence, re.IGNORECASE):
            says = found[1].strip(" ,")
            is_definition = pattern in sure or not _VERDICT.search(_HEAD_ENDS.split(says)[0])
            if is_definition and 3 <= len(says.split()) <= LONGEST:
                return says
    return ""


def from_text(terms: pd.DataFrame, sentences: pd.DataFrame) -> pd.DataFrame:
    """The terms (snt_id, term) with what their documents say: doc_id, source, `name` and `stated`.

    The name is an abbreviation's long form, or else the term. The nearest sentence of the document counts.
    """
    long_forms: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    telling: dict[str, list[tuple[int, str]]] = defaultdict(list)
    places = {}
    for place, (snt_id, doc_id, source) in enumerate(sentences[["snt_id", "doc_id", "source"]].to_numpy()):
        places[snt_id] = place, doc_id, source
        for short, long in expansions(source).items():
            long_forms[doc_id, short.removesuffix("s")].append((place, long))
        telling[doc_id] += [(place, part) for part in split(source) if _CUE.search(part)]

    @cache
    def statements(doc_id: str, name: str) -> list[tuple[int, str]]:
        holding = ((place, part) for place, part in telling[doc_id] if name.lower() in part.lower())
        return [(place, says) for place, part in holding if (says := stated(name, part))]

    rows = []
    for snt_id, term in zip(terms["snt_id"], terms["term"], strict=True):
        place, doc_id, source = places.get(snt_id, (0, "", ""))
        name = _nearest(long_forms[doc_id, term.removesuffix("s")], place) or term
        rows.append(
            (doc_id, source, name, _nearest(statements(doc_id, name) + statements(doc_id, term), place))
        )
    found = pd.DataFrame(rows, terms.index, ["doc_id", "source", "name", "stated"], dtype=str)
    return pd.concat([terms, found], axis=1)


def _nearest(found: list[tuple[int, str]], place: int) -> str:
    """A text explains a term before it uses it, so any earlier sentence comes before a later one."""
    return min(found, key=lambda each: (each[0] > place, abs(each[0] - place)), default=(0, ""))[1]
