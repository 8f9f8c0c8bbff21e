"""The pairs from which a simplifier learns to edit: real edits, which keep their source's meaning."""

import re
from collections import Counter
from dataclasses import replace

import pandas as pd

from plainlab import controls, guards
from plainlab.data import benchmarks
from plainlab.data.splits import Splits, flatten, take, without_leaks, without_overlap
from plainlab.metrics.formulas import rarity
from plainlab.text import match_key

BENCHMARKS = ("asset", "turkcorpus")
HELD_OUT = 300  # of their 2,000 development sentences, to choose on
MANGLED = re.compile(r"Ã|â\W|\(\s*[,;)]|^\W\s")  # a wrong encoding, or a hole where markup was


def is_edit(source: str, reference: str, most_rewriting: float = 0.5) -> bool:
    """Whether a reference is a whole rewriting of this source: no copy, fragment or other statement."""
    length, rewriting, _, _ = controls.measure(source, reference)
    return (
        match_key(source) != match_key(reference)
        and 0.35 <= length <= 1.3
        and rewriting <= most_rewriting
        and bool(guards.ENDING.search(reference))
        and not (MANGLED.search(source) or MANGLED.search(reference))
        and not guards.faults(source, reference)
    )


def edits(pairs: pd.DataFrame, most_rewriting: float = 0.5) -> pd.DataFrame:
    """The pairs with the references that are edits."""
    rows = zip(pairs["source"], pairs["references"], strict=True)
    kept = [
        [text for text in dict.fromkeys(own) if is_edit(source, text, most_rewriting)] for source, own in rows
    ]
    return (
        pairs.assign(references=pd.Series(kept, pairs.index, object))
        .loc[list(map(bool, kept))]
        .reset_index(drop=True)
    )


def often_replaced(pairs: pd.DataFrame) -> list[str]:
    """Uncommon words that under 70% of the references keep, of those that are not much shortened."""
    seen: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    for source, reference in flatten(pairs):
        if len(reference) >= 0.8 * len(source):
            words = set(re.findall(r"\b[a-z]+\b", source))
            seen.update(words)
            kept.update(words & set(re.findall(r"\w+", reference.lower())))
    # The added counts keep a word that was seen only a few times.
    return sorted(word for word in seen if (kept[word] + 4) / (seen[word] + 4.5) < 0.7 and rarity(word) > 3)


def development() -> dict[str, Splits]:
    """ASSET and TurkCorpus, with their shared development sentences split to train on and to choose on.

    Each has the references of both to train on. Published systems used these only for tuning.
    """
    asset, turk = (benchmarks.load(name, "valid") for name in BENCHMARKS)
    tests = [benchmarks.load(name, "test") for name in BENCHMARKS]
    turk = turk.assign(source=asset["source"])  # the same but for spaces, so one output serves both
    valid = [without_leaks(take(part, HELD_OUT), *tests) for part in (asset, turk)]
    theirs = dict(zip(turk["source"].map(match_key), turk["references"], strict=True))
    both = asset["references"] + asset["source"].map(lambda source: theirs.get(match_key(source), []))
    train = without_overlap(
        without_leaks(asset.assign(references=both), *valid, *tests), pd.concat(valid + tests)
    )
    data = Splits("", train[:0], train, lender="asset+turkcorpus development")
    return {
        name: replace(data, name=name, test=test, valid=own)
        for name, test, own in zip(BENCHMARKS, tests, valid, strict=True)
    }
