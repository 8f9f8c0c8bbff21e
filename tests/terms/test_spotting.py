from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.terms import spotting
from plainlab.terms.words import apart, words


def texts(sentence, spans):
    return [sentence[start:end] for start, end in spans]


def test_words_keep_their_inner_marks():
    text = "Ménière's IL-6 rose 4.1% (in C++)."
    assert texts(text, words(text)) == [
        "Ménière",
        "'s",
        "IL-6",
        "rose",
        "4.1",
        "%",
        "(",
        "in",
        "C++",
        ")",
        ".",
    ]


def test_the_earlier_of_two_overlapping_spans_is_kept():
    assert apart([(5, 9), (0, 6), (0, 5), (8, 12)]) == [(0, 5), (5, 9)]


@pytest.mark.parametrize(
    ("sentence", "terms"),
    [
        ("Warfarin prevents stroke in atrial fibrillation.", ["Warfarin", "stroke", "atrial fibrillation"]),
        ("We trained a recurrent neural network (RNN) in C++.", ["recurrent neural network", "RNN", "C++"]),
        ("Thawing exposes organic carbon.", ["Thawing", "organic carbon"]),
        ("It improved quality of life (QoL).", ["quality of life", "QoL"]),
        ("This approach is a good way to help people.", []),
        ("", []),
        ("12 + 30 = 42", []),
        ("血压很高。", []),
    ],
)
def test_rules(sentence, terms):
    assert texts(sentence, spotting.by_rules([sentence])[0]) == terms


def test_readers_get_no_generic_mentions_and_each_form_apart():
    sentence = "It is an algorithm for hidden Markov models (HMMs) and part of speech tagging of sonnets."
    tagged = ["It", "algorithm", "hidden Markov models (HMMs)", "part of speech tagging"]
    spans = [(sentence.index(term), sentence.index(term) + len(term), False) for term in tagged]
    (kept,) = spotting.for_readers([sentence], [spans])
    assert texts(sentence, kept) == ["hidden Markov models", "HMMs", "part of speech tagging", "sonnets"]


@given(st.lists(st.text(max_size=3) | st.sampled_from([" ", "(RR)", "risk ratio ", "enzymes"])).map("".join))
def test_terms_are_ordered_apart_and_trimmed(sentence):
    (spans,) = spotting.by_rules([sentence])
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert all(term and term == term.strip() for term in texts(sentence, spans))
