import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.metrics.agreement import pearson_measure, preferences, tau_measure
from plainlab.metrics.scores import score_rows


def test_tau_counts_clear_pairs_of_one_source_and_edit_and_a_tie_against():
    rated = pd.DataFrame(
        [
            ("a", "split", [90, 90, 10]),
            ("a", "split", [50, 50, 50]),
            ("a", "split", [55, 55, 90]),  # only one rater puts it above the row before by more than 5
            ("a", "delete", [0, 0, 0]),
            ("b", "split", [0, 0, 0]),
            ("b", "split", [9, 9, 9]),
        ],
        columns=["id", "edit", "raters"],
    )
    assert sorted(preferences(rated)) == [(0, 1), (0, 2), (5, 4)]
    values = pd.DataFrame({"right": [3, 2, 1, 9, 0, 1], "one tie": [3, 3, 1, 9, 0, 1], "flat": 1})
    scores = score_rows("test", list(values), [tau_measure(rated, values)], "measured")
    assert list(scores["value"]) == pytest.approx([1, 1 / 3, -1]) and set(scores["n"]) == {2}


@given(st.integers(0, 1000))
def test_pearson_from_sums_by_source_is_pearson(seed):
    random = np.random.default_rng(seed)
    rated = pd.DataFrame({"id": random.integers(5, size=20), "rating": random.normal(size=20)})
    values = pd.DataFrame({"metric": 90 + random.normal(size=20) + rated["rating"]})
    measure = pearson_measure(rated, values)
    assert measure.formula(measure.statistics[0].sum(0)) == pytest.approx(
        values["metric"].corr(rated["rating"])
    )
