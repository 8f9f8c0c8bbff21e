"""A box for a sentence, and a slider for each control of a simplifier."""

import html
import os
from collections.abc import Callable

import ipywidgets
from IPython.display import display

from plainlab.controls import LEVELS, Controls, measure
from plainlab.report.tables import say

Rewriter = Callable[[str, Controls], tuple[str, str]]  # gives the output, and what is held against it


def sliders(rewrite: Rewriter, sentence: str, start: Controls) -> ipywidgets.VBox:
    """The text box, the sliders and the output, which follows them."""
    box = ipywidgets.Textarea(sentence, continuous_update=False, layout={"width": "95%"})
    knobs = [
        ipywidgets.SelectionSlider(
            options=LEVELS[name].tolist(), value=value, description=name, continuous_update=False
        )
        for name, value in start.rounded()._asdict().items()
    ]
    page = ipywidgets.HTML()
    page.add_class("tex2jax_ignore").add_class("mathjax_ignore")

    def update(_: object = None) -> None:
        output, verdict = rewrite(box.value, Controls(*(knob.value for knob in knobs)))
        got = ", ".join(f"{name} {value:.2f}" for name, value in measure(box.value, output)._asdict().items())
        text = f"<p><b>{html.escape(output)}</b></p><p>Measured: {got}. {html.escape(verdict)}</p>"
        page.value = text.replace("$", "<span>$</span>") if box.value.strip() else ""

    for widget in (box, *knobs):
        widget.observe(update, "value")
    update()
    return ipywidgets.VBox([box, *knobs, page])


def show_sliders(rewrite: Rewriter, sentence: str, start: Controls) -> None:
    """A saved page has no kernel to answer the sliders, so a headless run shows a note in their place."""
    if os.environ.get("PLAINLAB_HEADLESS"):
        say("*Run this notebook in JupyterLab to get the sliders.*")
    else:
        display(sliders(rewrite, sentence, start))
