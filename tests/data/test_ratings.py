import pandas as pd
import pytest

from plainlab.data import benchmarks, ratings, sample
from plainlab.data.splits import has_near_copy
from plainlab.metrics.agreement import tau_measure
from plainlab.metrics.sentence_scores import sentence_scores
from plainlab.text import match_key


def sources(rows):
    return set(rows["source"].map(match_key))


@pytest.mark.real_data
def test_no_test_set_holds_a_source_that_the_rater_learns_from():
    data = ratings.to_learn_from("full")
    assert (len(data.train), len(data.valid)) == (1920, 480) and not sources(data.train) & sources(data.valid)
    tests = [benchmarks.load("asset", "test"), ratings.simplicity_da(), ratings.simpeval_2022()]
    tests = list(map(ratings.unseen, tests))
    assert list(map(len, tests)) == [259, 434, 300]
    assert not any(sources(test) & (sources(data.train) | sources(data.valid)) for test in tests)


@pytest.mark.real_data
def test_simplicity_da_gives_its_published_correlations():
    rows = ratings.simplicity_da()
    values = sentence_scores(*(list(rows[name]) for name in ("source", "output", "references")))
    assert rows["bertscore"].corr(rows["rating"]) == pytest.approx(0.617, abs=1e-3)
    assert values["sari-xu"].corr(rows["rating"]) == pytest.approx(0.359, abs=0.01)
    assert values["bleu"].corr(rows["rating"]) == pytest.approx(0.496, abs=0.03)


@pytest.mark.real_data
def test_simpeval_2022_leaves_out_the_rows_that_are_its_references():
    rows = ratings.simpeval_2022()
    assert ratings.REFERENCE_SYSTEM not in set(rows["system"]) and set(rows["references"].map(len)) == {1}
    measure = tau_measure(rows, pd.DataFrame({"people": rows["rating"]}))
    assert measure.formula(measure.statistics[0].sum(0)) > 0.8


@pytest.mark.real_data
def test_the_easier_sentence_is_the_reference_in_each_file_and_the_test_is_apart():
    data = ratings.reading_levels("full")
    lengths = data.train.assign(
        gain=data.train["source"].str.len() - data.train["references"].str[0].str.len()
    )
    assert (lengths.groupby(["level", "easier_level"])["gain"].mean() > 0).tolist() == [True] * 3
    assert not any(has_near_copy(data.train, data.test))


def test_the_samples_ratings_are_of_no_test_sentence():
    data = ratings.to_learn_from("sample")
    assert not sources(pd.concat([data.train, data.valid])) & sources(
        sample.sentences().query("split == 'test'")
    )
