"""Each query's candidates, as BM25 and the embedding models score them, and how alike they are."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from plainlab.errors import PlainlabError
from plainlab.pretrained.embedding import embed
from plainlab.retrieval import lexical, server
from plainlab.retrieval.fusion import BM25, POOL, Pool
from plainlab.retrieval.server import Server

MOST_TO_EMBED = 10_000  # documents; of a larger corpus only BM25's hits are embedded, as with a server


def lexical_hits(
    source: pd.DataFrame | Server, queries: pd.DataFrame, depth: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """BM25's hits in a corpus or on a server, and those documents: id, title, abstract."""
    if isinstance(source, Server):
        hits = server.search(source, queries, depth)
        found = (
            hits[["doc_id", "title", "abstract"]].drop_duplicates("doc_id").rename(columns={"doc_id": "id"})
        )
        return hits.drop(columns=["title", "abstract"]), found
    hits = lexical.search(lexical.build_index(source), queries, depth)
    return hits, source[source["id"].isin(hits["doc_id"])]


def gather(
    source: pd.DataFrame | Server, queries: pd.DataFrame, encoders: Sequence[str], depth: int = POOL
) -> tuple[Iterator[Pool], pd.DataFrame]:
    """A pool for each query that has candidates, and the documents that they are drawn from."""
    depth = max(depth, POOL)
    queries = queries[[any(map(str.isalnum, text)) for text in queries["query_text"]]]
    if queries.empty:
        raise PlainlabError("No query has a word to search for. Check the column query_text.")
    if isinstance(source, Server) or len(source) > MOST_TO_EMBED:
        hits, documents = lexical_hits(source, queries, depth)
        bm25 = _spread(hits, queries, documents)
    else:
        documents = source
        bm25 = lexical.bm25_scores(lexical.build_index(source), queries["query_text"])
    return _pools(documents, queries, bm25, encoders, depth), documents


def _spread(hits: pd.DataFrame, queries: pd.DataFrame, documents: pd.DataFrame) -> Iterator[np.ndarray]:
    """For each query, every document's score, which is NaN where it is not a hit."""
    scores = {query: own["score"] for query, own in hits.set_index("doc_id").groupby("query_id")}
    ids, nothing = pd.Index(documents["id"]), pd.Series(dtype=float)
    return (scores.get(query, nothing).reindex(ids).to_numpy() for query in queries["query_id"])


def _vectors(texts: Sequence[str], model: str, role: str) -> np.ndarray:
    """E5 models were trained with a word in front that tells a query from a passage."""
    prefix = f"{role}: " if re.search(r"\be5-(small|base|large)", str(model)) else ""
    return embed([prefix + text for text in texts], model)


def _pools(
    documents: pd.DataFrame,
    queries: pd.DataFrame,
    bm25: Iterator[np.ndarray],
    encoders: Sequence[str],
    depth: int,
) -> Iterator[Pool]:
    texts, ids = list(lexical.searched_texts(documents)), documents["id"].to_numpy()
    has_text = np.array([bool(text.strip()) for text in texts])
    counts = CountVectorizer(analyzer=lambda words: words or [""]).fit_transform(lexical.index_words(texts))
    vectors = {model: _vectors(texts, model, "passage") for model in encoders}
    asked = {model: _vectors(queries["query_text"].tolist(), model, "query") for model in encoders}
    for at, (topic, query, scores) in enumerate(
        zip(queries["topic_id"], queries["query_id"], bm25, strict=True)
    ):
        rows = np.flatnonzero(has_text & ~np.isnan(scores))
        signals = {BM25: scores[rows]} | {
            model: (vectors[model] @ asked[model][at])[rows] for model in encoders
        }
        if not len(rows):
            continue
        best = np.unique(np.concatenate([lexical.best_rows(values, depth) for values in signals.values()]))
        rows = rows[best]
        words = TfidfTransformer(sublinear_tf=True).fit_transform(counts[rows])
        likeness = {BM25: (words @ words.T).toarray()}
        likeness |= {model: vectors[model][rows] @ vectors[model][rows].T for model in encoders}
        yield Pool(
            topic, query, ids[rows], {name: values[best] for name, values in signals.items()}, likeness
        )
