"""Running one notebook headless, with papermill, in a kernel of this interpreter."""

import asyncio
import logging
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from papermill.engines import NBClientEngine
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook

from plainlab.errors import PlainlabError
from plainlab.runs.folder import DRAFT_VARIABLE, drafting
from plainlab.runs.jobs import Job, prepare
from plainlab.storage import replacing


def execute(notebook: Path, values: Mapping[str, Any]) -> Path:
    """Run a notebook with these parameters, and return its run folder. Paths are relative to the caller."""
    job = prepare(notebook, values)
    run_job(job, {}, lambda: False)
    return job.folder


def run_job(job: Job, environment: Mapping[str, str], stopped: Callable[[], bool]) -> None:
    """Run a job's notebook with these variables added. Its kernel is killed as soon as `stopped()`."""
    kept = job.folder.parent / "failed" / job.notebook.name
    notebook = load_notebook_node(nbformat.read(job.caller / job.notebook, 4))
    if job.values:
        notebook = parameterize_notebook(notebook, job.values, kernel_name="python3", language="python")
    with drafting(job.caller / job.folder) as draft:
        variables = {"PLAINLAB_HEADLESS": "1", DRAFT_VARIABLE: str(draft), **environment}
        with _own_kernel(variables, stopped) as manager:
            failure = _run_cells(notebook, job, manager)
        if stopped():
            raise PlainlabError(f"{job.name} was stopped.")
        if not failure and not (draft / "run.json").is_file():
            failure = "at its end: no cell called run.finish()"
        if failure:
            with suppress(OSError):  # a full disk must not hide the cause
                with replacing(job.caller / kept) as path:
                    nbformat.write(notebook, path)
                failure += f"\nThe notebook as far as it ran: {kept}"
            raise PlainlabError(f"{job.name} failed {failure}")
        _drop_progress(notebook)
        nbformat.write(notebook, draft / job.notebook.name)
        page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": job.notebook.stem}})
        (draft / f"{job.notebook.stem}.html").write_text(page, encoding="utf-8")
    (job.caller / kept).unlink(missing_ok=True)


@contextmanager
def _own_kernel(variables: dict[str, str], stopped: Callable[[], bool]) -> Iterator[type]:
    """A kernel manager for this interpreter, whatever kernels are registered as python3."""
    finished = threading.Event()

    class OwnKernel(AsyncKernelManager):
        @property
        def kernel_spec(self) -> KernelSpec:
            command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
            quiet = ["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.enabled=False"]
            env = {name: value.replace("$", "$$") for name, value in variables.items()}
            return KernelSpec(argv=command + quiet, language="python", env=env)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options)
            threading.Thread(target=watch, args=[self.provisioner], daemon=True).start()

    def watch(provisioner: Any) -> None:
        while not finished.wait(0.1):
            if stopped():
                return asyncio.run(provisioner.kill())

    try:
        yield OwnKernel
    finally:
        finished.set()


@dataclass
class _Log:
    """Passes on a kernel's progress lines under its job's name, as several jobs may share the terminal."""

    name: str

    def write(self, text: str) -> None:
        sys.stderr.write("".join(f"{self.name}: {line}\n" for line in text.splitlines() if line))

    def flush(self) -> None:
        sys.stderr.flush()


def _run_cells(notebook: NotebookNode, job: Job, manager: type) -> str | None:
    """Fill in a notebook's outputs. Returns where and why it stopped, if it did.

    This calls papermill's engine, because papermill itself calls it a success when SystemExit(0) ends a run.
    """
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    died = False
    try:
        NBClientEngine.execute_notebook(
            notebook,
            "python3",
            progress_bar=False,
            stderr_file=_Log(job.name),
            start_timeout=300,
            kernel_manager_class=manager,
            resources={"metadata": {"path": str(job.caller)}},
        )
    except RuntimeError:  # how nbclient reports a kernel that died, or never answered
        died = True
    cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.tags]
    started = [cell for cell in cells if cell.metadata.papermill.start_time]
    if not started:
        return "before its first cell: the kernel did not start."
    if not died and not notebook.metadata.papermill.exception:
        return None
    errors = [f"{out.ename}: {out.evalue}" for out in started[-1].get("outputs", []) if "ename" in out]
    cause = errors[-1] if errors else "the kernel died. Too little memory is the usual cause."
    first_line = started[-1].source.partition("\n")[0]
    return f"at cell {len(started)} (`{first_line}`): {cause.removeprefix('PlainlabError: ')}"


def _drop_progress(executed: NotebookNode) -> None:
    """Progress lines have gone to the terminal, and would only clutter the page."""
    for cell in executed.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
