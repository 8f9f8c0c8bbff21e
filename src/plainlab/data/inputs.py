"""One function for each kind of file that a user brings. Ids and texts are always str."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from plainlab.data import columns
from plainlab.data.files import empty, read_table
from plainlab.data.table import Names, Table, as_list, is_among, key
from plainlab.data.trec import qrels_table, topics_table
from plainlab.errors import PlainlabError
from plainlab.text import match_key

_DIFFICULTIES = ("easy", "medium", "difficult")  # SimpleText 2023 gives 0 to 2, and 2024 the initial


def read_texts(path: Path) -> pd.DataFrame:
    """Texts to simplify or translate: id, source, references (a list, perhaps empty) and record.

    The record is the row as the file gave it. Texts without ids are numbered from 1.
    """
    table = read_table(path, columns.SOURCE, columns.TEXT_ID, columns.REFERENCE)
    if table.find(columns.SOURCE) is None:
        raise table.missing(columns.PLAIN_SOURCE)
    sources = table.column(columns.SOURCE)
    if not any(sources):
        raise empty(table.path, "sources")
    ids = _text_ids(table) or _numbers(len(sources))
    table.check_unique(ids, "id")
    return pd.DataFrame(
        {"id": ids, "source": sources, "references": _references(table), "record": table.records()}
    )


def read_pairs(paths: Path | Sequence[Path]) -> pd.DataFrame:
    """The texts that have a source and a reference, from one table or from [sources, references, ...]."""
    first, *others = _listed(paths)
    texts = read_texts(first)
    if others:
        texts["references"] = texts["references"] + pd.Series(read_references(others, texts))
    pairs = texts[(texts["source"] != "") & texts["references"].map(bool)]
    if pairs.empty:
        raise PlainlabError(
            f"{first} has no source with a reference. Add a column named reference, "
            "or give a file of references after it."
        )
    return pairs.reset_index(drop=True)


def read_outputs(path: Path, texts: pd.DataFrame) -> list[str]:
    """One output for each of the texts: by id where both sides have ids, and otherwise in order."""
    table, ids = _beside(path, columns.OUTPUT, texts)
    outputs = table.column(columns.OUTPUT)
    if ids is None:
        return [outputs[row] if row is not None else "" for row in _in_order(table, texts, "outputs")]
    table.check_unique(ids, "id")
    by_id = dict(zip(ids, outputs, strict=True))
    absent = [name for name in texts["id"] if name not in by_id]
    if absent:
        raise PlainlabError(
            f"{table.path} has no output for {len(absent):,} of the {len(texts):,} sources, such as id "
            f"{absent[0]!r}; its own first id is {ids[0]!r}. Give every source a row under the same id."
        )
    return [by_id[name] for name in texts["id"]]


def read_references(paths: Path | Sequence[Path], texts: pd.DataFrame) -> list[list[str]]:
    """Each text's references from all the files, by id or in order. A text with none gets an empty list."""
    references: list[list[str]] = [[] for _ in range(len(texts))]
    for path in _listed(paths):
        table, ids = _beside(path, columns.REFERENCE, texts)
        if not any(is_among(name, columns.REFERENCE) for name in table.header):
            raise table.missing(columns.REFERENCE)
        given = _references(table)
        if not any(given):
            raise empty(table.path, "references")
        if ids is None:
            found = [given[row] if row is not None else [] for row in _in_order(table, texts, "references")]
        else:
            by_id: dict[str, list[str]] = {}
            for name, some in zip(ids, given, strict=True):
                by_id.setdefault(name, []).extend(some)
            found = [by_id.get(name, []) for name in texts["id"]]
            if not any(found):
                raise PlainlabError(
                    f"{table.path} shares no id with the sources: its first is {ids[0]!r}, and theirs is "
                    f"{texts['id'].iloc[0]!r}. Use the same ids in both, or delete the id column."
                )
        for so_far, more in zip(references, found, strict=True):
            so_far.extend(more)
    return references


def read_picks(path: Path, ids: Sequence[str], prompts: Sequence[str]) -> pd.DataFrame:
    """The prompt whose candidate a person prefers: id and prompt. Several people may judge one text."""
    table = read_table(path, columns.PICK, columns.TEXT_ID)
    picked, given = table.column(columns.PICK), _text_ids(table)
    if given is None:
        raise table.missing(("id",))
    known, names = set(ids), {match_key(name): name for name in prompts}
    rows = []
    for row, (id_, pick) in enumerate(zip(given, picked, strict=True)):
        if id_ not in known:
            raise table.fault(row, f"no text has the id {id_!r}. Use the ids in the run's candidates.csv.")
        if pick and match_key(pick) not in names:
            raise table.fault(row, f"{pick[:60]!r} is no prompt. Write one of {', '.join(prompts)}.")
        if pick:
            rows.append((id_, names[match_key(pick)]))
    if not rows:
        raise empty(table.path, "picks")
    return pd.DataFrame(rows, columns=["id", "prompt"])


def read_corpus(path: Path) -> pd.DataFrame:
    """Documents to search: id, title and abstract."""
    table = read_table(path, columns.ABSTRACT, columns.DOCUMENT_ID, columns.TITLE)
    abstracts = [
        table.text(row, as_list(abstract)) if abstract.startswith("[") else abstract
        for row, abstract in enumerate(table.column(columns.ABSTRACT))
    ]
    titles = table.optional(columns.TITLE)
    if not any(abstracts) and not any(titles):
        raise empty(table.path, "abstracts")
    ids = _numbers(len(abstracts)) if table.plain else table.filled(columns.DOCUMENT_ID)
    table.check_unique(ids, "id")
    return pd.DataFrame({"id": ids, "title": titles, "abstract": abstracts})


def read_queries(path: Path) -> pd.DataFrame:
    """Queries: topic_id, query_id and query_text. A query with no topic is its own topic."""
    table = topics_table(Path(path))
    texts = table.column(columns.QUERY) if table.plain else table.filled(columns.QUERY)
    if not any(texts):
        raise empty(table.path)
    ids = _numbers(len(texts)) if table.plain else table.filled(columns.QUERY_ID)
    table.check_unique(ids, "query_id")
    topics = [topic or name for topic, name in zip(table.optional(columns.TOPIC_ID), ids, strict=True)]
    queries = pd.DataFrame({"topic_id": topics, "query_id": ids, "query_text": texts})
    return queries[queries["query_text"] != ""].reset_index(drop=True)


def read_qrels(path: Path) -> pd.DataFrame:
    """Relevance judgments: query_id, doc_id and relevance, a whole number."""
    table = qrels_table(Path(path))
    pairs = zip(table.filled(columns.JUDGED_QUERY), table.filled(columns.JUDGED_DOCUMENT), strict=True)
    grades: dict[tuple[str, str], int] = {}
    for row, (pair, text) in enumerate(zip(pairs, table.filled(columns.RELEVANCE), strict=True)):
        grade = _whole(text)
        if grade is None:
            raise table.fault(row, f"the relevance is {text!r}. Give a whole number, such as 0, 1 or 2.")
        if grades.setdefault(pair, grade) != grade:
            raise table.fault(
                row,
                f"query {pair[0]!r} and document {pair[1]!r} already have grade {grades[pair]}. Keep one.",
            )
    if not grades:
        raise empty(table.path)
    judgments = [(*pair, grade) for pair, grade in grades.items()]
    return pd.DataFrame(judgments, columns=["query_id", "doc_id", "relevance"])


def read_sentences(path: Path) -> pd.DataFrame:
    """Sentences in which to find terms: snt_id and source."""
    return read_texts(path)[["id", "source"]].rename(columns={"id": "snt_id"})


def read_terms(path: Path) -> pd.DataFrame:
    """The terms of each sentence: snt_id, term and difficulty ("e", "m", "d", or "" if not given)."""
    table = read_table(path, columns.TERM, columns.SENTENCE_ID, columns.DIFFICULTY)
    terms, ids = table.filled(columns.TERM), table.filled(columns.SENTENCE_ID)
    initials: dict[object, str] = {"": ""}
    for number, word in enumerate(_DIFFICULTIES):
        initials |= dict.fromkeys([number, word, word[0]], word[0])
    difficulties = []
    for row, level in enumerate(table.optional(columns.DIFFICULTY)):
        initial = initials.get(level.lower(), initials.get(_whole(level)))
        if initial is None:
            raise table.fault(row, f"the difficulty is {level!r}. Give e, m or d, or else 0, 1 or 2.")
        difficulties.append(initial)
    return pd.DataFrame({"snt_id": ids, "term": terms, "difficulty": difficulties})


def read_glossary(path: Path) -> pd.DataFrame:
    """Definitions: term, definition and explanation. A term may have several rows."""
    table = read_table(path, columns.TERM, columns.DEFINITION, columns.EXPLANATION)
    return pd.DataFrame(
        {
            "term": table.filled(columns.TERM),
            "definition": table.column(columns.DEFINITION),
            "explanation": table.optional(columns.EXPLANATION),
        }
    )


def _listed(paths: Path | Sequence[Path]) -> list[Path]:
    listed = [Path(paths)] if isinstance(paths, str | Path) else list(paths)
    if not listed:
        raise PlainlabError("The list of files is empty. Give at least one.")
    return listed


def _numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _whole(text: str) -> int | None:
    """A whole number, written as 2, 2.0, 2,00 or 2E+00. Not 2.000, which may mean two thousand."""
    if not re.fullmatch(r"[-+]?\d{1,9}([.,]0{1,2})?([eE]\+?0+)?", text):
        return None
    return int(float(text.replace(",", ".")))


def _text_ids(table: Table) -> list[str] | None:
    """The ids that a table gives its texts, if any. A pair_id is joined to the sentence's position."""
    column = table.find(columns.TEXT_ID)
    if column is None:
        return None
    parts = [table.filled((table.header[column],))]
    if key(table.header[column]) == key("pair_id"):
        for name in columns.POSITION:
            position = table.find((name,))
            if position is not None and is_position(table.rows[0][position]):
                parts.append(table.filled((name,)))
    return ["_".join(part) for part in zip(*parts, strict=True)]


def is_position(cell: object) -> bool:
    """Whether a para_id or sent_id places one sentence. A whole document has a list there, or nothing."""
    return cell is not None and str(cell).strip()[:1] not in ("", "[")


def _references(table: Table) -> list[list[str]]:
    # Beside a column that is plainly of references, one named "simplified" may be a system's outputs.
    is_named = any(is_among(name, columns.GOLD) for name in table.header)
    names = columns.GOLD if is_named else columns.REFERENCE
    references: list[list[str]] = [[] for _ in table.rows]
    for column, name in enumerate(table.header):
        if is_among(name, names):
            is_single = key(name) == "simple"  # Cochrane-auto lists the sentences of one reference
            for row, cells in enumerate(table.rows):
                items = cells if table.plain else as_list(cells[column])
                for item in [items] if is_single else items:
                    if reference := table.text(row, item):
                        references[row].append(reference)
    return references


def _beside(path: Path, names: Names, texts: pd.DataFrame) -> tuple[Table, list[str] | None]:
    """A table that goes with the texts, and its ids if both sides have ids."""
    known = names, columns.TEXT_ID, columns.SOURCE
    table = read_table(path, *known)
    ids, numbers = _text_ids(table), _numbers(len(texts))
    if ids is None:
        if len(table.rows) < len(texts) and not table.plain:  # then its blank rows stand for empty texts
            table = read_table(path, *known, keep_blank=True)
        return table, None
    record = texts["record"].iloc[0] if "record" in texts else {}
    if texts["id"].tolist() != numbers or any(is_among(name, columns.TEXT_ID) for name in record):
        return table, ids
    if ids != numbers and set(ids) == set(numbers):
        raise PlainlabError(
            f"{table.path} has the ids 1 to {len(texts)} out of order, and the sources have no ids. "
            "Give the sources an id column, or sort this file by id."
        )
    return table, None


def _in_order(table: Table, texts: pd.DataFrame, what: str) -> list[int | None]:
    """The row for each text. Blank lines that end only one of the two files need no partner."""
    sources, count = texts["source"].tolist(), len(table.rows)
    spare = range(len(sources), count)
    if any(table.text(row, table.rows[row]) for row in spare) or any(sources[count:]):
        raise PlainlabError(
            f"{table.path} has {count:,} {table.unit}s of {what} for {len(sources):,} sources. "
            f"Give one {table.unit} for each source, in the same order, blank where there is none."
        )
    for row, (given, source) in enumerate(zip(table.optional(columns.SOURCE), sources, strict=False)):
        if given and given != source and match_key(given) != match_key(source):
            raise table.fault(
                row,
                f"its source is {given[:60]!r}, but source {row + 1} is {source[:60]!r}. "
                "Put both files in the same order, or give both an id column.",
            )
    return [row if row < count else None for row in range(len(sources))]
