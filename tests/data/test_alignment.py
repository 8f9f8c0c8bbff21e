import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data import simplification
from plainlab.data.alignment import align, sentence_data, whole_sentences
from plainlab.data.splits import Splits, flatten
from plainlab.text import match_key


def pairs(*rows):
    return pd.DataFrame(
        [(f"d{n}", a, [b]) for n, (a, b) in enumerate(rows)], columns=["id", "source", "references"]
    )


def test_no_sentence_ends_inside_brackets_that_close():
    assert whole_sentences("It works (See below. Really). So it does.") == [
        "It works (See below. Really).",
        "So it does.",
    ]
    assert whole_sentences("It works (mostly. So it does.") == ["It works (mostly.", "So it does."]


@given(st.lists(st.sampled_from(["It works.", "(", ")", "[A.", "So].", "\n\n", "é"])).map(" ".join))
def test_splitting_loses_nothing(text):
    assert " ".join(whole_sentences(text)).split() == text.split()


def test_a_simple_sentence_goes_to_its_source_and_a_new_one_nowhere():
    source = "We searched four databases. Aspirin reduced pain and fever in adults."
    rows = align(
        pairs((source, "Why this matters. Aspirin reduced pain. Aspirin reduced fever."), ("", "Lost."))
    )
    assert list(rows["references"]) == [[], ["Aspirin reduced pain. Aspirin reduced fever."]]
    assert rows[["place", "count"]].to_numpy().tolist() == [[0, 2], [1, 2]]


def test_a_sentence_of_a_held_out_document_is_not_trained_on():
    train = pairs(("Pain fell a lot. Sleep got better.", "Pain fell. Sleep got good."))
    held = pairs(("Mood rose. PAIN fell a lot!", "Mood rose."))
    data, aligned = sentence_data(
        {"documents": Splits("user", held, train, pairs(("Cats purr.", "Cats purr.")))}
    )
    assert list(data.train["source"]) == list(aligned["source"]) == ["Sleep got better."]


@pytest.mark.real_data
def test_no_held_out_cochrane_sentence_is_trained_on():
    levels = {level: simplification.scientific("full", level) for level in ("sentences", "documents")}
    data, aligned = sentence_data(levels)
    held = [pair for each in levels.values() for part in (each.valid, each.test) for pair in flatten(part)]
    taken = {match_key(sentence) for pair in held for text in pair for sentence in whole_sentences(text)} - {
        ""
    }
    trained = [*aligned["source"], *(text for pair in flatten(data.train) for text in pair)]
    assert len(trained) > 25_000 and taken.isdisjoint(map(match_key, trained))
