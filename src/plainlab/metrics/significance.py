"""Paired bootstrap tests: is the gap between two systems more than the luck of the test set?"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from plainlab.errors import unknown
from plainlab.metrics import bootstrap
from plainlab.metrics.checks import checked_references, checked_texts
from plainlab.metrics.measures import Measure, bleu_measure, chrf_measure, sari_measure
from plainlab.metrics.scores import BASELINE, Outputs, References, with_baseline


def paired_test(
    sources: Iterable[str], outputs: Outputs, references: References, baseline: str, metric: str = "sari"
) -> pd.DataFrame:
    """Each other system's score minus the baseline's, with a 95% interval and a two-sided p.

    The baseline is one of the outputs, or "copy". No p is corrected for the number of systems.
    """
    sources = checked_texts("sources", sources)
    systems, own = with_baseline(sources, outputs), checked_references(references, len(sources))
    if baseline not in systems:
        raise unknown("baseline", baseline, systems)
    others = [name for name in systems if name != baseline and (name != BASELINE or name in outputs)]
    measure = named_measure(metric, sources, [systems[name] for name in [baseline, *others]], own)
    return paired_gaps(measure, [baseline, *others], [(system, baseline) for system in others])


def named_measure(
    metric: str, sources: Sequence[str], systems: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
) -> Measure:
    """The statistics of "sari", "bleu" or "chrf", for `paired_gaps`."""
    known = {
        "sari": lambda: sari_measure(sources, systems, references),
        "bleu": lambda: bleu_measure(systems, references),
        "chrf": lambda: chrf_measure(systems, references),
    }
    if metric not in known:
        raise unknown("metric", metric, known)
    return known[metric]()


def paired_gaps(measure: Measure, systems: Sequence[str], pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """`paired_test` for each (system, baseline), from statistics that are collected already."""
    (sums,) = bootstrap.resampled_sums([measure.statistics])
    values = measure.formula(measure.statistics.sum(axis=1)).reshape(len(systems), -1)[:, 0]
    draws = measure.formula(sums).reshape(len(systems), bootstrap.RESAMPLES, -1)[..., 0]
    rows = []
    for pair in pairs:
        system, baseline = map(systems.index, pair)
        difference, drawn = values[system] - values[baseline], draws[system] - draws[baseline]
        # Moved to centre on zero, the resampled gaps show what luck alone would give.
        # One example cannot be resampled, so it is evidence of nothing.
        as_large = np.sum(abs(drawn - difference) >= abs(difference) - 1e-9)
        p = (1 + as_large) / (1 + len(drawn)) if measure.statistics.shape[1] > 1 else 1.0
        rows.append([*pair, measure.metrics[0], difference, *bootstrap.interval(drawn), p])
    return pd.DataFrame(rows, columns=["system", "baseline", "metric", "difference", "low", "high", "p"])
