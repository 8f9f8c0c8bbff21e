"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class PlainlabError(ValueError):
    """A fault that the user can cure. The message says what is wrong, where, and what to do."""


def unknown(kind: str, name: str, known: Iterable[str]) -> PlainlabError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    known = list(known)
    nearest = get_close_matches(name, known, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return PlainlabError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known)}.")
