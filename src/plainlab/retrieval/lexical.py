"""BM25 search over an index held in memory."""

from collections.abc import Iterable

import bm25s
import numpy as np
import pandas as pd
import Stemmer

from plainlab.errors import PlainlabError

Index = tuple[bm25s.BM25, list[str]]  # the weights, and the id of each row's document


def index_words(texts: Iterable[str]) -> list[list[str]]:
    """What BM25 sees of each text: lower-case stems of two characters or more, without stop words."""
    stemmer = Stemmer.Stemmer("english")
    return bm25s.tokenize(list(texts), stemmer=stemmer, return_ids=False, show_progress=False)


def build_index(corpus: pd.DataFrame) -> Index:
    """Index each document's title, abstract and notes."""
    fields = corpus.filter(["title", "abstract", "notes"]).to_numpy()
    words = index_words(" ".join(document) for document in fields)
    if not any(words):
        raise PlainlabError("The corpus holds no word to search for. Check its title and abstract columns.")
    weights = bm25s.BM25()
    weights.index(words, show_progress=False)
    return weights, corpus["id"].tolist()


def search(index: Index, queries: pd.DataFrame, depth: int) -> pd.DataFrame:
    """Each query's best `depth` hits, best first: topic_id, query_id, doc_id, score.

    A document that shares no word with a query is not a hit, so a query may have few hits or none.
    """
    weights, ids = index
    hits = []
    asked = zip(queries["topic_id"], queries["query_id"], index_words(queries["query_text"]), strict=True)
    for topic, query, words in asked:
        scores = weights.get_scores_from_ids(weights.get_tokens_ids(words))
        matching = np.flatnonzero(scores)
        best = matching[np.argsort(-scores[matching], kind="stable")[:depth]]
        hits += [(topic, query, ids[row], float(scores[row])) for row in best]
    if not hits:
        raise PlainlabError(
            "No query shares a word with any document. Check that the queries belong to this corpus."
        )
    return pd.DataFrame(hits, columns=["topic_id", "query_id", "doc_id", "score"])
