import pandas as pd
import pytest

from plainlab.data.difficulty import complex_terms
from plainlab.terms.difficulty import EASY_UP_TO, MEDIUM_UP_TO, baselines, by_rating, with_difficulty


def test_the_limits_belong_to_the_easier_side():
    assert list(map(by_rating, [0, 0.3, 0.31, 0.4, 0.41, 1, float("nan")])) == list("eemmddd")


def test_ratings_fill_only_the_blanks():
    terms = pd.DataFrame({"term": ["water", "syncope", "dog"], "difficulty": ["", "", "m"]}, index=[5, 3, 1])
    assert with_difficulty(terms, [0.9, 0.1, 0.1])["difficulty"].tolist() == ["d", "e", "m"]


def test_both_baselines_rise_with_difficulty():
    found = baselines(["dog", "thromboembolism"])
    assert found["length"] == [3, 15]
    assert found["word_frequency"][0] < found["word_frequency"][1]


@pytest.mark.real_data
def test_the_limits_are_the_median_and_upper_quartile_of_the_training_ratings():
    assert complex_terms().train["rating"].quantile([0.5, 0.75]).round(1).tolist() == [
        EASY_UP_TO,
        MEDIUM_UP_TO,
    ]
