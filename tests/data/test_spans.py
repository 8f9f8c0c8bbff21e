import pytest

from plainlab.data import spans
from plainlab.metrics.spans import score_abbreviations
from plainlab.terms import abbreviations
from plainlab.text import match_key


def test_tokens_become_ordinary_text_under_either_tagging():
    tokens = ["A", "low", "-", "pass", "filter", "-LRB-", "LPF", "-RRB-", "hum", "noise", "level", "."]
    tags = ["O", "B-x", "I-x", "I-x", "I-x", "O", "I-y", "O", "I-x", "B-x", "I-y", "O"]
    text, marked = spans.joined(tokens, tags)
    assert text == "A low-pass filter (LPF) hum noise level."
    assert [(text[start:end], kind) for (start, end), kind in marked.items()] == [
        ("low-pass filter", "x"), ("LPF", "y"), ("hum", "x"), ("noise", "x"), ("level", "y"),
    ]  # fmt: skip


def test_every_term_of_the_sample_has_a_span():
    table = spans.sample_terms()
    assert table["spans"].map(len).sum() == 90
    assert [table["source"][0][start:end] for start, end in table["spans"][0]] == ["Hypertension", "stroke"]


@pytest.mark.real_data
def test_scierc_has_its_published_splits_and_no_leak():
    train, valid, test = map(spans.scierc, ["train", "valid", "test"])
    assert [part["doc_id"].nunique() for part in (train, valid, test)] == [350, 50, 100]
    assert (len(valid), len(test)) == (275, 551)
    assert set(train["source"].map(match_key)).isdisjoint(map(match_key, [*valid["source"], *test["source"]]))


@pytest.mark.real_data
def test_the_rules_find_the_abbreviations_of_sciai():
    valid = spans.sciai("valid")
    assert (len(valid), len(spans.sciai("test"))) == (1717, 1750)
    scores = score_abbreviations("sciai", {"rules": list(map(abbreviations.find, valid["source"]))}, valid)
    assert scores.set_index("metric")["value"]["f1"] > 0.92
