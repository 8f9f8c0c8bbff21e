import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.controls import LEVELS, TOKENS, Controls, measure
from plainlab.report.sliders import sliders

SOURCE = "The physician administered the medication to the child."
numbers = st.floats(-10, 10)


def test_each_control_measures_its_own_edit():
    shorter = measure(SOURCE, "The physician administered the medication.")
    assert shorter.length == pytest.approx(42 / 55) and shorter.rewriting == shorter.splitting == 0
    plainer = measure(SOURCE, "The doctor gave the drug to the child.")
    assert plainer.rewriting == pytest.approx(3 / 8) and plainer.difficulty < 0.9
    assert measure(SOURCE, "There was a child. The physician administered the medication.").splitting == 1


@given(st.text().filter(lambda text: any(map(str.isalnum, text.lower()))))
def test_a_copy_has_the_default_controls(text):
    assert measure(text, text) == pytest.approx(Controls())


@given(st.builds(Controls, numbers, numbers, numbers, numbers))
def test_any_values_become_known_tokens(controls):
    assert set(controls.tokens()) <= set(TOKENS)
    assert controls.rounded().rounded() == controls.rounded()
    assert all(value in LEVELS[name] for name, value in controls.rounded()._asdict().items())


def test_the_output_follows_the_sliders_and_stays_text():
    def rewrite(sentence, setting):
        return f"{sentence} at {setting.length}", "Taken."

    box, length, *_, page = sliders(rewrite, SOURCE, Controls(0.91)).children
    assert f"{SOURCE} at 0.9<" in page.value
    length.value, box.value = 0.5, "<img src=x> costs $5"
    assert "&lt;img src=x&gt; costs <span>$</span>5 at 0.5<" in page.value
    box.value = " "
    assert page.value == ""
