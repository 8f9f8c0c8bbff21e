import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.prose import blocks, is_english

ONE = "The team utilised a new drug."


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "layout",
    [
        "{0}\n{0}\n",
        "Background\n{0}\nEffects of the drug on children\n\n{0}",
        "## What did the drug do for children?\n{0}\n\n\t{0}",
        "```\nThis line is only sample output.\n```\n{0}\n\n    print(the value of x)\n{0}",
        "| Dose | What it did to them. |\n|---|---|\n{0}\nDose\tWhat it did to them.\n{0}",
        "a) {0}\n+ {0}",
        "> {0}\n-\t{0}",
        "  12. {0}\n• {0}  ",
    ],
)
def test_only_prose_is_found(layout, newline):
    text = layout.format(ONE).replace("\n", newline)
    assert [text[start:end] for start, end in blocks(text)] == [ONE, ONE]


@pytest.mark.parametrize(
    "text",
    [
        "The team utilised\na new drug.",
        "The team utilised a new drug at the largest clinic in\r\nLondon.",
        "the team utilised a new drug",
    ],
)
def test_a_wrapped_or_unended_sentence_is_one_block(text):
    assert blocks(text) == [(0, len(text))]


@given(st.lists(st.sampled_from([ONE, "word", " ", "\t", "\n", "\r", "- ", "```", "|", "> "])).map("".join))
def test_blocks_are_in_order_and_hold_no_outer_space(text):
    edges = [edge for block in blocks(text) for edge in block]
    assert edges == sorted(set(edges))
    assert all(text[start:end] == text[start:end].strip() for start, end in blocks(text))


def test_other_languages_and_labels_are_no_english_sentences():
    assert is_english(ONE) and is_english("Ceftriaxone (5 µg) lowered TNF-α in the café's staff.")
    others = ["Die Patienten wurden in zwei Gruppen geteilt.", "Les malades ont été divisés en deux groupes."]
    assert not any(map(is_english, [*others, "我们 used the WHO and CDC data 研究.", "Main results", ""]))
