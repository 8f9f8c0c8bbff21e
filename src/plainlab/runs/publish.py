"""Turning a finished `full` run into figures/ and the notebook's saved outputs."""

import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from plainlab.errors import PlainlabError
from plainlab.runs.folder import read_record
from plainlab.storage import PACKAGE, home, replacing

THIRD_PARTY = "third-party"  # the tag of a cell that shows a data set's text


def publish(notebook: Path, run: Path, figures: Path) -> None:
    """Copy a run's scores and pictures to `figures`, and its outputs into `notebook`."""
    record = read_record(run)
    again = f"Run `plainlab run {notebook.name[:2]} --profile full` first."
    if not (run / notebook.name).is_file():
        raise PlainlabError(f"{run} has no executed notebook. {again}")
    executed = nbformat.read(run / notebook.name, 4)
    if executed.metadata.papermill.parameters != {"profile": "full"}:
        raise PlainlabError(
            f"Only a `full` run with no other parameter is published, and {run} is not. {again}"
        )
    if record["own_files"]:
        raise PlainlabError(f"{run} read your own files, so it is not published. {again}")

    published = nbformat.read(notebook, 4)
    cells, ran = _code_cells(published), _code_cells(executed)
    if [cell.source for cell in cells] != [cell.source for cell in ran]:
        raise PlainlabError(f"The code of {notebook} has changed since the run in {run}. {again}")
    for count, (cell, result) in enumerate(zip(cells, ran, strict=True), 1):
        cell.outputs = [] if THIRD_PARTY in cell.metadata.get("tags", []) else _without_paths(result.outputs)
        for numbered in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            numbered.execution_count = count

    names = ["scores.csv", "history.csv", "run.json"]
    names += [f"{figure}.{kind}" for figure in record["figures"] for kind in ("png", "csv")]
    figures.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=figures.parent, prefix=".") as scratch, replacing(notebook) as draft:
        nbformat.write(published, draft)
        new = Path(scratch, "new")
        new.mkdir()
        for name in names:
            if (run / name).is_file():
                shutil.copyfile(run / name, new / name)
        if figures.exists():
            figures.rename(Path(scratch, "old"))
        new.rename(figures)


def _without_paths(value: Any) -> Any:
    """Outputs in which this machine's folders are replaced by what they stand for."""
    if isinstance(value, list):
        return [_without_paths(item) for item in value]
    if isinstance(value, dict):
        return NotebookNode({key: _without_paths(item) for key, item in value.items()})
    if isinstance(value, str):
        names = {Path.home(): "~", Path.cwd(): ".", Path(sys.prefix): ".venv"}
        names |= {PACKAGE: "plainlab", home(): "PLAINLAB_HOME"}
        for folder in sorted(names, key=lambda folder: -len(folder.parts)):
            if folder.name:  # the lookarounds leave words, addresses and base64 alone
                value = re.sub(rf"(?<![\w/+]){re.escape(str(folder))}(?![\w+-])", names[folder], value)
    return value


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if "injected-parameters" not in cell.metadata.get("tags", [])]
