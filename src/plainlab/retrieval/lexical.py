"""BM25 search over an index that is saved, and read from disk as it is needed."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import bm25s
import numpy as np
import pandas as pd
import Stemmer

from plainlab.cache import cached
from plainlab.errors import PlainlabError

Index = tuple[bm25s.BM25, list[str]]  # the weights, and the id of each row's document


def searched_texts(corpus: pd.DataFrame) -> Iterator[str]:
    """Each document's title, abstract and notes, as one text."""
    return (" ".join(fields) for fields in corpus.filter(["title", "abstract", "notes"]).to_numpy())


def index_words(texts: Iterable[str]) -> list[list[str]]:
    """What BM25 sees of each text: lower-case stems of two characters or more, without stop words."""
    stemmer = Stemmer.Stemmer("english")
    return bm25s.tokenize(list(texts), stemmer=stemmer, return_ids=False, show_progress=False)


def build_index(corpus: pd.DataFrame) -> Index:
    """The corpus's index, built once for the same texts."""

    def build(folder: Path) -> None:
        words = bm25s.tokenize(
            searched_texts(corpus), stemmer=Stemmer.Stemmer("english"), show_progress=False
        )
        if not any(words.ids):
            raise PlainlabError(
                "The corpus holds no word to search for. Check its title and abstract columns."
            )
        weights = bm25s.BM25(csc_backend="scipy")
        weights.index(words, show_progress=False)
        weights.save(folder, show_progress=False)

    digest = hashlib.sha256()
    for text in searched_texts(corpus):
        digest.update(f"{len(text)} {text}".encode(errors="surrogatepass"))
    folder = cached("bm25", [digest.hexdigest(), bm25s.__version__], build)
    return bm25s.BM25.load(folder, mmap=True, show_progress=False), corpus["id"].tolist()


def bm25_scores(index: Index, texts: Iterable[str]) -> Iterator[np.ndarray]:
    """For each query, the score of every document. It is 0 where they share no word."""
    weights, _ = index
    return (weights.get_scores_from_ids(weights.get_tokens_ids(words)) for words in index_words(texts))


def best_rows(scores: np.ndarray, depth: int) -> np.ndarray:
    """The rows of the highest scores, highest first, and the earlier of two that tie."""
    least = np.partition(scores, -depth)[-depth] if depth < len(scores) else -np.inf
    rows = np.flatnonzero(scores >= least)
    return rows[np.argsort(-scores[rows], kind="stable")[:depth]]


def search(index: Index, queries: pd.DataFrame, depth: int) -> pd.DataFrame:
    """Each query's best `depth` hits, best first: topic_id, query_id, doc_id, score.

    A document that shares no word with a query is not a hit, so a query may have few hits or none.
    """
    hits = []
    asked = zip(
        queries["topic_id"], queries["query_id"], bm25_scores(index, queries["query_text"]), strict=True
    )
    for topic, query, scores in asked:
        matching = np.flatnonzero(scores)
        best = matching[best_rows(scores[matching], depth)]
        hits += [(topic, query, index[1][row], float(scores[row])) for row in best]
    if not hits:
        raise PlainlabError(
            "No query shares a word with any document, so BM25 finds nothing. Check that the queries belong "
            "to this corpus, or search by meaning with plainlab.retrieval.hybrid.search."
        )
    return pd.DataFrame(hits, columns=["topic_id", "query_id", "doc_id", "score"])
