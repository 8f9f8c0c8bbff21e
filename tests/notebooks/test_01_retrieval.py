import json

import pandas as pd
import pytest

from plainlab.cli import main
from plainlab.data import sample
from plainlab.metrics.readability import textstat_fkgl


def test_comb_score_costs_relevance_and_puts_the_hardest_first(sample_run):
    scores = pd.read_csv(sample_run("01") / "scores.csv").query("dataset == 'sample'")
    table = scores.pivot(index="system", columns="metric", values="value")
    assert table.loc["paper-rel_score", "ndcg@10"] > table.loc["paper-comb_score", "ndcg@10"] + 0.2
    assert table["fkgl@10"].idxmax() == "paper-comb_score"
    assert table["fkgl@10"].idxmin() == "reversed-comb_score"
    assert set(scores.loc[scores["metric"] == "map", "n"]) == {len(sample.queries())}


def test_the_papers_figures_stand_apart(sample_run):
    reported = pd.read_csv(sample_run("01") / "scores.csv").query("origin == 'reported'")
    assert set(reported["dataset"]) == {"simpletext-2024-closed"}
    assert reported.set_index("metric").loc["ndcg@10", "value"] == 0.2818


def test_the_run_file_is_the_papers(sample_run):
    rows = pd.DataFrame(
        json.loads((sample_run("01") / "submission/plainlab_task1_paper-sample.json").read_text())
    )
    first = rows[rows["query_id"] == "T1.1"]
    grades = first["passage"].map(textstat_fkgl)
    scaled = (grades - grades.min()) / (grades.max() - grades.min())
    assert first["comb_score"].tolist() == pytest.approx(scaled.tolist())
    assert first["rel_score"].iloc[[0, -1]].tolist() == [1, 0]


def test_own_files_without_judgments(tmp_path):
    corpus, queries = tmp_path / "corpus.csv", tmp_path / "queries.csv"
    corpus.write_text(f"id,title,abstract\n007,Salt,{'Salt is in the sea. ' * 80}\n008,Sleep,\n")
    queries.write_text("query_id,query_text\nq1,zebra\nq2,salt\nq3,sleep\n")
    assert not main(
        [
            "run",
            "01",
            "-p",
            "corpus",
            str(corpus),
            "-p",
            "queries",
            str(queries),
            "--out",
            str(tmp_path / "runs"),
        ]
    )
    folder = tmp_path / "runs/01_task1_retrieval"
    scores = pd.read_csv(folder / "scores.csv").query("dataset == 'user'")
    assert set(scores["metric"]) == {"fkgl@10", "mean_rel_score", "mean_comb_score"}
    rows = json.loads((folder / "submission/plainlab_task1_paper-user.json").read_text())
    assert [(row["doc_id"], row["rel_score"]) for row in rows] == [("007", 1), ("008", 1)]
    assert [row["passage"] for row in rows] == [("Salt is in the sea. " * 50).strip(), "Sleep"]
