import json

import pandas as pd
import pytest

from plainlab.cli import main
from plainlab.data import sample
from plainlab.data.simpletext import task1_limits
from plainlab.metrics.readability import textstat_fkgl
from plainlab.retrieval.server import Server, upload
from plainlab.text import sentences


def test_comb_score_costs_relevance_and_puts_the_hardest_first(sample_run):
    scores = pd.read_csv(sample_run("01") / "scores.csv").query("dataset == 'sample'")
    table = scores.pivot(index="system", columns="metric", values="value")
    assert table.loc["paper-rel_score", "ndcg@10"] > table.loc["paper-comb_score", "ndcg@10"] + 0.2
    grades = table["fkgl@10"].filter(regex="paper|reversed|shuffle")
    assert (grades.idxmax(), grades.idxmin()) == ("paper-comb_score", "reversed-comb_score")
    assert set(scores.loc[scores["metric"] == "map", "n"]) == {len(sample.queries())}


def test_our_search_is_more_relevant_and_the_dial_makes_it_easier(sample_run):
    scores = pd.read_csv(sample_run("01") / "scores.csv").query("dataset == 'sample'")
    table = scores.pivot(index="system", columns="metric", values="value")
    assert table.loc["plainlab", "ndcg@10"] > table.loc["paper-rel_score", "ndcg@10"]
    assert table.loc["plainlab-comb_score", "ndcg@10"] > table.loc["paper-comb_score", "ndcg@10"] + 0.2
    assert table.loc["plainlab-comb_score", "fkgl@10"] < table.loc["plainlab", "fkgl@10"] - 0.5


def test_our_run_file_has_whole_sentences_within_the_limits(sample_run):
    rows = pd.read_json(sample_run("01") / "submission/plainlab_task1_search-sample.json", dtype=False)
    abstracts = sample.corpus().set_index("id")["abstract"].map(sentences)
    assert all(row.passage in abstracts[row.doc_id] for row in rows.itertuples())
    assert not task1_limits(rows)["over"].any()
    assert set(rows["query_id"]) == set(sample.queries()["query_id"])


@pytest.mark.real_server
def test_a_server_takes_the_place_of_the_corpus(opensearch_url, run_with, tmp_path):
    upload(Server(opensearch_url, "notebook"), sample.corpus())
    files = {"queries": tmp_path / "queries.csv", "qrels": tmp_path / "qrels.csv"}
    sample.queries().to_csv(files["queries"], index=False)
    sample.qrels().to_csv(files["qrels"], index=False)
    folder = run_with("01", profile="workshop", search_url=opensearch_url, search_index="notebook", **files)
    ndcg = pd.read_csv(folder / "scores.csv").query("dataset == 'user' and metric == 'ndcg@10'")
    assert ndcg.set_index("system").loc[["paper-rel_score", "plainlab"], "value"].min() > 0.6
    rows = pd.read_json(folder / "submission/plainlab_task1_search-user.json", dtype=False)
    assert set(rows["doc_id"]) <= set(sample.corpus()["id"])


def test_the_papers_figures_stand_apart(sample_run):
    reported = pd.read_csv(sample_run("01") / "scores.csv").query("origin == 'reported'")
    assert set(reported["dataset"]) == {"simpletext-2024-closed"}
    assert reported.set_index("metric").loc["ndcg@10", "value"] == 0.2818


def test_the_run_file_is_the_papers(sample_run):
    rows = pd.DataFrame(
        json.loads((sample_run("01") / "submission/plainlab_task1_search-paper-sample.json").read_text())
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
            "--profile",
            "workshop",
            "--out",
            str(tmp_path / "runs"),
        ]
    )
    folder = tmp_path / "runs/01_task1_retrieval"
    scores = pd.read_csv(folder / "scores.csv").query("dataset == 'user'")
    assert set(scores["metric"]) == {"fkgl@10", "mean_rel_score", "mean_comb_score"}
    rows = json.loads((folder / "submission/plainlab_task1_search-paper-user.json").read_text())
    assert [(row["doc_id"], row["rel_score"]) for row in rows] == [("007", 1), ("008", 1)]
    assert [row["passage"] for row in rows] == [("Salt is in the sea. " * 50).strip(), "Sleep"]
