"""Faults of meaning that a rule can see in a rewritten English sentence."""

import re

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
