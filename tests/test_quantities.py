import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.quantities import is_changed


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Take 5 mg a day.", "Take 5 g a day."),
        ("Wait 2 weeks.", "Wait two days."),
        ("Store it at -20 degrees.", "Store it at 20 degrees."),
        ("It fell (p < 0.05).", "It fell (p > 0.05)."),
        ("It helped 40% of patients.", "It helped 40 patients."),
        ("Give three doses.", "Give one dose."),
        ("Up to 30 died.", "30 died."),
        ("It costs $30.", "It costs £30."),
        ("It helped 12 men and 30 women.", "It helped 30 men and 12 women."),
    ],
)
def test_a_changed_quantity_is_seen(source, output):
    assert is_changed(source, output)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Administer 5 milligrams to more than 40 percent.", "Give 5 mg to over 40%."),
        ("It helped 1,200 of approximately 3,000 adults.", "It helped 1200 adults."),
        ("It had 12 members in 1990.", "In 1990 it had twelve members."),
        ("A 12-week course suits ages 5-9.", "A course of 12 weeks suits ages 5 to 9."),
        ("It is among the largest.", "It is one of the biggest."),
    ],
)
def test_another_spelling_is_no_change(source, output):
    assert not is_changed(source, output)


@given(
    st.lists(st.sampled_from(["5", "one", "1990", "2.5", "-", "<", "mg", "%", " ", "up to ", "$"])).map(
        "".join
    )
)
def test_a_copy_changes_nothing(text):
    assert not is_changed(text, text)
