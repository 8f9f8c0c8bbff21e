import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.metrics.fidelity import invented_numbers


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Twenty-eight studies", "28 studies"),
        ("1000 people", "1,000 people"),
        ("12 345 people", "12,345 people"),
        ("1, 200 people took 2. 5 mg", "1200 people took 2.5 mg"),
        ("one hundred and five people", "105 people"),
        ("two thousand three hundred forty-one", "2,341"),
        ("1.1 million", "1,100,000"),
        ("p = .050", "p = 0.05"),
        ("from 3-5 days", "from three to five days"),
        ("the twenty-first day", "the 21st day"),
        ("on days 3, 200 and 400", "on day 200, day 3 and day 400"),
    ],
)
def test_two_forms_of_a_number_are_the_same(one, other):
    assert invented_numbers(one, other) == invented_numbers(other, one) == []


@pytest.mark.parametrize(
    ("source", "output", "invented"),
    [
        ("Twenty-eight studies", "20 studies of 8 drugs", ["20", "8"]),
        ("28 studies", "Twenty-nine studies", ["twenty nine"]),
        ("It fell by 4.2%.", "It fell by 42%.", ["42"]),
        ("1,000 people", "1 person", ["1"]),
        ("2 million people", "2 billion people", ["2 billion"]),
        ("Some people", "No one", []),
        ("Both groups took it twice.", "The two groups took it 2 times.", []),
        ("412 adults", "", []),
    ],
)
def test_invented_numbers(source, output, invented):
    assert invented_numbers(source, output) == invented


@given(
    st.lists(st.sampled_from(["1", "٣", "²", ",", ".", " ", "000", "six ", "hundred ", "and "])).map("".join)
)
def test_a_text_invents_nothing_over_itself(text):
    assert invented_numbers(text, text) == []
