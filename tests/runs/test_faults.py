"""Real signals and real limits: no run harms an earlier result, and no partial one becomes the latest."""

import json
import signal
import sys
from pathlib import Path

import pytest
from tiny_lab import HOLD, PLAINLAB, contents, finish, is_gone, kernels, start, wait_until, write_notebook

from plainlab.errors import PlainlabError
from plainlab.runs.folder import FORMAT, drafting, read_record
from plainlab.runs.workers import cores

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and limits")

OUT = Path("runs/sample")
LATEST = OUT / "01_tiny"


@pytest.fixture
def first():
    """The files of a finished run."""
    with drafting(LATEST) as draft:
        (draft / "run.json").write_text("first")
        (draft / "scores.csv").write_text("first")
    return contents(LATEST)


def drafts():
    return list(OUT.glob(".drafts/draft-*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_everything_and_leaves_no_kernel(first, number):
    for name in ("01_tiny", "02_tiny", "03_tiny"):
        write_notebook(HOLD, name=name, bare=True)
    Path("hold").touch()
    # A shell starts background jobs with SIGINT ignored, and this test may be in one.
    process = start(*PLAINLAB, "run", "--jobs", 2, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    running = kernels(at_least=min(2, cores()))
    process.send_signal(number)
    status, printed = finish(process)
    assert status == 130 and "interrupted" in printed
    assert "Traceback" not in printed and "03_tiny" not in printed and "failed" not in printed
    assert all(map(is_gone, running))
    assert contents(LATEST) == first and not drafts()


def test_kills_before_during_and_after_the_writing_leave_the_last_run_whole(first, plainlab):
    write_notebook(HOLD, bare=True)
    Path("hold").touch()
    whole = {Path(name) for name in ("01_tiny.ipynb", "01_tiny.html", "run.json", "scores.csv")}

    def written(name):
        return any((draft / name).exists() for draft in drafts()) or process.poll() is not None

    moments = {
        "in a cell": kernels,
        "with the scores written": lambda: written("run.json"),
        "with the executed notebook written": lambda: written("01_tiny.ipynb"),
    }
    for moment, reached in moments.items():
        process = start(*PLAINLAB, "run")
        wait_until(reached)
        process.kill()
        finish(process)
        wait_until(lambda: all(map(is_gone, kernels())))
        latest = contents(LATEST)  # on a busy machine, a late kill may find the run finished
        assert latest == first or (moment != "in a cell" and latest.keys() == whole), moment
        Path("hold").unlink(missing_ok=True)

    assert plainlab("run")[0] == 0
    assert contents(LATEST).keys() == whole
    assert first in [contents(folder) for folder in OUT.glob("earlier/01_tiny/*")]
    assert not drafts()


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_kill_while_folders_move_loses_nothing_and_frees_the_lock(first, renames):
    program = f"""
import os, pathlib
from plainlab.runs.folder import drafting
rename, left = pathlib.Path.rename, {renames}
def rename_then_die(path, target):
    global left
    if left:
        rename(path, target)
        left -= 1
    if not left:
        os.kill(os.getpid(), 9)
pathlib.Path.rename = rename_then_die
with drafting(pathlib.Path("{LATEST}")) as draft:
    (draft / "run.json").write_text("second")
"""
    assert finish(start(sys.executable, "-c", program))[0] == -signal.SIGKILL
    assert contents(LATEST) == [first, {}, {Path("run.json"): b"second"}][renames]
    with drafting(LATEST) as draft:
        (draft / "run.json").write_text("third")
    assert first in [contents(folder) for folder in OUT.glob("earlier/01_tiny/*")]
    assert not drafts()


@pytest.mark.parametrize("size", [1_000_000, 1], ids=["in the kernel", "in the page"])
def test_a_full_disk_is_a_message_and_harms_nothing(first, size):
    import resource

    write_notebook(f"(draft / 'model').write_bytes(bytes({size}))", bare=True)
    limit = (100_000, 100_000)  # less than any HTML page
    process = start(*PLAINLAB, "run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    status, printed = finish(process)
    assert status == 1 and "01_tiny failed" in printed and "File too large" in printed
    assert "Traceback" not in printed
    assert contents(LATEST) == first and not drafts()


def test_two_runs_at_once_are_both_kept():
    with drafting(LATEST) as slow:
        (slow / "run.json").write_text("slow")
        with drafting(LATEST) as quick:
            (quick / "run.json").write_text("quick")
    assert (LATEST / "run.json").read_text() == "slow"
    assert [path.read_text() for path in OUT.glob("earlier/01_tiny/*/run.json")] == ["quick"]


def test_a_run_of_a_later_format_is_refused():
    Path("run.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(PlainlabError, match="written by a later plainlab"):
        read_record(Path())
