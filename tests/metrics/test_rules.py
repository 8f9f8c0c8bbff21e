import pytest

from plainlab.errors import PlainlabError
from plainlab.rules import rule_outputs, without_brackets


def test_brackets_go_with_what_they_hold():
    assert without_brackets("It fell (risk (RR) 0.5 [2 trials]) by half [1].") == "It fell by half."
    assert without_brackets("a) stays (and so does this") == "a) stays (and so does this"


@pytest.mark.parametrize(("level", "kept"), [("sentences", 20), ("documents", 28)])
def test_the_cut_follows_the_brackets(level, kept):
    words = [f"w{number}" for number in range(40)]
    assert rule_outputs(["(An aside) " + " ".join(words)], level) == {
        "empty": [""],
        "no-brackets": [" ".join(words)],
        "no-brackets-cut": [" ".join(words[:kept])],
    }


def test_an_unknown_level_is_refused():
    with pytest.raises(PlainlabError, match="Did you mean 'documents'"):
        rule_outputs(["a"], "document")
