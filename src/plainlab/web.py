"""Talking safely to a server that a user names: its address, TLS, time-outs and retries."""

import ipaddress
import re
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import LocationParseError
from urllib3.util import Retry, parse_url

from plainlab.errors import PlainlabError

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


def is_plain_address(url: str) -> bool:
    """Whether it is http or https, with nothing in it that could be a secret."""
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


class Session(requests.Session):
    """A session with one server, in which every fault is a PlainlabError. It follows no redirect."""

    kind: str  # of server, as in "search"
    setting: str  # the parameter that holds the address
    login_advice: str
    timeout = TIMEOUT

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url, address = url, parse_url(url)
        host = str(address.host).strip("[]")
        self.is_private = address.scheme == "https" or _is_loopback(host)
        self.auth = lambda request: request  # given None, requests would look for a login in .netrc
        self.direct = {"no_proxy": host} if _is_loopback(host) else {}  # a proxy would see the login
        self.mount(f"{address.scheme}://", HTTPAdapter(max_retries=RETRY))

    def exchange(self, method: str, path: str, **options: Any) -> tuple[int, dict[str, Any]]:
        """The status and the JSON object that the server returns for a path."""
        try:
            response = self.request(
                method, f"{self.url}{path}", timeout=self.timeout, allow_redirects=False,
                proxies=dict(self.direct), **options,
            )  # fmt: skip
        except requests.exceptions.SSLError:
            raise PlainlabError(
                f"{self.url} could not be verified over TLS. Check that it speaks https under this name. "
                "If its certificate is from your own authority, name that PEM file in REQUESTS_CA_BUNDLE."
            ) from None
        except requests.RequestException:
            raise PlainlabError(
                f"{self.url} cannot be reached, or gave no whole answer in {self.timeout[1]} seconds. Check "
                f"{self.setting}, your network or proxy, and that the server is running."
            ) from None
        except OSError as error:  # how requests reports a missing certificate file
            raise PlainlabError(f"{error}. Check REQUESTS_CA_BUNDLE.") from None
        return response.status_code, self._read(response)

    def _read(self, response: requests.Response) -> dict[str, Any]:
        status = response.status_code
        said = f"{self.url} answered HTTP {status}"
        if status in (401, 403):  # the body may repeat the login
            raise PlainlabError(f"{said}. {self.login_advice}")
        if 300 <= status < 400:
            raise PlainlabError(f"{said}, a redirect, which is not followed. Give its final address.")
        if status in RETRY.status_forcelist:
            raise PlainlabError(f"{said}: it is busy or down, and retries did not help. Try again later.")
        try:
            answer = response.json()
        except requests.JSONDecodeError:
            answer = None
        if not isinstance(answer, dict):
            raise PlainlabError(f"{said}, but not as a {self.kind} server does. Check {self.setting}.")
        return answer
