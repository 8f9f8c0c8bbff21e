"""From a model's reply to a finished text, or to nothing if the reply is cut off, circular or chatter."""

import re
from collections.abc import Sequence

from plainlab.terms.choice import preprocess
from plainlab.terms.places import pattern
from plainlab.text import plain_spaces, sentences

_LEAD_IN = re.compile(
    r"^(?:(?:an?|the|this) (?:\w+ )?(?:term|word|phrase) )?(?:(?:that|which|is) )?"
    r"(?:refer(?:s|ring) to|means|(?:used to )?describes?) ",
    re.IGNORECASE,
)
_CHATTER = re.compile(
    r"^(?:sure|here|sorry|certainly|okay|yes|unfortunately|i|i'm)\b"
    r"|\b(?:the|this) (?:text|glossary|sentence)\b|<\||\*\*|\.\.\.|\?|:\.$",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"(?:[,;(-]|\b(?:an?|the|and|or|of|such as|that|which))\.?$")
_EMPTY_STEMS = frozenset(preprocess("type kind form term thing related relating involves specific").split())


def trimmed(term: str, reply: str) -> str:
    """The reply's first sentence, less an opening such as "X is a term that refers to"."""
    text = re.sub(rf"(?i)^(?:an? |the )?{re.escape(term)} (?:is|are) ", "", _first_sentence(reply))
    return as_sentence(_LEAD_IN.sub("", text))


def definition(term: str, reply: str, cut: bool, examples: Sequence[str] = ()) -> str:
    """The reply as a definition of the term, or "".

    It must not use the term, must add to the term's own words, and must not just copy one of the `examples`,
    which define other terms.
    """
    text = trimmed(term, reply)
    own, stems = preprocess(term), preprocess(text)
    added = set(stems.split()) - set(own.split()) - _EMPTY_STEMS
    is_circular = (
        not added or bool(pattern(term).search(text)) or (len(own) > 3 and f" {own} " in f" {stems} ")
    )
    is_copied = len(added) > 2 and any(added <= set(preprocess(example).split()) for example in examples)
    return text if _is_whole(text, cut) and not is_circular and not is_copied else ""


def explanation(opening: str, reply: str, cut: bool, definition: str) -> str:
    """The sentence that the opening and the reply make, or "" if it adds nothing to the definition."""
    text = as_sentence(_first_sentence(f"{opening} {reply}"))
    added = set(preprocess(text).split()) - set(preprocess(f"{opening} {definition}").split())
    only_sets_a_scene = re.match(r"(?:imagine|consider|suppose|let's)\b", reply)
    return text if _is_whole(text, cut) and len(added) > 1 and not only_sets_a_scene else ""


def as_sentence(text: str) -> str:
    """The text with a capital and a full stop. A first word such as mRNA or α-helix keeps its case."""
    if re.match(r"[a-z]+(?!\w)", text):
        text = text[0].upper() + text[1:]
    return text if not text or re.search(r"[.!?][\"”)]?$", text) else f"{text}."


def _first_sentence(reply: str) -> str:
    text = plain_spaces("".join(sentences(reply.strip().partition("\n")[0])[:1]))
    return text.strip('"') if text.startswith('"') else text


def _is_whole(text: str, cut: bool) -> bool:
    """Whether a text is finished, does not go round in a loop, and does not talk to the user."""
    words = re.findall(r"\w+", text.lower())
    runs = list(zip(words, words[1:], words[2:], words[3:], strict=False))
    is_finished = not cut and not _UNFINISHED.search(text) and text.count("(") == text.count(")")
    return is_finished and len(words) > 1 and len(set(runs)) == len(runs) and not _CHATTER.search(text)
