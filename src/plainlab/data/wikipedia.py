"""Sentence pairs from English and Simple English Wikipedia, to train on."""

import ast
import re

import pandas as pd

from plainlab.data import benchmarks, catalog
from plainlab.data.files import read_lines
from plainlab.data.splits import Splits, without_leaks, without_overlap

ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "\\/": "/"}
NO_SPACE = re.compile(r" (?=[.,;:!?%)\]}]|'(?:s|re|ve|ll|d|m)\b|n't\b|'')|(?<=[(\[{$]) |(?<=``) ")
KAUCHAK = [("src_test.txt", "tgt_test.txt"), ("src_valid.txt", "tgt_valid.txt")]
KAUCHAK += [("wiki.test.complex", "wiki.test.simple"), ("wiki.tuning.complex", "wiki.tuning.simple")]


def detokenise(text: str) -> str:
    """Penn Treebank tokens as running text, which is how the test sources are written."""
    for escape, sign in ESCAPES.items():
        text = text.replace(escape, sign)
    return NO_SPACE.sub("", text).replace("``", '"').replace("''", '"')


def tokenised_pairs(dataset: str, files: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The pairs in a data set's line-aligned (source, reference) files."""
    sides = [[map(detokenise, read_lines(catalog.file(dataset, name))) for name in pair] for pair in files]
    return [pair for sources, references in sides for pair in zip(sources, references, strict=True)]


def _wiki_auto() -> list[tuple[str, str]]:
    rows = pd.read_csv(catalog.file("wiki-auto", "*.csv"), dtype=str, keep_default_na=False)
    return [
        (source, " ".join(ast.literal_eval(simple))) for source, simple in rows[["complex", "simple"]].values
    ]


def for_turkcorpus(name: str, pairs: list[tuple[str, str]]) -> Splits:
    """Pairs to train on beside TurkCorpus, less every one that holds a sentence of it or an edit of one."""
    rows = [(str(n), source, [simple]) for n, (source, simple) in enumerate(dict.fromkeys(pairs)) if simple]
    valid, test = (benchmarks.load("turkcorpus", split) for split in ("valid", "test"))
    train = without_leaks(pd.DataFrame(rows, columns=["id", "source", "references"]), valid, test)
    return Splits(
        "turkcorpus", test, without_overlap(train, pd.concat([valid, test])), without_leaks(valid, test), name
    )


def load(wikilarge: bool) -> Splits:
    """WikiLarge, as in the paper, or the smaller open sets from which it was partly drawn."""
    if wikilarge:
        return for_turkcorpus("wikilarge", tokenised_pairs("wikilarge-train", [("*.src", "*.dst")]))
    return for_turkcorpus("wiki-kauchak+wiki-auto", tokenised_pairs("wiki-kauchak", KAUCHAK) + _wiki_auto())
