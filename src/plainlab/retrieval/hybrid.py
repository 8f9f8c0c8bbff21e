"""The recommended search: BM25 and embeddings fused, with feedback, and scored for readability."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from plainlab.errors import PlainlabError
from plainlab.pretrained.embedding import MINILM
from plainlab.retrieval.candidates import gather
from plainlab.retrieval.fusion import BM25, Recipe, rank
from plainlab.retrieval.hits import with_texts
from plainlab.retrieval.readable import DIAL, with_scores
from plainlab.retrieval.server import Server

E5 = "intfloat/e5-small-v2"
ENCODERS = (E5, MINILM)
FEEDBACK = 1.0


def recipe(encoders: Sequence[str] = ENCODERS, feedback: float = FEEDBACK) -> Recipe:
    """Equal weights, but half for MiniLM beside another model, as chosen on SciFact's training claims."""
    small = [name for name in encoders if Path(MINILM).name in str(name) and len(set(encoders)) > 1]
    return Recipe(dict.fromkeys([BM25, *encoders], 1.0) | dict.fromkeys(small, 0.5), feedback)


def search(
    source: pd.DataFrame | Server,
    queries: pd.DataFrame,
    depth: int = 100,
    dial: float = DIAL,
    encoders: Sequence[str] = ENCODERS,
) -> pd.DataFrame:
    """Each query's `depth` most relevant hits in a corpus or on a server, with their texts and scores."""
    if not (depth >= 1 and 0 <= dial < float("inf") and encoders and not isinstance(encoders, str)):
        raise PlainlabError(
            f"Give a depth of 1 or more, a dial of 0 or more and a list of encoders, not {depth}, {dial} and "
            f"{encoders!r}."
        )
    pools, documents = gather(source, queries, encoders, depth)
    (hits,) = rank(pools, {"plainlab": recipe(encoders)}, depth).values()
    return with_scores(with_texts(hits, documents), dial)
