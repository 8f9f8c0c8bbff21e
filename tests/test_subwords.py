from functools import cache

import numpy as np
import pytest
from eight_pairs import splits
from hypothesis import example, given
from hypothesis import strategies as st

from plainlab.data import spelling, toy
from plainlab.errors import PlainlabError
from plainlab.seq2seq.recipe import Recipe, Search
from plainlab.seq2seq.subwords import TAGS, Subwords
from plainlab.seq2seq.tasks import Task, damaged, epoch, token_batches
from plainlab.seq2seq.vocabulary import END, UNKNOWN


@cache
def subwords(case_marks=True):
    return Subwords.fit([*toy.pairs(200)["references"].str[0], *["na7a na7a"] * 9], 300, case_marks)


@given(st.text() | st.text("^_▁ aAßẞİıǅΣ'\"7"), st.booleans())
@example("Xaa'oo na7a ''Ta'' 1,250.5 ሰላም ለዓለም። 😀", True)
@example('x^2 ^ a ^A ^^ ^_ ▁ <tag4> <unk> </s> DNA McDonald İzmir "Éire"', True)
def test_nothing_is_lost_and_no_text_is_read_as_control(text, case_marks):
    tokens = subwords(case_marks).encode(text)
    assert subwords(case_marks).decode(tokens) == spelling.normalise(text)
    assert all(token >= TAGS.stop for token in tokens)


def test_a_capital_costs_one_mark_and_a_digit_can_be_a_letter():
    assert [subwords().words[token] for token in subwords().encode("The farmer, the Farmer")] == [
        *("▁^", "▁the", "▁farmer", "<0x2C>", "▁the", "▁^", "▁farmer")
    ]
    assert any("a7" in piece or "7a" in piece for piece in subwords().words)


def test_too_few_subwords_for_the_alphabet_are_refused():
    with pytest.raises(PlainlabError, match="7 different characters"):
        Subwords.fit(["abc def"], 5)
    assert Subwords.fit(["abc def"], 7).decode(Subwords.fit(["abc def"], 7).encode("fed")) == "fed"


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)), min_size=1), st.integers(1, 200))
def test_token_batches_hold_each_pair_once_and_keep_to_their_size(lengths, tokens):
    examples = [([5] * source, [5] * target) for source, target in lengths]
    batches = token_batches(examples, tokens, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(examples)))
    assert all(0 < np.array(lengths)[batch].sum() / 2 <= tokens + 40 for batch in batches)


def test_an_epoch_passes_over_each_task_as_often_as_asked():
    tasks = [
        (Task(splits(), passes=passes), [([mark], [n]) for n in range(10)])
        for mark, passes in [(1, 2.5), (2, 0.3)]
    ]
    first, again, second = (epoch(tasks, 50, Recipe(9, 2, batch_tokens=4), True, n) for n in (1, 1, 2))
    marks = [source[0] for batch in first for source, _ in batch]
    assert (marks.count(1), marks.count(2)) == (25, 3)
    assert first == again != second


def test_damage_leaves_gaps_in_the_source_and_keeps_both_endings():
    source, target = damaged(([9, TAGS[1]], [*range(300, 330), END]), 400, np.random.default_rng(0))
    assert (source[-1], target[-1], len(target)) == (TAGS[1], END, 31)
    assert UNKNOWN in source and UNKNOWN not in target and set(source[:-1]) - {UNKNOWN} < set(target)


def test_impossible_settings_are_refused():
    with pytest.raises(PlainlabError, match="beam must be a whole number from 1, not 0"):
        Search(beam=0)
    with pytest.raises(PlainlabError, match="warm_up must be from 0 to 1, not 4000"):
        Recipe(9, 1, warm_up=4000)
