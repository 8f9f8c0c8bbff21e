"""Reading what a run left."""

import json

import pandas as pd


def values(folder, dataset):
    """A data set's scores, with a row for each system and a column for each metric."""
    scores = pd.read_csv(folder / "scores.csv")
    return scores[scores["dataset"] == dataset].pivot(index="system", columns="metric", values="value")


def outputs(folder, dataset, system):
    rows = map(json.loads, (folder / "predictions.jsonl").read_text("utf-8").splitlines())
    return [row["output"] for row in rows if (row["dataset"], row["system"]) == (dataset, system)]


def submission(folder, name):
    return json.loads((folder / "submission" / f"{name}.json").read_bytes())
