"""What one order of the hits is worth to a reader: its relevance, and the grade of its first page."""

from collections.abc import Sequence

import pandas as pd

from plainlab.data.collections import Collection, check_ids
from plainlab.metrics.ranking import per_query, score_ranking
from plainlab.metrics.readability import SYLLABLE_SOURCE
from plainlab.metrics.scores import score_mean
from plainlab.retrieval.hits import first_page_fkgl, ranked
from plainlab.retrieval.readable import with_scores


def score_order(collection: Collection, system: str, ranking: pd.DataFrame) -> pd.DataFrame:
    """Rows of scores.csv for a `ranked` frame: the seven measures if there are judgments, and `fkgl@10`."""
    signature = f"fkgl|mean of the first 10 hits|over:queries with a hit|syllables:{SYLLABLE_SOURCE}"
    grade = score_mean(collection.name, system, "fkgl@10", first_page_fkgl(ranking), signature)
    if collection.qrels is None:
        return grade
    if collection.corpus.empty:
        check_ids(collection.qrels["doc_id"], "the judgments", ranking["doc_id"], "the server's hits")
    relevance = score_ranking(collection.name, system, ranking, collection.qrels)
    return pd.concat([relevance, grade], ignore_index=True)


def _by_query(collection: Collection, ranking: pd.DataFrame) -> pd.DataFrame:
    grade = first_page_fkgl(ranking).to_frame("fkgl@10")
    if collection.qrels is None:
        return grade
    return per_query(ranking, collection.qrels)[["ndcg@10", "p@10", "map"]].join(grade)


def gains(collection: Collection, system: str, ranking: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """Rows like those of scores.csv: a ranking's mean gain over a baseline, with a paired interval."""
    gaps = _by_query(collection, ranking) - _by_query(collection, baseline)
    rows = [
        score_mean(collection.name, system, str(metric), gap.dropna(), "paired")
        for metric, gap in gaps.items()
    ]
    return pd.concat(rows, ignore_index=True)


def trade_off(collection: Collection, hits: pd.DataFrame, dials: Sequence[float]) -> pd.DataFrame:
    """For each dial, the grades that the first page loses, and the percentage of relevance that it keeps."""
    means = pd.DataFrame(
        [
            _by_query(collection, ranked(hits, with_scores(hits, dial)["comb_score"])).mean()
            for dial in [0, *dials]
        ],
        pd.Index([0, *dials], name="dial"),
    )
    kept = (100 * means / means.iloc[0]).filter(["ndcg@10", "p@10"]).add_suffix(" kept")
    easier = means["fkgl@10"].iloc[0] - means["fkgl@10"]
    return kept.assign(grades_easier=easier, dataset=collection.name).reset_index()


def id_lists(ranking: pd.DataFrame, queries: pd.DataFrame) -> list[str]:
    """For each query, the ids of its hits in order, as one text. It is blank where there is no hit."""
    ids = ranking.groupby("query_id")["doc_id"].agg(" ".join)
    return ids.reindex(queries["query_id"], fill_value="").tolist()
