"""Splitting a user's corpus: verses as in `verses.py`, and the rest with a headword's entries together."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd
import regex

from plainlab.data import verses
from plainlab.data.corpus import senses
from plainlab.data.splits import Splits, flatten, rank
from plainlab.text import match_key

LARGEST_GROUP = 30  # rows that holding out one headword may take from training

_PARTICLE = regex.compile(r"^(?:to|an?|the) ", regex.IGNORECASE)


def keys(pairs: pd.DataFrame) -> list[tuple[set[str], set[str]]]:
    """For each side of each pair, what must not be on two sides of a split: its text and its headwords."""

    def side(text: str, kind: str) -> set[str]:
        parts = [_PARTICLE.sub("", part) for part in senses(text)] if kind == "entry" else []
        return {match_key(text) or text, *map(match_key, parts)} - {""}

    return [
        (side(source, kind), side(target, kind))
        for (source, target), kind in zip(flatten(pairs), pairs["kind"], strict=True)
    ]


def split(pairs: pd.DataFrame, test: pd.DataFrame | None = None) -> Splits:
    """Split pairs that have a kind and verses. A `test` takes the place of the held-out test pairs.

    A tenth of each kind is held out for testing, 1,000 at most, and a tenth for validation, 500 at most.
    Rows that share a text or a headword with a held-out one, and are not held out with it, are in no part.
    """
    links = _Links(pairs if test is None else pd.concat([pairs, test], ignore_index=True))
    free = set(range(len(pairs)))
    names = [own[0] if len(own) == 1 else "" for own in pairs["verses"]]
    keyed = {row for row, own in enumerate(pairs["verses"]) if own}
    plan = verses.plan() if keyed else verses.Plan({}, {}, {}, {}, set())
    barred = {row for row, own in enumerate(pairs["verses"]) if not plan.barred.isdisjoint(own)}

    def hold(part: dict[str, list[str]], most: int, from_end: bool = False) -> set[int]:
        """Verses that the catalog's languages hold out for this same purpose, and groups of other rows."""
        allowed = {name for own in part.values() for name in own} & {names[row] for row in free}
        chosen = set(sorted(allowed, key=rank, reverse=from_end)[:most])
        held = {row for row in free if names[row] in chosen}
        for _, own in pairs.drop(index=list(keyed)).groupby("kind"):
            held |= links.groups(set(own.index) & free - held, min(most, len(own) // 10), free - keyed)
        return held

    if test is None:
        books = {row for row, name in enumerate(names) if name.startswith(verses.BOOKS)}
        tested = hold(plan.test, verses.TEST) | books
        test = pairs.assign(kind=pairs["kind"].mask(pairs.index.isin(books), "book")).loc[sorted(tested)]
    else:
        tested = set(range(len(pairs), len(pairs) + len(test)))
    free -= links.near(tested)
    valid = hold(plan.valid, verses.VALID, from_end=True)
    train = free - links.near(valid) - barred
    parts = test, pairs.loc[sorted(train)], pairs.loc[sorted(valid)]
    test, training, validation = (part.drop(columns="verses").reset_index(drop=True) for part in parts)
    return Splits("user", test, training, validation)


class _Links:
    """Which rows share a text, a headword or a verse."""

    def __init__(self, pairs: pd.DataFrame) -> None:
        self.sides = keys(pairs)
        self.keys = [{*a, *b, *own} for (a, b), own in zip(self.sides, pairs["verses"], strict=True)]
        self.rows: dict[str, set[int]] = defaultdict(set)
        for row, own in enumerate(self.keys):
            for key in own:
                self.rows[key].add(row)

    def near(self, rows: Iterable[int]) -> set[int]:
        """These rows, and those that share a key with one of them."""
        return set().union(*(self.rows[key] for key in {key for row in rows for key in self.keys[row]}))

    def groups(self, seeds: set[int], count: int, free: set[int]) -> set[int]:
        """About `count` free rows, in random groups.

        A group is all the rows that are linked through either language. But synonyms chain much of a real
        dictionary together, and there it is only the entries of one source headword.
        """
        held: set[int] = set()
        largest = min(LARGEST_GROUP, 3 * count)
        for seed in sorted(seeds, key=lambda row: (rank(min(self.sides[row][0])), row)):
            if len(held) >= count:
                break
            group = {seed}
            while len(group) < len(wider := self.near(group)) <= largest:
                group = wider
            if wider != group:
                group = {row for key in self.sides[seed][0] for row in self.rows[key]}
            if len(self.near(group)) <= largest and group <= free:
                held |= group
        return held
