"""TREC topics and judgments, whose files need no header, as tables."""

import re
from pathlib import Path

from plainlab.data import columns
from plainlab.data.files import TABLES, empty, from_rows, read_lines, read_table, split_rows
from plainlab.data.table import Table, is_among
from plainlab.errors import PlainlabError

_OPENING = re.compile(r"<(top|DOC)>", re.IGNORECASE)
_TOPIC = {
    "top": re.compile(
        r"<num>\s*(?:Number:)?([^<]*).*?<title>\s*(?:Topic:)?(.*?)(?:</?[a-z]+>|\Z)",
        re.IGNORECASE | re.DOTALL,
    ),
    "doc": re.compile(r"<DOCNO>([^<]*)</DOCNO>(.*?)</DOC>", re.IGNORECASE | re.DOTALL),
}


def topics_table(path: Path) -> Table:
    """Queries from tagged topics, from lines of id, tab and text, or from any table."""
    known = columns.QUERY, columns.QUERY_ID, columns.TOPIC_ID
    if path.suffix.lower() in set(TABLES) - {".tsv"}:
        return read_table(path, *known)
    lines = read_lines(path)
    text = "\n".join(lines)
    if _OPENING.search(text):
        return _tagged(path, text)
    rows = [row for row in split_rows(path, lines, "\t") if "".join(row[1]).strip()]
    tabbed = [bool("".join(cells[1:]).strip()) for _, cells in rows]
    if not any(tabbed):
        return read_table(path, *known)
    # Ids hold digits and column names do not, which tells a first query from a header that we do not know.
    named = [any(is_among(cell, sum(known, ())) for cell in cells) for _, cells in rows[:20]]
    numbered = [any(map(str.isdigit, cells[0])) for _, cells in rows[:2]]
    if (numbered[0] and tabbed[0]) or not any(named + numbered):
        return from_rows(path, [(0, ["query_id", "query_text"]), *rows])
    return read_table(path, *known) if path.suffix.lower() == ".tsv" else from_rows(path, rows)


def _tagged(path: Path, text: str) -> Table:
    before, *parts = _OPENING.split(text)
    rows, line = [(0, ["query_id", "query_text"])], before.count("\n") + 1
    for tag, body in zip(parts[::2], parts[1::2], strict=True):
        found = _TOPIC[tag.lower()].search(body)
        if not found:
            needs = "<num> and then <title>" if tag.lower() == "top" else "<DOCNO>, its text and </DOC>"
            raise PlainlabError(f"{path}, line {line}: this topic is incomplete. Give it {needs}.")
        rows.append((line, list(found.groups())))
        line += body.count("\n")
    return from_rows(path, rows)


def qrels_table(path: Path) -> Table:
    """Judgments from lines of query, iteration (optional), document and grade, or from any table."""
    known = columns.JUDGED_QUERY, columns.JUDGED_DOCUMENT, columns.RELEVANCE
    suffix = path.suffix.lower()
    if suffix in set(TABLES) - {".csv", ".tsv"}:
        return read_table(path, *known)
    lines = [(place, line) for place, line in enumerate(read_lines(path), 1) if line.strip(" ,;\t")]
    lines = [(place, line) for place, line in lines if not line.startswith("#")]
    if not lines:
        raise empty(path)
    first = lines[0][1]
    separator = next((mark for mark in "\t;," if first.strip().count(mark) >= 2), None)
    rows = [(place, [cell.strip('" \t') for cell in line.strip().split(separator)]) for place, line in lines]
    cells = rows[0][1]
    if len(cells) in (3, 4) and re.fullmatch(r"-?\d+(\.\d+)?", cells[-1]):
        header = ["query_id", *["iteration"] * (len(cells) - 3), "doc_id", "relevance"]
        return from_rows(path, [(0, header), *rows])
    return read_table(path, *known) if suffix in TABLES else from_rows(path, rows)
