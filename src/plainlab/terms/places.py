"""Where a term stands in a text."""

import regex

from plainlab.text import plain_spaces

_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"  # those scripts put no spaces between words


def pattern(term: str) -> regex.Pattern[str]:
    """The term as whole words, perhaps with an s after it: "C" is not in "C++", and "WHO" is not "who"."""
    term = plain_spaces(term)
    written = regex.escape(term) + "s?" * (len(term) > 2) if term else "(?!)"
    whole = rf"(?V1)(?<!{_LETTER}){written}(?!{_LETTER}|[+#](?!\w)|\+\+)"
    return regex.compile(whole, 0 if term.isupper() else regex.IGNORECASE)
