import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data.collections import Collection
from plainlab.errors import PlainlabError
from plainlab.retrieval.hits import first_page_fkgl, ranked
from plainlab.retrieval.readable import with_scores
from plainlab.retrieval.scoring import gains, score_order, trade_off


def hits(*rows):
    table = pd.DataFrame(rows, columns=["score", "fkgl"])
    return table.assign(query_id="q", doc_id=[chr(ord("a") + at) for at in table.index], has_abstract=True)


def order(table, dial):
    return "".join(ranked(table, with_scores(table, dial)["comb_score"])["doc_id"])


def test_a_clear_answer_stays_first_and_the_easier_of_two_doubtful_ones_follows():
    table = hits((4, 20), (1.0, 18), (0.9, 10))
    assert (order(table, 0), order(table, 0.3), order(table, 100)) == ("abc", "acb", "cba")


def test_a_title_a_fragment_or_a_wordless_text_does_not_win_by_its_grade():
    table = hits((1.4, 6), (1.3, 2), (1.2, 12), (1.1, 1), (1.0, np.nan), (0.9, 12), (0.8, 12), (0.7, -3))
    assert order(table.assign(has_abstract=table["doc_id"] != "d"), 1) == "abcdefgh"
    assert order(table.assign(has_abstract=False), 1) == "abcdefgh"


@given(
    st.lists(st.tuples(st.integers(-8, 16), st.integers(6, 30)), min_size=1, max_size=25),
    st.floats(0, 5),
)
def test_the_dial_never_makes_the_first_page_harder(rows, dial):
    table = hits(*[(score / 4 + at / 1000, grade) for at, (score, grade) in enumerate(rows)])
    scored = with_scores(table, dial)
    assert scored[["rel_score", "comb_score"]].stack().between(0, 1).all()
    grades = [first_page_fkgl(ranked(table, scored[name]))["q"] for name in ("comb_score", "rel_score")]
    assert grades[0] <= grades[1] + 1e-9


TABLE = hits(*[(2 - at / 100, 20 if at < 2 else 10) for at in range(12)])
QRELS = pd.DataFrame({"query_id": "q", "doc_id": ["a", "c"], "relevance": 1})
TOY = Collection("toy", TABLE, pd.DataFrame({"query_id": ["q"]}), QRELS)


def test_the_trade_off_is_against_the_order_of_relevance():
    curve = trade_off(TOY, TABLE, [1]).set_index("dial")
    assert curve.loc[0, ["ndcg@10 kept", "p@10 kept", "grades_easier"]].tolist() == [100, 100, 0]
    assert curve.loc[1, ["ndcg@10 kept", "p@10 kept", "grades_easier"]].tolist() == pytest.approx(
        [100 / 1.5, 50, 2]
    )


def test_gains_are_differences_by_query():
    rows = gains(TOY, "easy", ranked(TABLE, -TABLE["fkgl"]), ranked(TABLE, TABLE["score"])).set_index(
        "metric"
    )
    assert rows.loc[["p@10", "fkgl@10"], "value"].tolist() == pytest.approx([-0.1, -2])


def test_judgments_with_other_ids_than_a_servers_are_refused():
    remote = TOY._replace(corpus=TABLE.head(0), qrels=QRELS.assign(doc_id=["doc-a", "doc-c"]))
    with pytest.raises(PlainlabError, match="No doc_id of the judgments is in the server's hits"):
        score_order(remote, "any", TABLE)
