"""An instruction model behind any server that speaks the OpenAI chat API."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import requests

from plainlab import chatter, web
from plainlab.cache import cached_json
from plainlab.errors import PlainlabError
from plainlab.progress import progress
from plainlab.replies import IsDone, Reply, Request, messages

KEY = "PLAINLAB_API_KEY"
SPARE_TOKENS = 100  # for the opening, and for chatter before it
CHARACTERS = 3  # in a token, at the least: the server's tokeniser is unknown


class _Connection(web.Session):
    kind, setting, timeout = "chat", "server_url", (10, 300)
    login_advice = f"Set {KEY} to a key that may use this model."

    def __init__(self, url: str) -> None:
        super().__init__(url.rstrip("/"))
        self.key = os.environ.get(KEY, "").strip()
        if not self.key:
            return
        if not re.fullmatch("[!-~]+", self.key):
            raise PlainlabError(f"{KEY} holds a space or a character that no key has. Set it again.")
        if not self.is_private:
            raise PlainlabError(
                f"Over http the key would cross the network unencrypted. Use https in server_url, or unset "
                f"{KEY} if this server needs no key."
            )
        self.auth = self._sign

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self.key}"
        return request

    def _without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text

    def complete(self, body: dict[str, Any]) -> Reply:
        status, answer = self.exchange("POST", "/chat/completions", json=body)
        match answer:
            case {"choices": [{"message": {"content": str() | None as text}} as choice, *_]} if status < 400:
                return text or "", choice.get("finish_reason") in ("length", "content_filter")
            case {"error": {"message": reason}} | {"error": reason} | {"message": reason}:
                said = self._without_key(" ".join(str(reason).split()))[:300].rstrip(".")
            case _:
                said = "no chat completion"
        raise PlainlabError(
            f"{self.url} answered HTTP {status}: {said}. Check `model`, and server_url (mostly …/v1)."
        )


@dataclass(frozen=True)
class ChatServer:
    url: str  # such as http://localhost:8080/v1
    model: str
    concurrency: int = 8

    def __post_init__(self) -> None:
        if not web.is_plain_address(self.url or ""):  # it is not repeated, as it may hold a secret
            raise PlainlabError(
                "server_url must look like https://models.example.org/v1, with no login and no `?`. "
                f"A key goes in the environment variable {KEY}."
            )
        if not self.model:
            raise PlainlabError(
                "With server_url, set `model` to the name that the server knows its model by."
            )

    def count(self, text: str) -> int:
        """About how many tokens a text has."""
        return -(-len(text) // CHARACTERS)

    def answer(self, requests: Sequence[Request], is_done: IsDone, label: str) -> list[Reply]:
        """The reply to each request at temperature 0. Each is cached as it arrives."""
        distinct = list(dict.fromkeys(requests))
        with ThreadPoolExecutor(self.concurrency) as pool:
            found = progress(label, pool.map(self._ask, distinct), total=len(distinct))
            replies = dict(zip(distinct, found, strict=True))
        return [_continuation(replies[request], request.opening, is_done) for request in requests]

    def _ask(self, request: Request) -> Reply:
        # Not every server lets a client start the answer, so the model is asked to start it so itself.
        content = request.text + f"\n\nBegin your answer with: {request.opening}" * bool(request.opening)
        body = {"model": self.model, "messages": messages([*request.examples, content]), "temperature": 0}
        body["max_tokens"] = request.limit + SPARE_TOKENS
        with _Connection(self.url) as connection:
            return cached_json("server-reply", [connection.url, body], partial(connection.complete, body))


def _continuation(reply: Reply, opening: str, is_done: IsDone) -> Reply:
    """What follows the opening, up to where it is done. A reply that was done in time was not cut off."""
    text, cut = reply
    text = re.sub(r"(?s)<think>.*?(?:</think>|$)", "", text)
    words = r"[^\w\n:]*".join(map(re.escape, re.findall(r"\w+|:", opening)))
    start = re.compile(
        rf"(?:^|(?<=[\n:!.]))[\s*_]*{words}(?:\b|(?<=:))[\s*_]*" + '["“]?' * opening.endswith('"'), re.I
    )
    found = start.search(text) if words else None
    is_first = found and not chatter.without_preamble(text[: found.start()])
    text = text[found.end() :] if found and is_first else chatter.without_preamble(text)
    for piece in re.finditer(r"\S+|\n", text):
        if is_done(text[: piece.end()]):
            return text[: piece.end()].strip(), False
    return text.strip(), cut
