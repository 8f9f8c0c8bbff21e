"""What is done with a search's hits: their texts and grades, scaled scores, and the order of reading."""

import pandas as pd

from plainlab.metrics.readability import grades, textstat_fkgl

FIRST_PAGE = 10


def with_texts(hits: pd.DataFrame, corpus: pd.DataFrame) -> pd.DataFrame:
    """Add each hit's `text` (its abstract, or else its title), `has_abstract` and `fkgl`."""
    found = corpus[corpus["id"].isin(hits["doc_id"])]
    has_abstract = found["abstract"].str.strip() != ""
    texts = found["abstract"].where(has_abstract, found["title"]).tolist()
    graded = {"doc_id": found["id"], "text": texts, "has_abstract": has_abstract, "fkgl": grades(texts)}
    return hits.merge(pd.DataFrame(graded), on="doc_id", how="left")


def with_textstat(hits: pd.DataFrame) -> pd.DataFrame:
    """Add `textstat_fkgl`, the grade that the paper used."""
    return hits.assign(
        textstat_fkgl=hits["text"].map({text: textstat_fkgl(text) for text in set(hits["text"])})
    )


def min_max(values: pd.Series) -> pd.Series:
    """Scale so that the least value is 0 and the greatest 1. Values that are all equal become 1."""
    least, greatest = values.min(), values.max()
    if least == greatest:
        return pd.Series(1.0, index=values.index)
    return (values - least) / (greatest - least)


def ranked(hits: pd.DataFrame, score: pd.Series) -> pd.DataFrame:
    """The hits with a new `score`, each query's best first. Ties fall as in trec_eval: by id, descending."""
    return hits.assign(score=score).sort_values(
        ["query_id", "score", "doc_id"], ascending=[True, False, False]
    )


def first_page_fkgl(ranking: pd.DataFrame) -> pd.Series:
    """The mean grade of each query's first ten hits. A query with nothing to read has none."""
    return ranking.groupby("query_id").head(FIRST_PAGE).groupby("query_id")["fkgl"].mean().dropna()
