"""Spoiling a good simplification in one way, to see whether a metric notices."""

import re
from collections.abc import Callable, Mapping
from random import Random

import pandas as pd

from plainlab.guards import NEGATION
from plainlab.text import match_key

Corruption = Callable[
    [str, str, Random], str
]  # of a source and a text. It returns the text if it cannot apply

_OTHER_FORM = {"is": "are", "was": "were", "has": "have", "a": "an"}
_OTHER_FORM |= {form: other for other, form in _OTHER_FORM.items()}
_GRAMMAR: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (rf"(?<= )(?:{'|'.join(_OTHER_FORM)})(?= )", lambda found: _OTHER_FORM[found[0]]),  # "it are", "a apple"
    (r"\b((?:is|are|was|were|been) [a-z]{3,})ed\b", lambda found: f"{found[1]}s"),  # "was calls"
    (r"(?<= )(?:of|to|in|for) (?=the )", lambda found: ""),  # "part the city"
    (r"(?<= )(?:the|of|to|and) ", lambda found: found[0] * 2),
]


def _one(text: str, options: list[tuple[re.Match[str], str]], random: Random) -> str:
    if not options:
        return text
    found, new = random.choice(options)
    return text[: found.start()] + new + text[found.end() :]


def grammar_error(source: str, text: str, random: Random) -> str:
    """One error: of agreement or article, of a verb's form, a missing preposition, or a doubled word."""
    kinds = [[(found, wrong(found)) for found in re.finditer(pattern, text)] for pattern, wrong in _GRAMMAR]
    return _one(text, random.choice([kind for kind in kinds if kind] or [[]]), random)


def changed_number(source: str, text: str, random: Random) -> str:
    """Another last digit in a number of the source."""
    numbers = [found for found in re.finditer(r"\b\d+\b", text) if found[0] in source]
    others = [(found, f"{found[0][:-1]}{digit}") for found in numbers for digit in "23456789"]
    return _one(text, [(found, other) for found, other in others if other not in source], random)


def flipped_negation(source: str, text: str, random: Random) -> str:
    """A "not" taken out, or else one put in."""
    if NEGATION.search(text):
        return _one(text, [(found, "") for found in re.finditer(r" (?:not|never)\b(?! only)", text)], random)
    verbs = re.finditer(r"(?<= )(?:is|are|was|were|will|should|must|would|could)(?= )", text)
    return _one(text, [(found, f"{found[0]} not") for found in verbs], random)


def changed_name(source: str, text: str, random: Random) -> str:
    """Another name in place of one of the source's."""
    names = [found for found in re.finditer(r"(?<=[a-z] )[A-Z][a-z]{3,}\b", text) if found[0] in source]
    others = [name for name in ("Canada", "Miller", "Vienna", "Sophia", "Kenya") if name not in source]
    return _one(text, [(found, other) for found in names for other in others], random)


def misspelling(source: str, text: str, random: Random) -> str:
    """Two letters swapped inside a word."""
    letters = re.finditer(r"(?<=[a-z]{2})([a-z])(?!\1)[a-z](?=[a-z])", text)
    return _one(text, [(found, found[0][::-1]) for found in letters], random)


def cut_short(source: str, text: str, random: Random) -> str:
    words = text.split()
    return " ".join(words[: random.randint(2, len(words) // 2)]) if len(words) >= 6 else text


def scrambled(source: str, text: str, random: Random) -> str:
    words = text.split()
    return " ".join(random.sample(words, len(words)))


TESTED: dict[str, Corruption] = {
    "grammar": grammar_error,
    "number": changed_number,
    "negation": flipped_negation,
    "name": changed_name,
    "spelling": misspelling,
    "copy": lambda source, text, random: source,
    "empty": lambda source, text, random: "",
}
TAUGHT: dict[str, Corruption] = {"cut short": cut_short, "scrambled": scrambled}  # where no person has rated


def twins(pairs: pd.DataFrame, kinds: Mapping[str, Corruption], seed: int = 0) -> pd.DataFrame:
    """For each source and kind, a `clean` reference, its `corrupted` twin, and the other `references`.

    The clean one is the first that is no copy, that the kind can spoil, and that leaves another reference.
    """
    rows = []
    for id_, source, references in pairs[["id", "source", "references"]].values:
        for kind, corrupt in kinds.items():
            random = Random(f"{seed} {id_} {kind}")
            for clean in references:
                others = [text for text in references if match_key(text) != match_key(clean)]
                corrupted = corrupt(source, clean, random)
                if others and corrupted != clean and match_key(clean) != match_key(source):
                    rows.append((id_, kind, source, clean, corrupted, others))
                    break
    return pd.DataFrame(rows, columns=["id", "kind", "source", "clean", "corrupted", "references"])
