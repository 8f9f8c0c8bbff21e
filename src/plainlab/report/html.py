"""A report in one HTML file, with each example's edits highlighted. Every text is escaped."""

import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML, display
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from plainlab import __version__
from plainlab.report.export import signatures, titled_tables

Pieces = list[tuple[str, bool]]

_TOKEN = re.compile(r"(?:\w+|[^\w\s])\s*")


def edits(source: str, output: str) -> tuple[Pieces, Pieces]:
    """The source and the output in pieces, each with whether it was deleted or added. Case is no edit."""
    old, new = _TOKEN.findall(source), _TOKEN.findall(output)
    before, after = ([token.strip().lower() for token in tokens] for tokens in (old, new))
    # Taking frequent words as junk is cruder, but keeps a very long document quick.
    steps = SequenceMatcher(None, before, after, autojunk=len(new) > 2000).get_opcodes()
    return (
        [("".join(old[start:end]), step != "equal") for step, start, end, _, _ in steps if start < end],
        [("".join(new[start:end]), step != "equal") for step, _, _, start, end in steps if start < end],
    )


def report(scores: pd.DataFrame, tests: pd.DataFrame, examples: pd.DataFrame) -> str:
    """The page for scores, paired tests, and best and worst examples. It loads and runs nothing."""
    tests = tests.round({"difference": 2, "low": 2, "high": 2, "p": 3})
    return _render(
        "report.html",
        tables=titled_tables(scores),
        tests=tests,
        examples=examples,
        signatures=signatures(scores),
        version=__version__,
    )


def show_edits(examples: pd.DataFrame) -> None:
    """Show best and worst examples in a notebook."""
    display(HTML(_render("edits.html", examples=examples).replace("$", "<span>$</span>")))


def _render(template: str, **values: Any) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return templates.get_template(template).render(edits=edits, **values)
