"""The classic metrics for each output alone, each turned so that higher is better."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from plainlab.metrics.overlap import bleu_formula, bleu_statistics, chrf_formula, chrf_statistics
from plainlab.metrics.readability import grades
from plainlab.metrics.sari import sentence_sari

NO_WORDS = -15.59  # what FKGL's formula leaves of an empty text


def sentence_scores(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> pd.DataFrame:
    """A row for each output: sari, its original variant sari-xu, bleu, chrf and fkgl-negated."""
    return pd.DataFrame(
        {
            "sari": sentence_sari(sources, outputs, references),
            "sari-xu": sentence_sari(sources, outputs, references, "xu"),
            "bleu": bleu_formula(bleu_statistics([outputs], references)[0], sentence=True),
            "chrf": chrf_formula(chrf_statistics([outputs], references)[0]),
            "fkgl-negated": -np.nan_to_num(grades(outputs), nan=NO_WORDS),
        }
    )
