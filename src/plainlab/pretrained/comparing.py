"""What the learned metrics share: scoring against references, and every pair of candidates for MBR."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from plainlab.batches import batched
from plainlab.cache import cached_batches
from plainlab.metrics.checks import checked_references, checked_texts

CHUNK = 32  # sources whose texts are encoded together


class Case(NamedTuple):
    source: str
    outputs: list[str]
    references: list[str]


def texts_of(cases: Sequence[Case]) -> list[str]:
    """Each distinct text once, the shortest first."""
    texts = {text for source, outputs, references in cases for text in (source, *outputs, *references)}
    return sorted(texts, key=lambda text: (len(text), text))


def cases_of(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[list[Case], list[tuple[int, int, list[int]]]]:
    """A case for each distinct source, and for each example its case, its row and its columns."""
    found: dict[str, tuple[int, dict[str, int], dict[str, int]]] = {}
    places = []
    for source, output, own in zip(sources, outputs, references, strict=True):
        number, rows, columns = found.setdefault(source, (len(found), {}, {}))
        row = rows.setdefault(output, len(rows))
        places.append((number, row, [columns.setdefault(text, len(columns)) for text in own]))
    return [Case(source, list(rows), list(columns)) for source, (_, rows, columns) in found.items()], places


@dataclass(frozen=True, eq=False)
class Metric:
    """Higher is better. The signature tells one set of weights from another."""

    name: str
    signature: str

    def compare(self, cases: list[Case]) -> list[list[list[float]]]:
        """For each case, the score of output i against reference j."""
        raise NotImplementedError

    def _tables(self, cases: list[Case]) -> list[np.ndarray]:
        if len(cases) <= CHUNK:
            return list(map(np.array, self.compare(cases)))
        chunks, label = batched(cases, CHUNK), f"Scoring by {self.name}"
        return list(map(np.array, cached_batches("metric", self.signature, chunks, self.compare, label)))

    def score(
        self, sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]
    ) -> np.ndarray:
        """Each output's score against the one of its references that suits it best."""
        sources = checked_texts("sources", sources)
        outputs = checked_texts("outputs", outputs, len(sources))
        cases, places = cases_of(sources, outputs, checked_references(references, len(sources)))
        tables = self._tables(cases)
        return np.array([tables[case][row, columns].max() for case, row, columns in places])

    def pairwise(self, sources: Sequence[str], pools: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each source, the score of its text i with its text j as the reference."""
        return self._tables([Case(s, list(own), list(own)) for s, own in zip(sources, pools, strict=True)])
