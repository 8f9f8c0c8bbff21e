"""Candidate simplifications from several prompts, with and without intermediate definitions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from plainlab import pieces
from plainlab.pretrained.chat import Chat, Reply, answer
from plainlab.text import sentences

MOST_TERMS = 5
SOURCE_TOKENS = 160  # a longer text is split, and its pieces are rewritten one by one
TERMS_TOKENS, DEFINITION_TOKENS, OUTPUT_TOKENS = 32, 48, 200

NAME_TERMS = """Copy up to five hard words or technical terms from the sentence, separated by commas.

Sentence: "In 2 trials, prophylactic antibiotics reduced the incidence of sepsis in neonates."
Hard words: prophylactic, incidence, sepsis, neonates"""
DEFINE = "Define this scientific term in one short and simple sentence."
OPENING = 'Simple version: "'  # starting the answer for the model leaves no room for chatter


@dataclass(frozen=True)
class Candidates:
    outputs: dict[str, list[str]]  # by prompt
    cut: dict[str, list[bool]]  # whether each output ran into the length limit
    definitions: pd.DataFrame  # source, term, definition


def terms_in(reply: str, source: str) -> list[str]:
    """The first few terms of a reply that really stand in the source, as the source writes them."""
    named = dict.fromkeys(
        part.strip(" .\"'*").removeprefix("and ").lower() for part in re.split("[,;]", reply)
    )
    wordy = [term for term in named if re.search("[a-z]{2}", term) and len(term.split()) <= 4]
    found = (re.search(rf"\b{re.escape(term)}\b", source, re.IGNORECASE) for term in wordy)
    return [match[0] for match in found if match][:MOST_TERMS]


def _closing_quote(reply: str) -> int | None:
    """Where OPENING's quotation closes: not at a quotation inside it, nor at the inch mark of 12"."""
    depth = 0
    for mark in re.finditer('["“”]', reply):
        before, after = reply[: mark.start()][-1:], reply[mark.end() :]
        if mark[0] == "“" or (mark[0] == '"' and before in ("", *" ([:—–")):
            depth += 1
        elif depth:
            depth -= 1
        elif before in ".!?" or after.lstrip(". ").startswith("\n"):
            return mark.start()
    return None


def unquote(reply: str) -> str:
    """A reply less the mark that closes OPENING's quotation, and the chatter after it."""
    return reply[: _closing_quote(reply + "\n")].strip()


def _quote_is_closed(reply: str) -> bool:
    return _closing_quote(reply) is not None


def _line_is_done(reply: str) -> bool:
    return "\n" in reply.lstrip()


def _sentence_is_done(reply: str) -> bool:
    return _line_is_done(reply) or len(sentences(reply)) > 1


def define_terms(chat: Chat, sources: list[str]) -> dict[str, dict[str, str]]:
    """Each source's hard terms with their definitions, both by the model. A term is defined once."""
    requests = [(request(NAME_TERMS, source, {}), "Hard words:") for source in sources]
    replies = answer(chat, requests, TERMS_TOKENS, _line_is_done, "Naming hard terms")
    terms = [terms_in(reply, source) for (reply, _), source in zip(replies, sources, strict=True)]
    distinct = sorted({term for own in terms for term in own})
    requests = [(f"{DEFINE}\n\n{term}", f"{term} means") for term in distinct]
    replies = answer(chat, requests, DEFINITION_TOKENS, _sentence_is_done, "Defining them")
    whole = zip(distinct, replies, strict=True)
    meanings = {term: sentences(reply)[0] for term, (reply, cut) in whole if reply and not cut}
    return {s: {t: meanings[t] for t in own if t in meanings} for s, own in zip(sources, terms, strict=True)}


def request(instruction: str, source: str, definitions: Mapping[str, str]) -> str:
    """The text that the model is asked, with any definitions before the sentence."""
    lines = "".join(f"- {term} means {meaning}\n" for term, meaning in definitions.items())
    return f"{instruction}\n\n" + (f"Definitions:\n{lines}\n" if lines else "") + f'Sentence: "{source}"'


def rewritings(
    chat: Chat, instruction: str, texts: list[str], definitions: Mapping[str, Mapping[str, str]], label: str
) -> list[Reply]:
    """The model's rewriting of each text, which it sees after that text's definitions."""
    requests = [(request(instruction, text, definitions.get(text, {})), OPENING) for text in texts]
    return [
        (unquote(text), cut) for text, cut in answer(chat, requests, OUTPUT_TOKENS, _quote_is_closed, label)
    ]


def candidates(chat: Chat, sources: Sequence[str], instructions: Mapping[str, str]) -> Candidates:
    """An output from each instruction as it is, and one through definitions, named <name>+definitions."""

    def fits(text: str) -> bool:
        return chat.count(text) <= SOURCE_TOKENS

    defined = define_terms(
        chat, sorted({piece for source in sources for piece in pieces.split(source, fits)})
    )

    def rewrite(name: str, instruction: str, definitions: Mapping[str, Mapping[str, str]]) -> None:
        model = partial(rewritings, chat, instruction, definitions=definitions, label=f"Prompt {name}")
        made.outputs[name], made.cut[name] = pieces.rewrite(sources, fits, model)

    rows = [(source, *entry) for source, own in defined.items() for entry in own.items()]
    made = Candidates({}, {}, pd.DataFrame(rows, columns=["source", "term", "definition"]))
    for name, instruction in instructions.items():
        rewrite(name, instruction, {})
        rewrite(f"{name}+definitions", instruction, defined)
    return made
