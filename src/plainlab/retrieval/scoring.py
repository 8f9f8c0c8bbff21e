"""What one order of the hits is worth to a reader: its relevance, and the grade of its first page."""

import pandas as pd

from plainlab.data.collections import Collection
from plainlab.metrics.ranking import score_ranking
from plainlab.metrics.readability import SYLLABLE_SOURCE
from plainlab.metrics.scores import score_mean
from plainlab.retrieval.hits import first_page_fkgl


def score_order(collection: Collection, system: str, ranking: pd.DataFrame) -> pd.DataFrame:
    """Rows of scores.csv for a `ranked` frame: the seven measures if there are judgments, and `fkgl@10`."""
    signature = f"fkgl|mean of the first 10 hits|over:queries with a hit|syllables:{SYLLABLE_SOURCE}"
    grade = score_mean(collection.name, system, "fkgl@10", first_page_fkgl(ranking), signature)
    if collection.qrels is None:
        return grade
    relevance = score_ranking(collection.name, system, ranking, collection.qrels)
    return pd.concat([relevance, grade], ignore_index=True)


def id_lists(ranking: pd.DataFrame, queries: pd.DataFrame) -> list[str]:
    """For each query, the ids of its hits in order, as one text. It is blank where there is no hit."""
    ids = ranking.groupby("query_id")["doc_id"].agg(" ".join)
    return ids.reindex(queries["query_id"], fill_value="").tolist()
