"""What an instruction model is asked, and when its reply is complete."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from plainlab.text import sentences

Reply = tuple[str, bool]  # the text, and whether the length limit cut it off
IsDone = Callable[[str], bool]


class Request(NamedTuple):
    text: str
    opening: str  # the first words of the answer, which the reply continues
    limit: int  # of the reply's tokens
    examples: tuple[str, ...] = ()  # the talk so far: a request, its whole answer, and so on


def messages(turns: Sequence[str]) -> list[dict[str, str]]:
    """A talk that the user starts, in the form of chat templates and of the chat API."""
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]


class Assistant(Protocol):
    """A model in this process, or one behind a server."""

    def count(self, text: str) -> int: ...

    def answer(self, requests: Sequence[Request], is_done: IsDone, label: str) -> list[Reply]: ...


def closing_quote(reply: str) -> int | None:
    """Where a quotation that opened before the reply closes: not at one inside it, nor at the mark of 12"."""
    depth = 0
    for mark in re.finditer('["“”]', reply):
        before, after = reply[: mark.start()][-1:], reply[mark.end() :]
        if mark[0] == "“" or (mark[0] == '"' and before in ("", *" ([:—–\n")):
            depth += 1
        elif depth:
            depth -= 1
        elif before in ".!?" or after.lstrip(". ").startswith("\n"):
            return mark.start()
    return None


def quote_is_closed(reply: str) -> bool:
    return closing_quote(reply) is not None


def line_is_done(reply: str) -> bool:
    return "\n" in reply.lstrip()


def sentence_is_done(reply: str) -> bool:
    return line_is_done(reply) or len(sentences(reply)) > 1
