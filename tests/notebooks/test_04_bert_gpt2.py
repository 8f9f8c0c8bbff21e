import pandas as pd
import pytest
from run_files import outputs, submission, values

from plainlab.data import sample

PAIRINGS = ["bert", "gpt2", "bert+gpt2", "gpt2+bert"]


def test_all_four_pairings_are_trained_and_scored(sample_run):
    folder = sample_run("04")
    losses = pd.read_csv(folder / "history.csv").groupby("system", sort=False)["loss"]
    assert list(losses.first().index) == ["bert-random", *PAIRINGS] and (losses.last() < losses.first()).all()
    table = values(folder, "sample-sentences").loc[["copy", *PAIRINGS]]
    assert list(table["sari"]) == pytest.approx(
        list(table[["sari_add", "sari_keep", "sari_delete"]].mean(axis=1))
    )
    assert pd.read_csv(folder / "sentence_sari.csv").shape == (25, 5)
    assert list(values(folder, "turkcorpus")["sari"].sort_values()) == [40.42, 41.46, 41.87, 43.30, 43.31]
    assert not (folder / "audit.csv").exists()


def test_plainlab_is_the_pairing_that_did_best_on_validation(sample_run):
    folder = sample_run("04")
    trials = pd.read_csv(folder / "validation.csv", index_col="system").query("chosen").loc[PAIRINGS]
    best = outputs(folder, "sample-sentences", trials.query("bleu_kept >= 0.85")["sari"].idxmax())
    assert outputs(folder, "sample-sentences", "plainlab") == best


def test_a_saved_model_simplifies_a_text_file_line_by_line(sample_run, run_with, tmp_path):
    earlier = sample_run("04")
    sources = outputs(earlier, "sample-sentences", "copy")
    (tmp_path / "input.txt").write_text(
        f"{sources[0]}\n\n{' '.join(sample.corpus()['abstract'][:3])}\n{sources[1]}\n"
    )
    folder = run_with("04", model=earlier / "models/gpt2", input=tmp_path / "input.txt")
    first, blank, _, last = outputs(folder, "user", "gpt2")
    assert [first, last, blank] == [*outputs(earlier, "sample-sentences", "gpt2")[:2], ""]
    assert len(submission(folder, "plainlab_task3_pairing-gpt2-sentences")) == 4


@pytest.mark.real_data
def test_the_audit(run_with):
    tiny = {"pairings": ["bert"], "layers": 1, "width": 64, "epochs": 1, "max_train": 40, "max_valid": 4}
    folder = run_with("04", profile="workshop", max_tokens=24, compare=False, **tiny)
    audit = pd.read_csv(folder / "audit.csv", index_col="system")
    systems = ["agarwal-bert", "agarwal-gpt2", "agarwal-gpt2+bert", "agarwal-bert+gpt2", "copy"]
    assert list(audit.loc[systems, "his protocol"]) == [46.80, 46.35, 42.35, 42.31, 49.92]
    assert list(audit.loc[systems, "standard SARI"]) == [34.57, 35.52, 36.47, 36.73, 26.29]
