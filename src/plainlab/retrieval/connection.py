"""Talking to a search server: its address, the login, and its account of an error."""

import os
import re
from dataclasses import dataclass
from typing import Any

from requests.auth import HTTPBasicAuth

from plainlab import web
from plainlab.errors import PlainlabError

USER, PASSWORD = "PLAINLAB_SEARCH_USER", "PLAINLAB_SEARCH_PASSWORD"


@dataclass(frozen=True)
class Server:
    """An index on Elasticsearch 7 or later, or on OpenSearch."""

    url: str
    index: str

    def __post_init__(self) -> None:
        # A refused value is not repeated, as it may hold a secret.
        if not web.is_plain_address(self.url or ""):
            raise PlainlabError(
                "search_url must look like https://search.example.org:9200, with no login and no `?`. "
                f"A login goes in the environment variables {USER} and {PASSWORD}."
            )
        if not re.fullmatch(r"[^\W_][\w.+-]*", self.index or ""):
            raise PlainlabError(
                "search_index must name one index, such as abstracts-2024: a letter or digit, then letters, "
                "digits, dots, hyphens and underscores."
            )

    def __str__(self) -> str:
        return f"{self.url.rstrip('/')}/{self.index}"


class Refusal(PlainlabError):
    """The server's own account of why it did not do as asked."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


def _login(private: bool) -> HTTPBasicAuth | None:
    user, password = os.environ.get(USER), os.environ.get(PASSWORD)
    if not user and not password:
        return None
    if not user or not password:
        raise PlainlabError(f"Only one of {USER} and {PASSWORD} is set. Set both, or neither.")
    if not private:
        raise PlainlabError(
            f"Over http the login would cross the network unencrypted. Use https in search_url, or unset "
            f"{USER} and {PASSWORD} if this server needs no login."
        )
    return HTTPBasicAuth(user.encode(errors="surrogateescape"), password.encode(errors="surrogateescape"))


def reason(error: Any) -> str:
    """One line from an error as the server words it: the innermost cause."""
    if not isinstance(error, dict):
        return " ".join(str(error).split())[:300]
    shard = (error.get("failed_shards") or [None])[0]
    return reason(shard or error.get("caused_by") or error.get("reason") or error.get("type"))


class Connection(web.Session):
    """A session with one index."""

    kind, setting = "search", "search_url"
    login_advice = f"Set {USER} and {PASSWORD} to a login that may use this index."

    def __init__(self, server: Server) -> None:
        super().__init__(str(server))
        self.server = server
        self.auth = _login(self.is_private) or self.auth

    def ask(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        """The JSON object that the server returns for a path under the index."""
        status, answer = self.exchange(method, path, **options)
        if status >= 400:
            error = answer.get("error", "no reason given")
            kind = error.get("type", "") if isinstance(error, dict) else ""
            cure = (
                "Check search_index."
                if status == 404
                else "Check search_url, and the limits in docs/search-server.md."
            )
            raise Refusal(f"{self.server} answered HTTP {status}: {reason(error)}. {cure}", kind)
        return answer
