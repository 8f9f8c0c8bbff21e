"""The bundled sample: invented abstracts, model-written and model-labelled. See data/sample/README.md."""

from typing import Any

import pandas as pd

from plainlab.data import catalog
from plainlab.storage import bundled, sha256


def corpus() -> pd.DataFrame:
    """The abstracts: id, title, abstract."""
    return _read("corpus.csv")


def queries() -> pd.DataFrame:
    """The queries: topic_id, query_id, query_text."""
    return _read("queries.csv")


def qrels() -> pd.DataFrame:
    """The judgments: query_id, doc_id, relevance (0, 1 or 2)."""
    frame = _read("qrels.txt", sep=" ", names=["query_id", "iteration", "doc_id", "relevance"])
    return frame.drop(columns="iteration").astype({"relevance": int})


def sentences() -> pd.DataFrame:
    """Every sentence, in order: id, doc_id, split, source, references (a list of two)."""
    frame = _read("sentences.csv")
    columns = ["reference_1", "reference_2"]
    return frame.drop(columns=columns).assign(references=frame[columns].to_numpy().tolist())


def documents() -> pd.DataFrame:
    """Every abstract, with its sentences' references joined: id, split, source, references."""
    rows = [
        (
            doc_id,
            split,
            " ".join(group["source"]),
            [" ".join(parts) for parts in zip(*group["references"], strict=True)],
        )
        for (doc_id, split), group in sentences().groupby(["doc_id", "split"], sort=False)
    ]
    return pd.DataFrame(rows, columns=["id", "split", "source", "references"])


def terms() -> pd.DataFrame:
    """Terms of the sentences: snt_id, term, difficulty (e, m or d)."""
    return _read("terms.csv")


def glossary() -> pd.DataFrame:
    """Candidate definitions, with gaps and wrong senses on purpose: term, definition, explanation."""
    return _read("glossary.csv")


def definitions() -> pd.DataFrame:
    """The gold definition of each m or d term, worded apart from the glossary: term, definition."""
    return _read("definitions.csv")


def _read(name: str, **layout: Any) -> pd.DataFrame:
    path = bundled("data/sample") / name
    catalog.used[f"sample/{name}"] = f"sha256:{sha256(path)}"
    return pd.read_csv(path, dtype=str, keep_default_na=False, **layout)
