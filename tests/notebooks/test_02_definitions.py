import json

import pandas as pd

from plainlab.cli import main
from plainlab.data import sample


def submitted(folder, suffix=""):
    rows = json.loads((folder / f"submission/plainlab_task2_lookup{suffix}.json").read_text())
    return {row["term"]: row for row in rows}


def test_fuzzy_search_buys_coverage_with_wrong_matches(sample_run):
    kinds = pd.read_csv(sample_run("02") / "matches.csv", index_col="system")
    wrong = kinds.drop(columns=["right", "no match"]).sum(axis=1)
    assert wrong["paper"] > 20 and wrong["guarded"] == wrong["exact"] == 0
    assert kinds.loc["guarded", "right"] > kinds.loc["exact", "right"] + 10
    scores = pd.read_csv(sample_run("02") / "scores.csv").pivot(
        index="system", columns="metric", values="value"
    )
    assert set(scores.columns) == {"coverage", "bleu1", "bleu", "chrf"}
    assert 0 < scores.loc["exact", "coverage"] < scores.loc["guarded", "coverage"] < 1
    assert scores.loc["paper", "coverage"] == scores.loc["first-sense", "coverage"] == 1
    assert scores["chrf"].idxmin() == "copy"


def test_the_plain_run_file_is_the_guarded_one(sample_run):
    guarded, paper = submitted(sample_run("02")), submitted(sample_run("02"), "-paper-fuzzy")
    terms = sample.terms()
    assert [row["difficulty"] for row in guarded.values()] == terms["difficulty"].tolist()
    assert all(("definition" in row) == (row["difficulty"] == "d") for row in guarded.values())
    assert guarded["hypotension"]["definition"] == ""
    glossary = sample.glossary()
    assert paper["hypotension"]["definition"] in set(glossary.query("term == 'hypertension'")["definition"])


def test_own_sentences_without_terms_or_gold_definitions(tmp_path):
    sentences, glossary = tmp_path / "sentences.txt", tmp_path / "glossary.csv"
    sentences.write_text("Erythema followed the statins.\n")
    glossary.write_text("term,definition\nstatin,A\u00a0drug.\n", encoding="utf-8")
    assert not main(
        [
            "run",
            "02",
            "-p",
            "input",
            str(sentences),
            "-p",
            "glossary",
            str(glossary),
            "--out",
            str(tmp_path / "runs"),
        ]
    )
    folder = tmp_path / "runs/02_task2_definitions"
    assert set(pd.read_csv(folder / "scores.csv")["metric"]) == {"coverage"}
    assert {term: row["definition"] for term, row in submitted(folder).items()} == {"statins": "A drug."}
