"""Numbers that a rewriting keeps, and yet changes: by their sign, their bound, their unit or their order."""

import re

BOUNDS = {
    "<": "<|≤|up to|at most|(?:less|fewer|lower|younger|smaller) than|under|below",
    ">": ">|≥|at least|(?:more|greater|higher|older|larger) than|over|above",
}
# Each unit's first spelling stands for the others.
UNITS = (
    "%|per ?cent",
    "mg|milligrams?",
    "µg|μg|mcg|micrograms?",
    "g|grams?",
    "kg|kilograms?|kilos?",
    "ml|millilit(?:re|er)s?",
    "l|lit(?:re|er)s?",
    "mm|millimet(?:re|er)s?",
    "cm|centimet(?:re|er)s?",
    "m|met(?:re|er)s?",
    "km|kilomet(?:re|er)s?",
    "mi|miles?",
    "ft|feet|foot",
    "lb|lbs|pounds?",
    "° ?c|degrees c(?:elsius)?",
    "° ?f|degrees f(?:ahrenheit)?",
    "min|minutes?",
    "h|hours?",
    *("mmhg", "mmol", "iu", "seconds?", "days?", "weeks?", "months?", "years?", "million", "billion"),
)
WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
QUANTITY = re.compile(
    rf"(?:(?<![a-z])({'|'.join(BOUNDS.values())}) ?)?((?<![\w)%])[-−])?([$€£])?"
    rf"(?<![\w.])(\d+(?:[.,]\d+)*|(?:{'|'.join(WORDS)})\b)(?:[ -]?({'|'.join(UNITS)})(?![a-z]))?"
)
YEAR = re.compile(r"(?:1\d|20)\d\d")


def _quantities(text: str) -> list[tuple[str, ...]]:
    """Each number, with its bound, its sign or currency, and its unit."""
    return [
        (
            str(WORDS.index(number) + 1) if number in WORDS else number.replace(",", ""),
            next((name for name, spellings in BOUNDS.items() if re.fullmatch(spellings, bound)), ""),
            "-" * bool(sign) + currency,
            next((spellings for spellings in UNITS if re.fullmatch(spellings, unit)), ""),
        )
        for bound, sign, currency, number, unit in QUANTITY.findall(" ".join(text.lower().split()))
    ]


def is_changed(source: str, output: str) -> bool:
    """Whether a number stands otherwise in the output than in the source. Leaving one out is no change."""
    before, after = _quantities(source), _quantities(output)
    old, new = ([number for number, *_ in found] for found in (before, after))
    if "1" in new and "1" not in old and set(old) - set(new):  # "one" is no pronoun where a number has gone
        return True
    if any(quantity[0] in old and quantity not in before for quantity in after):
        return True
    # A year may move to the front of its sentence. Other numbers that change places have changed owners.
    left = iter(old)
    return not all(
        number in left for number in dict.fromkeys(new) if number in old and not YEAR.fullmatch(number)
    )
