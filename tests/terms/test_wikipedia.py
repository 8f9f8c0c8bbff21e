import threading
import time

import pytest
from wikipedia_stand_in import serve

from plainlab.errors import PlainlabError
from plainlab.terms import wikipedia
from plainlab.terms.wikipedia import senses

PAGES = {
    "Albedo": "Albedo ( ; from Latin) is how much light a surface returns. Snow has much. Coal has little.",
    "Myocardial infarction": "A myocardial infarction (MI), commonly known as a heart attack, is grave.",
    "Neural network": "A neural network () is a web of\u00a0units. A perceptron is the simplest.",
    "Randomized controlled trial": "A randomized controlled trial (RCT) is a test by lot.",
    "Cell": ["Cell (biology)", "Cell (prison)", "Cell (comics)", "Cell (novel)", "Cell phone", "Cellar"],
    "Cell (biology)": "The cell is the unit of life.",
    "Cell (prison)": "A cell is a locked room.",
    "Cell phone": "A cell phone is a telephone without a wire.",
    "List of villains": "This is a list of villains.",
    "Java": "Java is an island.",
    "Java (disambiguation)": ["Java", "Java (programming language)", "JavaScript"],
    "Java (programming language)": "Java is a programming language.",
    "PD": ["Parkinson's disease", "Palladium", "Police department", "Zoo"],
    "Parkinson's disease": "Parkinson's disease (PD) is a disease of the brain.",
    "Palladium": "Palladium (Pd) is a metal.",
    "Police department": "A police department is an office.",
    "C": "C is a letter.",
    "C++": "C++ is a programming language.",
    "R&D": "R&D is the making of new products.",
    "Omega-6:omega-3 ratio": "The omega-6:omega-3 ratio is a measure of diet.",
    "Category:Physics": "Category:Physics is a list of pages.",
    "Ménière's disease": "Ménière's disease is a disease of the ear.",
    "Cat": "The cat is a small hunter.",
    "Stub": "",
}
REDIRECTS = {
    "Heart attack": "Myocardial infarction",
    "Heart attacks": "Heart attack",
    "Randomised controlled trials": "Randomized controlled trial",
    "Perceptron": "Neural network",
    "Network": "Neural network",
    "MI": "Myocardial infarction#Names",
    "Cells": "Cell",
    "Cell (comics)": "List of villains#C",
    "Chicken": "Egg",
    "Egg": "Chicken",
    "CAT": "Cat",
}
LAGGED = (200, {"Retry-After": "7"}, {"error": {"code": "maxlag", "lag": 7}})


@pytest.fixture
def wiki(monkeypatch):
    with serve(dict(PAGES), REDIRECTS) as wiki:
        monkeypatch.setenv("PLAINLAB_WIKIPEDIA_URL", wiki.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delattr(wikipedia, "ENGLISH")  # so no test can reach it
        wiki.pauses = []
        monkeypatch.setattr(time, "sleep", wiki.pauses.append)
        yield wiki


def titles(*terms):
    return senses(terms)["title"].tolist()


def test_a_page_gives_a_definition_an_explanation_and_its_credit(wiki):
    assert senses(["albedo", "albedo"]).to_dict("records") == [
        {
            "term": "albedo",
            "definition": "Albedo (from Latin) is how much light a surface returns.",
            "explanation": "Snow has much.",
            "title": "Albedo",
            "link": "https://wiki.example/wiki/Albedo",
        }
    ]
    assert senses(["Neural Network"])["definition"].tolist() == ["A neural network is a web of units."]


@pytest.mark.parametrize(
    ("term", "title"),
    [
        ("heart attacks", "Myocardial infarction"),
        ("randomised controlled trials", "Randomized controlled trial"),
        ("Me\u0301nie\u0300re's\u00a0disease", "Ménière's disease"),
        ("Parkinson’s disease", "Parkinson's disease"),
        ("C++", "C++"),
        ("R&D", "R&D"),
        ("omega-6:omega-3 ratio", "Omega-6:omega-3 ratio"),
    ],
)
def test_a_term_finds_the_page_that_names_it(wiki, term, title):
    assert senses([term])[["term", "title"]].to_numpy().tolist() == [[term, title]]


@pytest.mark.parametrize(
    "term",
    [
        "perceptron",
        "network",
        "MI",
        "CAT",
        "chicken",
        "erythema",
        "stub",
        "../C",
        ":C",
        "Category:Physics",
        "fr:Java",
    ],
)
def test_a_broader_page_a_section_or_no_article_defines_nothing(wiki, term):
    assert titles(term, "albedo") == ["Albedo"]


def test_what_cannot_be_a_title_is_not_sent(wiki):
    found = senses(["C#", "Java|C", "<b>C</b>", "\x1bC", "%43", "&#67;", "", " ", "x" * 300, "\ud800"])
    assert found.empty and list(found) == ["term", "definition", "explanation", "title", "link"]
    assert wiki.requests == []


@pytest.mark.parametrize("part", [1, 2, 20])
def test_a_disambiguation_page_gives_the_senses_of_the_term_itself_however_the_answer_is_cut(wiki, part):
    wiki.part = part
    assert senses(["cells", "Java", "PD"]).groupby("term")["title"].agg(list).to_dict() == {
        "cells": ["Cell (biology)", "Cell (prison)"],
        "Java": ["Java", "Java (programming language)"],
        "PD": ["Parkinson's disease"],
    }


def test_many_terms_go_in_batches(wiki):
    terms = [f"Gene {number}" for number in range(70)]
    wiki.pages.update({term: f"{term} is a gene." for term in terms})
    assert titles(*terms) == terms
    assert [len(asked["titles"].split("|")) for asked, _ in wiki.requests] == [20] * 7


def test_a_request_says_who_asks_and_carries_no_login(wiki, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login someone password invented")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("PLAINLAB_WIKIPEDIA_CONTACT", "zoë@example.org\nX: 1")
    titles("albedo")
    [(asked, headers)] = wiki.requests
    assert (
        headers["User-Agent"].startswith("plainlab/") and "(zo%C3%AB@example.org%0AX" in headers["User-Agent"]
    )
    assert asked["maxlag"] == "5" and "Authorization" not in headers and "X" not in headers


def test_a_given_url_comes_before_the_variable(wiki):
    with serve({"Albedo": "Albedo is pith."}) as other:
        assert senses(["albedo"], other.url)["definition"].tolist() == ["Albedo is pith."]
    assert wiki.requests == []


@pytest.mark.parametrize(
    ("reply", "pause"),
    [
        (LAGGED, 7),
        ((200, {"Retry-After": "soon"}, LAGGED[2]), 5),
        ((200, {"Retry-After": "9999"}, LAGGED[2]), 30),
        ((200, {}, {"error": {"code": "ratelimited"}}), 5),
        ((429, {"Retry-After": "11"}, ""), 11),
    ],
)
def test_a_busy_server_is_given_the_time_that_it_asks(wiki, reply, pause):
    wiki.script = [reply]
    assert titles("albedo") == ["Albedo"]
    assert wiki.pauses == [pause]


def test_a_silent_server_is_asked_again(wiki, monkeypatch):
    monkeypatch.setattr(wikipedia, "TIMEOUT", (5, 0.3))
    over = threading.Event()
    wiki.script = [lambda: over.wait(20) and (200, {}, "")]
    assert titles("albedo") == ["Albedo"]
    assert len(wiki.requests) >= 2
    over.set()


@pytest.mark.parametrize(
    ("reply", "requests", "message"),
    [
        (LAGGED, 4, "is busy"),
        ((503, {}, ""), 4, "HTTP 503. Try again"),
        ((429, {}, ""), 4, "PLAINLAB_WIKIPEDIA_CONTACT"),
        ((403, {}, ""), 1, "PLAINLAB_WIKIPEDIA_CONTACT"),
        ((301, {"Location": "/elsewhere"}, ""), 1, "final address"),
        (None, 4, "cannot be reached"),
        ((200, {}, "<html>Sign in to the wifi</html>"), 1, "as MediaWiki does"),
        ((200, {}, [1]), 1, "as MediaWiki does"),
        ((200, {}, {"error": {"code": "readapidenied"}}), 1, "readapidenied"),
        ((200, {}, {"warnings": {"query": {"warnings": "Unrecognized value: extracts"}}}), 1, "TextExtracts"),
        ((200, {}, {"query": {}, "continue": {"excontinue": 1}}), 50, "50 parts"),
    ],
)
def test_a_fault_ends_in_a_message_after_few_tries(wiki, reply, requests, message):
    wiki.script = [reply] * 60
    with pytest.raises(PlainlabError, match=message):
        titles("albedo")
    assert len(wiki.requests) == requests


def test_an_address_that_is_none_is_refused_and_not_repeated(wiki):
    with pytest.raises(PlainlabError, match="PLAINLAB_WIKIPEDIA_URL") as error:
        senses(["albedo"], "no address, but a secret")
    assert "secret" not in str(error.value)
