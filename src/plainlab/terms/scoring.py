"""Scores of definitions. Each is a mean over terms, so a term with no definition counts as 0."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd
from sacrebleu.metrics import BLEU, CHRF

from plainlab.metrics.measures import ratio_measure
from plainlab.metrics.scores import BASELINE, score_mean
from plainlab.metrics.significance import paired_gaps
from plainlab.terms.places import pattern

CONSTANT = "a thing that is used in the study of a disease"

# Case is ignored, as gold definitions are often phrases and a glossary's are sentences.
_OVERLAP = {
    "bleu1": BLEU(lowercase=True, max_ngram_order=1, effective_order=True),
    "bleu": BLEU(lowercase=True, effective_order=True),
    "chrf": CHRF(lowercase=True),
}


Embed = Callable[[Sequence[str]], np.ndarray]


def baselines(terms: list[str]) -> pd.DataFrame:
    """Outputs that say nothing: `copy` is the term itself, and `constant` one sentence for all."""
    return pd.DataFrame({BASELINE: terms, "constant": CONSTANT}, index=terms)


def score_definitions(
    name: str, outputs: pd.DataFrame, gold: pd.DataFrame, embed: Embed | None = None
) -> pd.DataFrame:
    """Rows of scores.csv for `outputs`, which has a row for each term and a column for each system.

    Each dataset in `gold` gets coverage, BLEU-1, BLEU and chrF, and with `embed` the similarity of the
    definition to its nearest reference. With no gold, `name` gets coverage alone.
    """
    if gold.empty:
        return pd.concat(_coverage(name, outputs), ignore_index=True)
    rows = []
    for dataset, own in gold.groupby("dataset", sort=False):
        scored = outputs.loc[own["term"]]
        rows += _coverage(str(dataset), scored)
        for system in scored.columns:
            for metric, scorer in _OVERLAP.items():
                values = _overlaps(metric, scored[system], own["references"])
                settings = scorer.get_signature().format().partition("|")[2]  # less its count of references
                signature = f"{metric}|mean over terms|undefined:0|{settings}"
                rows.append(score_mean(str(dataset), system, metric, values, signature))
            if embed:
                values = _similarities(embed, scored[system], own)
                signature = "cosine|mean over terms|undefined:0|term:removed|all-MiniLM-L6-v2"
                rows.append(score_mean(str(dataset), system, "similarity", values, signature))
    return pd.concat(rows, ignore_index=True)


def gaps(outputs: pd.DataFrame, gold: pd.DataFrame, system: str) -> pd.DataFrame:
    """Paired bootstrap tests of one system against each of the others, on BLEU-1 and chrF."""
    scored, systems = outputs.loc[gold["term"]], list(outputs.columns)
    pairs = [(system, other) for other in systems if other != system]
    tests = []
    for metric in ("bleu1", "chrf"):
        values = [_overlaps(metric, scored[name], gold["references"]) for name in systems]
        tests.append(paired_gaps(ratio_measure(metric, values, 1, ""), systems, pairs))
    return pd.concat(tests, ignore_index=True)


def _overlaps(metric: str, outputs: pd.Series, references: pd.Series) -> list[float]:
    return [_overlap(metric, output, tuple(own)) for output, own in zip(outputs, references, strict=True)]


@cache  # systems mostly agree, and datasets share terms
def _overlap(metric: str, output: str, references: tuple[str, ...]) -> float:
    return _OVERLAP[metric].sentence_score(output, references).score


def _similarities(embed: Embed, outputs: pd.Series, gold: pd.DataFrame) -> list[float]:
    """The term is taken out of the output first, so that to repeat it earns nothing."""
    texts = [pattern(term).sub("", text).strip() for term, text in zip(gold["term"], outputs, strict=True)]
    distinct = sorted({*texts, *gold["references"].explode()})
    vectors = dict(zip(distinct, embed(distinct), strict=True))
    return [
        max(float(vectors[text] @ vectors[reference]) for reference in own) if text else 0
        for text, own in zip(texts, gold["references"], strict=True)
    ]


def _coverage(dataset: str, outputs: pd.DataFrame) -> list[pd.DataFrame]:
    """The share of terms that each system defines. The baselines define none."""
    return [
        score_mean(
            dataset,
            system,
            "coverage",
            (outputs[system] != "") & (system not in (BASELINE, "constant")),
            "share of terms",
        )
        for system in outputs.columns
    ]
