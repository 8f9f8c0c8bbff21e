from math import log2

import ir_measures
import pandas as pd
import pytest

from plainlab.data import catalog
from plainlab.errors import PlainlabError
from plainlab.metrics import ranking

QRELS = pd.DataFrame(
    [("q1", "a", 2), ("q1", "b", 0), ("q1", "c", 1), ("q2", "a", 1)],
    columns=["query_id", "doc_id", "relevance"],
)


def run_of(*rows):
    return pd.DataFrame(rows, columns=["query_id", "doc_id", "score"])


def test_the_seven_measures_by_hand():
    run = run_of(("q1", "a", 0.2), ("q1", "b", 0.5), ("q1", "c", 0.7), ("q1", "unjudged", 0.9))
    ndcg = (1 / log2(3) + 2 / log2(5)) / (2 + 1 / log2(3))
    expected = {
        "mrr": 0.5,
        "p@10": 0.2,
        "p@20": 0.1,
        "ndcg@10": ndcg,
        "ndcg@20": ndcg,
        "bpref": 0.5,
        "map": 0.5,
    }
    assert ranking.per_query(run, QRELS).loc["q1"].to_dict() == pytest.approx(expected)


def test_the_mean_is_over_judged_queries_answered_or_not():
    rows = ranking.score_ranking("user", "mine", run_of(("q1", "a", 1), ("q9", "a", 1)), QRELS)
    assert rows.set_index("metric").loc["mrr", ["value", "low", "high", "n"]].tolist() == [0.5, 0, 1, 2]


def test_an_empty_run_scores_zero():
    assert ranking.per_query(run_of(), QRELS).to_numpy().tolist() == [[0] * 7] * 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("q1", "a", 1), ("q1", "a", 2)], "document a twice for query q1"),
        ([("q1", "a", float("nan"))], "document a with no score"),
        ([("1", "a", 1)], "such as '1', and the judgments such as 'q1'"),
    ],
)
def test_a_faulty_run_is_refused(rows, message):
    with pytest.raises(PlainlabError, match=message):
        ranking.per_query(run_of(*rows), QRELS)


@pytest.mark.real_data
def test_anserinis_cacm_run_scores_as_in_trec_eval(monkeypatch):
    monkeypatch.setitem(ranking.MEASURES, "p@30", ir_measures.P @ 30)
    run = pd.DataFrame(ir_measures.read_trec_run(catalog.file("cacm", "cacm-bm25.txt").read_text()))
    qrels = pd.DataFrame(ir_measures.read_trec_qrels(catalog.file("cacm", "qrels.cacm.txt").read_text()))
    means = ranking.per_query(run, qrels).mean()[["p@30", "mrr", "p@10", "ndcg@10", "map"]]
    assert means.tolist() == pytest.approx([0.1942, 0.7048, 0.3154, 0.4543, 0.2744], abs=1e-4)
