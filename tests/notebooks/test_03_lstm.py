import json

import pandas as pd
from run_files import outputs, submission, values

from plainlab.data import sample


def test_the_loss_falls_through_padding_and_the_output_is_nonsense(sample_run):
    folder = sample_run("03")
    papers = pd.read_csv(folder / "history.csv").query("system.str.startswith('paper')")
    assert papers["system"].nunique() == 2
    for (dataset, system), history in papers.groupby(["dataset", "system"]):
        first, last = history.iloc[0], history.iloc[-1]
        assert list(history["epoch"]) == list(range(1, 21))
        assert last.loss < first.loss / 2
        assert last.padding_share > 50 and last.valid_word_loss > 2 * last.valid_loss
        table = values(folder, dataset)
        assert table.loc[system, "bleu"] < 3 < table.loc["copy", "bleu"]


def test_task_3_run_files(sample_run):
    folder = sample_run("03")
    sentences = submission(folder, "plainlab_task3_lstm-paper-bilstm-sentences")
    assert [row["snt_id"] for row in sentences] == list(sample.sentences().query("split == 'test'")["id"])
    assert [row["simplified_snt"] for row in sentences] == outputs(folder, "sample-sentences", "paper-bilstm")
    documents = submission(folder, "plainlab_task3_lstm-paper-lstm-documents")
    assert {tuple(row) for row in documents} == {("run_id", "manual", "abs_id", "simplified_abs")}


def test_a_saved_model_gives_the_same_outputs_in_the_layout_of_2025(sample_run, run_with, tmp_path):
    earlier = sample_run("03")
    sources = outputs(earlier, "sample-sentences", "copy")
    records = [
        {"pair_id": "CD1", "para_id": 0, "sent_id": n, "complex": text} for n, text in enumerate(sources)
    ]
    (tmp_path / "input.json").write_text(json.dumps(records))
    folder = run_with("03", model=earlier / "models/paper-bilstm", input=tmp_path / "input.json")
    written = submission(folder, "plainlab_task3_lstm-paper-bilstm-sentences")
    assert [row.pop("prediction") for row in written] == outputs(earlier, "sample-sentences", "paper-bilstm")
    assert written == [record | {"run_id": "plainlab_task3_lstm-paper-bilstm"} for record in records]
    assert "sari" not in values(folder, "user")


def test_the_ladder_and_the_curve_over_sizes(sample_run):
    folder = sample_run("03")
    steps = ["no-decoder", "masked", "decoder", "attention", "subwords", "copying", "beam"]
    ladder = pd.read_csv(folder / "ladder.csv")
    assert (list(ladder["baseline"]), list(ladder["system"])) == (steps[:-1], steps[1:])
    chrf = values(folder, "sample-sentences")["chrf"]
    assert chrf["decoder"] > chrf["no-decoder"] + 5
    assert pd.read_csv(folder / "size.csv").groupby("system")["training pairs"].nunique().to_dict() == {
        "no-decoder": 2,
        "copying": 2,
    }


def test_the_better_model_writes_whole_sentences_and_is_saved(sample_run, run_with, tmp_path):
    earlier = sample_run("03")
    for level in ("sentences", "documents"):
        row = values(earlier, f"sample-{level}").loc["plainlab"]
        assert (row["ended"], row["invented_numbers"], row["empty"]) == (100, 0, 0) and row["bleu"] > 20
    first, second, *_ = outputs(earlier, "sample-documents", "copy")
    (tmp_path / "input.txt").write_text(f"{first}\n\n{second}\n")
    folder = run_with("03", model=earlier / "models/plainlab", input=tmp_path / "input.txt")
    expected = outputs(earlier, "sample-documents", "plainlab")
    assert outputs(folder, "user", "plainlab") == [expected[0], "", expected[1]]
