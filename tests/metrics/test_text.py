import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.text import match_key, plain_spaces, sentences


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It hurts. Take two. Call us.", 3),
        ("The mean dose was 2.5 mg per day in adults.", 1),
        ("Patients in the U.S. were seen by Dr. Lee every week.", 1),
        ("wing in a slipstream . an experimental study was made . it agrees .", 3),
        ("it hurts. take two. call us", 3),
        ("patients in the u.s. were seen by dr . lee .", 1),
        ("They live in the U.S. The trial ran there.", 2),
        ("J. R. Smith et al. (2020) gave vitamin D. It helped.", 2),
        ("See Fig. 3 and No. 4, e.g. The Hague.", 1),
        ("The answer was no. Nobody came.", 2),
        ("It ended in 2021. 28 people stayed. mRNA levels fell.", 3),
        ('She said "Stop." He did! Why? Nobody knows...', 4),
        ("E. coli grows fast.", 1),
        ("1. Take a pill. 2. Drink water.", 2),
        ("A line\nthat wraps.\n\nA title\n\nMore text", 3),
        ("", 0),
        (" \n ", 0),
    ],
)
def test_sentence_counts(text, count):
    assert len(sentences(text)) == count


def test_a_sentence_keeps_its_closing_marks():
    assert sentences('He said "No." (It was late.) We left.') == [
        'He said "No."',
        "(It was late.)",
        "We left.",
    ]


@given(st.text("aB1 .!?\"')\n", max_size=40))
def test_splitting_loses_nothing_but_spaces(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


def test_spaces_of_every_kind_become_plain():
    assert plain_spaces("\ufeff a\u00a0b\u2028c\t\nd\u200be ") == "a b c de"


def test_match_key_ignores_case_punctuation_and_spacing():
    assert match_key("Islam 's  holiest-city .") == match_key("ISLAM’S holiest city") == "islamsholiestcity"
    assert match_key("Me\u0301nie\u0300re") == match_key("Ménière")


def test_match_key_keeps_digits_and_vowel_signs():
    assert match_key("de7es") != match_key("dees")
    assert match_key("कम") != match_key("काम")
