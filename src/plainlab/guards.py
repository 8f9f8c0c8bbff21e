"""Faults of meaning and of wording that a rule can see in a rewritten English sentence."""

import re
from collections.abc import Callable
from functools import partial

import regex

from plainlab.data.splits import word_runs
from plainlab.metrics.fidelity import invented_numbers
from plainlab.metrics.formulas import rarity
from plainlab.text import sentences

NEGATION = re.compile(r"\b(?:no|not|none|never|neither|nor|nothing|without|cannot)\b|n['’]t\b", re.IGNORECASE)
DOUBT = re.compile(
    r"\b(?:may|might|could|probabl[ey]|possibl[ey]|(?:un)?likely|perhaps|suggest\w*|appear\w*|seem\w*"
    r"|uncertain\w*|unclear|unsure|unknown|insufficient|slight\w*)\b",
    re.IGNORECASE,
)
# Words that qualify a finding, which is another finding without them.
QUALIFIER = re.compile(
    r"\b(?:(?:no|not|little)(?: \w+){0,2} (?:clear|significant|important|strong|conclusive|serious)"
    r"|little (?:or|to) no|conflicting|inconclusive|inconsistent|low[- ](?:quality|certainty)|except|unless)",
    re.IGNORECASE,
)
# What lay summaries often say of a trial, and a model therefore adds where it is not so.
CLAIMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"random|\bRCT",
        r"controlled|\b[RC]CT",
        "placebo|dummy|sham",
        "blind",
        "significan",
        r"\bsafe",
    )
]
ENDING = re.compile(r"""[.!?]['"’”)\]]*$""")
# A mark that no sentence ends in or holds, or a last word that promises more.
BROKEN = re.compile(
    r"[,;:] ?[.,;]|\(\s*\)|\ufffd|\b(?:the|an?|and|or|but|of|than|because|whose|its|their)\.(?: |$)|^[,;:.)]"
)
DOUBLED = re.compile(r"\b(\w+(?: \w+)?),? (?:(?:and|or) )?\1\b", re.IGNORECASE)  # "big and big"
RAREST_NEW_WORD = 5.5  # about once in three million words
FILLER = 2.0  # words as common as "it", "also" and "were"
BRACKETED = regex.compile(r"(?<!\s)\s*(\((?:[^()\[\]]++|(?1))*+\)|\[(?:[^()\[\]]++|(?1))*+\])")


def without_asides(text: str) -> str:
    """The text without brackets, but for those inside a word and those that deny or doubt something."""

    def aside(found: regex.Match) -> str:
        in_word = found[0] == found[1] and text[found.end() : found.end() + 1].isalnum()
        return found[0] if in_word or NEGATION.search(found[0]) or DOUBT.search(found[0]) else ""

    plain = BRACKETED.sub(aside, text).strip()
    return plain if any(map(str.isalpha, plain)) else text


def faults(source: str, output: str) -> list[str]:
    """How an output changes its source's meaning. One with no fault can still be false."""
    checks = {
        "a new number": bool(invented_numbers(source, output)),
        "a new claim": any(claim.search(output) and not claim.search(source) for claim in CLAIMS),
        "negation changed": len(NEGATION.findall(source)) != len(NEGATION.findall(output)),
        "doubt lost": len(DOUBT.findall(source)) > len(DOUBT.findall(output)),
    }
    return [name for name, found in checks.items() if found]


def overstates(source: str, output: str) -> bool:
    """Whether an output has lost a qualifier, as when "no clear difference" becomes "no difference"."""
    return len(QUALIFIER.findall(output)) < len(QUALIFIER.findall(source))


def defects(source: str, output: str) -> list[str]:
    """How an output is worse English than its source, in the ways that a small model's often is."""
    before, after = (re.findall(r"[^\W\d_]+", text) for text in (source, output))
    known = {word.lower() for word in before}
    names = re.findall(r"(?<=[a-z,] )[A-Z][^\W\d_]+", output)

    def worse(count: Callable[[str], int]) -> bool:
        return count(output) > count(source)

    checks = {
        "unfinished": len(after) < min(3, len(before)) or worse(lambda text: not ENDING.search(text)),
        "broken": worse(lambda text: len(BROKEN.findall(text))) or worse(_unclosed),
        "a new name": any(name.lower() not in known and rarity(name.lower()) > 3 for name in names),
        "a new rare word": any(rarity(w) > RAREST_NEW_WORD for w in set(map(str.lower, after)) - known),
        "an idle sentence": worse(_idle),
        "repetition": worse(partial(repeats, size=5)) or worse(lambda text: len(DOUBLED.findall(text))),
    }
    return [name for name, found in checks.items() if found]


def _unclosed(text: str) -> int:
    return (
        abs(text.count("(") - text.count(")")) + abs(text.count("[") - text.count("]")) + text.count('"') % 2
    )


def _idle(text: str) -> int:
    """How many sentences have no word of substance but those of the sentences before them."""
    seen: set[str] = set()
    count = 0
    for sentence in sentences(text):
        words = {word for word in re.findall(r"\w+", sentence.lower()) if rarity(word) > FILLER}
        count, seen = count + bool(seen and words <= seen), seen | words
    return count


def repeats(text: str, size: int) -> int:
    """How many runs of so many words stand earlier in the text too."""
    runs = word_runs(text, size)
    return len(runs) - len(set(runs))
