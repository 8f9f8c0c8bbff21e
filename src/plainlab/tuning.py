"""Choosing a simplifier's settings on validation texts.

SARI alone would choose to delete and to garble, so a setting must keep a share of `no-brackets`' BLEU.
"""

from collections.abc import Mapping

import pandas as pd

from plainlab.deletion import Deleter, joined, kept_sentences
from plainlab.metrics.scores import score_simplification
from plainlab.rules import without_brackets

THRESHOLDS = (1.0, 0.6, 0.55, 0.5, 0.475, 0.45, 0.425, 0.4)


def best_value(
    valid: pd.DataFrame, written: Mapping[float, list[str]], bleu_kept: float
) -> tuple[float | None, pd.DataFrame]:
    """The value whose outputs have the best SARI, or None if none keeps enough BLEU, and every trial."""
    systems = {str(value): texts for value, texts in written.items()}
    systems["rule"] = list(map(without_brackets, valid["source"]))
    scores = score_simplification("valid", valid["source"], systems, valid["references"])
    table = scores.pivot(index="system", columns="metric", values="value")[["sari", "bleu", "length_ratio"]]
    table["bleu_kept"] = table["bleu"] / table["bleu"]["rule"]
    table = table.loc[list(map(str, written))].set_axis(list(written)).rename_axis(columns=None)
    fit = table[table["bleu_kept"] >= bleu_kept]
    value = float(fit.index[int(fit["sari"].argmax())]) if len(fit) else None
    return value, table.assign(chosen=table.index == value)


def best_threshold(
    documents: pd.DataFrame, deleter: Deleter, outputs: "pd.Series[str]", bleu_kept: float
) -> tuple[float, pd.DataFrame]:
    """The probability from which a sentence is dropped, given each sentence's output, and every trial."""
    texts = list(documents["source"])
    written = {
        each: joined(kept_sentences(texts, "documents", deleter, each), outputs) for each in THRESHOLDS
    }
    value, table = best_value(documents, written, bleu_kept)
    return value or 1.0, table.assign(chosen=table.index == (value or 1.0))
