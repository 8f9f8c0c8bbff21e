"""Sweeps: a run for each cell of a grid, and their scores in one table."""

import hashlib
import itertools
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from plainlab.errors import PlainlabError
from plainlab.runs import notebooks, parameters
from plainlab.runs.execute import run_job
from plainlab.runs.jobs import Job, prepare
from plainlab.runs.sweep_grid import read_grid
from plainlab.runs.sweep_tables import merge
from plainlab.runs.workers import run_all
from plainlab.storage import PACKAGE, bundled, replacing, sha256

STAMP = "cell.sha256"  # in a cell's run folder: the fingerprint of what made it


@dataclass(frozen=True)
class Cell(Job):
    inputs: list[Path]
    fingerprint: str = ""


def sweep(
    file: Path, chosen: Sequence[Path], fixed: Mapping[str, str], at_once: int | None, scheduler: str | None
) -> None:
    """Run the cells that have no current result, and merge the scores of all that have one."""
    root = Path(fixed.get("out", "runs")).expanduser() / f"sweep-{file.stem}"
    cells = plan(file, chosen, fixed, root)
    missing = [cell for cell in cells if not is_done(cell)]
    print(f"{len(cells)} cells: {len(cells) - len(missing)} done already, {len(missing)} to run", flush=True)
    run_all(run_cell, missing, at_once, scheduler)
    failed = [cell.name for cell in cells if not is_done(cell)]
    merge([cell for cell in cells if cell.name not in failed], root)
    if len(failed) < len(cells):
        print(f"Means and spreads: {root / 'summary.csv'}\nEvery score: {root / 'scores.csv'}")
    if failed:
        raise PlainlabError(
            f"{len(failed)} of {len(cells)} cells failed, and the tables leave them out: "
            f"{'; '.join(failed)}. The same command runs only those."
        )


def plan(file: Path, chosen: Sequence[Path], fixed: Mapping[str, str], root: Path) -> list[Cell]:
    """Every cell, checked. A notebook is swept over the parameters that it declares."""
    shares = notebooks.share_out(fixed, chosen)
    checksum, cells = cache(sha256), []
    declared = {notebook: notebooks.declared(notebook) for notebook in chosen}
    grids = read_grid(file, list(declared.values()))
    for (notebook, (types, defaults)), grid in zip(declared.items(), grids, strict=True):
        if both := grid.keys() & fixed.keys():
            raise PlainlabError(f"{min(both)} is set in {file} and on the command line. Set it in one place.")
        for values in itertools.product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            given = {name: value for name, value in (shares[notebook] | point).items() if name != "out"}
            label = " ".join(f"{name}={parameters.as_text(value)}" for name, value in point.items())
            out = root / "cells" / _folder_name(label, given)
            job = prepare(notebook, given | {"out": out}, f"{notebook.stem} {label}".strip())
            cell = Cell(**vars(job), inputs=_inputs(parameters.check(defaults | given, types), root))
            cells.append(replace(cell, fingerprint=fingerprint(cell, checksum)))
    return cells


def _folder_name(label: str, given: Mapping[str, Any]) -> str:
    """Readable, safe on any file system, and different for different settings."""
    readable = re.sub(r"[^A-Za-z0-9_=.-]+", "_", label)[:60]
    return f"{readable}_{_digest(parameters.plain(given))[:10]}"


def _inputs(settings: Mapping[str, Any], root: Path) -> list[Path]:
    """The user's files, and any path in a text parameter, such as a `model` that may also be a name."""
    files = [path for paths in parameters.own_files(settings).values() for path in paths]
    texts = [os.path.expanduser(text) for text in settings.values() if isinstance(text, str)]
    named = [Path(text) for text in texts if os.path.exists(text)]
    return files + [path for path in named if not root.resolve().is_relative_to(path.resolve())]


def fingerprint(cell: Cell, checksum: Callable[[Path], str] = sha256) -> str:
    """All that a cell's scores depend on: the notebook's code, plainlab, the settings and the input files."""
    package = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.toml")]
    return _digest(
        [
            notebooks.code(cell.caller / cell.notebook),
            {path.relative_to(PACKAGE).as_posix(): checksum(path) for path in package},
            {name: value for name, value in cell.values.items() if name != "out"},
            [checksum(cell.caller / path) for path in [bundled("data/sample"), *cell.inputs]],
        ]
    )


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def is_done(cell: Cell) -> bool:
    folder = cell.caller / cell.folder
    stamp = folder / STAMP
    return stamp.is_file() and stamp.read_text() == cell.fingerprint and (folder / "scores.csv").is_file()


def run_cell(cell: Cell, environment: Mapping[str, str], stopped: Callable[[], bool]) -> None:
    """Run a cell and stamp it, unless what it depends on has changed since the sweep began."""

    def refuse_changes() -> None:
        if fingerprint(cell) != cell.fingerprint:
            raise PlainlabError(
                f"{cell.name} failed: the notebook, an input file or plainlab has changed since the sweep "
                "began, or the worker has another plainlab than you."
            )

    refuse_changes()
    run_job(cell, environment, stopped)
    refuse_changes()
    with replacing(cell.caller / cell.folder / STAMP) as stamp:
        stamp.write_text(cell.fingerprint)
