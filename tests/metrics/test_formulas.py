import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.errors import PlainlabError
from plainlab.metrics.formulas import hardness, is_familiar, readability, words
from plainlab.metrics.readability import grades

PLAIN, HARD = "The cat sat on the mat.", "Anticoagulants attenuate thromboembolic complications."


def test_the_formulas_by_hand():
    row = readability(["The doctor came. He saw a malignant lump."]).iloc[0]
    assert row["flesch"] == pytest.approx(206.835 - 1.015 * 4 - 84.6 * 11 / 8)
    assert row["smog"] == pytest.approx(1.043 * (30 / 2) ** 0.5 + 3.1291)
    assert row["dale_chall"] == pytest.approx(0.1579 * 100 / 8 + 0.0496 * 4 + 3.6365)
    assert readability([PLAIN])["dale_chall"][0] == pytest.approx(0.0496 * 6)


def test_rarity_runs_from_the_commonest_word_to_an_unknown_one():
    assert readability(["the", "zzqxv", "the zzqxv"])["word_rarity"].tolist() == pytest.approx(
        [0.27, 8, 4.135]
    )


def test_only_flesch_falls_as_text_gets_harder():
    rises = readability([PLAIN, HARD]).diff().iloc[1] > 0
    assert rises[~rises].index.tolist() == ["flesch"]
    assert (hardness([PLAIN, HARD]).diff().iloc[1] > 0).all()


def test_an_abbreviation_ends_no_sentence():
    assert readability(["We saw Dr. Lee in May."]).equals(readability(["We saw Dr Lee in May."]))


def test_regular_forms_of_easy_words_are_familiar():
    assert all(map(is_familiar, ["Babies", "running", "liked", "boxes", "doctor's", "2021"]))
    assert not any(map(is_familiar, ["genes", "syncope", "IL6"]))


def test_words_keep_accents_and_apostrophes():
    assert words("Ménière’s IL-6 (n = 3)") == ["Ménière's", "IL", "6", "n", "3"]


@pytest.mark.filterwarnings("error")
def test_a_text_with_no_word_gets_no_value():
    assert readability(["", " ... ", "\n"]).isna().all(axis=None)


@given(st.lists(st.text(), min_size=1, max_size=3))
def test_any_text_gets_its_own_row(texts):
    table = readability(texts)
    np.testing.assert_array_equal(table["fkgl"], grades(texts))
    np.testing.assert_array_equal(table.iloc[-1], readability(texts[-1:]).iloc[0])
    assert not np.isinf(table).any(axis=None)


def test_a_bare_string_is_refused():
    with pytest.raises(PlainlabError, match="list of texts"):
        readability(PLAIN)
