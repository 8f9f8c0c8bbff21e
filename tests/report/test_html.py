import lxml.html
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from plainlab import comparison
from plainlab.report.html import edits, report


def test_edits_mark_words_and_not_case_or_spacing():
    assert edits("The physician left , sadly.", "the doctor left, sadly") == (
        [("The ", False), ("physician ", True), ("left , sadly", False), (".", True)],
        [("the ", False), ("doctor ", True), ("left, sadly", False)],
    )


@given(st.text(max_size=30), st.text(max_size=30))
def test_the_pieces_spell_the_texts(source, output):
    spelled = ["".join(text for text, _ in pieces) for pieces in edits(source, output)]
    assert spelled == [source.lstrip(), output.lstrip()]


def test_markup_in_any_text_stays_text_and_the_page_loads_nothing():
    markup = '<script>x()</script><img src="x.png"> &amp; {{ 7 * 7 }}'
    texts = pd.DataFrame({"id": [markup], "source": [f"Old {markup}"], "references": [[markup]]})
    systems = comparison.Comparison("user", texts, {markup: [f"{markup} new"]})
    tests, examples = comparison.paired_tests(systems, ["copy"]), comparison.best_and_worst(systems, markup)
    page = lxml.html.fromstring(report(comparison.score(systems), tests, examples))
    assert page.xpath("//script | //img | //link | //*[@src or @href]") == []
    assert (page.xpath("//del/text()"), page.xpath("//ins/text()")) == (["Old "], ["new"])
    cells = [cell.text_content() for cell in page.xpath("//td")]
    assert {f"Old {markup}", f"{markup} new"} <= set(cells)
    assert cells.count(markup) == 6  # three score tables, the paired test, the id and the reference
