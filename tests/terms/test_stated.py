import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.terms.stated import from_text, stated


@pytest.mark.parametrize(
    ("term", "sentence", "says"),
    [
        ("syncope", "Syncope is a brief loss of consciousness.", "a brief loss of consciousness"),
        ("plasmid", "A plasmid is a ring of DNA, but ours was cut.", "a ring of DNA"),
        ("C++", "C++, a compiled programming language, was used.", "a compiled programming language"),
        ("albedo", "Its albedo (a measure of reflected light) fell.", "a measure of reflected light"),
        (
            "fever",
            "Fever was defined as a reading above 38.5 degrees; few had it.",
            "a reading above 38.5 degrees",
        ),
        ("permafrost", "Ground that never thaws is called permafrost.", "Ground that never thaws"),
        (
            "body mass index",
            "Body mass index (BMI) is a ratio of weight to height.",
            "a ratio of weight to height",
        ),
        ("hypertension", "Hypertension is a major cause of stroke.", ""),
        ("hypertension", "Hypertension is a modifiable risk factor for stroke.", ""),
        ("sepsis", "Sepsis is a global health priority.", ""),
        (
            "statin",
            "A statin is a drug that lowers the risk of stroke.",
            "a drug that lowers the risk of stroke",
        ),
        ("diabetes", "Gestational diabetes (a condition of pregnancy) was excluded.", ""),
        ("insulin", "Resistance to insulin (a sign of diabetes) rose.", ""),
        ("neural network", "A recurrent neural network (a network with loops) won.", ""),
        ("phishing", "Phishing is a very common way to steal a password.", ""),
        ("syncope", "The cause of syncope is a fall in pressure.", ""),
        ("network", "A neural network is a model made of layers.", ""),
        ("placebo", "A placebo, a dissolving patch, or an injection was given.", ""),
        ("syncope", "Syncope is not a disease of the brain.", ""),
    ],
)
def test_what_a_sentence_says_that_a_term_is(term, sentence, says):
    assert stated(term, sentence) == says


@given(st.text(min_size=1), st.text())
def test_only_the_sentences_own_words_come_back(term, rest):
    sentence = f"{term} is a {rest}"
    assert stated(term, sentence) in sentence


def test_a_document_speaks_for_its_own_sentences_only():
    sentences = pd.DataFrame(
        [
            ("a1", "a", "We studied Parkinson's disease (PD). Tremor is a shaking of the limbs."),
            ("a2", "a", "Tremor is common in PD."),
            ("b1", "b", "PD and tremor were noted."),
            ("b2", "b", "Peritoneal dialysis (PD) is a way to clean the blood."),
            ("c1", "c", "PD was rare."),
        ],
        columns=["snt_id", "doc_id", "source"],
    )
    terms = pd.DataFrame(
        {"snt_id": ["a2", "a2", "b1", "b1", "c1"], "term": ["PD", "Tremor", "PD", "tremor", "PD"]}
    )
    assert from_text(terms, sentences)[["name", "stated"]].to_numpy().tolist() == [
        ["Parkinson's disease", ""],
        ["Tremor", "a shaking of the limbs"],
        ["Peritoneal dialysis", "a way to clean the blood"],
        ["tremor", ""],
        ["PD", ""],
    ]
