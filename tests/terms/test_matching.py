import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.terms.matching import exact, fuzzy, guarded

NEAR_MISSES = [
    ("C++", "C#"),
    ("C++", "C"),
    ("network", "recurrent neural network"),
    ("hypotension", "hypertension"),
    ("AIDS", "aid"),
    ("aids", "aid"),
    ("PD", "Pd"),
    ("ants", "ANT"),
    ("CD4-", "CD4"),
    ("IL-1-2", "IL-12"),
    ("a typical", "atypical"),
    ("species", "specie"),
    ("physics", "physic"),
    ("ammonia", "ammonium"),
    ("vitamin A", "vitamin D"),
    ("α-synuclein", "β-synuclein"),
]
VARIANTS = [
    ("Neural Networks", "neural network"),
    ("NEURAL NETWORK", "neural network"),
    ("dna", "DNA"),
    ("SCFAs", "SCFA"),
    ("therapies", "therapy"),
    ("viruses", "virus"),
    ("diagnoses", "diagnosis"),
    ("bacteria", "bacterium"),
    ("T-cells", "T cell"),
    ("anti-anxiety drug", "antianxiety drug"),
    ("Parkinson’s disease", "Parkinson disease"),
    ("Graves' disease", "Graves disease"),
    ("heart\u00a0attack", "heart attack"),
]


@pytest.mark.parametrize(("one", "other"), NEAR_MISSES)
def test_no_definition_beats_that_of_another_term(one, other):
    assert guarded([one], [other]) == guarded([other], [one]) == {}


@pytest.mark.parametrize(("one", "other"), VARIANTS)
def test_case_plurals_hyphens_and_possessives_are_forgiven(one, other):
    assert guarded([one], [other]) == {one: other}
    assert guarded([other], [one]) == {other: one}


def test_the_nearest_spelling_wins():
    headwords = ["Java", "glass", "java", "glasses"]
    assert guarded(["Java", "java", "Glasses"], headwords) == {
        "Java": "Java",
        "java": "java",
        "Glasses": "glasses",
    }


def test_an_abbreviation_is_not_the_word_that_it_spells():
    assert guarded(["WHO"], ["who", "DNA"]) == {}


def test_the_plural_of_two_headwords_matches_neither():
    assert guarded(["bases"], ["base", "basis"]) == {}


@given(st.lists(st.text("aAsS-' +1", min_size=1), min_size=1))
def test_every_headword_finds_itself(headwords):
    assert guarded(headwords, headwords) == {headword: headword for headword in headwords}


def test_exact_ignores_case_alone():
    found = exact(["Stroke", "Java", "JAVA", "strokes"], ["Java", "java", "stroke"])
    assert found == {"Stroke": "stroke", "Java": "Java", "JAVA": "java"}


def test_thefuzz_makes_the_wrong_matches_and_skips_what_it_cannot_compare(caplog):
    found = fuzzy(["C++", "network", "++"], ["C#", "recurrent neural network"])
    assert found == {"C++": ("C#", 100), "network": ("recurrent neural network", 90)}
    assert not caplog.records
