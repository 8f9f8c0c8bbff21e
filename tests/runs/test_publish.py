import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from tiny_lab import contents, write_notebook

from plainlab.runs.execute import execute

NOTEBOOK, RUN, FIGURES = Path("notebooks/01_tiny.ipynb"), Path("runs/full/01_tiny"), Path("figures/01_tiny")
FIGURE = """\
from plainlab.report.plots import figure
run.add_figure("loss", figure("Loss", "epoch", "loss")[0], pd.DataFrame({"loss": [2, 1]}))"""
QUOTE = 'run.add_table("errors", pd.DataFrame({"source": ["their " + "sentence"]}))'
PATHS = 'from plainlab.storage import home\nprint(home() / "cache", Path("x").absolute(), sys.prefix)'


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder with a full run, and a copy of it from before it was published."""
    folder = tmp_path_factory.mktemp("lab")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        execute(write_notebook(FIGURE, (QUOTE, "third-party"), PATHS), {"profile": "full"})
    return folder, shutil.copytree(folder, tmp_path_factory.mktemp("unpublished") / "lab")


def test_publishing_keeps_scores_and_pictures_and_no_third_party_text_or_path(
    finished, plainlab, monkeypatch
):
    monkeypatch.chdir(finished[0])
    FIGURES.mkdir(parents=True)
    (FIGURES / "dropped.png").touch()
    assert "their sentence" in (RUN / NOTEBOOK.name).read_text()

    assert plainlab("publish", "01")[0] == 0

    names = ["loss.csv", "loss.png", "run.json", "scores.csv"]
    assert contents(FIGURES) == {Path(name): (RUN / name).read_bytes() for name in names}
    published = nbformat.read(NOTEBOOK, 4)
    nbformat.validate(published)
    *_, picture, quote, paths, _ = published.cells
    assert [cell.execution_count for cell in published.cells] == [1, 2, 3, 4, 5, 6, 7]
    assert picture.outputs == nbformat.read(RUN / NOTEBOOK.name, 4).cells[4].outputs
    assert "image/png" in picture.outputs[0].data and quote.outputs == []
    assert paths.outputs[0].text == "PLAINLAB_HOME/cache ./x .venv\n"
    for content in [NOTEBOOK.read_bytes(), *contents(FIGURES).values()]:
        for private in ("their sentence", "papermill_", str(finished[0]), sys.prefix):
            assert private.encode() not in content


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: shutil.rmtree(RUN), "There is no complete run"),
        (lambda: (RUN / NOTEBOOK.name).unlink(), "has no executed notebook"),
        (lambda: edit(RUN / NOTEBOOK.name, '"profile": "full"', '"profile": "sample"'), "Only a `full` run"),
        (
            lambda: edit(RUN / NOTEBOOK.name, '"profile": "full"', '"profile": "full", "epochs": 1'),
            "no other",
        ),
        (lambda: edit(RUN / "run.json", '"own_files": {}', '"own_files": {"corpus": []}'), "your own files"),
        (lambda: edit(NOTEBOOK, "[2, 1]", "[3, 1]"), "has changed since the run"),
    ],
)
def test_any_other_run_is_refused(finished, plainlab, change, message):
    shutil.copytree(finished[1], ".", dirs_exist_ok=True)
    change()
    before = contents(".")
    status, printed = plainlab("publish", "01")
    assert status == 1 and message in printed and contents(".") == before


def test_the_packages_own_notebooks_are_never_published_into(plainlab):
    Path("notebooks").mkdir()
    status, printed = plainlab("publish", "01")
    assert status == 1 and "Publish from the folder that holds notebooks/" in printed
