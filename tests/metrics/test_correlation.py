import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from plainlab.errors import PlainlabError
from plainlab.metrics.correlation import score_correlation
from plainlab.metrics.scores import COLUMNS


def scored(values, ratings):
    return score_correlation("toy", {"mine": values}, ratings, "made up").set_index("metric")


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 40)), max_size=30))
def test_both_equal_scipys_with_ties(pairs):
    values, ratings = zip((0, 0), (1, 2), *pairs, strict=True)
    expected = [stats.pearsonr(values, ratings)[0], stats.spearmanr(values, ratings)[0]]
    assert scored(values, ratings)["value"].tolist() == pytest.approx(expected, abs=1e-9)


def test_the_interval_is_near_fishers_and_repeats():
    values, noise = np.random.default_rng(1).normal(size=(2, 400))
    rows = scored(values, values + noise)
    fisher = stats.pearsonr(values, values + noise).confidence_interval()
    assert rows.loc["pearson", ["low", "high"]].tolist() == pytest.approx(list(fisher), abs=0.015)
    assert rows.equals(scored(values, values + noise))


def test_each_column_of_a_table_is_a_system():
    table = pd.DataFrame({"up": [1, 2, 30], "down": [3, 2, 1]}, index=[7, 5, 6])
    rows = score_correlation("toy", table, pd.Series([1, 2, 3]), "made up")
    assert list(rows.columns) == COLUMNS
    assert rows.query("metric == 'spearman'")[["system", "value"]].values.tolist() == [
        ["up", 1],
        ["down", -1],
    ]
    assert rows["signature"].str.startswith("made up|bootstrap:1000|seed:0|plainlab:").all()


def test_an_example_without_a_value_is_not_counted():
    rows = scored([1, np.nan, 2, 3, 4], [2, 9, 4, np.nan, 8])
    assert rows[["value", "n"]].values.tolist() == [[1, 3], [1, 3]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [[0.1, 0.1, 0.1], [np.nan] * 3, [1, np.nan, np.nan]])
def test_values_that_never_vary_have_no_correlation(values):
    assert scored(values, [1, 2, 3])[["value", "low", "high"]].isna().all(axis=None)


def test_unequal_lengths_are_refused_with_both_counts():
    with pytest.raises(PlainlabError, match="2 values of 'mine' for 3 ratings"):
        scored([1, 2], [1, 2, 3])
