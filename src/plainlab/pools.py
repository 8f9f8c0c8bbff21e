"""Tables of candidates, with a row for each distinct source and a column for each prompt or system."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from plainlab import mbr
from plainlab.data.alignment import whole_sentences
from plainlab.metrics.checks import has_word
from plainlab.metrics.sari import sari, sentence_sari
from plainlab.text import plain_spaces


def sentences_of(text: str, level: str) -> list[str]:
    """The rows that a text has: itself, or a document's sentences."""
    text = plain_spaces(text)
    return whole_sentences(text) if level == "documents" else [text] * bool(text)


def sources_of(parts: Iterable[pd.DataFrame], level: str = "sentences") -> list[str]:
    """The rows that these tables of texts need."""
    return list(
        dict.fromkeys(s for part in parts for text in part["source"] for s in sentences_of(text, level))
    )


def outputs(written: pd.DataFrame, texts: pd.DataFrame, level: str = "sentences") -> dict[str, list[str]]:
    """Each column's output for each text. In a document, a sentence that has none stays as it was."""
    rows = [sentences_of(text, level) for text in texts["source"]]
    return {
        str(name): [" ".join(own[s] or s * (level == "documents") for s in row) for row in rows]
        for name, own in written.to_dict().items()
    }


def _best(written: pd.DataFrame, values: Iterable[np.ndarray]) -> "pd.Series[str]":
    """In each row, the candidate with the highest value."""
    rows = zip(written.to_numpy(), values, strict=True)
    return pd.Series([pool[mbr.order(own)[0]] for pool, own in rows], written.index)


def by_mbr(written: pd.DataFrame, utility: str | mbr.Learned, over: str = "mean") -> "pd.Series[str]":
    """In each row, the candidate that MBR chooses."""
    tables = mbr.tables(list(written.index), written.to_numpy().tolist(), utility)
    return _best(written, (mbr.expected(table, over) for table in tables))


def of_pairs(written: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """The row of each pair's source."""
    return written.loc[list(map(plain_spaces, pairs["source"]))]


def saris(written: pd.DataFrame, texts: pd.DataFrame, level: str = "sentences") -> "pd.Series[float]":
    """Each column's SARI on the texts that have a reference."""
    pairs = texts[texts["references"].map(bool)]
    sources, references = list(pairs["source"]), list(pairs["references"])
    found = outputs(written, pairs, level)
    return pd.Series({name: sari(sources, own, references).sari for name, own in found.items()})


def oracle(written: pd.DataFrame, pairs: pd.DataFrame) -> "pd.Series[str]":
    """For each pair, the candidate with the best SARI against its real references. No system can do this."""
    rows = of_pairs(written, pairs)
    values = [
        sentence_sari(list(rows.index), list(own), list(pairs["references"])) for _, own in rows.items()
    ]
    return _best(rows, np.where(rows.map(has_word), np.transpose(values), np.nan))


def shares(written: pd.DataFrame, chosen: "pd.Series[str]") -> pd.DataFrame:
    """For each choice, each column's percentage of it. Columns that wrote the same text share the pick."""
    rows = written.loc[chosen.index]
    same = (rows.to_numpy() == chosen.to_numpy()[:, None]).astype(float)
    return pd.DataFrame(100 * same / same.sum(1, keepdims=True), columns=rows.columns)
