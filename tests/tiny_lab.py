"""Tiny notebooks, and real `plainlab` processes to run and kill."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil

PLAINLAB = [sys.executable, "-c", "import sys; from plainlab.cli import main; sys.exit(main())"]

PARAMETERS = """\
profile: str = "auto"
seed: int = 0
out: Path = None
epochs: int = None
train: bool = True
run_id: str = "tiny"
rate: float = 0.5
corpus: Path = None"""

# The real thing. Cells 1 to 3, then the test's own, then the last.
IMPORTS = "import os, sys, time\nfrom pathlib import Path"
START = """\
import pandas as pd
from plainlab.runs.run import Run
run = Run("01_tiny", globals(), budgets={"epochs": (1, 2, 3, 4)})
settings = run.settings"""
FINISH = """\
row = dict(dataset="sample", system="copy", metric="sari", value=settings.seed, low=0, high=9, n=3)
run.add_scores(pd.DataFrame([row | dict(origin="measured", signature="tiny")]))
run.finish()"""

# A stand-in for Run, for tests of the runner alone: its kernel need not import pandas.
BARE_START = 'draft = Path(os.environ["PLAINLAB_DRAFT"])\nvalue = seed'
BARE_FINISH = """\
header = "dataset,system,metric,value,low,high,n,origin,signature"
(draft / "scores.csv").write_text(f"{header}\\nsample,NA,sari,{value},,,3,measured,tiny\\n")
(draft / "run.json").write_text("{}")"""

# Says that the kernel is here, and holds it for as long as the file `hold` exists.
HOLD = """\
Path(f"kernel-{os.getpid()}").touch()
while Path("hold").exists():
    time.sleep(0.05)"""


def write_notebook(*cells, name="01_tiny", bare=False, parameters=PARAMETERS):
    """notebooks/<name>.ipynb in the current folder. A cell is its source, or its source and a tag."""
    start, finish = (BARE_START, BARE_FINISH) if bare else (START, FINISH)
    made = []
    for cell in (IMPORTS, (parameters, "parameters"), start, *cells, finish):
        source, *tags = [cell] if isinstance(cell, str) else cell
        made.append(nbformat.v4.new_code_cell(source, metadata={"tags": tags}))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = Path("notebooks", f"{name}.ipynb")
    path.parent.mkdir(exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=made, metadata={"kernelspec": kernel}), path)
    return path


def start(*command, env=None, **options):
    return subprocess.Popen(
        [str(word) for word in command],
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def finish(process):
    """A process's exit status and all that it printed."""
    try:
        printed, _ = process.communicate(timeout=300)
    finally:
        process.kill()
    return process.returncode, printed


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def kernels(at_least=1):
    """The processes that have reached HOLD."""
    wait_until(lambda: len(list(Path().glob("kernel-*"))) >= at_least)
    return [int(path.name.removeprefix("kernel-")) for path in Path().glob("kernel-*")]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def record(folder):
    return json.loads(Path(folder, "run.json").read_bytes())
