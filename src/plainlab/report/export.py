"""Score tables as Markdown and LaTeX, in which a system's name stays text whatever it holds."""

import html
import re
from collections.abc import Iterator

import pandas as pd

from plainlab.report.tables import score_table

# Twelve metrics with their intervals do not fit across a page.
GROUPS = {
    "SARI and its parts": ["sari", "sari_add", "sari_keep", "sari_delete"],
    "Overlap and readability": ["bleu", "chrf", "fkgl", "length_ratio"],
    "Splits, and percentages of the outputs": ["splits", "copies", "empty", "invented_numbers"],
}

_MARKDOWN = re.compile(r"[\\`*|$~@]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[]|\[(?=[\[^])|:(?=//)|(?<=www)\.")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after \\, these would start an argument
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
)


def titled_tables(scores: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each data set and group of metrics, a title and a table of texts, with the highest SARI first."""
    for dataset, rows in scores.groupby("dataset", sort=False):
        sari = rows[rows["metric"] == "sari"].set_index("system")["value"]
        rows = rows.iloc[(-rows["system"].map(sari)).argsort(kind="stable")]
        for group, metrics in GROUPS.items():
            table = score_table(rows, metrics).reset_index().drop(columns="dataset")
            yield f"{dataset}: {group}, with 95% intervals", table


def signatures(scores: pd.DataFrame) -> pd.DataFrame:
    """How each figure in those tables was made. SARI's parts share its signature."""
    rows = scores[scores["metric"].isin([metric for metrics in GROUPS.values() for metric in metrics])]
    return rows.drop_duplicates(["dataset", "signature"])[["dataset", "metric", "signature"]]


def to_markdown(scores: pd.DataFrame) -> str:
    """The score tables and their signatures."""
    blocks = []
    for title, table in [*titled_tables(scores), ("Signatures", signatures(scores))]:
        rows = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy()]
        lines = ("| " + " | ".join(map(_markdown, row)) + " |\n" for row in rows)
        blocks.append(f"## {_markdown(title)}\n\n{''.join(lines)}")
    return "\n".join(blocks)


def to_latex(scores: pd.DataFrame) -> str:
    """The score tables as floats that need no package, and their signatures as comments."""
    lines = []
    for title, table in titled_tables(scores):
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in [table.columns, *table.to_numpy()])
        lines += [r"\begin{table*}", r"\centering\scriptsize", rf"\caption{{{_latex(title)}}}"]
        lines += [
            rf"\begin{{tabular}}{{ll{'r' * (table.shape[1] - 2)}}}",
            r"\hline",
            header,
            r"\hline",
            *rows,
        ]
        lines += [r"\hline", r"\end{tabular}", r"\end{table*}", ""]
    comments = ["% " + _one_line(" ".join(row)) for row in signatures(scores).to_numpy()]
    return "\n".join([*lines, *comments, ""])


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", html.escape(_one_line(text), quote=False))


def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", _one_line(text).translate(_LATEX))
