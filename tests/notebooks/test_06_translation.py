import pandas as pd
from run_files import outputs, values
from tiny_lab import record

from plainlab.data import toy

ARCHITECTURES = ["bigru", "bigru-attention", "bilstm", "bilstm-attention", "transformer"]


def test_five_models_learn_both_directions(sample_run):
    folder = sample_run("06")
    for dataset in ("sample-toy-eng", "sample-eng-toy"):
        table = values(folder, dataset)
        assert (table.loc[ARCHITECTURES, "chrf"] > table.loc["copy", "chrf"] + 5).all()
        assert table["bleu"].max() > 50
    history = pd.read_csv(folder / "history.csv")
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


def test_an_own_spreadsheet_gets_the_full_profile_and_all_its_rows(run_with, tmp_path):
    pairs = toy.pairs(200, seed=5)
    pd.DataFrame({"Toy": pairs["source"], "English": pairs["references"].str[0]}).to_excel(
        tmp_path / "c.xlsx"
    )
    columns = {"source_column": "toy", "target_column": "english", "direction": "backward"}
    folder = run_with("06", corpus=tmp_path / "c.xlsx", architectures=["bigru"], epochs=1, **columns)
    assert record(folder)["parameters"]["profile"] == "full"
    assert pd.read_csv(folder / "corpus.csv")["rows"].sum() == 200
    assert all(text.startswith("The ") for text in outputs(folder, "user-backward", "copy"))
