import numpy as np
import pandas as pd
import pytest

from plainlab.data import definitions
from plainlab.terms import trials
from plainlab.text import match_key

CONCEPTS = {
    "Gut disease": "disease of the gut",
    "Intestinal disorders": "disorder of the intestines",
    "Bowel complaint": "Disease of the gut.",
    "Gut health": "health of the gut",
    "Gut wall": "wall of the gut",
    "Brain disease": "disease of the brain",
    "Lung disease": "disease of the lung",
    "Yoga": "calm stretching",
}


def concepts(count=None):
    frame = pd.DataFrame(list(CONCEPTS.items())[:count], columns=["term", "definition"])
    return frame.assign(snt_id="1", source="")


def test_wrong_candidates_are_the_nearest_that_are_no_synonyms():
    own = trials.among_neighbours(concepts()).query("term == 'Gut disease'")
    assert dict(zip(own["definition"], own["right"], strict=True)) == {
        "disease of the gut": True,
        "health of the gut": False,
        "wall of the gut": False,
        "disease of the brain": False,
        "disease of the lung": False,
    }


def test_synonyms_do_not_fill_up_a_short_list():
    assert trials.among_neighbours(concepts(2))["right"].tolist() == [True, True]


@pytest.mark.parametrize(
    ("scores", "mrr", "first"),
    [([3, 2, 1], 1, 1), ([2, 3, 1], 1 / 2, 0), ([3, 3, 1], 3 / 4, 1 / 2), ([0, 0, 0], 11 / 18, 1 / 3)],
)
def test_a_tie_earns_the_mean_of_its_orders(scores, mrr, first):
    one = pd.DataFrame({"snt_id": "1", "term": "cell", "right": [True, False, False]})
    rows = trials.score_trials("user", one, {"system": np.array(scores)})
    assert dict(zip(rows["metric"], rows["value"], strict=True)) == pytest.approx({"mrr": mrr, "p@1": first})


def test_the_baselines_count_stems_and_follow_the_seed():
    rows = pd.DataFrame({"term": "Gut diseases", "definition": ["a disease of the gut", "gut wall", "yoga"]})
    one, again, other = (trials.baselines(rows, seed) for seed in (0, 0, 1))
    assert one["word-overlap"].tolist() == [1, 0.5, 0]
    assert one["shuffle"].tolist() == again["shuffle"].tolist() != other["shuffle"].tolist()


def test_on_the_sample_each_term_has_a_sentence_and_one_right_candidate_in_any_place():
    name, rows = trials.load("sample")
    terms = rows.groupby("term")
    assert name == "sample-candidates" and (rows["source"] != "").all()
    assert set(terms["right"].sum()) == {1} and set(terms.size()) == {5}
    assert set(terms.cumcount()[rows["right"]]) == {0, 1, 2, 3, 4}


@pytest.mark.real_data
def test_no_test_concept_is_a_training_concept():
    name, rows = trials.load("full")
    training = definitions._detech("Definitions*", "train")["concept"].map(match_key)
    assert name == "detech-candidates" and rows["right"].sum() == rows["term"].nunique() > 100
    assert not rows["term"].map(match_key).isin(training).any()
