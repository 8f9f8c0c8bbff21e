from itertools import combinations

import pytest

from plainlab.data.difficulty import complex_terms, medreadme
from plainlab.text import match_key

pytestmark = pytest.mark.real_data


def test_medreadme_keeps_its_whole_test_set():
    data = medreadme()
    assert [len(part) for part in data] == [2550, 776, 1140]
    assert data.train["rating"].agg(["min", "max"]).tolist() == [1, 6]


def test_complex_keeps_both_test_sets_and_the_word_null():
    data = complex_terms()
    assert data.test["dataset"].value_counts().to_dict() == {"complex-single": 917, "complex-multi": 184}
    assert any("null" in set(part["term"]) for part in data)
    assert data.train["rating"].between(0, 1).all()
    assert not data.train["source"].str.contains("\t").any()


@pytest.mark.parametrize("load", [medreadme, complex_terms])
def test_no_sentence_is_in_two_splits(load):
    keys = [set(part["source"].map(match_key)) for part in load()]
    assert [first & second for first, second in combinations(keys, 2)] == [set()] * 3
