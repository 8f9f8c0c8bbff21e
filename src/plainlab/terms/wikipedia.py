"""Definitions from Wikipedia, whose text is under CC BY-SA 4.0: credit each page by its title and link.

This sends the terms to the server, though never their sentences. It follows the documentation of MediaWiki's
Action API and is tested against a local stand-in. The live Wikipedia has not been tried.

PLAINLAB_WIKIPEDIA_URL names another wiki's api.php. PLAINLAB_WIKIPEDIA_CONTACT is your e-mail address or web
page, which Wikimedia asks of every client, and which goes in the User-Agent header.
"""

import os
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

import pandas as pd
import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader

from plainlab import __version__
from plainlab.batches import batched
from plainlab.errors import PlainlabError
from plainlab.progress import progress
from plainlab.terms.matching import ABBREVIATION, guarded
from plainlab.text import plain_spaces, sentences
from plainlab.web import RETRY, TIMEOUT

ENGLISH = "https://en.wikipedia.org/w/api.php"
URL, CONTACT = "PLAINLAB_WIKIPEDIA_URL", "PLAINLAB_WIKIPEDIA_CONTACT"
COLUMNS = ["term", "definition", "explanation", "title", "link"]
BATCH = 20  # the most extracts in one answer
MAX_BYTES = 100  # of a term, so that a batch fits in an address
MAX_PARTS = 50  # of one continued answer
LAG_TRIES, LAG_SECONDS = 4, 5

_INTRODUCTIONS = {
    "prop": "extracts|pageprops|info", "exintro": 1, "explaintext": 1, "exlimit": BATCH,
    "ppprop": "disambiguation", "inprop": "url",
}  # fmt: skip
_LINKS = {"prop": "links", "plnamespace": 0, "pllimit": "max"}
# No title holds these. The server would take | to part two titles, and cut "C#" down to "C".
_NOT_IN_TITLES = re.compile(r"[#<>\[\]|{}\x00-\x1f\x7f\ud800-\udfff\ufffd]|%[0-9A-Fa-f]{2}|&\w+;")
_QUALIFIER = re.compile(r" \([^()]*\)$")
_VERB = re.compile(r"\b(?:is|are|was|were|refers?|means|denotes|describes|occurs|comprises?|consists?)\b")
_BETWEEN_NAMES = re.compile(
    r"[,;:()\"“”]|\bor\b|\b(?:known|referred to|abbreviated) as\b|\b(?:called|abbreviated)\b"
)

Page = dict[str, Any]


def senses(terms: Iterable[str], url: str | None = None) -> pd.DataFrame:
    """A glossary of the terms, as they were given: term, definition, explanation, title and link.

    A definition is the first sentence of a page, and its explanation the second. A term's main page comes
    first, then the other senses on its disambiguation page. A page counts only if its title or its opening
    words name the term, so a redirect to a section or to a broader subject gives no row.
    `url` defaults to PLAINLAB_WIKIPEDIA_URL, or else to the English Wikipedia.
    """
    titles = {term: _titles(term) for term in terms}
    with _Wiki(url or os.environ.get(URL) or ENGLISH) as wiki:
        pages = wiki.pages((title for own in titles.values() for title in own), _INTRODUCTIONS)
        lists = wiki.pages((page["title"] for page in pages.values() if _is_list(page)), _LINKS)
        linked = {
            term: [
                link["title"]
                for title in own
                if title in pages
                for link in lists.get(pages[title]["title"], {}).get("links", [])
                if _may_mean(term, link["title"])
            ]
            for term, own in titles.items()
        }
        pages |= wiki.pages(
            (title for own in linked.values() for title in own if title not in pages), _INTRODUCTIONS
        )
    rows = [
        row
        for term, own in titles.items()
        for title in own + linked[term]
        if title in pages and (row := _sense(term, pages[title]))
    ]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=str).drop_duplicates(
        ["term", "title"], ignore_index=True
    )


def _titles(term: str) -> list[str]:
    """Where to look. Titles keep their case after the first letter, and most are in lower case from there."""
    title = unicodedata.normalize("NFC", plain_spaces(term)).replace("’", "'")
    if not title or _NOT_IN_TITLES.search(title) or len(title.encode()) > MAX_BYTES:
        return []
    lowered = re.sub(r"(?<=[ -])[A-Z][a-z]+\b", lambda word: word[0].lower(), title)
    return list(dict.fromkeys([title, lowered, f"{lowered} (disambiguation)"]))


def _is_list(page: Page) -> bool:
    return "disambiguation" in page.get("pageprops", {})


def _may_mean(term: str, title: str) -> bool:
    """Whether a linked page is worth fetching: it has the term as its name, or the term may abbreviate it."""
    name, letters = _QUALIFIER.sub("", title), re.sub(r"s$|\W", "", term)
    if sum(map(str.isupper, letters)) < 2:
        return bool(guarded([term], [name]))
    rest = iter(name.lower())
    return name[:1].lower() == letters[0].lower() and all(letter in rest for letter in letters.lower())


def _sense(term: str, page: Page) -> tuple[str, ...] | None:
    # A plain extract keeps the brackets of the pronunciation that it leaves out.
    text = re.sub(r"(?<=\()[\s;,]+", "", page.get("extract", "")).replace(" ()", "")
    opening = [plain_spaces(sentence) for line in text.splitlines() for sentence in sentences(line)]
    if _is_list(page) or not opening:
        return None
    subject, *said = _VERB.split(opening[0], maxsplit=1)
    names = _BETWEEN_NAMES.split(subject) if said else []
    names = [re.sub(r"^(?:[Aa]n?|[Tt]he|also|simply) ", "", name.strip()) for name in names]
    named = guarded([term], [_QUALIFIER.sub("", page["title"]), *filter(None, names)]).get(term)
    if not named or (ABBREVIATION.match(term) and named.islower()):  # CAT is not the cat
        return None
    return term, opening[0], "".join(opening[1:2]), page["title"], page.get("fullurl", "")


class _Wiki(requests.Session):
    """A session with one wiki. It asks one thing at a time, and every fault is a PlainlabError."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = url
        self.auth = lambda request: request  # given None, requests would look for a login in .netrc
        contact = quote(os.environ.get(CONTACT, ""), safe="@:/+~?=&%")
        about = "; ".join(filter(None, [contact, "definitions of scientific terms for lay readers"]))
        self.headers["User-Agent"] = f"plainlab/{__version__} ({about}) requests/{requests.__version__}"
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(max_retries=RETRY))

    def pages(self, titles: Iterable[str], wanted: dict[str, Any]) -> dict[str, Page]:
        """The article that each title leads to as a whole. Other titles are left out."""
        found = {}
        for batch in progress("Asking Wikipedia", batched(list(dict.fromkeys(titles)), BATCH)):
            try:
                found.update(_resolved(batch, self._parts({"titles": "|".join(batch), **wanted})))
            except (AttributeError, KeyError, TypeError):
                raise _fault("did not answer as MediaWiki does") from None
        return found

    def _parts(self, request: dict[str, Any]) -> Iterator[dict[str, Any]]:
        common = {"action": "query", "format": "json", "formatversion": 2, "redirects": 1, "maxlag": 5}
        onwards: dict[str, Any] = {}
        for _ in range(MAX_PARTS):
            answer = self._ask(common | request | onwards)
            if "extracts" in str(answer.get("warnings", {}).get("query", "")):
                raise _fault("lacks the TextExtracts extension")
            yield answer["query"]
            if not (onwards := answer.get("continue", {})):
                return
        raise _fault(f"had not finished an answer after {MAX_PARTS} parts")

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        for tries_left in reversed(range(LAG_TRIES)):
            response = self._send(request)
            try:
                answer = response.json()
            except requests.JSONDecodeError:
                raise _fault("did not answer as MediaWiki does") from None
            if "error" not in answer:
                return answer
            if (code := answer["error"]["code"]) not in ("maxlag", "ratelimited"):
                raise _fault(f"refused the request, with the code {str(code)[:40]!r}")
            if tries_left:  # these come with HTTP 200, so RETRY does not see them
                time.sleep(_pause(response))
        raise _fault("is busy, and retries did not help", "Try again later")

    def _send(self, request: dict[str, Any]) -> requests.Response:
        try:
            response = self.get(self.url, params=request, timeout=TIMEOUT, allow_redirects=False)
        except requests.RequestException:
            raise _fault(
                f"cannot be reached or verified, or was silent for {TIMEOUT[1]} seconds",
                f"Check your network or proxy, and {URL} if it is set",
            ) from None
        said = f"answered HTTP {response.status_code}"
        if response.status_code in (403, 429):
            raise _fault(said, f"Set {CONTACT} to your e-mail address, and try again later")
        if response.status_code >= 500:
            raise _fault(said, "Try again later")
        if response.status_code != 200:
            raise _fault(said)
        return response


def _resolved(titles: list[str], parts: Iterable[dict[str, Any]]) -> dict[str, Page]:
    """Each title's article, from the parts of an answer. "Talk:Cell" and "fr:Cellule" have none."""
    articles: dict[str, Page] = {}
    leads_to: dict[str, str] = {}
    for part in parts:
        for step in part.get("normalized", []) + part.get("redirects", []):
            leads_to[step["from"]] = "" if {"tofragment", "tointerwiki"} & step.keys() else step["to"]
        for page in part.get("pages", []):
            if page.get("ns") == 0 and not page.get("missing"):
                so_far = articles.get(page["title"], {})
                articles[page["title"]] = (
                    so_far | page | {"links": so_far.get("links", []) + page.get("links", [])}
                )
    found = {}
    for title in titles:
        target = title
        for _ in leads_to:  # redirects may form a ring
            target = leads_to.get(target, target)
        if target in articles:
            found[title] = articles[target]
    return found


def _pause(response: requests.Response) -> float:
    try:
        return max(LAG_SECONDS, RETRY.parse_retry_after(response.headers.get("Retry-After", "0")))
    except InvalidHeader:
        return LAG_SECONDS


def _fault(
    what: str, cure: str = f"Check that {URL}, if set, is the final address of a wiki's api.php"
) -> PlainlabError:
    """The address is not repeated, as it may hold a login."""
    return PlainlabError(f"Wikipedia's server {what}. {cure}, or do without Wikipedia.")
