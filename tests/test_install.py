"""plainlab as users install it, run outside the checkout on this environment's libraries."""

import re
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from tiny_lab import finish, record, start

CHECKOUT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def succeed(*command, **options):
    status, printed = finish(start(*command, **options))
    assert status == 0, printed
    return printed


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the checkout, with what work in JupyterLab leaves among the notebooks."""
    copy = tmp_path_factory.mktemp("source")
    for name in ("src", "data/sample", "notebooks"):
        shutil.copytree(
            CHECKOUT / name,
            copy / name,
            ignore=shutil.ignore_patterns("runs") if name == "notebooks" else None,
        )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, copy)
    for name in ("runs/full/01_a/01_a.ipynb", ".ipynb_checkpoints/01_a-checkpoint.ipynb", "private.csv"):
        (copy / "notebooks" / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / "notebooks" / name).touch()
    return copy


def check_installed(requirement, tmp_path, run_arguments):
    site, empty = tmp_path / "site", tmp_path / "empty"
    empty.mkdir()
    succeed(*PIP, "install", *OFFLINE, "--target", site, requirement)
    outside = {"env": {"PYTHONPATH": str(site)}, "cwd": empty}
    program = "from plainlab.storage import bundled; print(bundled('notebooks'))"
    assert succeed(sys.executable, "-c", program, **outside).startswith(str(site))
    succeed(site / "bin/plainlab", "init", "lab", **outside)
    copies = sorted((empty / "lab/notebooks").iterdir())
    assert [path.name for path in copies] == sorted(path.name for path in CHECKOUT.glob("notebooks/*.ipynb"))
    copies[0].write_bytes(edited := copies[0].read_bytes() + b"\n")
    assert "Copied 0 notebooks" in succeed(site / "bin/plainlab", "init", "lab", **outside)
    assert copies[0].read_bytes() == edited
    succeed(site / "bin/plainlab", "run", *run_arguments, **outside)
    assert record(empty / "runs/sample/01_task1_retrieval")["parameters"]["profile"] == "sample"


def test_the_wheel_carries_notebooks_sample_and_catalog_and_nothing_stray(source, tmp_path):
    succeed(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, source)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    shipped = [*CHECKOUT.glob("notebooks/*.ipynb"), *CHECKOUT.glob("data/sample/*")]
    assert {name for name in names if "/bundled/" in name} == {
        f"plainlab/bundled/{path.relative_to(CHECKOUT).as_posix()}" for path in shipped
    }
    assert {"plainlab/data/catalog.toml", "plainlab/runs/run.py", "plainlab/py.typed"} <= set(names)
    assert not any("__pycache__" in name for name in names)
    check_installed(wheel, tmp_path, ["01"])


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url_installs(source, tmp_path):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        succeed(*git, *step, cwd=source)
    check_installed(f"git+{source.as_uri()}", tmp_path, ["lab/notebooks/01_task1_retrieval.ipynb"])


def test_importing_and_help_load_no_heavy_library():
    program = "import plainlab.cli; plainlab.cli.main(['--help'])"
    printed = succeed(sys.executable, "-X", "importtime", "-c", program)
    imported = set(re.findall(r"\| +(\w+)", printed))
    assert "usage: plainlab" in printed and "argparse" in imported
    assert not imported & {"numpy", "pandas", "torch", "tensorflow", "keras", "papermill", "distributed"}


def test_every_dependency_has_a_pin_that_names_no_host_or_local_build():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    pins = [line for line in (CHECKOUT / "constraints.txt").read_text().splitlines() if line[0] != "#"]

    def name(line):
        return re.split(r"[<>=]", line)[0].lower().replace("_", "-")

    assert {name(line) for group in groups for line in group} <= set(map(name, pins))
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", pin) for pin in pins)
