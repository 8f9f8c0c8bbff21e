"""Faults of meaning or of form that a rule can see in a rewritten English sentence."""

import re
from collections import Counter
from collections.abc import Container

from plainlab.metrics.fidelity import invented_numbers

NEGATION = re.compile(r"\b(?:no|not|none|never|neither|nor|nothing|without|cannot)\b|n['’]t\b", re.IGNORECASE)
DOUBT = re.compile(
    r"\b(?:may|might|could|probabl[ey]|possibl[ey]|(?:un)?likely|perhaps|suggest\w*|appear\w*|seem\w*"
    r"|uncertain\w*|unclear|unsure|unknown|insufficient)\b",
    re.IGNORECASE,
)
ENDING = re.compile(r"""[.!?]['"’”)\]]*$""")
WORD = re.compile(r"[^\W\d_]+")


def words(text: str) -> list[str]:
    """The runs of letters, in lower case."""
    return WORD.findall(text.lower())


def faults(source: str, output: str, lexicon: Container[str]) -> list[str]:
    """What is wrong with an output. `lexicon` has the words that it may use beside the source's own.

    An output with no fault can still be false: these rules know no grammar and no medicine.
    """
    given, written = Counter(words(source)), Counter(words(output))
    checks = {
        "a new number": bool(invented_numbers(source, output)),
        "negation changed": bool(NEGATION.search(source)) != bool(NEGATION.search(output)),
        "doubt lost": bool(DOUBT.search(source)) and not DOUBT.search(output),
        "half lost": 2 * len(output) < len(source),
        "unfinished": bool(ENDING.search(source)) and not ENDING.search(output),
        "a made-up word": any(word not in given and word not in lexicon for word in written),
        "a repeated word": any(len(word) > 3 and written[word] > 1 for word in written - given),
    }
    return [name for name, found in checks.items() if found]
