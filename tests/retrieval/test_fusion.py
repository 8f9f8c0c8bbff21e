import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.retrieval.fusion import Pool, Recipe, fuse, rank, standardised
from plainlab.retrieval.lexical import best_rows
from plainlab.retrieval.readable import with_scores

scores = st.lists(st.integers(0, 30), min_size=1, max_size=150).map(np.array)


def pool(likeness=None, **signals):
    size = len(next(iter(signals.values())))
    ids = np.array([chr(ord("a") + at) for at in range(size)])
    alike = dict.fromkeys(signals, np.eye(size) if likeness is None else likeness)
    return Pool("t", "q", ids, {name: np.array(values, float) for name, values in signals.items()}, alike)


@given(scores, st.integers(1, 200))
def test_best_rows_is_the_start_of_a_stable_sort(values, depth):
    assert best_rows(values, depth).tolist() == np.argsort(-values, kind="stable")[:depth].tolist()


@given(scores, st.integers(1, 1000), st.integers(-50, 50))
def test_a_signals_own_scale_does_not_matter(values, factor, shift):
    assert (
        standardised(factor * values + shift) == pytest.approx(standardised(values))
        or np.ptp(np.sort(values)[-100:]) == 0
    )


def test_only_the_best_hundred_set_the_scale():
    best = np.repeat([1.0, 3.0], 50)
    assert standardised(np.append(best, -7))[[0, 99, 100]].tolist() == [-1, 1, -9]


def test_fusion_is_a_weighted_mean():
    first, second = fuse(pool(words=[30, 10], meaning=[0.1, 0.2]), Recipe({"words": 3, "meaning": 1}))
    assert first - second == pytest.approx(1)


def test_one_word_shared_by_accident_does_not_outvote_meaning():
    meaning = np.append([0.5, 0.7], np.linspace(0.1, 0.5, 98))
    scores = fuse(pool(words=[5] + [0] * 99, meaning=meaning), Recipe({"words": 1, "meaning": 1}))
    assert scores.argmax() == 1


@given(st.integers(2, 16))
def test_a_clear_answer_among_few_candidates_outlasts_its_grade(size):
    (hits,) = rank([pool(meaning=[0.9] + [0.1] * (size - 1))], {"any": Recipe({"meaning": 1})}, 100).values()
    scored = with_scores(hits.assign(fkgl=[25] + [6] * (size - 1), has_abstract=True))
    assert scored["comb_score"].tolist() == [1] + [0] * (size - 1)


def test_feedback_lifts_what_is_like_the_first_hit():
    likeness = np.eye(4)
    likeness[0, 3] = likeness[3, 0] = 0.9
    recipes = {"plain": Recipe({"words": 1}), "feedback": Recipe({"words": 1}, 1)}
    found = rank([pool(likeness, words=[9, 2, 1, 0])], recipes, 3)
    assert ["".join(hits["doc_id"]) for hits in found.values()] == ["abc", "adb"]


def test_a_single_candidate_has_a_score():
    assert fuse(pool(words=[4]), Recipe({"words": 1}, 1)) == pytest.approx([np.log(100)])
