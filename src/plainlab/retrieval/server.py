"""Searching Elasticsearch or OpenSearch as the SimpleText lab does, and loading a corpus into it."""

import hashlib
import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any
from urllib.parse import quote_plus

import pandas as pd

from plainlab.errors import PlainlabError
from plainlab.progress import progress
from plainlab.retrieval.connection import Connection, Refusal, Server, reason

__all__ = ["Server", "search", "upload"]

MAX_DEPTH = 9_999
MAX_URL = 4_000  # the servers refuse a request line of over 4,096 bytes
AT_ONCE = 4
BULK_BYTES = 2_000_000
FIELDS = ["title", "abstract", "notes"]

Hit = tuple[str, float, str, str]  # doc_id, score, title, abstract


def as_text(query: str) -> str:
    """A query with nothing left that Lucene would read as an operator."""
    query = " ".join(re.sub("[<>\ud800-\udfff]", " ", query).split())  # < and > cannot be escaped
    query = re.sub(r"\b(AND|OR|NOT)\b", lambda word: word[0].lower(), query)
    return re.sub(r'[-+=&|!(){}\[\]^"~*?:\\/]', r"\\\g<0>", query)


def search(server: Server, queries: pd.DataFrame, depth: int) -> pd.DataFrame:
    """Each query's best `depth` hits, best first: topic_id, query_id, doc_id, score, title, abstract.

    A query may have few hits or none. A title or abstract that the server lacks is empty.
    """
    if not 1 <= depth <= MAX_DEPTH:
        raise PlainlabError(f"A search server gives 1 to {MAX_DEPTH:,} hits a query. Change depth={depth}.")
    with Connection(server) as connection, ThreadPoolExecutor(AT_ONCE) as pool:
        found = pool.map(partial(_hits, connection, depth), queries["query_id"], queries["query_text"])
        asked = zip(queries["topic_id"], queries["query_id"], found, strict=True)
        rows = [
            (topic, query, *hit)
            for topic, query, hits in progress("Searching", asked, total=len(queries))
            for hit in hits
        ]
    if not rows:
        raise PlainlabError(f"No query has a hit in {server}. Check that the queries belong to this index.")
    table = pd.DataFrame(rows, columns=["topic_id", "query_id", "doc_id", "score", "title", "abstract"])
    if (table[["title", "abstract"]] == "").all(axis=None):
        raise PlainlabError(f"No hit in {server} has a field named title or abstract. Check search_index.")
    return table.drop_duplicates(["topic_id", "query_id", "doc_id"], ignore_index=True)


def _hits(connection: Connection, depth: int, query_id: str, query: str) -> list[Hit]:
    if not (text := as_text(query)):
        return []
    try:
        if len(str(connection.server)) + len(quote_plus(text)) <= MAX_URL:
            answer = connection.ask("GET", "/_search", params={"q": text, "size": depth})
        else:
            body = {"query": {"query_string": {"query": text}}, "size": int(depth)}
            answer = connection.ask("POST", "/_search", json=body)
        return _read_hits(connection.server, answer)
    except PlainlabError as error:
        raise PlainlabError(f"Query {query_id}: {error}") from None


def _read_hits(server: Server, answer: dict[str, Any]) -> list[Hit]:
    try:
        shards = answer.get("_shards", {})
        whole = not shards.get("failed") and shards.get("successful", 0) >= shards.get("total", 0)
        hits = [_read_hit(hit) for hit in answer["hits"]["hits"]]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise PlainlabError(f"{server} answered without scored hits. Check search_url.") from None
    if not whole or answer.get("timed_out") or answer.get("terminated_early"):
        raise PlainlabError(
            f"{server} searched only part of the index, as it ran out of time or a shard failed. Scores "
            "from that would mislead. Try again when the server is healthy."
        )
    return hits


def _read_hit(hit: dict[str, Any]) -> Hit:
    fields = hit.get("_source") or {}
    id_ = _text(fields.get("id")) or _text(hit["_id"])
    return id_, float(hit["_score"]), _text(fields.get("title")), _text(fields.get("abstract"))


def _text(value: Any) -> str:
    """Any field may be null, a number, or a list of values."""
    if isinstance(value, list):
        return " ".join(filter(None, map(_text, value)))
    return "" if value is None else str(value)


def upload(server: Server, corpus: pd.DataFrame) -> None:
    """Make the index from a corpus of id, title, abstract and perhaps notes.

    Called again with the same corpus, it adds what is missing. Any other existing index is refused.
    """
    documents = corpus.filter(["id", *FIELDS]).fillna("").astype(str)
    if documents.empty or not documents["id"].is_unique or (documents["id"] == "").any():
        raise PlainlabError("The corpus must hold at least one document, and each needs an id of its own.")
    with Connection(server) as connection:
        _claim(connection, _fingerprint(documents))
        count = _count(connection)
        if count < len(documents):
            with progress("Uploading", total=len(documents)) as bar:
                for chunk in _chunks(documents):
                    _send(connection, chunk)
                    bar.update(len(chunk))
            connection.ask("POST", "/_refresh")
            count = _count(connection)
    if count != len(documents):
        raise PlainlabError(
            f"{server} holds {count} documents and the corpus {len(documents)}, so something else has "
            "written to it. Name a new index in search_index."
        )


def _fingerprint(documents: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for entry in _entries(documents):
        digest.update(entry)
    return digest.hexdigest()


def _claim(connection: Connection, fingerprint: str) -> None:
    """Create the index, marked with its corpus, or make sure that it bears this mark already."""
    mark = {"plainlab_corpus": fingerprint}
    try:
        indexes = connection.ask("GET", "/_mapping")
    except Refusal as refusal:
        if refusal.kind != "index_not_found_exception":
            raise
        connection.ask("PUT", "", json=_definition(mark))
        return
    marks = [index.get("mappings", {}).get("_meta") for index in indexes.values() if isinstance(index, dict)]
    if marks != [mark]:
        raise PlainlabError(
            f"{connection.server} exists and was not made from this corpus, so it is left as it is. Name a "
            "new index in search_index, or give no corpus to search this one."
        )


def _definition(mark: dict[str, str]) -> dict[str, Any]:
    """A document's fields are searched as one English text, as in the embedded index."""
    fields = {name: {"type": "text", "index": False, "copy_to": "text"} for name in FIELDS}
    fields |= {"id": {"type": "keyword"}, "text": {"type": "text", "analyzer": "english"}}
    return {
        "settings": {"number_of_shards": 1, "query.default_field": "text"},
        "mappings": {"_meta": mark, "properties": fields},
    }


def _count(connection: Connection) -> int:
    return connection.ask("GET", "/_count")["count"]


def _entries(documents: pd.DataFrame) -> Iterator[bytes]:
    """Each document's two lines of a bulk request. Unlike `index`, `create` never replaces a document."""
    names = list(documents)
    for values in documents.itertuples(index=False):
        action, document = {"create": {"_id": values.id}}, dict(zip(names, values, strict=True))
        yield f"{json.dumps(action)}\n{json.dumps(document)}\n".encode()


def _chunks(documents: pd.DataFrame) -> Iterator[list[bytes]]:
    chunk: list[bytes] = []
    size = 0
    for entry in _entries(documents):
        if chunk and size + len(entry) > BULK_BYTES:
            yield chunk
            chunk, size = [], 0
        chunk.append(entry)
        size += len(entry)
    yield chunk


def _send(connection: Connection, chunk: list[bytes]) -> None:
    answer = connection.ask(
        "POST", "/_bulk", data=b"".join(chunk), headers={"Content-Type": "application/x-ndjson"}
    )
    items = [item["create"] for item in answer["items"]]
    # 409 is a document that an earlier attempt loaded.
    if failed := [item for item in items if "error" in item and item["status"] != 409]:
        examples = "; ".join(f"id {item['_id']}: {reason(item['error'])}" for item in failed[:3])
        raise PlainlabError(
            f"{connection.server} refused {len(failed)} of {len(items)} documents in a batch ({examples}). "
            "Once the server can take them, the same call loads the rest."
        )
