"""Numbers that an output states and its source does not: a fault of meaning that SARI cannot see."""

import re
from collections.abc import Iterator
from decimal import Decimal

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = dict(zip(_SMALL + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_IRREGULAR = {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
_ORDINALS = {re.sub("y$", "ie", word) + "th": value for word, value in _WORDS.items()} | _IRREGULAR
# Words that support a number in the output, but are too loose to count as stating one.
_LOOSE = {"single": 1, "once": 1, "both": 2, "twice": 2, "double": 2, "pair": 2, "decade": 10, "dozen": 12}
_IMPLIED = _ORDINALS | _LOOSE

_TOKEN = re.compile(
    r"\d{1,3}(?:(?: ?, ?| )\d{3}){1,6}(?!\d)(?:\.\d+)?|\d+(?:\. ?\d+)?|(?<![\w.])\.\d+|[a-z]+|[^\s-]"
)


def invented_numbers(source: str, output: str) -> list[str]:
    """The output's numbers, in digits or English words, that the source has in neither form."""
    stated = [number for number in _numbers(_tokens(output)) if number[0] != "one"]  # mostly a pronoun
    if not stated:
        return []
    tokens = _tokens(source)
    known = {Decimal(_IMPLIED[token]) for token in tokens if token in _IMPLIED}
    for _, value, parts in _numbers(tokens):
        known |= {value, *parts}
    return [text for text, value, parts in stated if value not in known and not (parts and parts <= known)]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(" ".join(text.lower().split()))


def _numbers(tokens: list[str]) -> Iterator[tuple[str, Decimal, set[Decimal]]]:
    """Each number's text and value, and the numbers that it may stand for instead: "3, 200" may be two."""
    end = 0
    for start, token in enumerate(tokens):
        if start < end or not (token in _WORDS or token in _SCALES or token[-1].isdecimal()):
            continue
        if token[-1].isdecimal():
            value, end = Decimal(token.replace(",", "").replace(" ", "")), start + 1
            parts = set(map(Decimal, re.findall(r"\d+(?:\.\d+)?", token))) if " " in token else set()
            if end < len(tokens) and tokens[end] in _SCALES:
                value, end = value * _SCALES[tokens[end]], end + 1
        else:
            whole, end = _spelled(tokens, start)
            value, parts = Decimal(whole), set()
        yield " ".join(tokens[start:end]), value, parts


def _spelled(tokens: list[str], start: int) -> tuple[int, int]:
    """The value of the number in words that starts here, and where it ends."""
    total = group = 0
    room, end = 100, start  # the next word must be below `room`: "twenty eight" is one number, "six ten" two
    for place in range(start, min(start + 30, len(tokens))):
        word = tokens[place]
        value = _WORDS.get(word, _ORDINALS.get(word, 100) if room == 10 else 100)
        if word == "hundred":
            group, room = (group or 1) * 100, 100
        elif word in _SCALES:
            total, group, room = total + (group or 1) * _SCALES[word], 0, 100
        elif value < room:
            group, room = group + value, 10 if value >= 20 else 0
        elif word == "and" and room == 100:
            continue
        else:
            break
        end = place + 1
    return total + group, end
