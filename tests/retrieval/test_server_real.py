"""Uploading and searching, against a real OpenSearch."""

import pandas as pd
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from server_stand_in import queries

from plainlab.data import sample
from plainlab.errors import PlainlabError
from plainlab.retrieval import lexical, server
from plainlab.retrieval.server import Server, search, upload

pytestmark = pytest.mark.real_server

CORPUS = pd.DataFrame(
    [
        ("cpp", "C++ compilers", "Template-based code for the kernel.", ""),
        ("007", "Rivers", "The river floods every spring.", "hydrology"),
        ("a/b c", "Ménière's disease", "", ""),
        ("zh", "糖尿病", 'A <b>"quoted"</b>\nline, with p<0.05.', ""),
    ],
    columns=["id", "title", "abstract", "notes"],
)


@pytest.fixture(scope="module")
def loaded(opensearch_url):
    index = Server(opensearch_url, "four")
    upload(index, CORPUS)
    return index


def direct(method, index, path, **options):
    """A request of somebody else's to the same server."""
    with requests.Session() as session:
        session.trust_env = False
        response = session.request(method, f"{index}{path}", timeout=60, **options)
    response.raise_for_status()
    return response.json()


def ids(index, query):
    return set(search(index, queries(query), 9_999)["doc_id"])


def test_texts_come_back_as_they_went_up(loaded):
    hits = search(loaded, queries("compiler", "flooding", "Ménière", "糖尿病"), 10)
    assert hits[["doc_id", "title", "abstract"]].values.tolist() == CORPUS.iloc[:, :3].values.tolist()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("(C++) -based AND/OR", {"cpp"}),
        ("river AND kernel", {"007", "cpp"}),
        ("river NOT spring -floods", {"007"}),
        ("river OR", {"007"}),
        ("topic: river", {"007"}),
        ("<river >0.05", {"007", "zh"}),
        ('/river "kernel [a TO \\', {"007", "cpp"}),
        ("hydrology * comp* kernal~", {"007"}),
        ("the cpp river", {"007"}),
        pytest.param("unheard " * 900 + "river", {"007"}, id="long"),
    ],
)
def test_a_query_is_searched_as_text(loaded, query, expected):
    assert ids(loaded, query) == expected


@given(st.lists(st.sampled_from([*'+-=&|><!(){}[]^"~*?:\\/ \n\0', "AND", "OR", "NOT", "\\u", "\u3000"])))
def test_no_mix_of_operators_changes_the_hits(loaded, marks):
    assert ids(loaded, f"{''.join(marks)} river {''.join(marks)}") == {"007"}


def test_a_query_of_too_many_words_is_refused_by_name(loaded):
    with pytest.raises(PlainlabError, match=r"Query q2: .*maxClauseCount is set to 1024"):
        search(loaded, queries("river", " ".join(f"w{number}" for number in range(2000))), 5)


def test_a_missing_index_is_named(opensearch_url):
    with pytest.raises(PlainlabError, match=r"no such index \[absent\]. Check search_index"):
        ids(Server(opensearch_url, "absent"), "river")


def test_an_index_like_the_labs_is_searched_and_never_written_to(opensearch_url):
    index = Server(opensearch_url, "dblp")
    documents = {11: {"abstract": "C++ by the river"}, 12: {"abstract": None}, 13: {"abstract": ""}, 14: {}}
    for id_, fields in documents.items():
        direct("PUT", index, f"/_doc/{id_}?refresh", json={"id": id_, "title": "Based on", **fields})
    with pytest.raises(PlainlabError, match="not made from this corpus"):
        upload(index, CORPUS)
    hits = search(index, queries("(C++) -based AND/OR rivers"), 10)
    expected = {"11": "C++ by the river", "12": "", "13": "", "14": ""}
    assert dict(hits[["doc_id", "abstract"]].values) == expected


def test_the_same_corpus_again_changes_nothing_and_another_is_refused(loaded):
    upload(loaded, CORPUS)
    with pytest.raises(PlainlabError, match="not made from this corpus"):
        upload(loaded, CORPUS.replace("Rivers", "Lakes"))
    assert direct("GET", loaded, "/_stats")["_all"]["primaries"]["indexing"]["index_total"] == 4


def test_an_interrupted_upload_resumes(opensearch_url, loaded, monkeypatch):
    index, send = Server(opensearch_url, "resumed"), server._send

    def interrupted(connection, chunk):
        send(connection, chunk[:2])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(server, "_send", interrupted)
        upload(index, CORPUS)
    upload(index, CORPUS)
    asked = queries("river kernel disease line")
    assert search(index, asked, 10).values.tolist() == search(loaded, asked, 10).values.tolist()

    direct("PUT", index, "/_doc/stray?refresh", json={"title": "Added later"})
    with pytest.raises(PlainlabError, match="holds 5 documents and the corpus 4"):
        upload(index, CORPUS)


def test_the_server_and_the_embedded_index_agree_on_the_samples_best_hits(opensearch_url):
    index, corpus, asked = Server(opensearch_url, "sample"), sample.corpus(), sample.queries()
    upload(index, corpus)
    ours, theirs = lexical.search(lexical.build_index(corpus), asked, 3), search(index, asked, 3)
    assert theirs.groupby("query_id")["score"].is_monotonic_decreasing.all()
    assert len(ours.merge(theirs, on=["topic_id", "query_id", "doc_id"])) >= 0.85 * len(ours)
