import math

import pandas as pd
import pytest

from plainlab.data import collections
from plainlab.errors import PlainlabError
from plainlab.metrics.ranking import per_query
from plainlab.retrieval.lexical import build_index, search

CORPUS = pd.DataFrame(
    [("a", "Salt", "salt bread"), ("b", "", "salted fish stew"), ("c", "Sleep", ""), ("d", "", "")],
    columns=["id", "title", "abstract"],
)


def ask(*texts, depth=100, corpus=CORPUS):
    queries = pd.DataFrame(
        {"topic_id": "t", "query_id": list(map(str, range(len(texts)))), "query_text": texts}
    )
    return search(build_index(corpus), queries, depth)


def test_scores_are_bm25_and_only_matching_documents_are_hits():
    hits = ask("Salts")
    rarity, length = math.log(1 + 2.5 / 2.5), 1.5 * (0.25 + 0.75 * 3 / 1.75)
    assert hits["doc_id"].tolist() == ["a", "b"]
    assert hits["score"].tolist() == pytest.approx([rarity * 2 / (2 + length), rarity / (1 + length)])


def test_depth_keeps_the_best():
    assert ask("salt", depth=1)["doc_id"].tolist() == ["a"]


def test_stop_words_and_unknown_words_find_nothing():
    assert ask("the of", "zebra", "?", "sleep")[["query_id", "doc_id"]].to_numpy().tolist() == [["3", "c"]]


def test_operators_are_searched_as_text():
    assert ask("(C++) -fish AND/OR")["doc_id"].tolist() == ["b"]


def test_notes_are_searched():
    assert ask("knuth", corpus=CORPUS.assign(notes=["", "", "Knuth, D.", ""]))["doc_id"].tolist() == ["c"]


def test_the_index_is_saved_for_the_same_texts_whatever_their_ids(monkeypatch):
    ask("salt")
    assert ask("zebra", corpus=CORPUS.replace("salt bread", "zebra"))["doc_id"].tolist() == ["a"]
    monkeypatch.delattr("bm25s.BM25.index")
    assert ask("salt", corpus=CORPUS.assign(id=list("wxyz")))["doc_id"].tolist() == ["w", "x"]


def test_a_search_with_nothing_to_show_says_why():
    with pytest.raises(PlainlabError, match="No query shares a word"):
        ask("zebra")
    with pytest.raises(PlainlabError, match="no word to search"):
        build_index(CORPUS.assign(title="", abstract="the"))


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("load", "metric", "value"),
    [
        (collections.scifact, "ndcg@10", 0.686),
        (collections.cacm, "map", 0.370),
        (collections.cranfield, "map", 0.304),
    ],
)
def test_bm25_on_the_open_collections(load, metric, value):
    collection = load()
    hits = search(build_index(collection.corpus), collection.queries, 100)
    assert per_query(hits, collection.qrels)[metric].mean() == pytest.approx(value, abs=0.002)
