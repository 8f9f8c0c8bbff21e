import re

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from plainlab.metrics.scores import score_simplification
from plainlab.report.export import to_latex, to_markdown

SCORES = score_simplification(
    "user", ["Ingest it daily."], {"mine": ["Take it daily."]}, [["Take it daily."]]
)
MARKUP = ["<b>", "&amp;", "|", "*", "_", "a", "`", "\\", "[a]", "(b)", "!", "~~", "$", " ", "\n", "#"]


def named(name):
    return SCORES.replace({"system": {"mine": name}})


def test_markdown_puts_the_best_first_with_intervals_and_signatures():
    lines = to_markdown(SCORES).splitlines()
    assert lines[2] == "| system | origin | sari | sari_add | sari_keep | sari_delete | n |"
    assert lines[4].startswith("| mine | measured | 91.67 [91.67, 91.67] |")
    assert lines[5].startswith("| copy |")
    assert sum("variant:easse" in line for line in lines) == 1


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=8).map("".join))
def test_a_name_renders_as_itself_in_markdown(name):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(to_markdown(named(name)))
    cell = lxml.html.fromstring(page).xpath("//td")[0]
    assert (cell.text or "", len(cell)) == (" ".join(name.split()), 0)


@pytest.mark.parametrize(
    ("name", "escaped"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("50%_a&b #$", r"50\%\_a\&b \#\$"),
        ("[x]--^^\n\n~", r"{[}x{]}-{}-\textasciicircum{}\textasciicircum{} \textasciitilde{}"),
    ],
)
def test_a_name_stays_text_in_latex(name, escaped):
    rows = [line for line in to_latex(named(name)).splitlines() if line.endswith(r"\\")]
    assert rows[1].startswith(f"{escaped} & measured & 91.67 ")
    assert {len(re.findall(r"(?<!\\)&", row)) for row in rows} == {6}
