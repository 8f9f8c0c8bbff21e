"""The shape of requests and answers, against a stand-in."""

import json
import re
import threading

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from server_stand_in import Reply, found, hit, queries, serving

from plainlab.errors import PlainlabError
from plainlab.retrieval import server
from plainlab.retrieval.server import Server, as_text, search, upload

NO_INDEX = Reply({"error": {"type": "index_not_found_exception", "reason": "no such index [dblp]"}}, 404)


def corpus(size):
    return pd.DataFrame({"id": [f"d{row}" for row in range(size)], "title": "T", "abstract": "word " * 20})


def test_the_request_is_the_labs_and_its_answer_becomes_a_table():
    answer = found(
        hit(1564531496, 9.5, id=1564531496, title="Digital assistants", abstract="They listen."),
        hit("x1", 7, id=0, title="Empty", abstract=""),
        hit("c", 5.0, id="c", title="Null", abstract=None),
        hit("d", 4.0, title=["Two", "parts"]),
        hit("again", 3.0, id="c", title="Null"),
    )
    with serving(answer) as lab:
        hits = search(Server(f"{lab.url}/es/", "dblp"), queries("digital assistant"), 100)
    (request,) = lab.seen
    assert (request.method, request.path, request.body) == ("GET", "/es/dblp/_search", b"")
    assert request.params == {"q": "digital assistant", "size": "100"}
    assert list(hits) == ["topic_id", "query_id", "doc_id", "score", "title", "abstract"]
    assert hits.values.tolist() == [
        ["t", "q1", "1564531496", 9.5, "Digital assistants", "They listen."],
        ["t", "q1", "0", 7.0, "Empty", ""],
        ["t", "q1", "c", 5.0, "Null", ""],
        ["t", "q1", "d", 4.0, "Two parts", ""],
    ]


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("(C++) -based AND/OR", r"\(C\+\+\) \-based and\/or"),
        ("p<0.05 NOT\tANDROID", "p 0.05 not ANDROID"),
        ('title:"x"* && y\\', r"title\:\"x\"\* \&\& y\\"),
        ("Ménière 糖尿病 #1 50%", "Ménière 糖尿病 #1 50%"),
    ],
)
def test_a_query_arrives_as_text(query, sent):
    with serving(found(hit(1))) as lab:
        search(Server(lab.url, "dblp"), queries(query), 1)
    assert lab.seen[0].params["q"] == sent


@given(st.lists(st.sampled_from([*'+-=&|><!(){}[]^"~*?:\\/ \n', "AND", "OR", "NOT", "é", "x"])).map("".join))
def test_no_operator_is_left_and_no_word_is_lost(query):
    bare = re.sub(r"\\.", " ", as_text(query))
    assert re.fullmatch(r"[\w ]*", bare) and not {"AND", "OR", "NOT"} & set(bare.split())
    assert bare.lower().split() == re.findall(r"\w+", query.lower())


def test_a_query_too_long_for_a_url_goes_whole_in_the_body():
    query = "糖尿病" * 200
    with serving(found(hit(1))) as lab:
        search(Server(lab.url, "dblp"), queries(query), 5)
    assert json.loads(lab.seen[0].body) == {"query": {"query_string": {"query": query}}, "size": 5}


def test_queries_overlap_but_keep_their_order_and_blank_ones_are_not_sent():
    together = threading.Barrier(3, timeout=30)

    def echo(request):
        together.wait()
        return found(hit(request.params["q"]))

    with serving(echo) as lab:
        hits = search(Server(lab.url, "dblp"), queries("a", " ", "b", "<>", "c"), 5)
    assert hits[["query_id", "doc_id"]].values.tolist() == [["q1", "a"], ["q3", "b"], ["q5", "c"]]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (found(hit(1), timed_out=True), "Query q1: .* only part"),
        (found(hit(1), terminated_early=True), "only part"),
        (found(hit(1), _shards={"total": 2, "successful": 1, "failed": 1}), "only part"),
        (found(hit(1), _shards={"total": 2, "successful": 1, "failed": 0}), "only part"),
        (found(), "No query has a hit"),
        (found(hit(1, body="text under another name")), "field named title or abstract"),
        (found(hit(1, None)), "without scored hits"),
        (Reply({"status": "ok"}), "without scored hits"),
        (Reply(b"<html>Welcome</html>"), "not as a search server does"),
        (NO_INDEX, r"no such index \[dblp\]. Check search_index"),
    ],
)
def test_an_answer_that_cannot_be_used_is_an_error(reply, message):
    with serving(reply) as lab, pytest.raises(PlainlabError, match=message):
        search(Server(lab.url, "dblp"), queries("a"), 5)


@pytest.mark.parametrize("depth", [0, 10_000])
def test_a_depth_that_the_server_would_refuse_is_not_sent(depth):
    with serving(found(hit(1))) as lab, pytest.raises(PlainlabError, match="1 to 9,999"):
        search(Server(lab.url, "dblp"), queries("a"), depth)
    assert lab.seen == []


def loader(refused=()):
    """Replies of a server with no index yet, which takes every document but these."""
    stored = []

    def reply(request):
        if request.path.endswith("_bulk"):
            ids = [json.loads(line)["create"]["_id"] for line in request.body.splitlines()[::2]]
            stored.extend(ids)
            fault = {"status": 429, "error": {"type": "cluster_block_exception", "reason": "disk is full"}}
            return Reply(
                {"items": [{"create": {"_id": id_} | (fault if id_ in refused else {})} for id_ in ids]}
            )
        return Reply({"count": len(stored)})

    return NO_INDEX, reply


def test_a_corpus_goes_up_in_bounded_chunks_and_is_then_refreshed(monkeypatch):
    monkeypatch.setattr(server, "BULK_BYTES", 600)
    with serving(*loader()) as lab:
        upload(Server(lab.url, "dblp"), corpus(7).assign(private="not for the server"))
    bodies = [request.body for request in lab.seen if request.path == "/dblp/_bulk"]
    assert [body.count(b"\n") for body in bodies] == [6, 6, 2] and max(map(len, bodies)) <= 600
    assert [json.loads(line) for line in b"".join(bodies).splitlines()[1::2]] == corpus(7).to_dict("records")
    assert [request.path for request in lab.seen[-2:]] == ["/dblp/_refresh", "/dblp/_count"]


def test_refused_documents_are_named_with_the_reason():
    message = r"refused 2 of 5 documents .*id d1: disk is full; id d3"
    with serving(*loader(refused={"d1", "d3"})) as lab, pytest.raises(PlainlabError, match=message):
        upload(Server(lab.url, "dblp"), corpus(5))


@pytest.mark.parametrize("ids", [[], ["a", "a"], ["a", ""], ["a", None]])
def test_a_corpus_without_distinct_ids_is_not_sent(ids):
    with serving(*loader()) as lab, pytest.raises(PlainlabError, match="an id of its own"):
        upload(Server(lab.url, "dblp"), corpus(len(ids)).assign(id=ids))
    assert lab.seen == []
