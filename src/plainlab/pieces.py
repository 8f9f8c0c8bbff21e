"""Rewriting texts of any length with a model that takes only short ones."""

import re
from collections.abc import Callable, Iterator, Sequence

from plainlab.errors import PlainlabError
from plainlab.text import plain_spaces, sentences

NO_SPACE_AFTER = re.compile(r"(?<=[፡።。，])(?=\S)")  # Ethiopic and Chinese marks that stand in place of one


def split(text: str, fits: Callable[[str], bool]) -> list[str]:
    """The text in pieces that fit, broken between sentences where it can be and else between words."""
    text = plain_spaces(text)
    if not text or fits(text):
        return [text] if text else []
    text = NO_SPACE_AFTER.sub(" ", text)
    units = (unit for sentence in sentences(text) for unit in _halves(sentence, fits))
    pieces: list[str] = []
    for unit in units:
        if pieces and fits(f"{pieces[-1]} {unit}"):
            pieces[-1] += f" {unit}"
        else:
            pieces.append(unit)
    return pieces


def _halves(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    words = text.split()
    if fits(text):
        yield text
    elif len(words) == 1:
        raise PlainlabError(
            f"The {len(text)} characters without a space that start {text[:30]!r} are too long for the "
            "model. Break them up, or remove them."
        )
    else:
        yield from _halves(" ".join(words[: len(words) // 2]), fits)
        yield from _halves(" ".join(words[len(words) // 2 :]), fits)


def rewrite(
    texts: Sequence[str], fits: Callable[[str], bool], model: Callable[[list[str]], list[tuple[str, bool]]]
) -> tuple[list[str], list[bool]]:
    """One output for each text, and whether the model ran into its length limit on it.

    `model` gets each distinct piece once, shortest first, and returns the same for each. A blank text has a
    blank output.
    """
    if isinstance(texts, str):
        raise PlainlabError("Pass a list of texts, not one string.")
    pieces = [split(text, fits) for text in texts]
    distinct = sorted({piece for own in pieces for piece in own}, key=lambda piece: (len(piece), piece))
    results = dict(zip(distinct, model(distinct), strict=True))
    outputs = [plain_spaces(" ".join(results[piece][0] for piece in own)) for own in pieces]
    return outputs, [any(results[piece][1] for piece in own) for own in pieces]
