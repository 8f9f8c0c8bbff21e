"""Taking a rewriting only if it keeps the meaning of its source, and keeping the source where none does."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from plainlab import guards, quantities
from plainlab.pretrained import entailment

LEAST_ENTAILMENT = 0.9
VERBATIM = re.compile(r"`[^`]+`|(?<![\w.+-])(?:\w+://|www\.|[\w.+-]+@)\S*[\w/]")  # code, and addresses


@lru_cache(1 << 16)
def objections(source: str, candidate: str) -> tuple[str, ...]:
    """What the rules hold against a candidate."""
    found = guards.faults(source, candidate) + guards.defects(source, candidate)
    found += ["a qualifier lost"] * guards.overstates(source, candidate)
    found += ["a changed quantity"] * quantities.is_changed(source, candidate)
    found += ["an address or code changed"] * (VERBATIM.findall(source) != VERBATIM.findall(candidate))
    return tuple(found)


def are_sound(pairs: entailment.Pairs, least: float = LEAST_ENTAILMENT, remember: bool = False) -> np.ndarray:
    """For each (source, candidate), whether it passes the rules and is entailed with probability `least`."""
    sound = np.array([not objections(*pair) for pair in pairs], bool)
    if least:
        passed = list(compress(pairs, sound))
        sound[sound] = entailment.chances(passed, remember=remember) >= least
    return sound


def first_sound(
    sources: Sequence[str], rankings: Sequence[Sequence[str]], least: float = LEAST_ENTAILMENT
) -> list[str]:
    """For each source, its first sound candidate, or else that source.

    The inference model is slow, so it sees a candidate only when all before it have failed.
    """
    outputs = list(sources)
    left = {number: list(dict.fromkeys(ranking)) for number, ranking in enumerate(rankings)}
    while left := {number: texts for number, texts in left.items() if texts}:
        pairs = [(sources[number], texts.pop(0)) for number, texts in left.items()]
        for number, (_, text), is_sound in zip(list(left), pairs, are_sound(pairs, least), strict=True):
            if is_sound:
                outputs[number] = text
                del left[number]
    return outputs


def verdict(source: str, candidate: str, least: float = LEAST_ENTAILMENT) -> str:
    """What the guards make of one candidate, in words."""
    if are_sound([(source, candidate)], least)[0]:
        return "Taken."
    return f"Refused: {', '.join(objections(source, candidate)) or 'not entailed'}."
