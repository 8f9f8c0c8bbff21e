"""A table from a user's file: columns found by name, and errors that say where."""

import ast
import json
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from plainlab.errors import PlainlabError
from plainlab.text import plain_spaces

Names = tuple[str, ...]  # the names that one column may go by, the preferred one first

_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_LIST = re.compile(rf"\s*+\[\s*+(?:{_QUOTED}\s*+,?\s*+)*+\]\s*+")


@lru_cache(maxsize=1024)
def key(name: str) -> str:
    """A column's name without case, spaces or joining marks: "Snt ID" is snt_id."""
    return re.sub(r"[\s_.\-\ufeff\u200b]", "", name).casefold()


def is_among(name: str, names: Names) -> bool:
    """Whether a column has one of the names, with or without a number after it."""
    return not {key(name), key(name).rstrip("0123456789")}.isdisjoint(map(key, names))


def as_list(cell: Any) -> list[Any]:
    """The items of a list, or of one written out in JSON or Python. Any other cell is a single item."""
    if isinstance(cell, list):
        return cell
    if not (isinstance(cell, str) and _LIST.fullmatch(cell)):
        return [cell]
    try:
        return json.loads(cell)
    except ValueError:
        try:  # item by item, since NumPy prints no commas and Python would glue such items together
            return [ast.literal_eval(item) for item in re.findall(_QUOTED, cell)]
        except SyntaxError:
            return [cell]


@dataclass
class Table:
    """Rows of equal length under a header. Cells are text, or in JSON any value."""

    path: Path
    header: list[str]
    rows: list[list[Any]]
    places: Sequence[int]  # where each row is in the file
    unit: str = "line"  # what `places` counts
    objects: list[dict[str, Any]] | None = None  # the rows as a JSON file gave them
    plain: bool = False  # the file is a bare list of texts, and the header is ours

    def fault(self, row: int, message: str) -> PlainlabError:
        return PlainlabError(f"{self.path}, {self.unit} {self.places[row]}: {message}")

    def find(self, names: Names) -> int | None:
        """The position of the column with the most preferred of the names, if there is one."""
        for name in names:
            found = [column for column, given in enumerate(self.header) if key(given) == key(name)]
            if len(found) > 1:
                raise PlainlabError(
                    f"{self.path}: columns {found[0] + 1} and {found[1] + 1} are both named {name!r}. "
                    "Rename or delete one."
                )
            if found:
                return found[0]
        return None

    def missing(self, names: Names) -> PlainlabError:
        """The error for a column that is not there."""
        if self.plain:
            return PlainlabError(
                f"{self.path} is a plain list of texts, so it has no {names[0]!r} column. Give a table with "
                "a header row, in a file whose name ends in .csv, .tsv, .xlsx, .json or .jsonl."
            )
        given = ", ".join(repr(name[:40]) for name in self.header[:20] if name)
        others = f" (or {', '.join(names[1:])})" if names[1:] else ""
        return PlainlabError(
            f"{self.path} has no {names[0]!r} column. Its columns are {given}. "
            f"Name one of them {names[0]}{others}, or add a header row."
        )

    def text(self, row: int, cell: Any) -> str:
        """A cell as one line of text. A list holds the sentences of one text."""
        if isinstance(cell, str):
            return plain_spaces(cell)
        if isinstance(cell, list):
            return plain_spaces(" ".join(self.text(row, item) for item in cell))
        if isinstance(cell, dict):
            raise self.fault(row, "a JSON object stands where text should be. Put the text there itself.")
        if isinstance(cell, float) and cell.is_integer():
            return str(int(cell))
        return "" if cell is None else str(cell)

    def column(self, names: Names) -> list[str]:
        """The texts of a column that must be there."""
        column = self.find(names)
        if column is None:
            raise self.missing(names)
        for row, given in enumerate(self.objects or ()):
            if self.header[column] not in given:
                raise self.fault(row, f"{self.header[column]!r} is missing. Give it in every record.")
        return self.optional(names)

    def optional(self, names: Names) -> list[str]:
        """The texts of a column, all empty if it is not there."""
        column = self.find(names)
        if column is None:
            return [""] * len(self.rows)
        return [self.text(row, cells[column]) for row, cells in enumerate(self.rows)]

    def filled(self, names: Names) -> list[str]:
        """The texts of a column that must be there and may have no empty cell."""
        texts = self.column(names)
        if "" in texts:
            raise self.fault(texts.index(""), f"the {names[0]} is empty. Fill it in, or delete the row.")
        return texts

    def check_unique(self, values: Iterable[Hashable], what: str) -> None:
        first: dict[Hashable, int] = {}
        for row, value in enumerate(values):
            if first.setdefault(value, row) != row:
                raise self.fault(
                    row,
                    f"duplicate {what} {value!r}, first seen at {self.unit} {self.places[first[value]]}. "
                    f"Give each row its own {what}, or delete one of the two.",
                )

    def records(self) -> list[dict[str, Any]]:
        """Each row as the file gave it, by column name."""
        if self.plain:
            return [{} for _ in self.rows]
        return self.objects or [
            {name: cell for name, cell in zip(self.header, cells, strict=True) if name} for cells in self.rows
        ]
