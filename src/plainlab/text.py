"""Sentences, spaces and duplicates in plain English text."""

import re
import unicodedata

_STOP = re.compile(r"""(?<![.!?])(?P<stop>[.!?]+)(?:['"’”)\]]| (?:''|[”)\]]))*+(?=\s+(?P<next>\S+))""")
_PARAGRAPH = re.compile(r"\n[^\S\n]*\n")
_NOT_WORD = re.compile(r"[\W_]+")
_OPENERS = "([{\"'“‘`"

# Abbreviations that never end a sentence, that do not before a number, and that do only before a word that
# usually starts one. Initials and dotted forms such as "U.S." are of the last kind.
_NEVER_LAST = re.compile(r"dr|mr|mrs|prof|rev|lt|col|sgt|capt|gov|mt|vs|cf|e\.g|i\.e|viz|approx")
_BEFORE_NUMBER = re.compile(
    r"nos?|figs?|eqs?|refs?|vols?|pp|ch|sec|op|ca|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
)
_SELDOM_LAST = re.compile(r"(?:[a-z]{1,2}\.)*[a-z]|al|etc|inc|ltd|co|corp|bros|dept|jr|sr|st|ms|ft|spp?")
_OFTEN_FIRST = re.compile(
    r"(?:the|this|that|these|those|there|it|its|he|his|she|her|they|their|we|our|you|however|but|an?"
    r"|in|on|at|for|after|when|if|some|many|most|all|no|one|two|both|although),?"
)


def plain_spaces(text: str) -> str:
    """The text with each run of spaces of any kind as one plain space, and no zero-width ones."""
    return " ".join(text.replace("\u200b", "").replace("\ufeff", "").split())


def match_key(text: str) -> str:
    """The text without case, punctuation and spacing, for finding duplicates and leaks."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Combining marks are letters in many scripts, but \w leaves them out.
    return _NOT_WORD.sub(_marks, folded) if not folded.isascii() else _NOT_WORD.sub("", folded)


def _marks(match: re.Match[str]) -> str:
    return "".join(sign for sign in match[0] if unicodedata.category(sign).startswith("M"))


def sentences(text: str) -> list[str]:
    """The sentences of ordinary, lower-cased or tokenised English. A blank line always ends one."""
    found = []
    for paragraph in _PARAGRAPH.split(text):
        start, has_capitals = 0, paragraph != paragraph.lower()
        for stop in _STOP.finditer(paragraph):
            if _ends_sentence(stop, start, has_capitals):
                found.append(paragraph[start : stop.end()].strip())
                start = stop.end()
        if rest := paragraph[start:].strip():
            found.append(rest)
    return found


def _ends_sentence(stop: re.Match[str], start: int, has_capitals: bool) -> bool:
    before = stop.string[max(start, stop.start() - 40) : stop.start()]
    words, following = before.split(), stop["next"].lstrip(_OPENERS)
    if not words or (following and not any(map(str.isalnum, following))):
        return False
    detached = before[-1].isspace()
    if has_capitals and not detached and following[:1].isalpha() and following.islower():
        return False
    if stop["stop"] != ".":
        return True
    last = words[-1].lstrip(_OPENERS).lower()
    is_list_number = len(words) == 1 and last.isdigit() and len(last) <= 2
    if is_list_number or _NEVER_LAST.fullmatch(last):
        return False
    if _BEFORE_NUMBER.fullmatch(last):
        return not following[:1].isdigit()
    if _SELDOM_LAST.fullmatch(last):
        return bool(_OFTEN_FIRST.fullmatch(following.lower()))
    return True
