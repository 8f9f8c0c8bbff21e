from random import Random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab import corruptions, guards
from plainlab.data import sample

PAIRS = sample.sentences()


@given(st.integers(0, 1000))
def test_each_twin_has_its_own_fault_and_keeps_other_references(seed):
    for twin in corruptions.twins(PAIRS.sample(4, random_state=seed), corruptions.TESTED, seed).itertuples():
        assert twin.corrupted != twin.clean and twin.references and twin.clean not in twin.references
        faults = guards.faults(twin.clean, twin.corrupted)
        assert ("negation changed" in faults) == (twin.kind == "negation") or twin.kind in (
            "copy",
            "empty",
            "spelling",
        )
        if twin.kind == "number":
            assert sum(a != b for a, b in zip(twin.clean, twin.corrupted, strict=True)) == 1


@pytest.mark.parametrize(
    ("kind", "text", "twin"),
    [
        ("grammar", "Dogs are good.", "Dogs is good."),
        ("negation", "It is good.", "It is not good."),
        ("negation", "It is not good.", "It is good."),
        ("negation", "No dog is good.", "No dog is good."),
        ("spelling", "It is awful.", "It is awufl."),
        ("name", "It is in Paris.", "It is in Paris."),
        ("number", "We saw 12 cats.", "We saw 12 cats."),
    ],
)
def test_examples(kind, text, twin):
    assert corruptions.TESTED[kind]("A source.", text, Random(0)) == twin


def test_no_kind_is_both_taught_and_tested_and_a_lone_reference_has_no_twin():
    assert not set(corruptions.TAUGHT.values()) & set(corruptions.TESTED.values())
    lone = pd.DataFrame({"id": ["1"], "source": ["It is efficacious."], "references": [["It is good."]]})
    assert corruptions.twins(lone, corruptions.TESTED).empty
