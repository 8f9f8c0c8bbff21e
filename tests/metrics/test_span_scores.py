import pandas as pd
import pytest

from plainlab.errors import PlainlabError
from plainlab.metrics.spans import score_abbreviations, score_spans

GOLD = pd.DataFrame({"doc_id": ["a", "a", "b"], "spans": [[(0, 4), (5, 9)], [], [(0, 4), (6, 8)]]})


def test_only_exact_spans_count_and_abstracts_are_resampled():
    outputs = {"some": [[(0, 4), (5, 8)], [(0, 4)], []], "all": list(GOLD["spans"]), "none": [[], [], []]}
    rows = score_spans("toy", outputs, GOLD).set_index(["system", "metric"])
    assert rows.loc["some", "value"].to_dict() == pytest.approx(
        {"f1": 2 / 7, "precision": 1 / 3, "recall": 1 / 4}
    )
    assert rows.loc[("some", "recall"), ["low", "high", "n"]].tolist() == [0, 0.5, 2]
    assert (rows.loc["all", "value"].tolist(), rows.loc["none", "value"].tolist()) == ([1, 1, 1], [0, 0, 0])
    assert rows["signature"].str.contains("match:exact|untyped", regex=False).all()


def test_macro_f1_is_that_of_the_mean_precision_and_the_mean_recall():
    gold = pd.DataFrame({"short": [[(20, 22)]], "long": [[(0, 9), (10, 19)]]})
    found = [[((20, 22), (0, 9)), ((30, 32), (0, 9)), ((40, 42), None), ((50, 52), None)]]
    values = score_abbreviations("toy", {"rules": found}, gold).set_index("metric")["value"]
    assert values[["precision", "recall", "f1"]].tolist() == pytest.approx([5 / 8, 3 / 4, 15 / 22])
    assert values[["f1_short", "f1_long"]].tolist() == pytest.approx([2 / 5, 2 / 3])


def test_a_missing_sentence_is_refused():
    with pytest.raises(PlainlabError, match="2 lists of spans for 3 sentences"):
        score_spans("toy", {"short": [[], []]}, GOLD)
