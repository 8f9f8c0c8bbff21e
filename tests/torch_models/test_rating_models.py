"""The models of readability and of difficulty, on made-up ratings."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainlab.data.difficulty import Rated
from plainlab.errors import PlainlabError
from plainlab.pretrained import layers
from plainlab.pretrained.difficulty import train_difficulty
from plainlab.pretrained.readability import train_readability
from plainlab.storage import home

EASY = ["dog", "water", "house", "bread", "tree", "hand", "milk", "road", "cold rain", "red car"]
HARD = ["syncope", "erythema", "plasmid", "albedo", "dysbiosis", "ligase", "EEG", "PCR", "atrial flutter"]
FRAMES = ["We saw the {} today.", "The {} was there.", "They talked about the {} for a long time."]
PLAIN, DENSE = "We saw the cat today.", "They talked about the thromboembolism for a long time."


def made_up(easy, hard):
    """Rare terms are hard, and more so in the last frame."""
    rows = [
        (frame.format(term), term, (hard if term in HARD else easy) * (1.2 if frame == FRAMES[-1] else 1))
        for term, frame in product(EASY + HARD, FRAMES)
    ]
    table = pd.DataFrame(rows, columns=["source", "term", "rating"])
    return Rated(table, table[:0], table[:0])


@pytest.fixture(scope="module")
def reader():
    return train_readability(made_up(2, 5), "workshop")


@pytest.fixture(scope="module")
def rater():
    return train_difficulty(made_up(0.1, 0.7), "workshop")


def test_unseen_sentences_are_rated_as_their_kind_was(reader):
    assert reader.rate([PLAIN, DENSE]) == pytest.approx([2, 6], abs=0.8)


def test_an_abstract_is_the_mean_of_its_sentences_by_their_words(reader):
    plain, dense, both = reader.rate([PLAIN, DENSE, f"{PLAIN} {DENSE}"])
    assert both == pytest.approx((5 * plain + 9 * dense) / 14, abs=1e-4)


def test_a_blank_text_has_no_rating_and_shifts_no_other(reader):
    np.testing.assert_allclose(reader.rate(["", PLAIN, " ... "]), [np.nan, *reader.rate([PLAIN]), np.nan])
    assert np.isnan(reader.rate([""])).all()


def test_a_sentence_far_beyond_the_training_data_stays_hard(reader):
    assert reader.rate(["Glucocorticoid thromboembolic neuroinflammation, " * 300])[0] > 4.5


def test_unseen_terms_of_any_length_and_abbreviations_are_rated(rater):
    easy, hard = ["cat", "big old house"], ["thromboembolism", "LSTM", "paroxysmal nocturnal haemoglobinuria"]
    ratings = rater.rate(easy + hard, [FRAMES[0].format(term) for term in easy + hard])
    assert ratings[:2].max() < 0.35
    assert ratings[2:].min() > 0.5


def test_the_sentence_counts_and_may_be_missing(rater):
    sources = [FRAMES[0].format("ligase"), FRAMES[-1].format("ligase"), "", "Two ligases were there."]
    first, last, blank, absent = rater.rate(["ligase"] * 4, sources)
    assert first < blank < last
    assert absent == pytest.approx(blank, abs=1e-5)


def test_a_term_without_a_word_has_no_rating(rater):
    assert np.isnan(rater.rate(["%", "C++", ""], ["5%", "In C++ (", "dog"])).tolist() == [True, False, True]
    assert rater.rate([], []).tolist() == []


@settings(max_examples=20)
@given(st.text(), st.text())
def test_any_text_is_rated_in_range_and_leaves_its_neighbour_alone(reader, rater, term, rest):
    source = f"{rest} {term} [SEP] <b>"
    own, beside = reader.rate([source, PLAIN])
    assert 2 <= own <= 6
    assert beside == pytest.approx(reader.rate([PLAIN])[0], abs=1e-3)
    own, beside = rater.rate([term, "cat"], [source, PLAIN])
    assert 0.1 <= own <= 0.84 or not any(map(str.isalnum, term))
    assert beside == pytest.approx(rater.rate(["cat"], [PLAIN])[0], abs=1e-3)


def test_training_again_reads_the_cache_and_other_ratings_do_not(reader, monkeypatch):
    assert train_readability(made_up(5, 2), "workshop").rate([PLAIN])[0] > 4
    monkeypatch.setattr(layers, "_load", None)
    again = train_readability(made_up(2, 5), "workshop")
    assert all(np.array_equal(again.arrays[name], array) for name, array in reader.arrays.items())


def test_a_long_list_is_cached_with_each_vector_in_its_place(monkeypatch):
    texts = [DENSE, "dog", DENSE, PLAIN]
    expected = np.vstack([layers.vectors([text], (layers.SMALL,)) for text in texts])
    monkeypatch.setattr(layers, "WORTH_CACHING", 0)
    np.testing.assert_allclose(layers.vectors(texts, (layers.SMALL,)), expected, atol=1e-5)
    assert list(home().glob("cache/layer-vectors-*/vectors.npy"))


def test_wrong_arguments_are_refused(reader, rater):
    with pytest.raises(PlainlabError, match="list of texts"):
        reader.rate(PLAIN)
    with pytest.raises(PlainlabError, match="1 sources for 2 examples"):
        rater.rate(["cat", "dog"], [PLAIN])
    for train in train_readability, train_difficulty:
        with pytest.raises(PlainlabError, match="Did you mean 'full'"):
            train(made_up(0, 1), "ful")
