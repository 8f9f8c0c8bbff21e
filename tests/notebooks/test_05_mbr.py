import json

import pandas as pd
import pytest
from run_files import outputs, submission, values
from server_stand_in import Reply, serving

from plainlab import guards
from plainlab.data import sample

PROMPTS = ["general", "general+definitions", "5-year-old", "5-year-old+definitions"]
MAIN = "mbr-plain-rater"


def pools(folder, dataset, systems):
    return list(zip(*(outputs(folder, dataset, system) for system in systems), strict=True))


@pytest.mark.parametrize("utility", ["plain-rater", "plain-rater-mean", "sari", "chrf", "bleu"])
def test_mbr_picks_among_four_real_candidates(sample_run, utility):
    rows = pools(sample_run("05"), "sample-sentences", [f"mbr-{utility}", *PROMPTS])
    assert all(text and text in pool for text, *pool in rows)
    assert any(len(set(pool)) > 2 for pool in rows)


@pytest.mark.parametrize(("prefix", "columns"), [("adapted", PROMPTS), ("beam", "1234"), ("sample", "1234")])
def test_each_side_experiment_has_a_pool_of_its_own(sample_run, prefix, columns):
    rows = pools(sample_run("05"), "sample-sentences-part", [f"{prefix}-{name}" for name in [MAIN, *columns]])
    assert all(text in pool for text, *pool in rows) and any(len(set(pool)) > 1 for pool in rows)


def test_the_adapter_is_kept_with_its_losses_and_the_shares_add_up(sample_run):
    folder = sample_run("05")
    losses = pd.read_csv(folder / "history.csv")["valid_loss"]
    assert losses.iloc[-1] < losses.iloc[0]
    assert (folder / "models/adapter-shared/adapter_model.safetensors").is_file()
    shares = pd.read_csv(folder / "scores.csv").query("metric.str.startswith('picked_by_')")
    assert list(shares.groupby("metric")["value"].sum()) == pytest.approx([100] * 3)


def test_plainlab_is_guarded_and_tested_against_the_prompts_that_are_best_on_validation(sample_run):
    folder = sample_run("05")
    for source, output in pools(folder, "sample-sentences", ["copy", "plainlab"]):
        assert not guards.faults(guards.without_asides(source), output)
    sari, tests = values(folder, "sample-sentences")["sari"], pd.read_csv(folder / "paired_tests.csv")
    expected = [sari[row.system] - sari[row.baseline] for row in tests.itertuples()]
    assert list(tests["difference"]) == pytest.approx(expected, abs=1e-4)
    valid = pd.read_csv(folder / "weights.csv").set_index("prompt")["valid_sari"].drop("bare")
    baselines = set(tests.query("system == 'plainlab'")["baseline"])
    assert baselines == {valid[PROMPTS].idxmax(), valid.idxmax(), "best-prompt-guarded"}


def test_own_documents_and_picks_through_a_server(run_with, tmp_path, monkeypatch):
    def chatty(request):
        asked = json.loads(request.body)["messages"][-1]["content"]
        sentence = asked.partition('Sentence: "')[2].rpartition('"\n\nBegin')[0]
        sentence = "It is nice." if "5-year-old" in asked else sentence.replace("medication", "drug")
        return Reply({"choices": [{"message": {"content": f"Here is a simpler version:\n\n{sentence}"}}]})

    documents = ["The medication (a pill) cut pain. It was cheap.", "", sample.corpus()["abstract"][0]]
    pd.DataFrame({"abs_id": list("abc"), "source_abs": documents}).to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "picks.csv").write_text("id,pick\na,General\nc,5-year-old\n")
    monkeypatch.setenv("PLAINLAB_API_KEY", "sk-secret")
    with serving(chatty) as server:
        files = {"input": tmp_path / "in.csv", "human_picks": tmp_path / "picks.csv"}
        folder = run_with("05", profile="sample", server_url=server.url, model="big", utility="sari", **files)
    assert outputs(folder, "user", "general")[:2] == ["The drug (a pill) cut pain. It was cheap.", ""]
    assert "nice" not in "".join(outputs(folder, "user", "plainlab"))
    assert len(submission(folder, "plainlab_task3_prompts-plainlab-documents")) == 3
    assert list(values(folder, "user").loc[PROMPTS, "picked_by_person"]) == [25] * 4  # twins share a pick
    assert not [path for path in folder.rglob("*.*") if b"sk-secret" in path.read_bytes()]
