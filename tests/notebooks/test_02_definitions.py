import json

import pandas as pd

from plainlab.data import sample


def submitted(folder, suffix=""):
    rows = json.loads((folder / f"submission/plainlab_task2_lookup{suffix}.json").read_text())
    return {row["term"]: row for row in rows}


def scores_of(folder, dataset):
    scores = pd.read_csv(folder / "scores.csv")
    return scores[scores["dataset"] == dataset].pivot(index="system", columns="metric", values="value")


def test_fuzzy_search_buys_coverage_with_wrong_matches(sample_run):
    kinds = pd.read_csv(sample_run("02") / "matches.csv", index_col="system")
    wrong = kinds.drop(columns=["right", "no match"]).sum(axis=1)
    assert wrong["paper"] > 20 and wrong["guarded"] == wrong["exact"] == 0
    assert kinds.loc["guarded", "right"] > kinds.loc["exact", "right"] + 10
    scores = scores_of(sample_run("02"), "sample")
    assert set(scores.columns) == {"coverage", "bleu1", "bleu", "chrf", "similarity"}
    assert 0 < scores.loc["exact", "coverage"] < scores.loc["guarded", "coverage"] < 1
    assert scores.loc["paper", "coverage"] == scores.loc["first-sense", "coverage"] == 1
    assert scores["chrf"].idxmin() == "copy"


def test_the_look_ups_have_run_files_of_their_own(sample_run):
    guarded, paper = submitted(sample_run("02"), "-guarded"), submitted(sample_run("02"), "-paper-fuzzy")
    terms = sample.terms()
    assert [row["difficulty"] for row in guarded.values()] == terms["difficulty"].tolist()
    assert all(("definition" in row) == (row["difficulty"] == "d") for row in guarded.values())
    assert guarded["hypotension"]["definition"] == ""
    glossary = sample.glossary()
    assert paper["hypotension"]["definition"] in set(glossary.query("term == 'hypertension'")["definition"])


def test_the_better_method_is_closer_in_meaning_and_names_its_sources(sample_run):
    folder = sample_run("02")
    scores = scores_of(folder, "sample")
    assert scores["similarity"].idxmax() == scores["chrf"].idxmax() == "plainlab"
    assert scores_of(folder, "sample-terms").loc["rules", "recall"] > 0.5
    assert scores_of(folder, "sample-candidates")["mrr"].idxmax() == "plainlab"
    rows = submitted(folder)
    assert rows["syncope"]["definition"].endswith("[Source: glossary]")
    assert rows["erythema"]["definition"].endswith(
        "[Generated, and may be wrong. Source: SmolLM2-135M-Instruct]"
    )
    assert "Short for electroencephalography." in (folder / "terms.html").read_text(encoding="utf-8")


def test_own_files_are_explained_and_ranked_with_no_benchmark(run_with, tmp_path):
    files = {
        "input": "snt_id,source\ns1,Erythema followed the statins. <script>\n"
        "s2,Erythema is a redness of the skin.\ns3,The placebo group slept.\n",
        "glossary": "term,definition\nstatin,A\u00a0drug.\nplacebo,A dummy.\n",
        "candidates": "snt_id,term,def_id,definition\ns1,statins,a,A kind of boat.\n"
        "s1,statins,b,Drugs that lower cholesterol.\n",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
    folder = run_with(
        "02", profile="sample", generate=False, **{name: tmp_path / f"{name}.csv" for name in files}
    )
    scores = pd.read_csv(folder / "scores.csv")
    assert (set(scores["dataset"]), set(scores["metric"])) == ({"user", "user-hard"}, {"coverage"})
    assert submitted(folder, "-guarded")["statins"]["definition"] == "A drug."
    assert pd.read_csv(folder / "explained.csv", index_col="term").loc["placebo", "definition"] == "A dummy."
    rows = submitted(folder)
    assert rows["statins"]["definition"] == "A drug. [Source: glossary]"
    assert rows["Erythema"]["definition"] == "A redness of the skin. [Source: the text]"
    assert submitted(folder, "-ranking")["statins"] | {"run_id": ""} == {
        "run_id": "", "manual": 0, "snt_id": "s1", "term": "statins", "def_id": "a", "rank": 2,
    }  # fmt: skip
    assert "<script>" not in (folder / "terms.html").read_text(encoding="utf-8")
