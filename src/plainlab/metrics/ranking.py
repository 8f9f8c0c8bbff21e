"""The ranking measures of trec_eval, from 0 to 1."""

from importlib.metadata import version

import ir_measures
import pandas as pd
from ir_measures import AP, RR, Bpref, P, nDCG

from plainlab.errors import PlainlabError
from plainlab.metrics.scores import score_mean

MEASURES = {
    "mrr": RR,
    "p@10": P @ 10,
    "p@20": P @ 20,
    "ndcg@10": nDCG @ 10,
    "ndcg@20": nDCG @ 20,
    "bpref": Bpref,
    "map": AP,
}


def per_query(run: pd.DataFrame, qrels: pd.DataFrame) -> pd.DataFrame:
    """Each measure for each judged query. One that the run leaves out scores 0, as with `trec_eval -c`."""
    if qrels.empty:
        raise PlainlabError("There are no relevance judgments to score the run with.")
    run = run[["query_id", "doc_id", "score"]].astype({"query_id": str, "doc_id": str, "score": float})
    qrels = qrels[["query_id", "doc_id", "relevance"]].astype({"query_id": str, "doc_id": str})
    faults = {"twice": run.duplicated(["query_id", "doc_id"]), "with no score": run["score"].isna()}
    for fault, rows in faults.items():
        if rows.any():
            query, document, _ = run[rows].iloc[0]
            raise PlainlabError(
                f"The run lists document {document} {fault} for query {query}. Give it one score."
            )
    table = pd.DataFrame(0.0, pd.Index(qrels["query_id"].unique(), name="query_id"), list(MEASURES))
    if len(run) and not run["query_id"].isin(table.index).any():
        raise PlainlabError(
            f"No query of the run is judged: it has ids such as {run['query_id'].iloc[0]!r}, and the "
            f"judgments such as {table.index[0]!r}. Use the same ids in both."
        )
    names = {measure: name for name, measure in MEASURES.items()}
    for result in ir_measures.pytrec_eval.iter_calc(list(names), qrels, run):
        table.at[result.query_id, names[result.measure]] = result.value
    return table


def score_ranking(dataset: str, system: str, run: pd.DataFrame, qrels: pd.DataFrame) -> pd.DataFrame:
    """Rows of scores.csv: each measure's mean over the judged queries."""
    table = per_query(run, qrels)
    signature = f"trec_eval|over:judged queries|relevant:1+|ir-measures:{version('ir-measures')}"
    rows = [score_mean(dataset, system, metric, table[metric], signature) for metric in MEASURES]
    return pd.concat(rows, ignore_index=True)
