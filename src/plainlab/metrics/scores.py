"""Rows of scores.csv: every value with its 95% interval, its sample size and its signature."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from plainlab import __version__
from plainlab.errors import PlainlabError, unknown
from plainlab.metrics import bootstrap
from plainlab.metrics.checks import checked_outputs, checked_references, checked_texts
from plainlab.metrics.measures import (
    Measure,
    bleu_measure,
    chrf_measure,
    ratio_measure,
    sari_measure,
    style_measures,
)
from plainlab.progress import progress

COLUMNS = ["dataset", "system", "metric", "value", "low", "high", "n", "origin", "signature"]
BASELINE = "copy"

Outputs = Mapping[str, Iterable[str]]
References = Iterable[Iterable[str]]


def score_simplification(
    dataset: str,
    sources: Iterable[str],
    outputs: Outputs,
    references: References | None,
    origin: str = "measured",
) -> pd.DataFrame:
    """Every metric for each system and for `copy`. Without references, those that need none."""
    sources = checked_texts("sources", sources)
    systems = with_baseline(sources, outputs)
    texts = list(systems.values())
    if references is None:
        return score_rows(dataset, list(systems), style_measures(sources, texts), origin)
    own = checked_references(references, len(sources))
    steps = [
        lambda: [sari_measure(sources, texts, own)],
        lambda: [bleu_measure(texts, own)],
        lambda: [chrf_measure(texts, own)],
        lambda: style_measures(sources, texts),
    ]
    measures = [measure for step in progress("Scoring", steps) for measure in step()]
    return score_rows(dataset, list(systems), measures, origin)


def score_sari(
    dataset: str,
    sources: Iterable[str],
    outputs: Outputs,
    references: References,
    variant: str,
    tokenise: bool = True,
    origin: str = "measured",
) -> pd.DataFrame:
    """One SARI variant and its parts, as `sari_xu`, `sari_xu_add` and so on, for just these systems."""
    sources = checked_texts("sources", sources)
    systems = checked_outputs(outputs, len(sources))
    own = checked_references(references, len(sources))
    measure = sari_measure(sources, list(systems.values()), own, variant, tokenise)
    return score_rows(dataset, list(systems), [measure], origin)


def score_translation(
    dataset: str, sources: Iterable[str], outputs: Outputs, references: References, origin: str = "measured"
) -> pd.DataFrame:
    """BLEU and chrF for each system and for `copy`."""
    sources = checked_texts("sources", sources)
    systems = with_baseline(sources, outputs)
    texts, own = list(systems.values()), checked_references(references, len(sources))
    return score_rows(dataset, list(systems), [bleu_measure(texts, own), chrf_measure(texts, own)], origin)


def score_overlap(
    dataset: str, outputs: Outputs, references: References, metrics: Sequence[str] = ("bleu1", "bleu", "chrf")
) -> pd.DataFrame:
    """Overlap with the references, for outputs that have no source, such as definitions."""
    own = checked_references(references)
    systems = checked_outputs(outputs, len(own))
    texts = list(systems.values())
    known = {
        "bleu1": lambda: bleu_measure(texts, own, orders=1),
        "bleu": lambda: bleu_measure(texts, own),
        "chrf": lambda: chrf_measure(texts, own),
    }
    for metric in metrics:
        if metric not in known:
            raise unknown("metric", metric, known)
    return score_rows(dataset, list(systems), [known[metric]() for metric in metrics], "measured")


def score_mean(
    dataset: str, system: str, metric: str, values: Iterable[float], signature: str
) -> pd.DataFrame:
    """The mean of one value for each example. NaN values are left out, and not counted in `n`."""
    numbers = np.fromiter(values, float)
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        row = [dataset, system, metric, np.nan, np.nan, np.nan, 0, "measured", _signed(signature)]
        return pd.DataFrame([row], columns=COLUMNS)
    return score_rows(dataset, [system], [ratio_measure(metric, [numbers], 1, signature)], "measured")


def reported(
    dataset: str, system: str, values: Mapping[str, float], citation: str, n: int | None = None
) -> pd.DataFrame:
    """A paper's own figures. They have no interval, and the citation is their signature."""
    rows = [
        [dataset, system, metric, float(value), np.nan, np.nan, n, "reported", citation]
        for metric, value in values.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"n": "Int64"})


def with_baseline(sources: list[str], outputs: Outputs) -> dict[str, list[str]]:
    """The systems, after the baseline that leaves every source as it is."""
    systems = checked_outputs(outputs, len(sources))
    if systems.pop(BASELINE, sources) != sources:
        raise PlainlabError(
            f"{BASELINE!r} is the name of the unchanged sources. Give that system another name."
        )
    return {BASELINE: sources} | systems


def _signed(signature: str) -> str:
    return f"{signature}|{bootstrap.SIGNATURE}|plainlab:{__version__}"


def score_rows(dataset: str, systems: list[str], measures: list[Measure], origin: str) -> pd.DataFrame:
    resampled = bootstrap.resampled_sums([measure.statistics for measure in measures])
    rows = []
    for place, system in enumerate(systems):
        for measure, sums in zip(measures, resampled, strict=True):
            statistics, signature = measure.statistics[place], _signed(measure.signature)
            values = np.atleast_1d(measure.formula(statistics.sum(axis=0)))
            draws = measure.formula(sums[place]).reshape(bootstrap.RESAMPLES, -1).T
            for metric, value, drawn in zip(measure.metrics, values, draws, strict=True):
                low, high = bootstrap.interval(drawn)
                # Rounding hides the last bits, which depend on the order in which threads add.
                figures = np.round([value, low, high], 10).tolist()
                made = "measured" if system == BASELINE else origin
                rows.append([dataset, system, metric, *figures, len(statistics), made, signature])
    return pd.DataFrame(rows, columns=COLUMNS)
