"""Spelling rules for Kafi Noonoo and its Omotic neighbours, which do English no harm.

The apostrophe is a letter, typed in several ways and sometimes doubled. Long sounds are written double.
Gofa, Gamo and Wolaytta write one consonant as 7. So apostrophes are unified and nothing is dropped.
"""

import unicodedata

import regex

from plainlab.text import plain_spaces

APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼʻ`´′", "'"))
WORD = regex.compile(r"'*\w+(?:(?:'+|-|(?<=\d)[.,:](?=\d))\w+)*'*|\S")
SPACE_TO_CLOSE = regex.compile(r" (?=[.,;:!?%)\]”።፣፤፡])|(?<=[(\[“]) ")
QUOTED = regex.compile(r'" ([^"]+?) "')


def normalise(text: str) -> str:
    """One form for each letter, one apostrophe and plain spaces."""
    return plain_spaces(unicodedata.normalize("NFC", text).translate(APOSTROPHES))


def words(text: str) -> list[str]:
    """Words and punctuation marks. Apostrophes, hyphens and digits stay with their words."""
    return WORD.findall(normalise(text))


def join(tokens: list[str]) -> str:
    """Words and punctuation marks as running text."""
    return SPACE_TO_CLOSE.sub("", QUOTED.sub(r'"\1"', " ".join(tokens)))
