"""`plainlab run` and plain papermill, on tiny notebooks in real kernels."""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

import nbformat
import pytest
from tiny_lab import PARAMETERS, contents, finish, record, start, write_notebook

from plainlab.runs.folder import FORMAT, read_record
from plainlab.storage import sha256

LATEST = Path("runs/sample/01_tiny")


def papermill(*arguments):
    return finish(start(sys.executable, "-m", "papermill", "notebooks/01_tiny.ipynb", "o.ipynb", *arguments))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-p epoch 9", "Unknown parameter 'epoch'. Did you mean 'epochs'?"),
        ("-p train maybe", "train must be true or false"),
        ("-p epochs 1e-4", "epochs must be a whole number"),
        ("-p corpus absent.csv", "absent.csv, which is not there"),
        ("-p seed 1 -p seed 2", "seed is given twice"),
        ("--profile ful", "Did you mean 'full'?"),
        ("--out figures", "is for published results"),
        ("--out notebooks/01_tiny.ipynb", "A file is in the way"),
        ("03", "Unknown notebook '03'"),
    ],
)
def test_a_mistake_is_refused_before_any_kernel_starts(plainlab, arguments, message):
    write_notebook()
    status, printed = plainlab("run", *arguments.split())
    assert status == 1 and message in printed and "running" not in printed
    assert [path.name for path in Path().iterdir()] == ["notebooks"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("steps: int = epochs * 2", "02_bad.ipynb: The parameters cell holds `steps: int = epochs * 2`"),
        ("steps: int = (", "02_bad.ipynb: Line 9 of the parameters cell is not Python"),
        ("steps: int = 'many'", "steps must be a whole number"),
    ],
)
def test_a_fault_in_a_later_notebook_is_found_before_the_first_runs(plainlab, line, message):
    write_notebook()
    write_notebook(name="02_bad", parameters=f"{PARAMETERS}\n{line}")
    status, printed = plainlab("run")
    assert status == 1 and message in printed and "running" not in printed


def test_a_run_has_its_types_its_callers_paths_and_this_interpreter(plainlab, monkeypatch, tmp_path):
    notebook = write_notebook(
        'run.add_file("seen.txt", f"{sys.executable} {settings.corpus.read_text()}")',
        'print("halfway", file=sys.stderr)',
    ).absolute()
    other = Path("jupyter/kernels/python3/kernel.json")
    other.parent.mkdir(parents=True)
    other.write_text(json.dumps({"argv": ["false"], "display_name": "Another", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.setenv("HF_TOKEN", "s3cret")
    Path("else where").mkdir()
    monkeypatch.chdir("else where")
    Path("mine.txt").write_text("my text")

    given = "-p train false -p run_id 007 -p rate 1e-4 -p corpus mine.txt -p seed 5"
    status, printed = plainlab("run", notebook, *given.split())

    folder = Path("runs/full/01_tiny")
    assert status == 0 and f"saved in {folder}" in printed and "01_tiny: halfway" in printed
    assert (folder / "seen.txt").read_text() == f"{sys.executable} my text"
    saved = read_record(folder)
    assert saved["parameters"] == {
        **{"profile": "full", "seed": 5, "out": None, "epochs": 3},
        **{"train": False, "run_id": "007", "rate": 0.0001, "corpus": "mine.txt"},
    }
    assert (saved["format"], saved["notebook"], saved["seed"], saved["data"]) == (FORMAT, "01_tiny", 5, {})
    assert saved["own_files"] == {"corpus": [f"sha256:{sha256(Path('mine.txt'))}"]}
    assert saved["packages"]["pandas"] == version("pandas")
    assert saved["hardware"]["cores"] == os.cpu_count() and saved["seconds"] >= 0
    assert (folder / "scores.csv").read_text().splitlines() == [
        "dataset,system,metric,value,low,high,n,origin,signature",
        "sample,copy,sari,5,0,9,3,measured,tiny",
    ]
    executed = nbformat.read(folder / "01_tiny.ipynb", 4)
    assert [output.text for cell in executed.cells for output in cell.outputs] == [f"Saved in {folder}\n"]
    assert "Saved in" in (folder / "01_tiny.html").read_text(encoding="utf-8")
    assert not any(b"s3cret" in content for content in contents(".").values())


def test_plain_papermill_converts_by_declared_type():
    write_notebook()
    status, _ = papermill("-p", "train", "false", "-r", "run_id", "007", "-y", "rate: 1e-4")
    settings = record(LATEST)["parameters"]
    assert (status, settings["train"], settings["run_id"], settings["rate"]) == (0, False, "007", 0.0001)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("epoch", "9", "Did you mean 'epochs'?"), ("run_id", "007", "pass digits with -r")],
)
def test_plain_papermill_is_refused_a_wrong_name_or_a_guessed_type(name, value, message):
    write_notebook()
    status, printed = papermill("-p", name, value)
    assert status != 0 and message in printed and not LATEST.exists()


def test_each_failure_names_notebook_cell_and_cause_and_stops_no_other(plainlab):
    causes = {
        "1 / 0": "ZeroDivisionError: division by zero",
        "raise SystemExit(0)": "SystemExit: 0",
        "os.kill(os.getpid(), 9)": "the kernel died",
    }
    for number, source in enumerate(causes, 1):
        write_notebook(source, name=f"0{number}_bad", bare=True)
    write_notebook("draft = Path()", name="04_unfinished", bare=True)
    write_notebook(name="05_good", bare=True)

    status, printed = plainlab("run", "--jobs", 2, "-p", "seed", 1)

    for number, (source, cause) in enumerate(causes.items(), 1):
        assert f"0{number}_bad failed at cell 4 (`{source}`): {cause}" in printed
        assert nbformat.read(f"runs/sample/failed/0{number}_bad.ipynb", 4).cells[4].source == source
    assert "04_unfinished failed at its end: no cell called run.finish()" in printed
    assert status == 1 and "4 of 5 notebooks failed" in printed and "Traceback" not in printed
    assert [path.name for path in Path("runs/sample").glob("0*")] == ["05_good"]


def test_a_kernel_that_cannot_start_is_a_message(plainlab, monkeypatch):
    write_notebook(bare=True)
    monkeypatch.setattr(sys, "executable", "false")
    status, printed = plainlab("run")
    assert status == 1 and "01_tiny failed before its first cell: the kernel did not start" in printed


def test_a_login_in_the_mirrors_address_reaches_no_file_and_no_message(plainlab, monkeypatch, closed_port):
    write_notebook("from plainlab.data import catalog\ncatalog.files('cacm')", bare=True)
    monkeypatch.setenv("PLAINLAB_HOME", "home")
    monkeypatch.setenv("PLAINLAB_MIRROR", f"http://me:s3cret@127.0.0.1:{closed_port}/s3cret")
    status, printed = plainlab("run")
    assert status == 1 and "of the data set 'cacm' from PLAINLAB_MIRROR" in printed
    assert Path("runs/sample/failed/01_tiny.ipynb").is_file()
    assert not any(b"s3cret" in content for content in [printed.encode(), *contents(".").values()])


def test_a_users_own_folders_in_out_are_left_alone(plainlab):
    write_notebook(bare=True)
    for name in ("mine/01_tiny/thesis.txt", "other/photos/cat.txt"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text("mine")
    status, printed = plainlab("run", "--out", "mine")
    assert status == 1 and "holds files that are not a run" in printed
    assert contents("mine") == {Path("01_tiny/thesis.txt"): b"mine"}
    assert plainlab("run", "--out", "other")[0] == 0
    assert Path("other/photos/cat.txt").read_text() == "mine"
