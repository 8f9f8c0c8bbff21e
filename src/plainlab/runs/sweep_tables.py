"""A sweep's two tables: every score with its parameters, and the means and spreads over seeds."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from plainlab.report.tables import to_csv
from plainlab.runs import parameters
from plainlab.runs.jobs import Job
from plainlab.storage import replacing

MEASURED = ["dataset", "system", "metric", "origin"]
SPREAD = {"mean": "mean", "sd": "std", "min": "min", "max": "max", "seeds": "count"}
RESERVED = {"notebook", "folder", "value", "low", "high", "n", "signature", *MEASURED, *SPREAD}


def merge(cells: Sequence[Job], root: Path) -> None:
    """Write scores.csv and summary.csv from finished cells. With none, no table of an earlier sweep stays."""
    if not cells:
        for name in ("scores.csv", "summary.csv"):
            (root / name).unlink(missing_ok=True)
        return
    names = dict.fromkeys(name for cell in cells for name in cell.values if name != "out")
    columns = {f"parameter_{name}" if name in RESERVED else name: name for name in names}
    scores = pd.concat([_rows(cell, columns) for cell in cells], ignore_index=True)
    groups = scores.groupby(
        ["notebook", *(name for name in columns if name != "seed"), *MEASURED], sort=False
    )
    summary = groups["value"].agg(list(SPREAD.values())).set_axis(list(SPREAD), axis="columns")
    for name, table in (("scores.csv", scores), ("summary.csv", summary)):
        with replacing(root / name) as draft:
            draft.write_bytes(to_csv(table).encode())


def _rows(cell: Job, columns: dict[str, str]) -> pd.DataFrame:
    rows = pd.read_csv(cell.folder / "scores.csv", dtype=str, keep_default_na=False)
    numbers = {name: pd.to_numeric(rows[name]) for name in ("value", "low", "high", "n")}
    given = {column: parameters.as_text(cell.values.get(name, "")) for column, name in columns.items()}
    settings = pd.DataFrame({"notebook": cell.notebook.stem, **given}, rows.index)
    return settings.join(rows.assign(**numbers, folder=cell.folder.as_posix()))
