import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data import collections
from plainlab.data.simpletext import task1_limits
from plainlab.errors import PlainlabError
from plainlab.retrieval.passages import best_sentences, score_passages, within_limits
from plainlab.text import match_key, sentences

ABSTRACT = "Sleep is vital. Dr. Lee gave 2.5 mg of caffeine, which delayed sleep. More work is needed."
QUERIES = pd.DataFrame({"query_id": ["q1", "q2", "q3"], "query_text": "salt"})


def hits(rows):
    table = pd.DataFrame(rows, columns=["query_id", "doc_id", "words", "rel_score", "comb_score"])
    texts = [f"Salt{' is' * (words - 1)}. The end." for words in table["words"]]
    return table.assign(topic_id=table["query_id"].replace("q2", "q1"), text=texts)


def test_the_passage_is_the_whole_sentence_that_answers():
    assert best_sentences(["Does caffeine delay sleep?", "zebra", "sleep"], [ABSTRACT, ABSTRACT, ""]) == [
        "Dr. Lee gave 2.5 mg of caffeine, which delayed sleep.",
        "Sleep is vital.",
        "",
    ]


@pytest.mark.parametrize(
    "notice",
    ["© 2020 Salt Ltd. All rights reserved.", "FUNDING The Salt Trust.", "Trial registration: none. Salt 7."],
)
def test_a_closing_notice_is_never_the_passage(notice):
    text = f"Funding of salt is low. Funding for salt cut deaths. {notice}"
    assert best_sentences(["salt"], [text]) == ["Funding for salt cut deaths."]


def test_hits_with_no_sentence_to_give_are_refused():
    with pytest.raises(PlainlabError, match="kept their punctuation"):
        within_limits(hits([("q1", "a", 2, 1, 1)]).assign(text="salt " * 200), QUERIES)


def test_an_endless_sentence_is_passed_over_and_never_cut():
    assert best_sentences(["salt"], ["Salt " * 2000 + "ends. Sugar is sweet."]) == ["Sugar is sweet."]


def test_queries_and_orders_take_turns_until_the_tokens_run_out():
    rows = [(query, f"{query}-{at}", 100, -at, at) for query in ("q1", "q2") for at in range(20)]
    kept = within_limits(hits(rows), QUERIES)
    assert len(kept) == 10
    assert set(kept["doc_id"]) >= {f"{query}-{at}" for query in ("q1", "q2") for at in (0, 1, 18, 19)}


def test_a_topic_has_a_hundred_documents_at_most():
    rows = [(query, f"{query}-{at}", 2, -at, -at) for query in ("q1", "q2") for at in range(100)]
    assert within_limits(hits(rows), QUERIES)["query_id"].value_counts().tolist() == [50, 50]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["q1", "q2", "q3"]),
            st.integers(0, 60),
            st.integers(2, 200),
            st.floats(0, 1),
            st.floats(0, 1),
        ),
        min_size=1,
        max_size=40,
        unique_by=lambda row: row[:2],
    )
)
def test_every_topic_is_within_the_limits_in_whole_sentences(rows):
    kept = within_limits(hits(rows), QUERIES)
    assert not task1_limits(kept)["over"].any()
    assert set(kept["query_id"]) == {row[0] for row in rows}
    assert all(
        passage in sentences(text) for passage, text in zip(kept["passage"], kept["text"], strict=True)
    )


@pytest.mark.real_data
def test_passages_are_evidence_more_often_than_a_fixed_sentence():
    scores = score_passages("scifact", collections.scifact_evidence("train")).set_index("system")["value"]
    assert scores["plainlab"] > 2 * scores[["first-sentence", "last-sentence"]].max()


@pytest.mark.real_data
def test_no_test_query_is_among_the_training_claims():
    training, test = collections.scifact_training().queries, collections.scifact().queries
    assert len(training) == 807
    assert set(training["query_text"].map(match_key)).isdisjoint(test["query_text"].map(match_key))
    assert set(training["query_id"]).isdisjoint(test["query_id"])
