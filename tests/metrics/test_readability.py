import subprocess
import sys

import numpy as np
import pytest

from plainlab.errors import PlainlabError
from plainlab.metrics.readability import fkgl, grades, textstat_fkgl


def test_the_formula_by_hand():
    assert fkgl(["The cat sat on the mat."]) == pytest.approx(0.39 * 6 + 11.8 - 15.59)
    assert fkgl(["The doctor came."]) == pytest.approx(0.39 * 3 + 11.8 * 4 / 3 - 15.59)


def test_short_sentences_count_for_us_and_not_for_textstat():
    text = "It hurts. Take two. Call us."
    assert fkgl([text]) == pytest.approx(0.39 * 2 + 11.8 - 15.59)
    assert textstat_fkgl(text) == -1.5


def test_counts_are_pooled_and_no_sentence_spans_two_texts():
    assert fkgl(["cats sit", "", "dogs run and bark"]) == pytest.approx(0.39 * 3 + 11.8 - 15.59)


def test_punctuation_is_no_word():
    assert fkgl(["take it daily , please . call us ."]) == fkgl(["Take it daily, please. Call us."])


def test_unknown_words_get_a_grade_and_no_words_get_none():
    known, *blank = grades(["Remdesivir lowered IL-6 in 2021.", "", " ... "])
    assert 0 < known < 15
    assert np.isnan(blank).all()


def test_a_bare_string_is_refused():
    with pytest.raises(PlainlabError, match="list of texts"):
        fkgl("It hurts.")


def test_scoring_uses_no_network_and_warns_of_nothing():
    program = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
from plainlab.metrics.scores import score_simplification
print(len(score_simplification("user", ["It hurts a lot."], {"mine": ["It hurts."]}, [["It hurts."]])))
"""
    result = subprocess.run([sys.executable, "-W", "always", "-c", program], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("24\n", "")
