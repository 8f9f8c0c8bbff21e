"""Choosing a controlled simplifier's settings on validation texts."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import qmc

from plainlab.controls import Controls
from plainlab.deletion import Deleter
from plainlab.metrics.measures import bleu_measure, sari_measure
from plainlab.metrics.sari import pairwise_sari
from plainlab.pretrained import guarded
from plainlab.pretrained.controlled import Simplifier
from plainlab.rules import without_brackets
from plainlab.tuning import best_threshold

LOWEST, HIGHEST = Controls(0.7, 0.25, 0.7, 0), Controls(1.05, 0.6, 0.9, 1)
BLEU_KEPT = 0.7
LEAST_GAIN = 0.05  # in SARI, for which one more candidate is worth its time


def spread(count: int) -> list[Controls]:
    """Settings that cover the controls evenly. A longer list starts with a shorter one."""
    points = qmc.Halton(len(LOWEST), scramble=False).random(count + 1)[1:]
    return list(dict.fromkeys(Controls(*point).rounded() for point in qmc.scale(points, LOWEST, HIGHEST)))


def tune(model: Simplifier, valid: pd.DataFrame, trials: int, most: int) -> tuple[Simplifier, pd.DataFrame]:
    """Add the setting that most raises the guarded outputs' SARI, `most` times, and keep the best start.

    Returns the scores after each too. Settings that keep too little BLEU rank last, by how much they keep.
    """
    settings, texts, references = spread(trials), list(valid["source"]), list(valid["references"])
    sources, drafts = list(map(model.read, texts)), model.candidates(texts, settings)
    pairs = [(source, draft) for source, own in zip(sources, drafts, strict=True) for draft in own]
    sound = guarded.are_sound(pairs, model.least_entailment, remember=True).reshape(len(texts), -1)
    agreement = np.array(list(map(pairwise_sari, sources, drafts)))
    systems = [*zip(*drafts, strict=True), list(map(without_brackets, texts)), sources]
    sari, bleu = sari_measure(texts, systems, references), bleu_measure(systems, references)
    enough = BLEU_KEPT * float(bleu.formula(bleu.statistics[-2].sum(0)))

    def scores(chosen: list[int]) -> tuple[float, float]:
        """SARI and BLEU of what `Simplifier.rewrite` writes under these settings."""
        utilities = (agreement[:, chosen][:, :, chosen] * (1 - np.eye(len(chosen)))).sum(-1).round(7)
        best = np.array(chosen)[np.where(sound[:, chosen], utilities, -1).argmax(1)]
        picks = np.where(sound[:, chosen].any(1), best, -1), np.arange(len(texts))
        return sari.formula(sari.statistics[picks].sum(0))[0], float(
            bleu.formula(bleu.statistics[picks].sum(0))
        )

    def merit(chosen: list[int]) -> float:
        own_sari, own_bleu = scores(chosen)
        return own_sari if own_bleu >= enough else own_bleu - enough

    chosen: list[int] = []
    while len(chosen) < min(most, len(settings)):
        chosen = max(([*chosen, each] for each in range(len(settings)) if each not in chosen), key=merit)
    merits = [merit(chosen[:count]) - LEAST_GAIN * count for count in range(1, len(chosen) + 1)]
    chosen = chosen[: 1 + merits.index(max(merits))]
    rows = [(*settings[each], *scores(chosen[:count])) for count, each in enumerate(chosen, 1)]
    steps = pd.DataFrame(
        rows, pd.RangeIndex(1, len(rows) + 1, name="step"), [*Controls._fields, "sari", "bleu"]
    )
    return replace(model, settings=tuple(settings[each] for each in chosen)), steps


def tune_dropping(
    model: Simplifier, deleter: Deleter, documents: pd.DataFrame
) -> tuple[Simplifier, pd.DataFrame]:
    """Choose how many of a document's sentences to drop. For speed, only the first setting rewrites them."""
    sentences = [text for own in model.kept(list(documents["source"]), "sentences") for text in own]
    outputs = replace(model, settings=model.settings[:1]).rewritings(sentences)["output"]
    threshold, trials = best_threshold(documents, deleter, outputs, BLEU_KEPT)
    return replace(model, deleter=deleter, threshold=threshold), trials.rename_axis("threshold")
