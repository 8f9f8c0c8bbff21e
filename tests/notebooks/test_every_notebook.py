"""What every notebook, found by glob, must look like and leave behind."""

import json
import re

import nbformat
import pandas as pd
import pytest
from matplotlib.image import imread

from plainlab.runs.notebooks import PATTERN
from plainlab.storage import bundled

NOTEBOOKS = sorted(bundled("notebooks").glob(PATTERN))
COLUMNS = ["dataset", "system", "metric", "value", "low", "high", "n", "origin", "signature"]
each_notebook = pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)


@each_notebook
def test_every_score_has_its_interval_size_and_signature(notebook, sample_run):
    scores = pd.read_csv(sample_run(notebook.stem[:2]) / "scores.csv")
    assert list(scores) == COLUMNS
    assert not scores.duplicated(["dataset", "system", "metric"]).any()
    assert set(scores["origin"]) <= {"measured", "reported"}
    assert scores["signature"].notna().all() and scores["metric"].str.islower().all()
    ours = scores[scores["origin"] == "measured"]
    assert ours["dataset"].str.startswith("sample").all() and ours["system"].nunique() > 1
    ours = ours[ours["value"].notna() | (ours["metric"] != "fkgl")]  # an empty output has no grade
    assert (ours["n"] > 0).all() and (ours["low"] <= ours["high"]).all() and ours["value"].notna().all()


@each_notebook
def test_the_run_folder_is_whole(notebook, sample_run):
    folder = sample_run(notebook.stem[:2])
    record = json.loads((folder / "run.json").read_bytes())
    assert (record["format"], record["parameters"]["profile"], record["seed"]) == (1, "sample", 0)
    assert record["figures"] and {f"{name}.png" for name in record["figures"]} == {
        p.name for p in folder.glob("*.png")
    }
    for picture in folder.glob("*.png"):
        pixels = imread(picture)[..., :3]
        assert (pixels.std(axis=-1) > 0.1).mean() > 0.001, f"{picture.name} has nothing drawn in colour"
    lines = [json.loads(line) for line in (folder / "predictions.jsonl").read_text("utf-8").splitlines()]
    assert {tuple(line) for line in lines} == {("dataset", "system", "id", "source", "output")}
    assert "<img" in (folder / f"{notebook.stem}.html").read_text(encoding="utf-8")
    cells = nbformat.read(folder / notebook.name, 4).cells
    assert all(cell.execution_count for cell in cells if cell.cell_type == "code")


@each_notebook
def test_the_skeleton(notebook):
    cells = nbformat.read(notebook, 4).cells
    assert cells[0].source.partition("\n")[0].endswith("?")
    (parameters,) = [cell.source for cell in cells if "parameters" in cell.metadata.get("tags", [])]
    assert re.findall(r"^\w+", parameters, re.M)[:3] == ["profile", "seed", "out"]
    assert all(re.fullmatch(r"\w+: .+ = .+  # .+", line) for line in parameters.splitlines())
    exercises = "\n".join(cell.source for cell in cells).partition("## Exercises")[2]
    assert re.findall(r"^(\d)\. ", exercises, re.M) == ["1", "2", "3"]


@each_notebook
def test_no_saved_output_shows_third_party_text_or_a_warning(notebook):
    cells = [cell for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "code"]
    assert not [cell for cell in cells if "third-party" in cell.metadata.get("tags", []) and cell.outputs]
    assert not [output for cell in cells for output in cell.outputs if output.get("name") == "stderr"]
