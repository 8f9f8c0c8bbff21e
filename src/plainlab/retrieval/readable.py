"""A Task 1 run's two scores: `rel_score`, and a `comb_score` that favours relevant and readable text."""

import numpy as np
import pandas as pd

from plainlab.retrieval.hits import min_max

DIAL = 0.5  # the highest that keeps 95% of NDCG@10 and P@10 on SciFact's training claims and on CACM
EASY = 6  # a lower grade earns nothing more: in an abstract it marks a list or a fragment


def with_scores(hits: pd.DataFrame, dial: float = DIAL) -> pd.DataFrame:
    """Add both scores, from 0 to 1 within each query, to fused hits that have their texts.

    exp(score) stands for a hit's chance of being relevant, and each grade costs `dial` of it. So a clear
    answer keeps its place, and among the doubtful hits the easier come first. A bare title, and a text with
    no grade above 0 (another script, or "N/A"), count as the query's median abstract.
    """
    grade = hits["fkgl"].where(hits["has_abstract"] & (hits["fkgl"] > 0)).clip(lower=EASY)
    grade = grade.fillna(grade.groupby(hits["query_id"]).transform("median")).fillna(EASY)
    scores = hits.assign(rel_score=hits["score"], comb_score=np.exp(hits["score"]) - dial * grade)
    by_query = scores.groupby("query_id")
    return hits.assign(**{name: by_query[name].transform(min_max) for name in ("rel_score", "comb_score")})
