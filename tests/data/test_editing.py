import pandas as pd
import pytest

from plainlab.data import benchmarks, editing
from plainlab.data.splits import flatten, has_near_copy
from plainlab.text import match_key

SOURCE = "The town, which lies on the river, has approximately 400 inhabitants."
EDIT = "The town lies on the river. It has about 400 inhabitants."


@pytest.mark.parametrize(
    "reference",
    [
        SOURCE.lower(),
        "The town.",
        "The town, which lies on the river, has about",
        "The town lies on the river. It has about 500 inhabitants.",
        "The town does not lie on the river, and has 400 inhabitants.",
        "Many people go there in summer to fish and to swim.",
        "The town (, ) lies on the river, and has 400 inhabitants.",
    ],
)
def test_what_is_no_edit_is_left_out(reference):
    pairs = pd.DataFrame(
        {"id": ["1", "2"], "source": SOURCE, "references": [[reference, EDIT, EDIT], [reference]]}
    )
    assert flatten(editing.edits(pairs)) == [(SOURCE, EDIT)]


def test_a_word_is_often_replaced_only_on_the_evidence_of_several_references():
    pairs = pd.DataFrame({"id": ["1"], "source": SOURCE, "references": [[EDIT] * 6 + ["The town."] * 9]})
    assert editing.often_replaced(pairs) == ["approximately"]
    assert editing.often_replaced(pairs.assign(references=[[EDIT]])) == []


@pytest.mark.real_data
def test_no_sentence_that_is_chosen_on_or_tested_on_is_trained_on():
    data = editing.development()
    train = data["asset"].train
    texts = {match_key(text) for pair in flatten(train) for text in pair}
    assert len(train) > 1600 and train.equals(data["turkcorpus"].train)
    for name, splits in data.items():
        assert splits.test.equals(benchmarks.load(name, "test")) and len(splits.valid) == 300
        for part in splits.valid, splits.test:
            assert texts.isdisjoint(match_key(text) for pair in flatten(part) for text in pair)
            assert not any(has_near_copy(train, part))
