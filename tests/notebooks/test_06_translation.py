from pathlib import Path

import pandas as pd
from run_files import outputs, values
from tiny_lab import record

import plainlab
from plainlab.data import toy
from plainlab.runs import notebooks
from plainlab.runs.sweep_grid import read_grid

ARCHITECTURES = ["bigru", "bigru-attention", "bilstm", "bilstm-attention", "transformer"]


def test_five_models_learn_both_directions(sample_run):
    folder = sample_run("06")
    for dataset in ("sample-toy-eng", "sample-eng-toy"):
        table = values(folder, dataset)
        assert (table.loc[ARCHITECTURES, "chrf"] > table.loc["copy", "chrf"] + 5).all()
        assert table["bleu"].max() > 50
    history = pd.read_csv(folder / "history.csv").query("system in @ARCHITECTURES")
    assert history.groupby(["dataset", "system"]).ngroups == 10
    assert (history["valid_padded_accuracy"] >= history["valid_accuracy"]).all()
    assert (pd.read_csv(folder / "training_time.csv", index_col="system").loc[ARCHITECTURES] > 0).all(
        axis=None
    )
    assert list(pd.read_csv(folder / "corpus.csv")["rows"]) == [1200, 150, 150]


def test_a_saved_model_translates_line_by_line(sample_run, run_with, tmp_path):
    earlier = sample_run("06")
    first, second, *_ = outputs(earlier, "sample-toy-eng", "copy")
    (tmp_path / "input.txt").write_text(f"{first}\n\n  \n{second}\n")
    folder = run_with("06", model=earlier / "models/sample-toy-eng-transformer", input=tmp_path / "input.txt")
    expected = outputs(earlier, "sample-toy-eng", "transformer")
    assert outputs(folder, "user", "transformer") == [expected[0], "", "", expected[1]]


def test_an_own_spreadsheet_gets_the_full_profile_and_a_translator_from_a_related_one(
    sample_run, run_with, tmp_path
):
    pairs = toy.pairs(200, seed=5)
    pd.DataFrame({"Toy": pairs["source"], "English": pairs["references"].str[0]}).to_excel(
        tmp_path / "c.xlsx"
    )
    columns = {"source_column": "toy", "target_column": "english", "direction": "backward"}
    start = sample_run("06") / "models/sample-eng-toy-plainlab"
    folder = run_with(
        "06", corpus=tmp_path / "c.xlsx", architectures=["bigru"], epochs=1, start=start, **columns
    )
    assert record(folder)["parameters"]["profile"] == "full"
    assert pd.read_csv(folder / "corpus.csv")["rows"].sum() == 200
    assert all(text.startswith("The ") for text in outputs(folder, "user-backward", "copy"))
    assert values(folder, "user-backward").loc["plainlab", "chrf"] > 40
    english, written = (outputs(folder, "user-backward", system) for system in ("copy", "plainlab"))
    assert plainlab.translate(["", *english], folder / "models/user-backward-plainlab") == ["", *written]


def test_every_step_is_tested_against_its_parent_and_the_better_model_learns_four_directions(sample_run):
    folder = sample_run("06")
    ladder = pd.read_csv(folder / "ladder.csv", index_col="system")
    assert ladder["baseline"].dropna().to_dict() == {
        "subwords": "transformer",
        "muon": "subwords",
        "regularised": "muon",
    } | dict.fromkeys(["beam", "both-directions", "related-languages", "back-translation"], "regularised")
    gains = ladder["test"] - ladder["baseline"].map(ladder["test"])
    assert (gains - ladder["difference"]).abs().max() < 1e-4
    for way in ("toy-eng", "eng-toy", "kin-eng", "eng-kin"):
        assert values(folder, f"sample-{way}").loc["plainlab", "bleu"] > 80
    weights = pd.read_csv(folder / "attention.csv")
    assert set(weights["system"]) == {"bigru-attention", "bilstm-attention", "transformer"}


def test_the_sweep_file_fits_the_notebook():
    declared = notebooks.declared(*notebooks.find(["06"]))
    (grid,) = read_grid(Path(__file__).parents[2] / "sweeps/06_epochs.yaml", [declared])
    assert {name for name, own in grid.items() if len(own) > 1} == {"epochs", "learning_rate"}
