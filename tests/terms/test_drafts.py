import pytest

from plainlab.terms import drafts


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("loss of nerve cells\nnext: term", "Loss of nerve cells."),
        ("a term that refers to the loss of nerve cells. It is", "The loss of nerve cells."),
        ("Brain decay is a slow loss of nerve cells.", "A slow loss of nerve cells."),
        ("mRNA loss in nerve cells", "mRNA loss in nerve cells."),
        ("decay of the brain", ""),
        ("a kind of decay related to brains", ""),
        ("an illness that causes brain decay", ""),
        ("loss of cells, such as", ""),
        ("loss of cells (mostly neurons", ""),
        ("loss of the nerve cells and of the nerve cells", ""),
        ("Sure! Here is a definition.", ""),
        ("a problem that the text mentions", ""),
        ("what would you like to know?", ""),
        ("", ""),
    ],
)
def test_a_definition_is_finished_and_neither_circular_nor_chatter(reply, text):
    assert drafts.definition("brain decay", reply, False) == text


def test_a_reply_that_was_cut_off_or_copies_an_example_is_no_definition():
    reply = "slow loss of nerve cells"
    assert drafts.definition("gliosis", reply, False, ["a scar of the skin"]) == "Slow loss of nerve cells."
    assert drafts.definition("gliosis", reply, True) == ""
    assert drafts.definition("gliosis", reply, False, ["the slow loss of many nerve cells"]) == ""


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("a sunburn causes it. It", "For example, a sunburn causes it."),
        ("the skin is red.", ""),
        ("imagine a doctor in a clinic.", ""),
    ],
)
def test_an_explanation_adds_to_the_definition(reply, text):
    assert drafts.explanation("For example,", reply, False, "Red skin.") == text
