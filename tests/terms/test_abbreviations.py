import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.terms import abbreviations


def found(text):
    return [(text[slice(*short)], long and text[slice(*long)]) for short, long in abbreviations.find(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We pooled 11 randomised controlled trials (RCTs).", {"RCTs": "randomised controlled trials"}),
        ("It was low (hazard ratio [HR] 0.6).", {"HR": "hazard ratio"}),
        ("We used MRI (magnetic resonance imaging) twice.", {"MRI": "magnetic resonance imaging"}),
        ("RR = risk ratio, MD = mean difference.", {"RR": "risk ratio", "MD": "mean difference"}),
        ("PCR stands for polymerase chain reaction.", {"PCR": "polymerase chain reaction"}),
        ("They had a nap under electroencephalography (EEG).", {"EEG": "electroencephalography"}),
        ("It improved their quality of life (QoL).", {"QoL": "quality of life"}),
        ("We measured interleukin-6 (IL-6).", {"IL-6": "interleukin-6"}),
        ("Try non-negative matrix factorisation (NMF).", {"NMF": "non-negative matrix factorisation"}),
        ("It shows 30 frames per second (fps).", {"fps": "frames per second"}),
        ("Their body\u00a0mass\nindex (BMI) fell.", {"BMI": "body mass index"}),
        ("Une électrocardiographie (ÉCG) a suivi.", {"ÉCG": "électrocardiographie"}),
        ("A Support Vector Machine won, as an SVM often does.", {"SVM": "Support Vector Machine"}),
        ("Cardiac patients received CPR.", {}),
        (
            "Chronic pain in infants (CPI) is rare. The consumer price index is CPI.",
            {"CPI": "Chronic pain in infants"},
        ),
        ("Clinical improvement was slow, with a wide CI.", {}),
        ("The drug (Pfizer) was given to children (Table 2) at home (UK).", {}),
        ("We saw a big mean increase. BMI was not recorded.", {}),
    ],
)
def test_expansions(text, expected):
    assert abbreviations.expansions(text) == expected


def test_finds_abbreviations_that_are_not_spelt_out():
    text = "RESULTS: In phase III, a CNN-based test of SARS-CoV-2 mRNA beat 3D scans."
    assert found(text) == [("CNN", None), ("SARS-CoV-2", None), ("mRNA", None), ("3D", None)]


def test_the_baseline_knows_only_capitals_and_plain_initials():
    text = "risk ratio (RR), quality of life (QoL), DNA"
    assert abbreviations.by_initials(text) == [((12, 14), (0, 10)), ((40, 43), None)]


def test_spans_are_offsets_into_the_text_as_given():
    assert abbreviations.find("  risk ratio (RR)") == [((14, 16), (2, 12))]


@pytest.mark.parametrize("text", ["", " \n", "()", "A" * 50_000, "(" * 50_000, "血压很高。"], ids=range(6))
def test_odd_texts_have_none(text):
    assert abbreviations.find(text) == []


@given(st.lists(st.sampled_from([*"()[]=:,.- \nİß2", "RR", "risk ", "ratio", "of", "Rs", "rr"])).map("".join))
def test_forms_lie_in_the_text_and_apart(text):
    for short, long in abbreviations.find(text):
        assert 0 <= short[0] < short[1] <= len(text)
        assert (
            long is None or 0 <= long[0] < long[1] <= short[0] or short[1] <= long[0] < long[1] <= len(text)
        )
