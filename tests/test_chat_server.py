import json
import os
import threading
import time
from pathlib import Path

import local_llama
import pytest
from server_stand_in import HANG_UP, Reply, serving

from plainlab import prompting
from plainlab.chat_server import KEY, ChatServer
from plainlab.errors import PlainlabError
from plainlab.prompting import Prompt
from plainlab.replies import Request, line_is_done
from plainlab.storage import home

SECRET = "sk-test-0123456789"
SOURCE = "Anticoagulants reduced the incidence of thrombosis."
PLAIN = Prompt("Rewrite this in simple words.")


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAINLAB_HOME", str(tmp_path / "home"))


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


def said(text, reason="stop"):
    return Reply({"choices": [{"message": {"content": text}, "finish_reason": reason}]})


def simplify(server, texts=(SOURCE,), **options):
    return prompting.write(ChatServer(f"{server.url}/v1/", "llama", **options), PLAIN, list(texts))


@pytest.mark.parametrize(
    "reply",
    [
        'Simple version: "The drugs cut clots."',
        "Sure!\n\n**Simple version:** “The drugs cut clots.”\n\nI replaced the hard words.",
        "Simple version: The drugs cut clots.\n\nIs that better?",
        'Here is a simpler version:\n\n"The drugs cut clots."\n\nLet me know!',
        "<think>Simple version: hmm</think>The drugs cut clots.",
        "The drugs cut clots.\n\nSimple version: it has easy words.",
        "The drugs cut clots.",
    ],
)
def test_only_the_answer_reaches_the_output(reply):
    with serving(said(reply)) as server:
        assert simplify(server) == (["The drugs cut clots."], [False])
    (request,) = server.seen
    body = json.loads(request.body)
    assert (request.path, request.login) == ("/v1/chat/completions", None)
    assert (body["model"], body["temperature"]) == ("llama", 0) and SOURCE in body["messages"][0]["content"]


@pytest.mark.parametrize(
    ("reply", "written"),
    [
        ('Simple version: "The drugs cut', (["The drugs cut"], [True])),
        ('Simple version: "The drugs cut clots." I changed the', (["The drugs cut clots."], [False])),
        (None, ([""], [True])),
    ],
)
def test_a_cut_off_answer_is_flagged_but_cut_off_chatter_is_not(reply, written):
    with serving(said(reply, "length")) as server:
        assert simplify(server) == written


@pytest.mark.parametrize(
    "start", ["Thrombosis means", "Sure! **Thrombosis** means", "Here is a simple definition:\n"]
)
def test_the_chain_of_definitions(start):
    replies = said("**Hard words:** thrombosis\n\nThat is all."), said(f"{start} a clot. It is bad.")
    with serving(*replies) as server:
        defined = prompting.define_terms(ChatServer(server.url, "llama"), [SOURCE])
    assert defined == {SOURCE: {"thrombosis": "a clot."}}


def test_requests_overlap_keep_their_order_and_are_cached_one_by_one():
    together = threading.Barrier(3, timeout=30)

    def echo(request):
        if len(server.seen) <= 3:
            together.wait()
        return said(json.loads(request.body)["messages"][0]["content"].split('"')[1].upper())

    with serving(echo) as server:
        assert simplify(server, ["Ccc.", "A.", "", "Bb.", "A."])[0] == ["CCC.", "A.", "", "BB.", "A."]
        assert simplify(server, ["Bb.", "D."])[0] == ["BB.", "D."]
    assert len(server.seen) == 4


def test_retries_are_bounded(no_waiting):
    with serving(Reply({}, 429), HANG_UP, Reply({}, 503), said("It helps.")) as server:
        assert simplify(server)[0] == ["It helps."]
    with serving(Reply({}, 503)) as server, pytest.raises(PlainlabError, match="busy or down"):
        simplify(server, [f"Text {number}." for number in range(200)], concurrency=1)
    assert len(server.seen) <= 3 * 4  # the first fault stops the requests that are still waiting


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply({"error": {"message": f"Wrong key {SECRET}"}}, 401), KEY),
        (Reply({"error": {"message": f"No model for {SECRET}."}}, 404), r"404: No model for \[key\]. Check"),
        (Reply(b"<html>"), "not as a chat server does"),
        (Reply({"choices": []}), "no chat completion"),
        (Reply({}, 307, {"Location": "/elsewhere"}), "redirect"),
    ],
)
def test_a_fault_names_its_cause_and_never_the_key(reply, message, monkeypatch):
    monkeypatch.setenv(KEY, SECRET)
    with serving(reply) as server, pytest.raises(PlainlabError, match=message) as caught:
        simplify(server)
    assert SECRET not in str(caught.value)
    assert [request.login for request in server.seen] == [f"Bearer {SECRET}"]


def test_a_key_is_refused_where_it_would_show(monkeypatch):
    with pytest.raises(PlainlabError, match="no login") as caught:
        ChatServer(f"https://{SECRET}@models.invalid/v1", "llama")
    assert SECRET not in str(caught.value)
    for key, message in (SECRET, "unencrypted"), (f"{SECRET}\nHost: a", "character that no key has"):
        monkeypatch.setenv(KEY, key)
        with pytest.raises(PlainlabError, match=message):
            prompting.write(ChatServer("http://models.invalid/v1", "llama"), PLAIN, [SOURCE])


@pytest.mark.real_server
def test_llama_cpp(tmp_path, monkeypatch):
    if not (prefix := os.environ.get(local_llama.PREFIX)):
        pytest.skip(f"set {local_llama.PREFIX} to run this test on a real llama.cpp server")
    with local_llama.running(Path(prefix), tmp_path, SECRET) as url:
        server = ChatServer(url, "smollm2")
        with pytest.raises(PlainlabError, match=KEY):
            prompting.write(server, PLAIN, [SOURCE])
        monkeypatch.setenv(KEY, SECRET)
        questions = [
            "What is the capital of France? Answer briefly.",
            "Write a very long story about a goat.",
        ]
        (capital, _), (story, cut) = server.answer(
            [Request(q, "", 1) for q in questions], lambda _: False, ""
        )
        assert "Paris" in capital and "goat" in story and cut
        assert not server.answer([Request(questions[0], "", 1)], line_is_done, "")[0][1]
        written = prompting.write(server, PLAIN, [SOURCE])
    assert len(written[0][0].split()) > 3 and "version" not in written[0][0]
    assert prompting.write(server, PLAIN, [SOURCE]) == written  # the server is gone
    assert not [path for path in home().rglob("*.json") if SECRET in path.read_text()]
