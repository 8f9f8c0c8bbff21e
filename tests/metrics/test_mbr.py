from statistics import mean

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from plainlab.errors import PlainlabError
from plainlab.mbr import UTILITIES, choose, expected_utilities
from plainlab.metrics.sari import sari

SOURCE = "Ingest it once every day."
PLAIN = {
    "sari": lambda output, reference: sari([SOURCE], [output], [[reference]]).sari,
    "chrf": lambda output, reference: sacrebleu.sentence_chrf(output, [reference]).score,
    "bleu": lambda output, reference: sacrebleu.sentence_bleu(output, [reference]).score,
}
text = st.lists(st.sampled_from(["Take", "it", "every", "day."]), min_size=1, max_size=5).map(" ".join)
each_utility = pytest.mark.parametrize("utility", UTILITIES)


@each_utility
@given(candidates=st.lists(text, min_size=2, max_size=4))
def test_utilities_equal_scoring_every_pair_afresh(utility, candidates):
    expected = [
        mean(PLAIN[utility](one, other) for other in candidates[:place] + candidates[place + 1 :])
        for place, one in enumerate(candidates)
    ]
    assert expected_utilities(SOURCE, candidates, utility) == pytest.approx(expected)
    best = max(PLAIN[utility](candidates[0], other) for other in candidates[1:])
    assert expected_utilities(SOURCE, candidates, utility, over="max")[0] == pytest.approx(best)


@each_utility
@pytest.mark.parametrize(
    ("candidates", "chosen"),
    [
        (["", "Take it daily.", "Take it daily.", "Take it."], 1),
        (["Take it.", "Take it daily.", "Take it daily."], 1),
        (["Take it."], 0),
        (["", "", " ", "...", "xyz"], 4),
        (["", "abc", "xyz"], 1),
        (["", ""], 0),
    ],
)
def test_duplicates_vote_ties_go_to_the_first_and_empty_ones_lose(utility, candidates, chosen):
    assert choose(SOURCE, candidates, utility) == chosen


@pytest.mark.parametrize(
    ("candidates", "utility", "message"),
    [
        ([], "sari", "no candidates"),
        ("Take it.", "sari", "must be a list"),
        (["a"], "blue", "Unknown utility"),
    ],
)
def test_faulty_input_is_refused(candidates, utility, message):
    with pytest.raises(PlainlabError, match=message):
        choose(SOURCE, candidates, utility)
