import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data import definitions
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
    ("alpha-synuclein", "β-synuclein"),
    ("μg", "mug"),
    ("Mg", "mg"),
    ("mM", "mm"),
    ("type II diabetes", "type 1 diabetes"),
    ("IL 1 2", "IL-12"),
    ("over time", "overtime"),
    ("in fusion", "infusion"),
    ("factor VIII", "factor VII"),
    ("polo stick", "pool stick"),
    ("haem", "hem"),
    ("Å", "a"),
    ("hives", "hive"),
    ("four", "for"),
    ("timbre", "timber"),
    ("filling", "filing"),
    ("poet", "pet"),
    ("prise", "prize"),
    ("résumé", "resume"),
    ("мой", "мои"),
    ("infarction", "infraction"),
    ("desserts", "deserts"),
    ("amine", "ammine"),
    ("heptanal", "heptanol"),
    ("methylbenzene", "ethylbenzene"),
    ("hypokalaemia", "hyperkalemia"),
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
    ("randomised controlled trials", "Randomized controlled trial"),
    ("behavioural therapy", "behavioral therapy"),
    ("tumours", "tumor"),
    ("haemoglobin", "hemoglobin"),
    ("leukaemia", "leukemia"),
    ("faecal microbiota", "fecal microbiota"),
    ("oesophagus", "esophagus"),
    ("fœtus", "fetus"),
    ("nerve fibres", "nerve fiber"),
    ("signalling", "signaling"),
    ("sulphate", "sulfate"),
    ("Ménière's disease", "Meniere disease"),
    ("Sjo\u0308gren syndrome", "Sjögren’s syndrome"),
    ("alpha-synuclein", "α-synuclein"),
    ("TNFα", "TNF-alpha"),
    ("β blockers", "beta-blocker"),
    ("CO₂", "CO2"),
    ("type II diabetes", "Type 2 diabetes"),
    ("health care", "healthcare"),
    ("data sets", "dataset"),
    ("IL 6", "IL6"),
]


@pytest.mark.parametrize(("one", "other"), NEAR_MISSES)
def test_no_definition_beats_that_of_another_term(one, other):
    assert guarded([one], [other]) == guarded([other], [one]) == {}


@pytest.mark.parametrize(("one", "other"), VARIANTS)
def test_other_ways_of_writing_a_term_are_forgiven(one, other):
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
    assert guarded(["synapses"], ["synapsis", "synapse"]) == {"synapses": "synapse"}


def test_a_slip_is_mended_in_a_word_that_is_no_word():
    headwords = ["hippocampus", "synaptic cleft", "neuron"]
    assert guarded(["hipocampus", "synpatic clefts", "Hippoccampus", "nueron", "hippocampos"], headwords) == {
        "hipocampus": "hippocampus",
        "synpatic clefts": "synaptic cleft",
        "Hippoccampus": "hippocampus",
    }


def test_a_slip_is_left_if_the_glossary_has_the_word_or_two_mendings():
    assert guarded(["hipocampus"], ["hippocampus", "Hipocampus bay"]) == {}
    assert guarded(["hipocampus"], ["hippocampus", "hipoccampus"]) == {}


@pytest.mark.real_data
def test_no_training_mention_of_detech_finds_another_concept():
    mentions = definitions._detech("Mentions*", "train")
    meant = mentions.groupby("mention")["concept"].agg(set)
    found = guarded(meant.index, mentions["concept"].unique().tolist())
    assert {"behaviour", "alpha-synuclein", "bacteria"} <= found.keys()
    others = {headword for term, headword in found.items() if headword not in meant[term]}
    assert others == {"Microbe"}  # for "microbes", which is labelled Microorganism


@given(st.lists(st.text("aAsS-' +1éβ", min_size=1), min_size=1))
def test_every_headword_finds_itself(headwords):
    assert guarded(headwords, headwords) == {headword: headword for headword in headwords}


def test_exact_ignores_case_alone():
    found = exact(["Stroke", "Java", "JAVA", "strokes"], ["Java", "java", "stroke"])
    assert found == {"Stroke": "stroke", "Java": "Java", "JAVA": "java"}


def test_thefuzz_makes_the_wrong_matches_and_skips_what_it_cannot_compare(caplog):
    found = fuzzy(["C++", "network", "++"], ["C#", "recurrent neural network"])
    assert found == {"C++": ("C#", 100), "network": ("recurrent neural network", 90)}
    assert not caplog.records
