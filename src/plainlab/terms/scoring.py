"""Scores of definitions. Each is a mean over terms, so a term with no definition counts as 0."""

from functools import cache

import pandas as pd
from sacrebleu.metrics import BLEU, CHRF

from plainlab.metrics.scores import BASELINE, score_mean

# Case is ignored, as gold definitions are often phrases and a glossary's are sentences.
_OVERLAP = {
    "bleu1": BLEU(lowercase=True, max_ngram_order=1, effective_order=True),
    "bleu": BLEU(lowercase=True, effective_order=True),
    "chrf": CHRF(lowercase=True),
}


def score_definitions(name: str, outputs: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
    """Rows of scores.csv for `outputs`, which has a row for each term and a column for each system.

    Each dataset in `gold` gets coverage, BLEU-1, BLEU and chrF. With no gold, `name` gets coverage alone.
    """
    if gold.empty:
        return pd.concat(_coverage(name, outputs), ignore_index=True)

    @cache  # systems mostly agree, and datasets share terms
    def overlap(metric: str, output: str, references: tuple[str, ...]) -> float:
        return _OVERLAP[metric].sentence_score(output, references).score

    rows = []
    for dataset, own in gold.groupby("dataset", sort=False):
        scored = outputs.loc[own["term"]]
        rows += _coverage(str(dataset), scored)
        for system in scored.columns:
            pairs = list(zip(scored[system], map(tuple, own["references"]), strict=True))
            for metric, scorer in _OVERLAP.items():
                values = [overlap(metric, output, references) for output, references in pairs]
                settings = scorer.get_signature().format().partition("|")[2]  # less its count of references
                signature = f"{metric}|mean over terms|undefined:0|{settings}"
                rows.append(score_mean(str(dataset), system, metric, values, signature))
    return pd.concat(rows, ignore_index=True)


def _coverage(dataset: str, outputs: pd.DataFrame) -> list[pd.DataFrame]:
    """The share of terms that each system defines. To repeat a term is not to define it."""
    return [
        score_mean(
            dataset, system, "coverage", (outputs[system] != "") & (system != BASELINE), "share of terms"
        )
        for system in outputs.columns
    ]
