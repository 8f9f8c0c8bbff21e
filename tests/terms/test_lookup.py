import numpy as np
import pandas as pd
import pytest

from plainlab.errors import PlainlabError
from plainlab.terms import choice
from plainlab.terms.audit import count_kinds, judge, match_kind
from plainlab.terms.difficulty import with_difficulty
from plainlab.terms.lookup import define, headwords_in
from plainlab.terms.scoring import baselines, gaps, score_definitions

GLOSSARY = pd.DataFrame(
    [("stroke", "a style of swimming", "Crawl is one."), ("stroke", "a blow", ""), ("cell", "a unit", "")],
    columns=["term", "definition", "explanation"],
)


def test_definition_and_explanation_are_chosen_apart_and_blanks_are_no_candidates():
    found = define(
        ["Strokes", "cell", "rash"], {"Strokes": "stroke", "cell": "cell"}, GLOSSARY, choice.by_bleu
    )
    assert found.reset_index().to_numpy().tolist() == [
        ["Strokes", "stroke", "a blow", "Crawl is one."],
        ["cell", "cell", "a unit", ""],
        ["rash", "", "", ""],
    ]
    assert count_kinds(judge({"toy": found})).loc["toy"].tolist() == [2, 0, 0, 0, 1]


def test_the_longest_headword_is_found_as_the_sentence_writes_it():
    sentences = pd.DataFrame(
        {
            "snt_id": ["1", "2"],
            "source": ["Neural networks in C++ led to an LED, an LED.", "Neural, network."],
        }
    )
    found = headwords_in(sentences, ["network", "neural network", "C", "C++", "in", "LED"])
    assert found[["snt_id", "term"]].to_numpy().tolist() == [
        ["1", "Neural networks"],
        ["1", "C++"],
        ["1", "LED"],
        ["2", "network"],
    ]
    assert "Neural networks" in set(headwords_in(sentences, ["rash"])["term"])
    with pytest.raises(PlainlabError, match="No headword"):
        headwords_in(sentences.assign(source="It is so."), ["rash"])


def test_a_given_difficulty_stands_and_frequency_fills_the_rest():
    terms = pd.DataFrame({"term": ["water", "water", "molecule", "syncope"], "difficulty": ["d", "", "", ""]})
    assert with_difficulty(terms)["difficulty"].tolist() == ["d", "e", "m", "d"]


@pytest.mark.parametrize(
    ("term", "headword", "kind"),
    [
        ("Therapies", "therapy", "right"),
        ("heatwave", "heat wave", "right"),
        ("greenhouse gas", "greenhouse gases", "right"),
        ("Crohn's disease", "Crohn disease", "right"),
        ("randomised trials", "randomized trial", "right"),
        ("hazard ratios", "ratio", "drops words"),
        ("network", "recurrent neural network", "adds words"),
        ("hypotension", "hypertension", "another word"),
        ("C++", "C#", "another word"),
        ("erythema", "", "no match"),
    ],
)
def test_kinds_of_match(term, headword, kind):
    assert match_kind(term, headword) == kind


def test_an_undefined_term_scores_zero_and_any_reference_will_do():
    terms = ["syncope", "rash"]
    outputs = pd.DataFrame({"copy": terms, "half": ["A brief faint", ""]}, index=terms)
    gold = pd.DataFrame(
        {"dataset": "toy", "term": terms, "references": [["x", "a brief faint"], ["red skin"]]}
    )
    values = score_definitions("toy", outputs, gold).set_index(["system", "metric"])["value"]
    assert values["half"].to_dict() == pytest.approx({"coverage": 0.5, "bleu1": 50, "bleu": 50, "chrf": 50})
    assert values["copy", "coverage"] == values["copy", "bleu1"] == 0
    assert set(score_definitions("toy", outputs, gold.iloc[:0])["metric"]) == {"coverage"}


def test_similarity_pays_nothing_for_the_term_and_gaps_are_paired():
    def embed(texts):
        return np.array([[1.0, 0.0] if "skin" in text else [0.0, 1.0] for text in texts])

    terms = ["skin rash", "skin sore"]
    outputs = baselines(terms).assign(echo=["a skin rash", "a skin sore"], right=["red skin", "raw skin"])
    gold = pd.DataFrame(
        {"dataset": "toy", "term": terms, "references": [["red skin"], ["skin wound", "raw skin"]]}
    )
    values = score_definitions("toy", outputs, gold, embed).pivot(index="system", columns="metric")["value"]
    assert values["similarity"].to_dict() == {"constant": 0, "copy": 0, "echo": 0, "right": 1}
    assert values.loc["constant", "coverage"] == 0
    gap = gaps(outputs, gold, "right").set_index(["baseline", "metric"]).loc[("copy", "bleu1")]
    assert gap[["difference", "low", "high"]].tolist() == pytest.approx([50, 50, 50])
