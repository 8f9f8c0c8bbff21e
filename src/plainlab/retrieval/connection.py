"""Talking to a search server safely: its address, the login, TLS, time-outs and retries."""

import ipaddress
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth
from urllib3.exceptions import LocationParseError
from urllib3.util import Retry, parse_url

from plainlab.errors import PlainlabError

USER, PASSWORD = "PLAINLAB_SEARCH_USER", "PLAINLAB_SEARCH_PASSWORD"
TIMEOUT = (10, 30)  # seconds to connect, and of silence after that
RETRY = Retry(
    total=3,
    other=0,  # a bad certificate stays bad
    allowed_methods=None,  # no request of ours does harm when repeated
    status_forcelist=(429, 502, 503, 504),
    backoff_factor=1,
    retry_after_max=30,
    raise_on_status=False,
)


@dataclass(frozen=True)
class Server:
    """An index on Elasticsearch 7 or later, or on OpenSearch."""

    url: str
    index: str

    def __post_init__(self) -> None:
        # A refused value is not repeated, as it may hold a secret.
        if not _is_plain_address(self.url or ""):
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


def _is_plain_address(url: str) -> bool:
    try:
        parts = parse_url(url)
    except LocationParseError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.host) and not re.search(r"[@?#\\\s]", url)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _login(private: bool) -> Callable[[requests.PreparedRequest], requests.PreparedRequest]:
    user, password = os.environ.get(USER), os.environ.get(PASSWORD)
    if not user and not password:
        return lambda request: request  # given None, requests would look for a login in .netrc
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


class Connection(requests.Session):
    """A session with one index, in which every fault is a PlainlabError."""

    def __init__(self, server: Server) -> None:
        super().__init__()
        self.server = server
        address = parse_url(server.url)
        host = str(address.host).strip("[]")
        self.auth = _login(private=address.scheme == "https" or _is_loopback(host))
        self.direct = {"no_proxy": host} if _is_loopback(host) else {}  # a proxy would see the login
        self.mount(f"{address.scheme}://", HTTPAdapter(max_retries=RETRY))

    def ask(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        """The JSON object that the server returns for a path under the index."""
        try:
            response = self.request(
                method, f"{self.server}{path}", timeout=TIMEOUT, allow_redirects=False,
                proxies=dict(self.direct), **options,
            )  # fmt: skip
        except requests.exceptions.SSLError:
            raise PlainlabError(
                f"{self.server} could not be verified over TLS. Check that it speaks https under this name. "
                "If its certificate is from your own authority, name that PEM file in REQUESTS_CA_BUNDLE."
            ) from None
        except requests.RequestException:
            raise PlainlabError(
                f"{self.server} cannot be reached, or gave no whole answer in {TIMEOUT[1]} seconds. Check "
                "search_url, your network or proxy, and that the server is running."
            ) from None
        except OSError as error:  # how requests reports a missing certificate file
            raise PlainlabError(f"{error}. Check REQUESTS_CA_BUNDLE.") from None
        return self._read(response)

    def _read(self, response: requests.Response) -> dict[str, Any]:
        status = response.status_code
        said = f"{self.server} answered HTTP {status}"
        if status in (401, 403):  # the body would name the user
            raise PlainlabError(f"{said}. Set {USER} and {PASSWORD} to a login that may use this index.")
        if 300 <= status < 400:
            raise PlainlabError(f"{said}, a redirect, which is not followed. Give its final address.")
        if status in RETRY.status_forcelist:
            raise PlainlabError(f"{said}: it is busy or down, and retries did not help. Try again later.")
        try:
            answer = response.json()
        except requests.JSONDecodeError:
            answer = None
        if not isinstance(answer, dict):
            raise PlainlabError(f"{said}, but not as a search server does. Check search_url.")
        if not response.ok:
            error = answer.get("error", "no reason given")
            kind = error.get("type", "") if isinstance(error, dict) else ""
            cure = (
                "Check search_index."
                if status == 404
                else "Check search_url, and the limits in docs/search-server.md."
            )
            raise Refusal(f"{said}: {reason(error)}. {cure}", kind)
        return answer
