"""The BERT and GPT-2 paper's own test files, for the audit in notebook 04."""

import pickle
from pathlib import Path
from typing import Any

import pandas as pd

from plainlab.data import benchmarks, catalog
from plainlab.data.files import read_lines
from plainlab.errors import PlainlabError


class _ListsOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise PlainlabError(f"This pickle asks for {module}.{name}, but may hold only lists and text.")


def read_lists(path: Path) -> Any:
    """A pickle of lists and text. One that names any class or function is refused."""
    with path.open("rb") as file:
        return _ListsOnly(file).load()


def his_test_set() -> pd.DataFrame:
    """TurkCorpus as the author scored on it: with tokenised sources."""
    sources = read_lines(catalog.file("outputs-agarwal", "src_test.txt"))
    return pd.DataFrame(
        {"source": sources, "references": read_lists(catalog.file("outputs-agarwal", "*.pkl"))}
    )


def outputs() -> dict[str, list[str]]:
    """The author's four models' outputs."""
    published = benchmarks.published_outputs("turkcorpus")
    return {system: texts for system, texts in published.items() if system.startswith("agarwal-")}
