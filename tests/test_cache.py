import os
import shutil
import sys
from pathlib import Path

import pytest
from tiny_lab import finish, start, wait_until

from plainlab import cache
from plainlab.cache import cached, cached_json
from plainlab.storage import PACKAGE, replacing

# Doubles four batches, noting each, and stops at the third for as long as `hold` exists.
DOUBLING = """
import pathlib, time
from plainlab.cache import cached_batches

def double(batch):
    with open("calls", "a") as calls:
        calls.write(str(batch[0]))
    while batch == [3] and pathlib.Path("hold").exists():
        time.sleep(0.02)
    return [2 * number for number in batch]

print(cached_batches("doubles", "key", [[1], [2], [3], [4, 5]], double, "Doubling"))
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLAINLAB_HOME", str(tmp_path / "home"))


@pytest.fixture
def held():
    """A process that is in the middle of its third batch."""
    Path("doubling.py").write_text(DOUBLING)
    Path("hold").touch()
    Path("calls").touch()
    process = start(sys.executable, "doubling.py")
    wait_until(lambda: Path("calls").read_text() == "123")
    yield process
    process.kill()


def test_batches_resume_after_a_real_kill(held):
    held.kill()
    finish(held)
    Path("hold").unlink()
    assert finish(start(sys.executable, "doubling.py")) == (0, "[2, 4, 6, 8, 10]\n")
    assert Path("calls").read_text() == "12334"


def test_two_runs_at_once_do_the_work_once(held):
    second = start(sys.executable, "doubling.py")
    assert second.stdout.readline() == "Waiting for another run that is making the same doubles.\n"
    Path("hold").unlink()
    for process in (held, second):
        status, printed = finish(process)
        assert status == 0 and printed.endswith("[2, 4, 6, 8, 10]\n")
    assert Path("calls").read_text() == "1234"


def test_only_the_same_key_is_reused():
    calls = []

    def count():
        calls.append(1)
        return len(calls)

    keys = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 1, "b": 3}, {"a": "1", "b": 2}]
    assert [cached_json("count", key, count) for key in keys] == [1, 1, 2, 3]


def test_an_interrupted_build_is_not_a_result_and_finds_its_scratch_again():
    def build(folder):
        if not (folder / ".checkpoint").exists():
            (folder / ".checkpoint").mkdir()
            (folder / ".checkpoint/step").write_text("7")
            raise KeyboardInterrupt
        shutil.copyfile(folder / ".checkpoint/step", folder / "model")

    with pytest.raises(KeyboardInterrupt):
        cached("model", 1, build)
    assert [(path.name, path.read_text()) for path in cached("model", 1, build).iterdir()] == [("model", "7")]


def test_a_failed_write_leaves_the_old_file_and_no_other():
    path = Path("folder/value")
    with replacing(path) as draft:
        draft.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as draft:
        draft.write_text("ne")
        raise OSError("full")
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_changed_code_is_never_reused_and_changed_prose_always_is():
    package = Path("copy/plainlab")
    package.mkdir(parents=True)
    for module in ("plainlab.__init__", "plainlab.api", "plainlab.worker", *cache.PLUMBING):
        shutil.copy(PACKAGE / f"{module.removeprefix('plainlab.')}.py", package)

    def run(maker="", rule="SIZE = 1", meanwhile=""):
        """The size that the cache gives, and whether it was made afresh."""
        (package / "rule.py").write_text(rule)
        (package / "maker.py").write_text(
            f"import plainlab.rule\ndef make():\n {maker}\n print('made')\n return plainlab.rule.SIZE"
        )
        program = f"from plainlab import cache, maker\n{meanwhile}\n"
        program += "print(cache.cached_json('a', 1, maker.make))"
        return finish(start(sys.executable, "-B", "-c", program, env={"PYTHONPATH": "copy"}))[1].split()

    assert run() == ["made", "1"]
    assert run(maker='"A docstring."', rule="# A comment.\nSIZE  =  1") == ["1"]
    assert run(maker="unused = 0") == ["made", "1"]
    assert run(rule="SIZE = 2") == ["made", "2"]

    # A kernel that imported the old code must not file its result under the new.
    edit = f"import time; time.sleep(0.05); open({os.fspath(package / 'rule.py')!r}, 'w').write('SIZE = 3')"
    assert run(meanwhile=edit) == ["made", "1"]
    assert run(rule="SIZE = 3") == ["made", "3"]
