import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.chatter import answer_in

SOURCE = "The intervention was efficacious."
BEFORE = [
    "",
    "Here is a simpler version: ",
    "Here's the sentence rewritten for a 5-year-old:\n\n",
    "Sure! Here’s a simpler way to say it.\n",
    "Of course. I'd be happy to help!\n\nHere you go:\n",
    "**Simplified sentence:** ",
    "### Rewritten\n",
    "In plain English: ",
    "The sentence can be simplified as follows:\n",
    "A child might put it like this:\n\n",
]
AFTER = [
    "",
    "\n\nI swapped two words.",
    " Let me know if you want it shorter.",
    "\n(Note: I kept the number.)",
    " This version uses easier words. It is shorter.",
]
ANSWERS = [
    "It helps.",
    "The drug works. It is safe.",
    'We call it "sepsis". It is bad.',
    "Two things help: rest and food.",
]


@given(st.sampled_from(BEFORE), st.sampled_from(ANSWERS), st.sampled_from(["", '"']), st.sampled_from(AFTER))
def test_chatter_on_either_side_is_dropped(before, answer, quote, after):
    assert answer_in(f"{before}{quote}{answer}{quote}{after}", SOURCE) == answer


@pytest.mark.parametrize(
    ("reply", "output"),
    [
        ('It helps."', "It helps."),
        ('It helps." This version is simpler.', "It helps."),
        ('Here is a simpler version: It helps."', "It helps."),
        ('We call it "sepsis." It is bad."', 'We call it "sepsis." It is bad.'),
        ('"Sepsis" is bad."', '"Sepsis" is bad.'),
        ('"Sepsis" is bad.', '"Sepsis" is bad.'),
        ("It never closes.", "It never closes."),
        ('The 12" pipe was cut."', 'The 12" pipe was cut.'),
        ('He said:"stop" and left.” Is that better?', 'He said:"stop" and left.'),
        ('It helps".\n\nI hope that helps.', "It helps."),
        ('It works". This is easier for a child.', "It works."),
        ('It works" (I used easier words)', "It works"),
        ('One paragraph.\n\nAnd another."', "One paragraph.\n\nAnd another."),
        ("Here is a simpler version:", ""),
    ],
)
def test_the_answer_ends_at_its_closing_quotation_mark(reply, output):
    assert answer_in(reply, SOURCE) == output


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Here is the principal finding: it works.", "Here is the main result: it works."),
        ("Herpes simplex has two types, 1 and 2.", "Herpes simplex comes in two types: 1 and 2."),
        ("The revised rules identify two risks.", "The revised rules list two risks: age and weight."),
        ("Rest is a simpler treatment.", "There is a simpler way to treat it: rest."),
        ("Pain and fever are adverse events.", "Here are the side effects: pain and fever."),
        ("Physicians advised cessation.", "The doctors gave one answer: do not smoke."),
        (
            "The updated app, tested in adults, cut errors.",
            "It was tested in adults. The new version cut errors.",
        ),
        ("The cure is straightforward: rest.", "The cure is simple: rest."),
        ("It failed, so I substituted the valve.", "It failed. I replaced the valve."),
        (
            "Of two releases, the later version is faster.",
            "There are two releases. The later version is faster.",
        ),
    ],
)
def test_content_that_looks_like_chatter_stays(source, output):
    assert answer_in(f'{output}"', source) == output


@pytest.mark.parametrize(
    "source", ["The latest version works.", "A phase I trial ran.", "Here are the results: good."]
)
def test_no_word_of_the_source_lets_plain_chatter_through(source):
    reply = (
        "I'd be happy to help! Here is a simpler version:\n\nIt works. I used easy words. I hope this helps!"
    )
    assert answer_in(reply, source) == "It works."
