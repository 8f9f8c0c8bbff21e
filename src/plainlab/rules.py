"""Rules that simplify nothing and still raise SARI. A system has to beat them to mean anything."""

import re
from collections.abc import Iterable

from plainlab.errors import unknown
from plainlab.metrics.checks import checked_texts

LEVELS = ("sentences", "documents")
SENTENCE_WORDS = 20
DOCUMENT_SHARE = 0.7

_INNERMOST = re.compile(r"(?<!\s)\s*(?:\([^()]*\)|\[[^\[\]]*\])")


def without_brackets(text: str) -> str:
    """The text without whatever stands in round or square brackets, nested ones too."""
    removed = 1
    while removed:
        text, removed = _INNERMOST.subn("", text)
    return text.strip()


def rule_outputs(sources: Iterable[str], level: str = "sentences") -> dict[str, list[str]]:
    """The outputs of three rules: write nothing; drop the brackets; drop them and cut the text short."""
    if level not in LEVELS:
        raise unknown("level", level, LEVELS)
    plain = [without_brackets(source) for source in checked_texts("sources", sources)]
    cut = [_cut(text.split(), level) for text in plain]
    return {"empty": [""] * len(plain), "no-brackets": plain, "no-brackets-cut": cut}


def _cut(words: list[str], level: str) -> str:
    return " ".join(words[: SENTENCE_WORDS if level == "sentences" else int(DOCUMENT_SHARE * len(words))])
