"""Definitions and explanations that an instruction model writes. A reply that fails the checks is blank."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from thefuzz import fuzz

from plainlab.pretrained.chat import Chat
from plainlab.pretrained.embedding import embed
from plainlab.terms import drafts
from plainlab.terms.matching import ABBREVIATION, guarded
from plainlab.terms.replies import one_sentence

EXAMPLES = 4  # entries of the glossary that the model sees before a term
LEAST_LIKENESS = 0.4  # of an example's headword to the term
LOOK_ALIKE = 70  # thefuzz's ratio of the words in which they differ
LONGEST_TERM, LONGEST_TEXT = 100, 400  # characters

CONTINUE_GLOSSARY = "Write a glossary for this text, with one short definition for each term."
START_GLOSSARY = """\
Write a glossary for the text. Define each term in a few plain words, in the sense that the text uses.

Entries look like these:
tendon: band of tough tissue that joins a muscle to a bone
sampling bias: error that arises when the cases studied differ from the whole population
volatile: able to turn into a gas easily"""
DEFINE = "Define the term in one short sentence."
EXPLAIN, FOR_EXAMPLE = "Give one short, everyday example of this.", "For example,"

Entry = tuple[str, str]  # a headword and its definition


def around(term: str, source: str) -> str:
    """The part of a long source that holds the term."""
    start = max(0, min(source.find(term) - LONGEST_TEXT // 2, len(source) - LONGEST_TEXT))
    return source[start : start + LONGEST_TEXT]


def can_define(term: str) -> bool:
    """A small model only guesses at a bare abbreviation, a number, markup or a word in another script."""
    has_word = bool(re.search("[A-Za-z]", term)) and not ABBREVIATION.fullmatch(term.removesuffix("s"))
    return has_word and len(term) <= LONGEST_TERM and not re.search(r"[<>=@{}|\\]", term)


def nearest_entries(terms: Sequence[str], glossary: pd.DataFrame) -> list[list[Entry]]:
    """For each term, the entries whose headwords are most like it, the nearest last.

    Never its own entry, nor a look-alike: a model that is shown C# gives its facts to C++.
    """
    entries = glossary[glossary["definition"].str.len().between(1, LONGEST_TEXT)].drop_duplicates("term")
    entries = entries[entries["term"].str.len() <= LONGEST_TERM]
    if not terms or entries.empty:
        return [[] for _ in terms]
    headwords, definitions = entries["term"].tolist(), entries["definition"].tolist()
    vectors, own = embed(headwords), guarded(terms, headwords)
    found = []
    for term, vector in zip(terms, embed(terms), strict=True):
        likeness = vectors @ vector
        order = np.argsort(-likeness, kind="stable")[: 2 * EXAMPLES]
        near = [at for at in order if likeness[at] >= LEAST_LIKENESS and headwords[at] != own.get(term)]
        near = [at for at in near if not _look_alike(term, headwords[at])]
        found.append([(headwords[at], definitions[at]) for at in reversed(near[:EXAMPLES])])
    return found


def glossary_request(term: str, source: str, examples: Sequence[Entry]) -> tuple[str, str]:
    """What the model is asked, and the start of its answer: a glossary that breaks off after the term."""
    text = f'Text: "{around(term, source)}"'
    if not examples:
        return f"{START_GLOSSARY}\n\n{text}", f"Glossary\n{term}:"
    lines = "".join(f"{headword}: {definition}\n" for headword, definition in examples)
    return f"{CONTINUE_GLOSSARY}\n\n{text}", f"{lines}{term}:"


def plain_request(term: str, source: str) -> tuple[str, str]:
    """The question with no examples."""
    return f'{DEFINE}\n\nText: "{around(term, source)}"\nTerm: {term}', f"{term} is"


def alone(chat: Chat, terms: Sequence[str], sources: Sequence[str]) -> list[str]:
    """The baseline: the first sentence of the answer to `plain_request`, unchecked."""
    requests = [
        plain_request(term[:LONGEST_TERM], source) for term, source in zip(terms, sources, strict=True)
    ]
    replies = one_sentence(chat, requests, "Asking the model alone")
    return [drafts.trimmed(term, reply) for term, (reply, _) in zip(terms, replies, strict=True)]


def definitions(
    chat: Chat, terms: Sequence[str], sources: Sequence[str], glossary: pd.DataFrame
) -> list[str]:
    """Each term's first draft to pass: after the glossary's nearest entries, without them, or plain."""
    examples = nearest_entries(terms, glossary)
    ways = [
        lambda at: glossary_request(terms[at], sources[at], examples[at]) if examples[at] else None,
        lambda at: glossary_request(terms[at], sources[at], []),
        lambda at: plain_request(terms[at], sources[at]),
    ]
    found = [""] * len(terms)
    for way in ways:
        pending = [at for at, term in enumerate(terms) if not found[at] and can_define(term)]
        requests = {at: request for at in pending if (request := way(at))}
        replies = one_sentence(chat, list(requests.values()), "Writing definitions")
        for at, (reply, cut) in zip(requests, replies, strict=True):
            shown = [text for _, text in examples[at]] if way is ways[0] else START_GLOSSARY.splitlines()[3:]
            found[at] = drafts.definition(terms[at], reply, cut, shown)
    return found


def explanations(chat: Chat, terms: Sequence[str], meanings: Sequence[str]) -> list[str]:
    """An example of each term, in the meaning that its definition gives."""
    requests = [
        (f"{term[:LONGEST_TERM]}: {meaning[:LONGEST_TEXT]}\n\n{EXPLAIN}", FOR_EXAMPLE)
        for term, meaning in zip(terms, meanings, strict=True)
    ]
    replies = one_sentence(chat, requests, "Writing explanations")
    return [
        drafts.explanation(FOR_EXAMPLE, reply, cut, f"{term} {meaning}")
        for term, meaning, (reply, cut) in zip(terms, meanings, replies, strict=True)
    ]


def _look_alike(term: str, headword: str) -> bool:
    one, other = set(term.lower().split()), set(headword.lower().split())
    differing = (re.sub(r"\W", "", "".join(sorted(words))) for words in (one - other, other - one))
    return fuzz.ratio(*differing) >= LOOK_ALIKE
