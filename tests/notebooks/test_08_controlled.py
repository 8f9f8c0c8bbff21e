import pandas as pd
import pytest
from run_files import outputs, submission, values

from plainlab import guards
from plainlab.data import sample


def test_guarded_outputs_are_whole_sentences_with_their_sources_numbers(sample_run):
    folder = sample_run("08")
    for dataset in "sample-sentences", "sample-documents":
        table = values(folder, dataset)
        assert list(table.loc["plainlab", ["invented_numbers", "ended", "empty"]]) == [0, 100, 0]
        assert table.loc["plainlab", "sari"] > table.loc["copy", "sari"]
    sources, written = (outputs(folder, "sample-sentences", name) for name in ("copy", "plainlab"))
    assert not any(map(guards.faults, map(guards.without_asides, sources), written))
    assert values(folder, "sample-sentences").loc[["plainlab", "reference"], "unentailed"].notna().all()
    moved = pd.read_csv(folder / "controls.csv")["metric"]
    assert list(moved.unique()) == ["length", "rewriting", "difficulty", "splitting"]


def test_a_saved_model_simplifies_a_text_file_line_by_line(sample_run, run_with, tmp_path):
    earlier = sample_run("08")
    sources = outputs(earlier, "sample-sentences", "copy")
    (tmp_path / "input.txt").write_text(f"{sources[0]}\n\n{sample.corpus()['abstract'][0]}\n{sources[1]}\n")
    folder = run_with(
        "08",
        profile="sample",
        drop_brackets=True,
        model=earlier / "models/science",
        input=tmp_path / "input.txt",
    )
    first, blank, _, last = outputs(folder, "user", "plainlab")
    assert [first, last, blank] == [*outputs(earlier, "sample-sentences", "plainlab")[:2], ""]
    assert len(submission(folder, "plainlab_task3_controlled-plainlab-sentences")) == 4


@pytest.mark.real_data
def test_rows_trained_on_development_references_are_marked(run_with):
    tiny = {"max_wikipedia": 20, "max_asset": 1, "max_train": 20, "max_valid": 4, "max_test": 4}
    folder = run_with("08", profile="workshop", on_wikipedia=True, trials=2, candidates=1, **tiny)
    scores = pd.read_csv(folder / "scores.csv")
    marked = scores[scores["signature"].str.endswith("|trained on development references")]
    assert set(marked["dataset"]) == {"asset", "turkcorpus"}
    assert set(marked["system"]) == {"plainlab", "plainlab-mbr", "plainlab-one-setting"}
    assert (
        values(folder, "asset").loc[["plainlab-wikipedia", "muss-1", "reference"], "unentailed"].notna().all()
    )
