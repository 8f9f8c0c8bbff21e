import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.terms.choice import by_bleu, pairwise_bleu, preprocess


def test_preprocess():
    assert preprocess("The Cells, which are dividing\u00a0quickly!") == "cell divid quickli"


def test_texts_that_differ_in_preprocessing_alone_score_100():
    table = pairwise_bleu(["Dividing cells.", "the divided cell", "a bank"])
    assert table.ravel().tolist() == pytest.approx([0, 100, 0, 100, 0, 0, 0, 0, 0])


def test_the_candidate_that_the_others_agree_with_wins():
    central = "a blood clot that blocks a brain artery"
    assert by_bleu(["a swim", "a blood clot in the head", central, "a blocked brain artery"]) == central


@pytest.mark.parametrize(
    "candidates", [["a style of swimming", "a blow"], ["it is a blow", "a blow"], ["a blow"]]
)
def test_a_tie_goes_to_the_shorter(candidates):
    assert by_bleu(candidates) == by_bleu(candidates[::-1]) == "a blow"


@given(
    st.lists(st.lists(st.sampled_from(["cell", "wall", "the", "."])).map(" ".join), min_size=1, max_size=5)
)
def test_the_order_of_candidates_matters_only_between_equal_lengths(candidates):
    assert len(by_bleu(candidates)) == len(by_bleu(candidates[::-1]))
