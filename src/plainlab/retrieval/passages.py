"""Passages for a Task 1 run: the sentence of each hit that answers the query, within a topic's limits."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from plainlab.data.simpletext import MAX_DOCUMENTS, MAX_TOKENS
from plainlab.errors import PlainlabError
from plainlab.metrics.scores import score_mean
from plainlab.retrieval.lexical import index_words
from plainlab.text import sentences

LATENESS = 0.7  # what the last sentence gains over the first, as findings follow the background
LONGEST = 150  # tokens; a longer "sentence" is a list or a table
NOTICE = re.compile(
    r"\W*(©|\(c\) \d{4}|copyright\W+(c\W+)?\d|all rights reserved|funding\b\W*((?-i:[A-Z])|$)|funded by"
    r"|published by|(clinical )?trials? registration|clinicaltrials\.gov)",
    re.IGNORECASE,
)


def _candidates(text: str) -> list[str]:
    """The sentences that are short enough, up to the notices of copyright or funding that end an abstract."""
    own = sentences(re.sub(r"(?<=[.!?])\s*©", "\n\n©", text))
    end = next((at for at, one in enumerate(own) if at and NOTICE.match(one)), len(own))
    return [one for one in own[:end] if len(one.split()) <= LONGEST and not NOTICE.match(one)]


def best_sentences(queries: Sequence[str], texts: Sequence[str]) -> list[str]:
    """For each query, the whole sentence of its text that shares most of its words, the later the better.

    If none shares a word it is the first, and it is blank if none is short enough to be a passage.
    """
    split = {text: _candidates(text) for text in set(texts)}
    distinct = list({*queries, *(one for own in split.values() for one in own)})
    words = dict(zip(distinct, map(set, index_words(distinct)), strict=True))

    def best(query: str, candidates: list[str]) -> str:
        shared = np.array([len(words[query] & words[one]) for one in candidates])
        place = np.linspace(0, 1, len(candidates))
        return candidates[np.argmax(shared / shared.max() + LATENESS * place) if shared.any() else 0]

    return [
        best(query, split[text]) if split[text] else "" for query, text in zip(queries, texts, strict=True)
    ]


def within_limits(hits: pd.DataFrame, queries: pd.DataFrame) -> pd.DataFrame:
    """The hits that fit in their topic's documents and tokens, each with a `passage`.

    A topic's queries take turns, and so do the orders of `rel_score` and `comb_score`: the lab scores both.
    """
    ranks = hits.groupby("query_id")[["rel_score", "comb_score"]].rank(method="first", ascending=False)
    hits = (
        hits.assign(turn=ranks.min(axis=1)).query("turn <= @MAX_DOCUMENTS").sort_values("turn", kind="stable")
    )
    asked = hits["query_id"].map(queries.set_index("query_id")["query_text"])
    hits = hits.assign(passage=best_sentences(asked.tolist(), hits["text"].tolist())).query("passage != ''")
    if hits.empty:
        raise PlainlabError(
            f"No hit has a sentence of {LONGEST} tokens or fewer to be its passage. Check that the abstracts "
            "have kept their punctuation."
        )
    used = pd.DataFrame(
        {
            "documents": ~hits.duplicated(["topic_id", "doc_id"]),
            "tokens": hits["passage"].str.count(r"\S+"),
        }
    )
    used = used.groupby(hits["topic_id"]).cumsum()
    return hits[(used["documents"] <= MAX_DOCUMENTS) & (used["tokens"] <= MAX_TOKENS)].sort_index()


def score_passages(dataset: str, claims: pd.DataFrame) -> pd.DataFrame:
    """Rows of scores.csv: how often a passage is a sentence that people marked as a claim's `evidence`."""
    texts = claims["text"].tolist()
    passages = {
        "first-sentence": [sentences(text)[0] for text in texts],
        "last-sentence": [sentences(text)[-1] for text in texts],
        "plainlab": best_sentences(claims["query_text"].tolist(), texts),
    }

    def is_evidence(passage: str, evidence: list[str]) -> bool:
        return bool(passage) and any(passage in marked or marked in passage for marked in evidence)

    rows = [
        score_mean(
            dataset, system, "evidence", map(is_evidence, own, claims["evidence"]), "share|one sentence"
        )
        for system, own in passages.items()
    ]
    return pd.concat(rows, ignore_index=True)
