import json
import shutil
import signal
import sys
from pathlib import Path

import dask
import nbformat
import pandas as pd
import psutil
import pytest
from tiny_lab import HOLD, PARAMETERS, PLAINLAB, finish, is_gone, kernels, start, wait_until, write_notebook

from plainlab.errors import PlainlabError
from plainlab.runs import sweep, workers
from plainlab.runs.sweep_tables import merge
from plainlab.storage import PACKAGE, bundled

ROOT = Path("runs/sweep-grid")
MORE = f"{PARAMETERS}\nreferences: list[Path] = None\nmodel: str = None\ndataset: str = None"


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """A copy of plainlab to edit, which sweeps take for their own, here and in child processes."""
    copy = shutil.copytree(PACKAGE, tmp_path / "copy/src/plainlab")
    shutil.copytree(bundled("data/sample"), tmp_path / "copy/data/sample")
    monkeypatch.setattr(sweep, "PACKAGE", copy)
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    return copy


def plan(grid, **fixed):
    Path("grid.yaml").write_text(grid)
    return sweep.plan(Path("grid.yaml"), sorted(Path("notebooks").iterdir()), fixed, ROOT)


def table(name):
    return pd.read_csv(ROOT / name, dtype={"run_id": str}, keep_default_na=False)


def test_the_grid_is_read_by_declared_type_and_not_by_yamls_guess():
    write_notebook(parameters=MORE)
    Path("a").touch()
    cells = plan(
        "run_id: [007, no, 1e-4, null]\nrate: 1e-4\ntrain: no\nseed: 010\nepochs: null\nreferences: a"
    )
    assert [cell.values.pop("run_id") for cell in cells] == ["007", "no", "1e-4", "null"]
    assert cells[0].values == {
        **{"rate": 0.0001, "train": False, "seed": 10, "epochs": None, "references": ["a"]},
        "out": str(cells[0].folder.parent),
    }


def test_any_text_gets_a_folder_of_its_own_inside_the_sweep():
    write_notebook()
    cells = plan(f'run_id: [a, A, "../../a", "a/", "a?", "", {"é" * 300}]')
    assert len({str(cell.folder).lower() for cell in cells}) == 7
    assert {cell.folder.parent.parent for cell in cells} == {ROOT / "cells"}


def test_each_notebook_is_swept_over_what_it_declares():
    write_notebook()
    write_notebook(name="02_more", parameters=MORE)
    assert [cell.name for cell in plan("model: [a, b]")] == ["01_tiny", "02_more model=a", "02_more model=b"]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("seed: [0, 1]\nseed: [2]", "grid.yaml, line 2: seed is given twice"),
        ("seeds: [0, 1]", "line 1: Unknown parameter 'seeds'. Did you mean 'seed'?"),
        ("seed: [0, 1, two]", "seed must be a whole number, not 'two'"),
        ("seed: [1, 01]", "seed has the value 01 twice"),
        ("seed: null", "seed must be a whole number"),
        ("seed: []", "Give seed a value"),
        ("run_id:", "Give run_id a value"),
        ("seed: {from: 1}", "Give seed a value"),
        ("corpus: [grid.yaml, absent.csv]", "absent.csv, which is not there"),
        ("references: [grid.yaml, notebooks]", "Write [[a, b]] for one run"),
        ("profile: [sample, ful]", "Did you mean 'full'?"),
        ("out: [a, b]", "--out"),
        ("rate: [1, 2]", "rate is set in grid.yaml and on the command line"),
        ("seed: [0, 1", "grid.yaml is not YAML"),
        ("", "must give each parameter a line"),
    ],
)
def test_every_cell_is_checked_before_any_runs(plainlab, grid, message):
    write_notebook(parameters=MORE)
    Path("grid.yaml").write_text(grid)
    status, printed = plainlab("run", "01", "--sweep", "grid.yaml", "-p", "rate", "1")
    assert status == 1 and message in printed and not ROOT.exists()


def test_a_cell_is_stale_after_any_change_but_one_to_prose(package):
    notebook = write_notebook(parameters=MORE)
    Path("corpus.csv").write_text("one")
    Path("saved").mkdir()

    def cell(**fixed):
        (only,) = plan("corpus: corpus.csv\nmodel: saved", **fixed)
        return only

    original, content = cell(), nbformat.read(notebook, 4)
    content.cells.append(nbformat.v4.new_markdown_cell("New prose."))
    nbformat.write(content, notebook)
    assert cell() == original

    seen = {original.fingerprint, cell(epochs="2").fingerprint}
    for change in (
        lambda: write_notebook("x = 1", parameters=MORE),
        lambda: write_notebook("x = 1", parameters=MORE.replace("0.5", "0.6")),
        lambda: Path("corpus.csv").write_text("two"),
        lambda: Path("saved/weights").write_text("new"),
        lambda: (package / "mbr.py").write_text("x = 1"),
        lambda: (package / "data/catalog.toml").write_text(""),
    ):
        change()
        seen.add(cell().fingerprint)
    assert len(seen) == 8
    with pytest.raises(PlainlabError, match="has changed since the sweep began"):
        sweep.run_cell(original, {}, lambda: False)


def test_a_cell_whose_input_changes_under_it_is_not_counted(plainlab):
    write_notebook('Path(corpus).write_text("two")', bare=True)
    Path("corpus.csv").write_text("one")
    Path("grid.yaml").write_text("corpus: corpus.csv")
    status, printed = plainlab("run", "--sweep", "grid.yaml")
    assert status == 1 and "has changed since the sweep began" in printed
    assert not list(ROOT.rglob(sweep.STAMP)) and not (ROOT / "summary.csv").exists()


def test_a_failed_cell_stops_no_other_and_a_rerun_does_only_what_is_missing(plainlab, monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 6)
    for name in workers.THREAD_VARIABLES:
        monkeypatch.setenv(name, "6")
    write_notebook(
        f"(draft / 'threads').write_text(' '.join(map(os.getenv, {workers.THREAD_VARIABLES})))",
        "assert (seed, rate) != (1, 1) or Path('cured').exists(), 'unlucky'\nvalue = seed * rate",
        bare=True,
    )
    Path("grid.yaml").write_text("rate: [1, 10]\nseed: [1, 3]\nrun_id: 007")
    command = ["run", "01", "--sweep", "grid.yaml", "--jobs", 2]

    status, printed = plainlab(*command)
    assert status == 1 and "1 of 4 cells failed" in printed
    assert "01_tiny rate=1.0 seed=1 run_id=007 failed at cell 5" in printed and "unlucky" in printed
    assert table("summary.csv")["seeds"].tolist() == [1, 2]
    assert {path.read_text() for path in ROOT.glob("cells/*/01_tiny/threads")} == {"3 3 3 3 3 3 3"}

    Path("cured").touch()
    status, printed = plainlab(*command)
    assert status == 0 and "3 done already, 1 to run" in printed and printed.count("running") == 1
    summary, scores = table("summary.csv"), table("scores.csv")
    assert summary[["rate", "run_id", "system", "mean", "min", "max", "seeds"]].to_numpy().tolist() == [
        [1, "007", "NA", 2, 1, 3, 2],
        [10, "007", "NA", 20, 10, 30, 2],
    ]
    assert summary["sd"].tolist() == pytest.approx([2**0.5, 200**0.5])
    assert scores[["rate", "seed", "value"]].to_numpy().tolist() == [
        [1, 1, 1],
        [1, 3, 3],
        [10, 1, 10],
        [10, 3, 30],
    ]
    assert all(Path(folder, "01_tiny.html").is_file() for folder in scores["folder"])
    assert not list(ROOT.glob("cells/*/failed/*"))


def test_a_parameter_named_as_a_score_column_keeps_its_own_and_stays_text():
    write_notebook(parameters=MORE)
    (cell,) = plan("dataset: =1+1")
    cell.folder.mkdir(parents=True)
    header = "dataset,system,metric,value,low,high,n,origin,signature"
    (cell.folder / "scores.csv").write_text(f"{header}\nuser,'=A1,fkgl,-1.5,,,,measured,\n")
    merge([cell], ROOT)
    assert (ROOT / "summary.csv").read_text().splitlines() == [
        "notebook,parameter_dataset,dataset,system,metric,origin,mean,sd,min,max,seeds",
        "01_tiny,'=1+1,user,'=A1,fkgl,measured,-1.5,,-1.5,-1.5,1",
    ]


def test_more_jobs_than_cores_never_run_at_once(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 1)
    write_notebook()
    seen = []
    workers.run_all(lambda _, environment, __: seen.append(environment), plan("seed: [1, 2]"), 8, None)
    assert seen == [{}, {}]  # a job that runs alone is given no limit


def test_a_missing_dask_or_scheduler_is_a_message(plainlab, monkeypatch, closed_port):
    write_notebook()
    address = f"tcp://127.0.0.1:{closed_port}"
    with dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        status, printed = plainlab("run", "--scheduler", address)
    assert status == 1 and f"No Dask scheduler answers at {address}" in printed
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, printed = plainlab("run", "--scheduler", address)
    assert status == 1 and 'pip install ".[cluster]"' in printed


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler's address, and its two workers, which start in another folder than the caller."""
    folder = tmp_path_factory.mktemp("cluster")
    dask_command, file = [sys.executable, "-m", "dask"], folder / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", file]
    processes = [start(*dask_command, "scheduler", "--port", 0, *local, cwd=folder)]
    try:
        worker = ["worker", "--nthreads", 1, "--no-nanny", *local]
        processes += [start(*dask_command, *worker, cwd=folder) for _ in range(2)]
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            finish(process)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_cluster_stops_with_its_caller_and_survives_a_killed_worker(cluster):
    address, dask_workers = cluster
    write_notebook(
        HOLD, "value = seed * int(Path(corpus).read_text()) * int(os.environ['MKL_NUM_THREADS'])", bare=True
    )
    Path("grid.yaml").write_text("seed: [1, 2, 3]\ncorpus: ten.txt")
    Path("ten.txt").write_text("10")
    Path("hold").touch()
    command = [*PLAINLAB, "run", "01", "--sweep", "grid.yaml", "--scheduler", address]

    process = start(*command, "--jobs", 1)
    (abandoned,) = kernels()
    process.send_signal(signal.SIGTERM)
    status, printed = finish(process)
    assert status == 130 and "Traceback" not in printed
    wait_until(lambda: is_gone(abandoned))
    Path(f"kernel-{abandoned}").unlink()

    process = start(*command)
    running = {psutil.Process(pid).ppid(): pid for pid in kernels(at_least=2)}
    assert running.keys() == {worker.pid for worker in dask_workers}
    dask_workers[0].kill()
    wait_until(lambda: is_gone(running[dask_workers[0].pid]))
    Path("hold").unlink()
    status, printed = finish(process)
    assert status == 0, printed
    assert table("scores.csv")["value"].tolist() == [10, 20, 30]
    assert table("summary.csv")[["mean", "sd", "seeds"]].to_numpy().tolist() == [[20, 10, 3]]
