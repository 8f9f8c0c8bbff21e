"""Faults of meaning or of form that a rule can see in a rewritten English sentence."""

import re
from collections import Counter
from collections.abc import Container

import regex

from plainlab.metrics.fidelity import invented_numbers

NEGATION = re.compile(r"\b(?:no|not|none|never|neither|nor|nothing|without|cannot)\b|n['’]t\b", re.IGNORECASE)
DOUBT = re.compile(
    r"\b(?:may|might|could|probabl[ey]|possibl[ey]|(?:un)?likely|perhaps|suggest\w*|appear\w*|seem\w*"
    r"|uncertain\w*|unclear|unsure|unknown|insufficient|slight\w*)\b",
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
WORD = re.compile(r"[^\W\d_]+")
BRACKETED = regex.compile(r"(?<!\s)\s*(\((?:[^()\[\]]++|(?1))*+\)|\[(?:[^()\[\]]++|(?1))*+\])")


def words(text: str) -> list[str]:
    """The runs of letters, in lower case."""
    return WORD.findall(text.lower())


def without_asides(text: str) -> str:
    """The text without brackets, but for those inside a word and those that deny or doubt something."""

    def aside(found: regex.Match) -> str:
        in_word = found[0] == found[1] and text[found.end() : found.end() + 1].isalnum()
        return found[0] if in_word or NEGATION.search(found[0]) or DOUBT.search(found[0]) else ""

    plain = BRACKETED.sub(aside, text).strip()
    return plain if words(plain) else text


def faults(source: str, output: str, lexicon: Container[str]) -> list[str]:
    """What is wrong with an output. `lexicon` has the words that it may use beside the source's own.

    An output with no fault can still be false: these rules know no grammar and no medicine.
    """
    given, written = Counter(words(source)), Counter(words(output))
    checks = {
        "a new number": bool(invented_numbers(source, output)),
        "a new claim": any(claim.search(output) and not claim.search(source) for claim in CLAIMS),
        "negation changed": len(NEGATION.findall(source)) != len(NEGATION.findall(output)),
        "doubt lost": len(DOUBT.findall(source)) > len(DOUBT.findall(output)),
        "half lost": 2 * len(output) < len(source),
        "unfinished": bool(ENDING.search(source)) and not ENDING.search(output),
        "a made-up word": any(word not in given and word not in lexicon for word in written),
        "a repeated word": any(len(word) > 3 and written[word] > 1 for word in written - given),
    }
    return [name for name, found in checks.items() if found]
