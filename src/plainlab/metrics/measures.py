"""Each metric as statistics for every example, a formula over their sum, and a signature."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import sacrebleu

from plainlab.metrics.fidelity import invented_numbers
from plainlab.metrics.ngrams import ratio
from plainlab.metrics.overlap import bleu_formula, bleu_statistics, chrf_formula, chrf_statistics
from plainlab.metrics.readability import SYLLABLE_SOURCE, fkgl_formula, fkgl_statistics
from plainlab.metrics.sari import sari_formula, sari_statistics

Texts = Sequence[str]
SACREBLEU = f"sacrebleu:{sacrebleu.__version__}"


class Measure(NamedTuple):
    """`formula` turns a sum of `statistics[system, example]` over examples into a value for each metric."""

    metrics: tuple[str, ...]
    statistics: np.ndarray
    formula: Callable[[np.ndarray], np.ndarray]
    signature: str


def _nrefs(references: Sequence[Texts]) -> str:
    fewest, most = min(map(len, references)), max(map(len, references))
    return f"nrefs:{most}" if fewest == most else f"nrefs:{fewest}-{most}"


def sari_measure(
    sources: Texts,
    systems: Sequence[Texts],
    references: Sequence[Texts],
    variant: str = "easse",
    tokenise: bool = True,
) -> Measure:
    """SARI and its parts. Only the standard variant is named plain `sari`, so no two share a column."""
    name = f"sari_{variant}" if variant != "easse" else "sari" if tokenise else "sari_untokenised"
    return Measure(
        (name, f"{name}_add", f"{name}_keep", f"{name}_delete"),
        sari_statistics(sources, systems, references, variant, tokenise),
        partial(sari_formula, variant=variant),
        f"sari|variant:{variant}|over:{'corpus' if variant == 'easse' else 'sentences'}|{_nrefs(references)}"
        f"|case:lower|tok:{'13a' if tokenise else 'spaces'}|{SACREBLEU}",
    )


def bleu_measure(systems: Sequence[Texts], references: Sequence[Texts], orders: int = 4) -> Measure:
    """Corpus BLEU, or BLEU-1 with `orders=1`."""
    return Measure(
        ("bleu" if orders == 4 else f"bleu{orders}",),
        bleu_statistics(systems, references),
        partial(bleu_formula, orders=orders),
        f"bleu|orders:{orders}|{_nrefs(references)}|case:mixed|eff:no|tok:13a|smooth:exp|{SACREBLEU}",
    )


def chrf_measure(systems: Sequence[Texts], references: Sequence[Texts]) -> Measure:
    """Corpus chrF."""
    return Measure(
        ("chrf",),
        chrf_statistics(systems, references),
        chrf_formula,
        f"chrf2|{_nrefs(references)}|case:mixed|eff:yes|tok:characters|nc:6|nw:0|space:no|{SACREBLEU}",
    )


def ratio_measure(metric: str, tops: object, bottoms: object, signature: str) -> Measure:
    """The sum of tops by [system, example] over the sum of bottoms. A mean has bottoms of 1."""
    statistics = np.stack(np.broadcast_arrays(np.asarray(tops), np.asarray(bottoms)), axis=-1)
    return Measure((metric,), statistics, lambda sums: ratio(sums[..., 0], sums[..., 1], np.nan), signature)


def style_measures(sources: Texts, systems: Sequence[Texts]) -> list[Measure]:
    """The metrics that need no references."""
    source_counts = fkgl_statistics(sources)
    counts = np.stack([source_counts if each is sources else fkgl_statistics(each) for each in systems])
    source_lengths = [len(_unspaced(source)) for source in sources]
    edits = np.array([list(map(_edits, sources, outputs)) for outputs in systems], np.int32)
    lengths, copies, invented = np.moveaxis(edits, -1, 0)
    return [
        Measure(("fkgl",), counts, fkgl_formula, f"fkgl|over:corpus|tok:spaces|syllables:{SYLLABLE_SOURCE}"),
        ratio_measure("length_ratio", lengths, source_lengths, "output/source|tok:characters|space:no"),
        ratio_measure("splits", counts[..., 0], source_counts[:, 0], "output/source|tok:sentences"),
        ratio_measure("copies", 100 * copies, 1, "percent|case:lower|space:no"),
        ratio_measure("empty", 100 * (counts[..., 1] == 0), 1, "percent|outputs with no word"),
        ratio_measure("invented_numbers", 100 * invented, 1, "percent|digits and English number words"),
    ]


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _edits(source: str, output: str) -> tuple[int, bool, bool]:
    unspaced = _unspaced(output)
    is_copy = unspaced.lower() == _unspaced(source).lower()
    return len(unspaced), is_copy, not is_copy and bool(invented_numbers(source, output))
