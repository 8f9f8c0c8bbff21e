import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data import catalog, collections
from plainlab.errors import PlainlabError

CACM_PAGE = """<html>
<pre>


Sorting on
Two Tapes

{abstract}CACM May, 1961

Doe, J.

sorting, tapes

CA610501 JB March 2, 1978  9:45 PM

1410\t5\t1410

</pre>
</html>
"""


def test_quoted_sentences_are_not_glued_together():
    listed = "['It works.'\n \"It's cheap.\" 'Say \"no\".'\n 'AIMS\\nTo test.']"
    assert collections.join_quoted(listed) == 'It works. It\'s cheap. Say "no". AIMS To test.'


@given(st.lists(st.text("ab'\"\\,[] .", min_size=1)))
def test_any_quoted_sentences_come_back(sentences):
    listed = "[" + "\n ".join(map(repr, sentences)) + "]"
    assert collections.join_quoted(listed).split() == " ".join(sentences).split()


@pytest.mark.parametrize(
    ("block", "abstract"),
    [("We sort.\n It is fast.\n\n", "We sort. It is fast."), ("", ""), ("None\n\n", "")],
)
def test_a_cacm_record_loses_its_citation_numbers(block, abstract):
    assert collections.cacm_record(CACM_PAGE.format(abstract=block)) == {
        "title": "Sorting on Two Tapes",
        "abstract": abstract,
        "notes": "CACM May, 1961 Doe, J. sorting, tapes",
    }


def test_cranfield_numbers_queries_by_position_and_turns_grades_round():
    documents = (
        ".I 1\n.T\nthin\nwings .\n.A\ndoe\n.B\n1958\n.W\nlift .\n.A\nand drag .\n.I 2\n.T\n.A\n.B\n.W\n"
    )
    queries = ".I 001\n.W\nwhat is\nlift .\n.I 004\n.W\nwhat is drag .\n"
    parsed = collections.parse_cranfield(documents, queries, "1 1 1 \n1 2 4\n2 1 -1\n")
    assert parsed.corpus.to_numpy().tolist() == [["1", "thin wings .", "lift . and drag ."], ["2", "", ""]]
    assert parsed.queries.to_numpy().tolist() == [["1", "1", "what is lift ."], ["2", "2", "what is drag ."]]
    assert parsed.qrels.to_numpy().tolist() == [["1", "1", 4], ["1", "2", 1], ["2", "1", 0]]


@pytest.fixture
def own(tmp_path):
    texts = {
        "corpus.csv": "id,title,abstract\n007,Salt,Salt raises blood pressure.\n",
        "queries.csv": "query_id,query_text\nq1,salt\n",
        "qrels.txt": "q1 0 007 1\nq2 0 007 1\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in texts]


def test_own_files_replace_the_profiles_and_only_asked_queries_are_judged(own):
    (collection,) = collections.load("sample", *own)
    assert collection.name == "user"
    assert collection.qrels.to_numpy().tolist() == [["q1", "007", 1]]


def test_judgments_are_optional(own):
    assert collections.sizes(collections.from_files(*own[:2], None))["judged queries"] == 0


@pytest.mark.parametrize(("missing", "cure"), [(0, "set `corpus`"), (1, "set `queries`")])
def test_a_corpus_and_queries_need_each_other(own, missing, cure):
    own[missing] = None
    with pytest.raises(PlainlabError, match=cure):
        collections.load("full", *own)


@pytest.mark.parametrize(("line", "column"), [("q1 0 7 1", "doc_id"), ("1 0 007 1", "query_id")])
def test_judgments_with_other_ids_are_refused(own, line, column):
    own[2].write_text(line)
    with pytest.raises(PlainlabError, match=f"No {column} of .*qrels.txt"):
        collections.from_files(*own)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("load", "sizes"),
    [
        (collections.scifact, ["scifact", 5183, 0, 300, 300, 339]),
        (collections.cacm, ["cacm", 3204, 1620, 52, 52, 796]),
        (collections.cranfield, ["cranfield", 1400, 2, 225, 225, 1837]),
    ],
)
def test_every_judgment_has_its_query_and_document(load, sizes):
    collection = load()
    assert list(collections.sizes(collection).values()) == sizes
    assert collection.corpus["id"].is_unique
    assert set(collection.qrels["doc_id"]) <= set(collection.corpus["id"])
    assert set(collection.qrels["query_id"]) == set(collection.queries["query_id"])


@pytest.mark.real_data
def test_scifact_keeps_sentences_apart_and_asks_the_archives_validation_claims():
    collection = collections.scifact()
    assert "disabilities. A line" in collection.corpus["abstract"].iloc[0]
    assert not collection.corpus["abstract"].str.contains(r"^\['|\\n").any()
    with zipfile.ZipFile(catalog.file("scifact", "scifact.zip")) as archive:
        claims = pd.read_csv(archive.open("claims_validation.csv"), dtype=str)
    assert set(claims["id"]) == set(collection.queries["query_id"])


@pytest.mark.real_data
def test_cacm_holds_no_citation_numbers():
    corpus = collections.cacm().corpus.set_index("id")
    assert not corpus["notes"].str.contains(r"CA\d{5}|\b\d+ [456] \d+ \d+ [456]\b").any()
    assert not corpus["abstract"].str.contains(r"CACM \w+, 19\d\d").any()
    assert corpus.loc["CACM-1890", "notes"].startswith("June, 1969")


@pytest.mark.real_data
def test_cranfields_best_grade_is_highest():
    collection = collections.cranfield()
    assert collection.qrels["relevance"].value_counts().to_dict() == {4: 128, 3: 387, 2: 734, 1: 363, 0: 225}
    assert "composite slabs" in collection.queries.set_index("query_id").loc["3", "query_text"]  # ".I 004"
