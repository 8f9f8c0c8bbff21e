"""Spelling rules for Kafi Noonoo and its Omotic neighbours, which do English no harm.

The apostrophe is a letter, typed in several ways and sometimes doubled. Long sounds are written double.
Gofa, Gamo and Wolaytta write one consonant as 7. So apostrophes are unified and nothing is dropped.
In Ethiopic script two dots are a space, and two pairs of them a full stop.
"""

import unicodedata

import regex

from plainlab.text import plain_spaces

APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼʻ`´′", "'"))
WORDSPACE = regex.compile(r"(?<!\d)፡|፡(?!\d)")  # Ethiopic; between digits it is typed for a colon
WORD = regex.compile(r"'*\w+(?:(?:'+|-|(?<=\d)[.,:](?=\d))\w+)*'*|\S")
SPACE_TO_CLOSE = regex.compile(r" (?=[.,;:!?%)\]”።፣፤፡])|(?<=[(\[“]) ")
QUOTED = regex.compile(r'" ([^"]+?) "')


def normalise(text: str) -> str:
    """One form for each letter, one apostrophe and plain spaces."""
    text = unicodedata.normalize("NFC", text).translate(APOSTROPHES)
    return plain_spaces(WORDSPACE.sub(" ", text.replace("፡፡", "።")))


def words(text: str) -> list[str]:
    """Words and punctuation marks. Apostrophes, hyphens and digits stay with their words."""
    return WORD.findall(normalise(text))


def join(tokens: list[str]) -> str:
    """Words and punctuation marks as running text."""
    return SPACE_TO_CLOSE.sub("", QUOTED.sub(r'"\1"', " ".join(tokens)))
