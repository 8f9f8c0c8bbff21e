"""Running one notebook headless, with papermill, in a kernel of this interpreter."""

import logging
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbconvert import HTMLExporter
from nbformat import NotebookNode

from plainlab.errors import PlainlabError
from plainlab.runs import notebooks, parameters
from plainlab.runs.folder import DRAFT_VARIABLE, drafting, refuse_published
from plainlab.storage import replacing


def execute(notebook: Path, values: Mapping[str, Any], environment: Mapping[str, str] | None = None) -> Path:
    """Run a notebook with these parameters, and return its run folder. Paths are relative to the caller."""
    types, defaults = notebooks.declared(notebook)
    values = parameters.check(values, types)
    latest = parameters.out_folder(parameters.check(defaults | values, types)) / notebook.stem
    refuse_published(latest)
    with drafting(latest) as draft:
        variables = {"PLAINLAB_HEADLESS": "1", DRAFT_VARIABLE: str(draft.absolute()), **(environment or {})}
        executed, died = _run_cells(notebook, parameters.plain(values), variables)
        failure = _failure(executed, died)
        if not failure and not (draft / "run.json").is_file():
            failure = "its end: no cell called run.finish()"
        if failure:
            kept = latest.parent / "failed" / notebook.name
            with suppress(OSError), replacing(kept) as path:  # a full disk must not hide the cause
                nbformat.write(executed, path)
            raise PlainlabError(f"{notebook.stem} failed at {failure}\nThe notebook as far as it ran: {kept}")
        _drop_progress(executed)
        nbformat.write(executed, draft / notebook.name)
        page, _ = HTMLExporter().from_notebook_node(executed, {"metadata": {"name": notebook.stem}})
        (draft / f"{notebook.stem}.html").write_text(page, encoding="utf-8")
    return latest


def _run_cells(
    notebook: Path, values: dict[str, Any], variables: dict[str, str]
) -> tuple[NotebookNode, bool]:
    """The notebook as far as it ran, and whether its kernel died."""

    class OwnKernel(AsyncKernelManager):
        """This interpreter, whatever kernels are registered as python3."""

        @property
        def kernel_spec(self) -> KernelSpec:
            command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
            quiet = ["--IPKernelApp.log_level=ERROR", "--HistoryManager.enabled=False"]
            env = {name: value.replace("$", "$$") for name, value in variables.items()}
            return KernelSpec(argv=command + quiet, language="python", env=env)

    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder:
        output, died = Path(folder, "executed.ipynb"), False
        try:
            papermill.execute_notebook(
                nbformat.read(notebook, 4),
                output,
                values,
                progress_bar=False,
                stderr_file=sys.stderr,
                start_timeout=300,
                kernel_manager_class=OwnKernel,
            )
        except papermill.PapermillExecutionError:
            pass  # the notebook holds the error
        except DeadKernelError:
            died = True
        return nbformat.read(output, 4), died


def _failure(executed: NotebookNode, died: bool) -> str | None:
    """Where and why the run stopped. papermill calls a run that SystemExit(0) ended a success."""
    added = {"injected-parameters", "papermill-error-cell-tag"}
    cells = [cell for cell in executed.cells if not added & set(cell.metadata.get("tags", []))]
    started = [number for number, cell in enumerate(cells, 1) if cell.metadata.papermill.start_time]
    number = max(started, default=1)
    cell = cells[number - 1]
    causes = [f"{output.ename}: {output.evalue}" for output in cell.get("outputs", []) if "ename" in output]
    if died:
        causes.append("the kernel died. Too little memory is the usual cause.")
    if not causes:
        return None
    first_line = cell.source.partition("\n")[0]
    return f"cell {number} (`{first_line}`): {causes[0].removeprefix('PlainlabError: ')}"


def _drop_progress(executed: NotebookNode) -> None:
    """Progress lines have gone to the terminal, and would only clutter the page."""
    for cell in executed.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
