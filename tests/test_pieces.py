import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab import pieces
from plainlab.batches import epoch_batches, pad
from plainlab.errors import PlainlabError

texts = st.lists(st.sampled_from(["It", "hurts.", "Dr.", "take", "two", "2.5", "\n\n", " ", "(mg)"])).map(
    " ".join
)


def within(words):
    return lambda text: len(text.split()) <= words


def test_breaks_between_sentences_and_packs_them():
    text = "It hurts. Take two. Call us in the morning."
    assert pieces.split(text, within(5)) == ["It hurts. Take two.", "Call us in the morning."]


@given(st.lists(texts), st.integers(1, 6))
def test_every_word_reaches_the_model_in_a_piece_that_fits(sources, limit):
    def echo(batch):
        assert all(0 < len(text.split()) <= limit for text in batch)
        return [(text, False) for text in batch]

    assert pieces.rewrite(sources, within(limit), echo)[0] == [" ".join(text.split()) for text in sources]


def test_what_cannot_be_split_is_refused():
    with pytest.raises(PlainlabError, match="too long for the model"):
        pieces.split("see " + "ACGT" * 50, lambda text: len(text) < 100)
    with pytest.raises(PlainlabError, match="list of texts"):
        pieces.rewrite("one string", within(5), list)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=200), st.integers(1, 4), st.integers(0, 3))
def test_an_epoch_holds_each_pair_once(lengths, size, epoch):
    batches = epoch_batches(lengths, size, 0, epoch)
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert len(batches) == -(-len(lengths) // size)


def test_pad():
    assert pad([[1], [2, 3]], 9, 3).tolist() == [[1, 9, 9], [2, 3, 9]]


def test_ethiopic_word_marks_are_places_to_break():
    assert pieces.split("ሰላም፡ነው።ሰላም፡ነው።", lambda text: len(text) < 9) == ["ሰላም፡ ነው።"] * 2
