"""Systems to score side by side on one set of texts: the user's, the published ones, and the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from plainlab.data import benchmarks, inputs, sample
from plainlab.data.simpletext import level_of
from plainlab.errors import PlainlabError
from plainlab.metrics.measures import Measure, sari_measure
from plainlab.metrics.scores import BASELINE, score_simplification
from plainlab.metrics.significance import paired_gaps
from plainlab.rules import rule_outputs


@dataclass(frozen=True)
class Comparison:
    """Texts that all have references, and every system's outputs for them."""

    dataset: str
    texts: pd.DataFrame = field(repr=False)
    own: dict[str, list[str]] = field(repr=False)
    published: dict[str, list[str]] = field(default_factory=dict, repr=False)
    rules: dict[str, list[str]] = field(default_factory=dict, repr=False)
    unscored: int = 0  # sources that were left out because they have no reference

    @property
    def outputs(self) -> dict[str, list[str]]:
        """Every system but `copy`. One of the user's that has another's name gets "your-" before it."""
        others = self.published | self.rules
        return dict(zip(self.own_names, self.own.values(), strict=True)) | others

    @property
    def own_names(self) -> list[str]:
        """The names of the user's systems in `outputs`."""
        names: list[str] = []
        for name in self.own:
            while name in (BASELINE, *self.published, *self.rules, *names):
                name = f"your-{name}"
            names.append(name)
        return names

    @cached_property
    def sari(self) -> Measure:
        """SARI's statistics for each of `outputs` and then for `copy`, collected once."""
        sources = self.texts["source"].tolist()
        return sari_measure(sources, [*self.outputs.values(), sources], self.texts["references"].tolist())


def read(
    dataset: str | None,
    source: Path | None,
    outputs: Sequence[Path] | None,
    references: Sequence[Path] | None,
) -> Comparison:
    """The user's outputs, with a benchmark's test split or with their own sources and references."""
    if dataset is not None and (source or references):
        raise PlainlabError(
            "A data set has its own sources and references. Give dataset or those files, not both."
        )
    if dataset is not None:
        texts = benchmarks.load(dataset, "test")
    elif source is not None:
        texts = _read_texts(source, references)
    else:
        raise PlainlabError(
            "There is nothing to score against. Give source and references, "
            f"or a dataset out of: {', '.join(benchmarks.SPLITS)}."
        )
    if source is not None and not outputs:
        raise PlainlabError(
            f"There are no outputs for {source}. Give a file with one output for each source."
        )
    kept = texts["references"].map(bool)
    own = {
        name: [output for output, keep in zip(inputs.read_outputs(path, texts), kept, strict=True) if keep]
        for name, path in _named(outputs or []).items()
    }
    return Comparison(dataset or "user", texts[kept].reset_index(drop=True), own, unscored=int((~kept).sum()))


def _read_texts(source: Path, references: Sequence[Path] | None) -> pd.DataFrame:
    texts = inputs.read_texts(source)
    if references:
        texts["references"] = inputs.read_references(references, texts)
    if not texts["references"].map(bool).any():
        raise PlainlabError(f"{source} has no references. Give their files, or add a column named reference.")
    return texts


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """Each file by its stem, or by its whole path where two stems are the same."""
    stems = [path.stem for path in paths]
    return {path.stem if stems.count(path.stem) == 1 else path.as_posix(): path for path in paths}


def on_sample() -> Comparison:
    """The sample has two rewrites of each sentence: the second is the system, and the first its reference."""
    texts = sample.sentences()
    firsts, seconds = zip(*texts["references"], strict=True)
    texts["references"] = [[first] for first in firsts]
    return Comparison("sample", texts, {"second-rewrite": list(seconds)})


def with_rules(comparison: Comparison) -> Comparison:
    """Add the rules that simplify nothing."""
    return replace(comparison, rules=rule_outputs(comparison.texts["source"], level_of(comparison.texts)))


def with_published(comparison: Comparison) -> Comparison:
    """Add the published systems, if the texts are a benchmark that has any."""
    if comparison.dataset not in benchmarks.SPLITS:
        return comparison
    return replace(comparison, published=benchmarks.published_outputs(comparison.dataset))


def score(comparison: Comparison) -> pd.DataFrame:
    """Rows of scores.csv for every system and for `copy`."""
    texts = comparison.texts
    rows = score_simplification(comparison.dataset, texts["source"], comparison.outputs, texts["references"])
    rows.loc[rows["system"].isin(list(comparison.published)), "origin"] = "rescored"
    return rows


def in_focus(comparison: Comparison, scores: pd.DataFrame) -> list[str]:
    """The systems to look at closely: the user's, or else the one with the highest SARI."""
    rows = scores[(scores["dataset"] == comparison.dataset) & (scores["metric"] == "sari")]
    rows = rows[rows["system"].isin(list(comparison.outputs))]
    return comparison.own_names or [rows["system"].iloc[rows["value"].argmax()]]


def paired_tests(comparison: Comparison, baselines: Sequence[str]) -> pd.DataFrame:
    """Every system's SARI against that of each baseline."""
    pairs = [(name, baseline) for baseline in baselines for name in comparison.outputs if name != baseline]
    tests = paired_gaps(comparison.sari, [*comparison.outputs, BASELINE], pairs)
    return tests.assign(dataset=comparison.dataset)[["dataset", *tests]]


def best_and_worst(comparison: Comparison, system: str, each: int = 5) -> pd.DataFrame:
    """A system's examples with the highest and the lowest SARI, each with its first reference."""
    texts, outputs = comparison.texts, comparison.outputs[system]
    statistics = comparison.sari.statistics[list(comparison.outputs).index(system)]
    table = texts[["id", "source"]].assign(
        output=outputs,
        reference=texts["references"].str[0],
        sari=comparison.sari.formula(statistics)[:, 0],
    )
    table = table.sort_values("sari", ascending=False, kind="stable")
    best = min(each, (len(table) + 1) // 2)
    ends = [table[:best].assign(kind="best"), table[best:].tail(each)[::-1].assign(kind="worst")]
    chosen = pd.concat(ends, ignore_index=True).assign(dataset=comparison.dataset, system=system)
    return chosen[["dataset", "system", "kind", "id", "sari", "source", "output", "reference"]]
