"""The one reader of users' files. The file's extension names its format."""

import csv
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from plainlab.data.table import Names, Table, is_among, key
from plainlab.errors import PlainlabError

MAX_BYTES = 2 * 10**9
MAX_LINES = 10**7
HEADER_WITHIN = 50  # lines from the top
TABLES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson")

_SAVE_AS_TEXT = "Unpack the file if it is an archive, or save it as UTF-8 text, CSV or .xlsx."

Row = tuple[int, list[str]]  # a row's place in the file, and its cells


def read_lines(path: Path) -> list[str]:
    """Every line of a text file, blank ones too. Only \\n, \\r\\n and \\r end a line."""
    from charset_normalizer import from_bytes

    path = _checked(path)
    # With no sample to judge, the first encoding that fits wins, so valid UTF-8 is always read as UTF-8.
    match = from_bytes(
        path.read_bytes(),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise PlainlabError(f"{path} is not text. {_SAVE_AS_TEXT}")
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    del match  # frees the bytes
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise PlainlabError(f"{path}, line {line}: a NUL character is not text. {_SAVE_AS_TEXT}")
    if not text:
        raise empty(path)
    lines = text.split("\n", MAX_LINES)
    if not lines[-1]:
        lines.pop()
    if len(lines) > MAX_LINES:
        raise PlainlabError(f"{path} has more than {MAX_LINES:,} lines, which is the limit. Split the file.")
    return lines


def read_table(path: Path, *columns: Names, keep_blank: bool = False) -> Table:
    """Read a file of any format as a table.

    `columns` are the ones that the caller knows, and the header is the row that names most of them.
    A plain list of texts becomes the first of them. Blank rows of a table are skipped unless kept.
    """
    path = _checked(path)
    known, suffix = sum(columns, ()), path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        table = from_rows(path, _delimited(path, known), keep_blank=keep_blank)
    elif suffix == ".xlsx":
        table = from_rows(path, _sheet(path, known), "row", keep_blank)
    elif suffix in TABLES:
        table = _json(path, known)
    else:
        table = _plain(path, read_lines(path), known[0], "line")
    if not table.rows:
        raise empty(path)
    return table


def empty(path: Path, what: str = "data") -> PlainlabError:
    return PlainlabError(
        f"{path} is empty of {what}. Check that it is the right file, and that it was saved."
    )


def from_rows(path: Path, rows: Sequence[Row], unit: str = "line", keep_blank: bool = False) -> Table:
    """A table from a header and the rows below it. A row that does not fit the header is refused."""
    if not rows or _blank(rows[0][1]):
        raise empty(path)
    header = [name.strip() for name in rows[0][1]]
    named = max(column for column, name in enumerate(header, 1) if name)
    body = [row for row in rows[1:] if row[1] != rows[0][1] and (keep_blank or not _blank(row[1]))]
    widths = {len(cells) for _, cells in body if not _blank(cells)}
    # Some programs end every row with a separator, or only the header. One longer row is a stray separator.
    width = max(*widths, named) if len(widths) == 1 else len(header)
    for place, cells in body:
        if (len(cells) != width or not _blank(cells[named:])) and not _blank(cells):
            count = f"{len(cells)} cell(s)" if len(cells) != len(header) else "text in a column with no name"
            raise PlainlabError(
                f"{path}, {unit} {place}: this row has {count}, but the table has {named} column(s). "
                "Give every row one cell for each column, with double quotes around a text that holds the "
                "separator or a line break."
            )
    fitted = [cells if len(cells) == named else (cells + [""] * named)[:named] for _, cells in body]
    return Table(path, header[:named], fitted, [place for place, _ in body], unit)


def _checked(path: Path) -> Path:
    path = Path(path).expanduser()
    try:
        if path.is_dir():
            raise PlainlabError(f"{path} is a folder. Give a file inside it.")
        _check_size(path, path.stat().st_size)
        if path.is_file():  # a pipe can be opened only once
            path.open("rb").close()
    except OSError as error:
        raise PlainlabError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return path


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise PlainlabError(f"{path} holds {size:,} bytes, and the limit is {MAX_BYTES:,}. Split the file.")


def _blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def _likeness(cells: Iterable[str], known: Names) -> int:
    """How much a row looks like the header: the number of known names in it."""
    return len({key(cell) for cell in cells if len(cell) < 200 and is_among(cell, known)})


def _plain(path: Path, texts: list[Any], name: str, unit: str) -> Table:
    return Table(path, [name], [[text] for text in texts], range(1, len(texts) + 1), unit, plain=True)


def _delimited(path: Path, known: Names) -> list[Row]:
    """The rows of a CSV or TSV file, from its header on."""
    lines = read_lines(path)
    tabbed = path.suffix.lower() == ".tsv"
    starts = [start for start, line in enumerate(lines[:HEADER_WITHIN]) if line.strip(" ,;\t")]
    if not starts:
        raise empty(path)
    heads = {
        (start, separator): next(_reader(lines[start : start + 3], separator, strict=False))
        for start in starts
        for separator in ("\t,;|" if tabbed else ",;\t|")
    }
    start, separator = max(heads, key=lambda at: (_likeness(heads[at], known), -at[0], len(heads[at])))
    if len(heads[start, separator]) == 1 and not tabbed:  # with one column, a comma is part of the text
        return list(_quoted_rows(path, lines[start:], "\t", start))
    return split_rows(path, lines[start:], separator, start)


def split_rows(path: Path, lines: list[str], separator: str, skipped: int = 0) -> list[Row]:
    """The cells of lines that follow `skipped` others in their file."""
    if separator != "\t":
        return list(_quoted_rows(path, lines, separator, skipped))
    # Spreadsheets quote the cells of a TSV file, and scripts seldom do: there a quotation mark is text.
    with suppress(PlainlabError):
        rows, tabs = list(_quoted_rows(path, lines, separator, skipped)), lines[0].count("\t")
        if len(rows) == len(lines) or not (tabs and all(line.count("\t") == tabs for line in lines if line)):
            return rows
    return [(place, line.split("\t")) for place, line in enumerate(lines, skipped + 1)]


def _reader(lines: list[str], separator: str, strict: bool) -> Any:
    csv.field_size_limit(MAX_BYTES)
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)


def _quoted_rows(path: Path, lines: list[str], separator: str, skipped: int) -> Iterator[Row]:
    reader, place = _reader(lines, separator, strict=True), skipped + 1
    try:
        for cells in reader:
            yield place, cells
            place = skipped + reader.line_num + 1
    except csv.Error:
        raise PlainlabError(
            f"{path}, line {place}: a cell opens with a quotation mark and does not end with one. "
            'Put double quotes around the whole cell, and double each one inside it ("").'
        ) from None


def _sheet(path: Path, known: Names) -> list[Row]:
    """The rows of the workbook's sheet that has the columns, from its header on."""
    sheets = _workbook(path)
    heads = {
        (name, start): _likeness(cells, known)
        for name, rows in sheets.items()
        for start, cells in enumerate(rows[:HEADER_WITHIN])
        if not _blank(cells)
    }
    if not heads:
        raise empty(path)
    name, start = max(heads, key=lambda at: heads[at])
    rivals = [other for (other, _), score in heads.items() if other != name and score == heads[name, start]]
    if rivals and heads[name, start]:
        raise PlainlabError(
            f"{path}: sheets {name!r} and {rivals[0]!r} both have the columns. "
            "Save the one to read as a file of its own."
        )
    rows = sheets[name][start:]
    width = max(column for cells in rows for column, cell in enumerate(cells, 1) if cell)
    return [(place, (cells + [""] * width)[:width]) for place, cells in enumerate(rows, start + 1)]


def _workbook(path: Path) -> dict[str, list[list[str]]]:
    """The text of each visible sheet, with formulas replaced by their saved results."""
    from openpyxl.utils.escape import unescape

    sheets = _cells(path, results=False)
    if any(cell.data_type == "f" for rows in sheets.values() for row in rows for cell in row):
        formulas, sheets = sheets, _cells(path, results=True)
        for name, rows in formulas.items():
            for row, results in zip(rows, sheets[name], strict=True):
                for cell, result in zip(row, results, strict=True):
                    if cell.data_type == "f" and result.value is None and result.data_type == "n":
                        raise PlainlabError(
                            f"{path}, cell {cell.coordinate} of {name!r}: a formula with no saved result. "
                            "Save the file again from a spreadsheet, or format the cell as text."
                        )
    return {
        name: [["" if cell.value is None else unescape(str(cell.value)) for cell in row] for row in rows]
        for name, rows in sheets.items()
    }


def _cells(path: Path, results: bool) -> dict[str, list[Any]]:
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
            _check_size(path, sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
            book = load_workbook(file, read_only=True, data_only=results)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs record too few rows
            return {sheet.title: list(sheet.iter_rows()) for sheet in sheets}
    except PlainlabError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise PlainlabError(
            f"{path} cannot be read as an Excel workbook ({error}). "
            "Save it again as .xlsx with no password, or as CSV."
        ) from None


def _json(path: Path, known: Names) -> Table:
    items, places = _json_values(path)
    unit = "line"
    if len(items) == 1 and (path.suffix.lower() == ".json" or isinstance(items[0], list)):
        items = _json_items(items[0], known)
        places, unit = list(range(1, len(items) + 1)), "record"
    if all(isinstance(item, str) for item in items):
        return _plain(path, items, known[0], "record")
    for place, item in zip(places, items, strict=True):
        if not isinstance(item, dict):
            raise PlainlabError(
                f'{path}, {unit} {place}: this is not an object. Write it as {{"{known[0]}": ...}}.'
            )
    header = list(dict.fromkeys(name for item in items for name in item))
    if len(header) > 1000:
        raise PlainlabError(f"{path} has over 1,000 field names. Give a list of objects with the same names.")
    return Table(path, header, [[item.get(name) for name in header] for item in items], places, unit, items)


def _json_values(path: Path) -> tuple[list[Any], list[int]]:
    """The values in a file, one for JSON and many for JSON Lines, and the line where each begins."""
    text = "\n".join(read_lines(path))
    decoder = json.JSONDecoder(parse_constant=lambda _: None, object_pairs_hook=_json_object)
    content, values, places, line, start, end = re.compile(r"[^\s\ufeff]"), [], [], 1, 0, 0
    while found := content.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
            if text.find("\\ud", start, end) >= 0 or text.find("\\uD", start, end) >= 0:
                json.dumps(value, ensure_ascii=False).encode()  # refuses half of a surrogate pair
        except (ValueError, RecursionError) as error:
            raise PlainlabError(
                f"{path}, line {getattr(error, 'lineno', line)}: not valid JSON "
                f"({getattr(error, 'msg', error)}). Correct it there, or export the file again."
            ) from None
        values.append(value)
        places.append(line)
    return values, places


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f"an object gives {next(n for n in names if names.count(n) > 1)!r} twice")
    return found


def _json_items(value: Any, known: Names) -> list[Any]:
    """The records in a JSON document: a list, a list wrapped in an object, columns, or one record."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = [field for field in value.values() if isinstance(field, list)]
    wrapped = [items for items in lists if items and isinstance(items[0], dict)]
    if len(wrapped) == 1 and _likeness(wrapped[0][0], known) >= _likeness(value, known):
        return wrapped[0]
    columns = [dict(enumerate(field)) if isinstance(field, list) else field for field in value.values()]
    if _likeness(value, known) and all(
        isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns
    ):
        return [dict(zip(value, (column[row] for column in columns), strict=True)) for row in columns[0]]
    return [value] if value else []
