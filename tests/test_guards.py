import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.guards import defects, faults, overstates, without_asides

SOURCE = "Aspirin may not reduce pain in 40 adults."


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Aspirin might not lower pain in forty people.", []),
        ("Aspirin may not reduce pain in 400 adults.", ["a new number"]),
        ("Aspirin may not reduce pain in 40 randomised adults.", ["a new claim"]),
        ("Aspirin may reduce pain in 40 adults.", ["negation changed"]),
        ("Aspirin doesn’t reduce pain in 40 adults.", ["doubt lost"]),
        ("", ["negation changed", "doubt lost"]),
    ],
)
def test_each_fault_is_named(output, expected):
    assert faults(SOURCE, output) == expected


@given(st.text() | st.lists(st.sampled_from([*SOURCE.split(), "2.5", "(", "one"])).map(" ".join))
def test_a_copy_has_no_fault(text):
    assert faults(text, text) == defects(text, text) == []


def test_one_of_two_negations_or_doubts_is_not_enough():
    assert faults("We saw no benefit and no harm.", "We saw benefit and no harm.") == ["negation changed"]
    assert faults("It may help and may harm.", "It may help and harm.") == ["doubt lost"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pain fell (risk ratio (RR) 0.5 [0.3 to 0.8]) in trials[1].", "Pain fell in trials."),
        ("Serum 25(OH)D rose (n = 4).", "Serum 25(OH)D rose."),
        ("Pain fell (but not significantly (P = 0.2)).", "Pain fell (but not significantly (P = 0.2))."),
        ("Pain fell (the cause is unclear).", "Pain fell (the cause is unclear)."),
        ("(All in brackets.)", "(All in brackets.)"),
        ("Pain fell (never closed.", "Pain fell (never closed."),
    ],
)
def test_only_asides_are_dropped(text, expected):
    assert without_asides(text) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("The large town (on the coast) has a port. It is old.", []),
        ("The large town has an old port on", ["unfinished"]),
        ("Port.", ["unfinished"]),
        ("The large town has a port and the.", ["broken"]),
        ("The large town (on the coast has a port.", ["broken"]),
        ("The large town of Bristol has an old port.", ["a new name"]),
        ("The large town has an old portery.", ["a new rare word"]),
        ("The large town has an old port. It is a large town.", ["an idle sentence"]),
        ("The big and big town has an old port.", ["repetition"]),
    ],
)
def test_each_defect_is_named(output, expected):
    assert defects("The large and important town (on the coast) has an old port.", output) == expected


def test_a_finding_keeps_its_qualifiers():
    source = "We observed no clear difference, except in children."
    assert not overstates(source, "We saw no clear change, except in children.")
    assert overstates(source, "We saw no difference, except in children.")
    assert overstates(source, "We saw no clear difference.")
