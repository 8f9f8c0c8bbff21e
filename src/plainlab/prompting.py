"""Asking an instruction model to simplify: directly, after examples, or through intermediate definitions."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import pandas as pd

from plainlab import chatter, guards, pieces
from plainlab.data.splits import flatten
from plainlab.errors import PlainlabError
from plainlab.replies import (
    Assistant,
    IsDone,
    Reply,
    Request,
    line_is_done,
    quote_is_closed,
    sentence_is_done,
)
from plainlab.text import plain_spaces, sentences

if TYPE_CHECKING:
    from plainlab.pretrained.chat import Chat

MOST_TERMS = 5
FEW = 32  # texts
LABEL = "Simplifying"
SOURCE_TOKENS = 160  # a longer text is split, and its pieces are rewritten one by one
TERMS_TOKENS, DEFINITION_TOKENS, OUTPUT_TOKENS = 32, 48, 200

NAME_TERMS = """Copy up to five hard words or technical terms from the sentence, separated by commas.

Sentence: "In 2 trials, prophylactic antibiotics reduced the incidence of sepsis in neonates."
Hard words: prophylactic, incidence, sepsis, neonates"""
DEFINE = "Define this scientific term in one short and simple sentence."
OPENING = 'Simple version: "'  # starting the answer for the model leaves little room for chatter

Definitions = Mapping[str, Mapping[str, str]]  # by sentence, then by term
Written = tuple[list[str], list[bool]]  # outputs, and whether each ran into the length limit


@dataclass(frozen=True)
class Prompt:
    instruction: str
    examples: tuple[tuple[str, str], ...] = ()  # of a sentence and its simplification
    through_definitions: bool = False
    drops_asides: bool = False  # whether the model is spared what stands in brackets

    def text(self, source: str, definitions: Mapping[str, str] | None = None) -> str:
        """What the model is asked about a sentence."""
        parts = [self.instruction]
        if self.through_definitions and definitions:
            parts.append("Definitions:" + "".join(f"\n- {t} means {m}" for t, m in definitions.items()))
        return "\n\n".join([*parts, f'Sentence: "{source}"'])

    def turns(self) -> tuple[str, ...]:
        """The examples as earlier turns of the talk. A small model copies those that stand in its request."""
        return tuple(turn for old, new in self.examples for turn in (self.text(old), f'{OPENING}{new}"'))


def terms_in(reply: str, source: str) -> list[str]:
    """The first few terms of a reply that really stand in the source, as the source writes them."""
    named = dict.fromkeys(
        part.strip(" .\"'*").removeprefix("and ").lower() for part in re.split("[,;]", reply)
    )
    wordy = [term for term in named if re.search("[a-z]{2}", term) and len(term.split()) <= 4]
    found = (re.search(rf"\b{re.escape(term)}\b", source, re.IGNORECASE) for term in wordy)
    return [match[0] for match in found if match][:MOST_TERMS]


def fits(assistant: Assistant, text: str) -> bool:
    return assistant.count(text) <= SOURCE_TOKENS


def _pieces(assistant: Assistant, texts: Sequence[str]) -> list[str]:
    return sorted({piece for text in texts for piece in pieces.split(text, partial(fits, assistant))})


def define_terms(assistant: Assistant, texts: Sequence[str]) -> Definitions:
    """Each sentence's hard terms with their definitions, both by the model. A term is defined once."""
    sources = _pieces(assistant, texts)
    requests = [Request(Prompt(NAME_TERMS).text(source), "Hard words:", TERMS_TOKENS) for source in sources]
    replies = assistant.answer(requests, line_is_done, "Naming hard terms")
    terms = [terms_in(reply, source) for (reply, _), source in zip(replies, sources, strict=True)]
    distinct = sorted({term for own in terms for term in own})
    requests = [Request(f"{DEFINE}\n\n{term}", f"{term} means", DEFINITION_TOKENS) for term in distinct]
    whole = zip(distinct, assistant.answer(requests, sentence_is_done, "Defining them"), strict=True)
    meanings = {term: sentences(reply)[0] for term, (reply, cut) in whole if reply and not cut}
    return {s: {t: meanings[t] for t in own if t in meanings} for s, own in zip(sources, terms, strict=True)}


def request(assistant: Assistant, prompt: Prompt, source: str, definitions: Definitions | None) -> Request:
    limit = min(OUTPUT_TOKENS, 2 * assistant.count(source) + 32)
    return Request(prompt.text(source, (definitions or {}).get(source)), OPENING, limit, prompt.turns())


def write(
    assistant: Assistant,
    prompt: Prompt,
    texts: Sequence[str],
    definitions: Definitions | None = None,
    ask: Callable[..., list[Reply]] | None = None,
) -> Written:
    """The model's rewriting of each text. `ask` takes the place of the assistant's own `answer`."""

    def rewrite(sources: list[str]) -> list[Reply]:
        requests = [request(assistant, prompt, source, definitions) for source in sources]
        replies = zip((ask or assistant.answer)(requests, quote_is_closed, LABEL), sources, strict=True)
        return [(chatter.answer_in(reply, source), cut) for (reply, cut), source in replies]

    texts = list(map(guards.without_asides, texts)) if prompt.drops_asides else texts
    return pieces.rewrite(texts, partial(fits, assistant), rewrite)


def table(texts: Sequence[str], written: Mapping[str, Written]) -> pd.DataFrame:
    """A row for each text, and a column of outputs for each name. One that was cut off is left empty."""
    whole = {
        name: ["" if cut else text for text, cut in zip(*own, strict=True)] for name, own in written.items()
    }
    return pd.DataFrame(whole, pd.Index(texts, name="source"))


def candidates(
    assistant: Assistant,
    prompts: Mapping[str, Prompt],
    texts: Sequence[str],
    definitions: Definitions | None = None,
) -> pd.DataFrame:
    """The `table` of each prompt's outputs.

    Many texts go prompt by prompt, so that the instruction is read once. Few go under all prompts together.
    """
    ask, sources = None, _pieces(assistant, texts)
    if len(sources) <= FEW and not any(prompt.examples or prompt.drops_asides for prompt in prompts.values()):
        requests = [
            request(assistant, p, source, definitions) for p in prompts.values() for source in sources
        ]
        replies = dict(zip(requests, assistant.answer(requests, quote_is_closed, LABEL), strict=True))

        def ask(asked: list[Request], *_: Any) -> list[Reply]:
            return [replies[each] for each in asked]

    return table(texts, {name: write(assistant, p, texts, definitions, ask) for name, p in prompts.items()})


def alternatives(
    chat: "Chat", prompt: Prompt, texts: Sequence[str], count: int, seed: int | None
) -> pd.DataFrame:
    """The `table` of so many outputs of one prompt: samples if there is a seed, and else a beam's."""

    def ask(number: int, requests: list[Request], is_done: IsDone, label: str) -> list[Reply]:
        found = chat.answers(requests, is_done, label, count, seed)  # from the cache, after the first
        return [replies[number] for replies in found]

    return table(texts, {str(n + 1): write(chat, prompt, texts, ask=partial(ask, n)) for n in range(count)})


def lessons(
    assistant: Assistant, prompts: Sequence[Prompt], pairs: pd.DataFrame
) -> list[tuple[str, str, str]]:
    """(request, opening, the rest of the answer) for each pair that is short enough, the prompts in turn."""
    short = [
        (old, new)
        for old, new in flatten(pairs)
        if fits(assistant, old) and assistant.count(new) < OUTPUT_TOKENS
    ]
    if not short:
        raise PlainlabError(
            f"No pair to adapt on has a source of {SOURCE_TOKENS} tokens or fewer. Give sentences."
        )
    asked = [(prompt, plain_spaces(old), new) for prompt, (old, new) in zip(cycle(prompts), short)]
    defined = define_terms(assistant, [old for prompt, old, _ in asked if prompt.through_definitions])
    return [(prompt.text(old, defined.get(old)), OPENING, f'{new}"') for prompt, old, new in asked]
