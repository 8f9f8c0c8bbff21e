import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.edits import Edits, between

PAIRS = [
    *[("We saw renal failure.", "We saw kidney failure.")] * 5,
    *[("Renal failure was rare.", "Kidney failure was rare.")] * 2,
    *[("Overall, pain and fever fell.", "Pain or fever fell.")] * 5,
    *[("Pain fell.", "Pain fell (good evidence).")] * 5,
    *[("Two trials ran.", "Two trial ran.")] * 5,
    ("It was elective.", "It was planned."),
]
EDITS = Edits(**json.loads(json.dumps(asdict(Edits.fit(PAIRS)))))


def test_a_cut_says_where_it_was():
    assert list(between("Overall, pain fell fast in adults.", "Pain fell in.")) == [
        ("overall ,", "<start>"),
        ("fast", ""),
        ("adults", "<end>"),
    ]


@pytest.mark.parametrize(
    ("source", "output", "unknown"),
    [
        ("Overall, renal pain fell.", "Overall, kidney pain fell.", []),
        ("Overall, it fell.", "It fell.", []),
        ("Pain and fever fell.", "Pain or fever fell.", [("and", "or")]),
        ("Pain fell.", "Pain fell (good evidence).", [("", "( good evidence )")]),
        ("It was elective.", "It was planned.", [("elective", "planned")]),
    ],
)
def test_only_edits_of_content_that_were_seen_twice_are_known(source, output, unknown):
    assert EDITS.unknown(source, output) == unknown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They saw renal failure twice.", "They saw kidney failure twice."),
        ("Renal failure is grave.", "Kidney failure is grave."),
        ("We saw renal arteries.", "We saw renal arteries."),
        ("We saw adrenal failure.", "We saw adrenal failure."),
        ("We saw Renal Failure, the journal.", "We saw Renal Failure, the journal."),
        ("Two trials ran.", "Two trials ran."),
    ],
)
def test_a_swap_needs_known_neighbours(text, expected):
    assert EDITS.swapped(text) == expected


@given(st.text())
def test_with_nothing_learnt_nothing_changes(text):
    assert Edits.fit([]).swapped(text) == text and not list(between(text, text))
