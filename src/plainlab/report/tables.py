"""Tables and sentences for a notebook's page, and CSV files for a spreadsheet."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from IPython.display import HTML, Markdown, display

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def say(markdown: str) -> None:
    """Show a sentence that states a computed result. Not for users' text: see show_text."""
    display(Markdown(markdown))


def show_text(table: pd.DataFrame, wrap: bool = True) -> None:
    """Show a table of texts in full. Markup and formulas in them stay text."""
    with pd.option_context("display.max_colwidth", None):
        html = table.to_html(index=not _is_numbering(table.index), justify="left", border=0)
    style = "text-align: left" if wrap else "text-align: left; white-space: nowrap"
    html = re.sub("<(t[dh])(?=[ >])", rf'<\1 style="{style}"', html).replace("$", "<span>$</span>")
    display(HTML(f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">{html}</div>'))


def show_scores(scores: pd.DataFrame, metrics: Sequence[str] | None = None) -> None:
    """Show `score_table`, with each score and its interval on one line."""
    show_text(score_table(scores, metrics), wrap=False)


def score_table(scores: pd.DataFrame, metrics: Sequence[str] | None = None) -> pd.DataFrame:
    """Rows of scores.csv with a column for each metric, as "value [low, high]", and the sample size."""
    present = list(scores["metric"].unique())
    metrics = [metric for metric in metrics or present if metric in present]
    rows = scores[scores["metric"].isin(metrics)]
    largest = rows["value"].abs().groupby(rows["metric"]).max()

    def cell(row: Any) -> str:
        digits = 3 if 0 < largest[row.metric] <= 1.5 else 2
        interval = "" if pd.isna(row.low) else f" [{row.low:.{digits}f}, {row.high:.{digits}f}]"
        return "" if pd.isna(row.value) else f"{row.value:.{digits}f}{interval}"

    table: dict[tuple[Any, ...], dict[str, str]] = {}
    for row in rows.itertuples():
        size = "" if pd.isna(row.n) else f"{row.n:.0f}"
        table.setdefault((row.dataset, row.system, row.origin), {"n": size})[str(row.metric)] = cell(row)
    index = pd.MultiIndex.from_tuples(list(table), names=["dataset", "system", "origin"])
    return pd.DataFrame(list(table.values()), index, [*metrics, "n"]).fillna("")


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which a text that a spreadsheet would run as a formula starts with an apostrophe."""

    def as_text(value: Any) -> Any:
        return (
            f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS) else value
        )

    table = table.copy() if _is_numbering(table.index) else table.reset_index()
    for column, kind in table.dtypes.items():
        if not pd.api.types.is_numeric_dtype(kind):
            table[column] = table[column].astype(object).map(as_text)
        elif column == "n":
            table[column] = table[column].astype("Int64")
    return table.rename(columns=as_text).to_csv(index=False, lineterminator="\n", float_format="%.8g")


def _is_numbering(index: pd.Index) -> bool:
    return index.name is None and pd.api.types.is_integer_dtype(index)
