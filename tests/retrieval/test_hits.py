import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data.collections import Collection
from plainlab.retrieval.hits import first_page_fkgl, min_max, ranked, with_texts, with_textstat
from plainlab.retrieval.scoring import id_lists, score_order

QUERIES = pd.DataFrame({"query_id": ["unanswered", "q"]})
HITS = pd.DataFrame({"query_id": "q", "doc_id": [f"d{at:02}" for at in range(12)], "fkgl": range(12)})


def test_min_max():
    assert min_max(pd.Series([4.0, -2.0, 1.0])).tolist() == [1, 0, 0.5]
    assert min_max(pd.Series([3.0, 3.0])).tolist() == [1, 1]


@given(st.lists(st.floats(-1e6, 1e6), min_size=1))
def test_min_max_keeps_the_order_and_the_range(values):
    scaled = min_max(pd.Series(sorted(values)))
    assert scaled.is_monotonic_increasing
    assert scaled.min() >= 0 and scaled.max() == 1


def test_a_hit_with_no_abstract_is_read_by_its_title():
    corpus = pd.DataFrame(
        {"id": ["a", "b"], "title": ["Dogs", "The cat sat"], "abstract": ["A dog ran off.", ""]}
    )
    hits = with_texts(pd.DataFrame({"doc_id": ["b", "a", "b"]}), corpus)
    assert hits["text"].tolist() == ["The cat sat", "A dog ran off.", "The cat sat"]
    assert hits["fkgl"][0] == pytest.approx(0.39 * 3 + 11.8 - 15.59)
    assert with_textstat(hits)["textstat_fkgl"][0] == pytest.approx(-2.6, abs=0.11)


def test_the_first_page_is_the_ten_best():
    assert first_page_fkgl(ranked(HITS, HITS["fkgl"]))["q"] == 6.5
    assert first_page_fkgl(ranked(HITS, -HITS["fkgl"]))["q"] == 4.5


def test_ties_fall_alike_for_relevance_and_grade_and_a_query_with_no_hit_counts():
    qrels = pd.DataFrame({"query_id": ["q", "unanswered"], "doc_id": "d11", "relevance": 1})
    ranking = ranked(HITS, pd.Series(1.0, HITS.index))
    scores = score_order(Collection("toy", HITS, QUERIES, qrels), "tied", ranking).set_index("metric")
    assert scores.loc["mrr", ["value", "n"]].tolist() == [0.5, 2]
    assert scores.loc["fkgl@10", ["value", "n"]].tolist() == [6.5, 1]
    assert id_lists(ranking.head(2), QUERIES) == ["", "d11 d10"]
