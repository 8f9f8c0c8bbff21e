"""A notebook's parameters: what it declares, and what a run's values resolve to."""

import ast
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plainlab.errors import PlainlabError, unknown

PROFILES = ("sample", "workshop", "full", "paper")
TYPES: dict[str, Any] = {
    "str": str,
    "int": int,
    "float": float,
    "bool": bool,
    "Path": Path,
    "list[str]": list[str],
    "list[Path]": list[Path],
}
LISTS = (list[str], list[Path])
EXPECTED = {
    str: "text (with plain papermill, pass digits with -r)",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    Path: "a path",
}
BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
# An @ before a URL's path, or anywhere after a colon that starts no port: a password may hold a slash.
LOGIN = r"://(?:[^/?#\s]*|[^/:\[\s]*:(?!\d+/)\S*)@"


def declared(cell: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The types and the defaults in a parameters cell, whose lines read `name: type = literal`."""
    types, defaults = {}, {}
    try:
        lines = ast.parse(cell).body
    except SyntaxError as error:
        raise PlainlabError(
            f"Line {error.lineno} of the parameters cell is not Python: {error.msg}."
        ) from None
    for line in lines:
        try:
            match line:
                case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                    types[name], defaults[name] = TYPES[ast.unparse(line.annotation)], ast.literal_eval(value)
                case _:
                    raise ValueError
        except (KeyError, ValueError):
            raise PlainlabError(
                f"The parameters cell holds `{ast.unparse(line)}`. Write each line as "
                f"`name: type = literal`, with a type out of {', '.join(TYPES)}, and derive values in the "
                "next cell."
            ) from None
    return types, defaults


def convert(name: str, value: Any, kind: Any) -> Any:
    """A value as its declared type. Text from a command line or YAML is converted; nothing is guessed."""
    if value is None:
        return None
    _refuse_login(name, str(value))
    if kind in LISTS:
        if isinstance(value, str) and not os.path.exists(value):
            value = [item.strip() for item in value.split(",")]
        items = value if isinstance(value, list | tuple) else [value]
        if not items or None in items or "" in items:
            raise PlainlabError(f"The parameter {name} must list at least one value, and no empty one.")
        return [convert(name, item, kind.__args__[0]) for item in items]
    converted = _convert_one(value, kind)
    if converted is None:
        raise PlainlabError(f"The parameter {name} must be {EXPECTED[kind]}, not {value!r}.")
    least, most = (0, 2**32 - 1) if name == "seed" else (1 if kind is int else 0, math.inf)
    if kind in (int, float) and not least <= converted <= most:
        bound = f"at least {least}" if converted < least else f"at most {most}"
        raise PlainlabError(f"The parameter {name} must be {bound}, not {value!r}.")
    if kind is Path and name != "out" and not os.path.exists(converted):
        raise PlainlabError(
            f"The parameter {name} names {converted}, which is not there, seen from {Path.cwd()}."
        )
    return converted


def _refuse_login(name: str, text: str) -> None:
    """Parameters are printed and saved with the run, so none may hold a login, and no message repeats one."""
    # Where the value is meant as an address, the scheme may be left out, or a key may follow a `?`.
    if re.search(r"[@?]" if name.endswith("url") else LOGIN, text):
        raise PlainlabError(
            f"The parameter {name} holds a URL with a login or a key, which would be saved with the run. "
            "Give the bare address, and put the login in environment variables: for a search server, "
            "PLAINLAB_SEARCH_USER and PLAINLAB_SEARCH_PASSWORD; for a model's server, PLAINLAB_API_KEY."
        )


def _convert_one(value: Any, kind: Any) -> Any:
    if kind is Path:
        return Path(os.path.expanduser(value)) if isinstance(value, str | Path) and value else None
    if kind is str:
        return str(value) if isinstance(value, str | Path) else None
    text = str(value).strip().lower()
    if kind is bool:
        return BOOLEANS.get(text)
    if kind is int:
        return int(text) if re.fullmatch(r"[+-]?[0-9]{1,100}", text) else None
    try:
        return float(text) if math.isfinite(float(text)) else None
    except ValueError:
        return None


def check(values: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """The values as their declared types. An unknown name or a wrong type is refused."""
    for name in values:
        if name not in types:
            raise unknown("parameter", name, types)
    checked = {name: convert(name, value, types[name]) for name, value in values.items()}
    if checked.get("profile", "auto") not in ("auto", *PROFILES):
        raise unknown("profile", str(checked["profile"]), PROFILES)
    if checked.get("seed", 0) is None:
        raise PlainlabError("The parameter seed must be a whole number, so that the run can be repeated.")
    return checked


def own_files(values: Mapping[str, Any]) -> dict[str, list[Path]]:
    """The user's files among checked values, by parameter."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in values.items()}
    return {name: items for name, items in lists.items() if name != "out" and isinstance(items[0], Path)}


def profile_of(values: Mapping[str, Any]) -> str:
    """The profile that was named, or else `full` for a user's own files and `sample` without any."""
    named = values.get("profile", "auto")
    return named if named != "auto" else "full" if own_files(values) else "sample"


def out_folder(values: Mapping[str, Any]) -> Path:
    """The folder that holds each notebook's latest run."""
    return values.get("out") or Path("runs", profile_of(values))


def plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """Checked values as JSON or a notebook cell can hold them."""

    def literal(value: Any) -> Any:
        if isinstance(value, list):
            return [literal(item) for item in value]
        return str(value) if isinstance(value, Path) else value

    return {name: literal(value) for name, value in values.items()}


def as_text(value: Any) -> str:
    """A checked value as it would be typed after -p."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
