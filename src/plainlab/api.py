"""`plainlab.simplify` and `plainlab.translate`. They keep their frameworks apart, so you can call both."""

import os
import sys
from collections.abc import Iterable
from numbers import Real

from plainlab import worker
from plainlab.errors import PlainlabError

Model = str | os.PathLike[str]
LOWEST_GRADE, HIGHEST_GRADE = 1, 16


def simplify(texts: Iterable[str], model: Model | None = None, level: float | None = None) -> list[str]:
    """One simpler English text for each. Every sentence and paragraph keeps its place.

    A sentence stays as it is unless a rewriting passes the guards on its meaning. `model` is a folder under
    the models/ of a run of notebook 08, or an instruction model's hub name or folder. The default is
    SmolLM2-360M-Instruct, which the first call downloads. `level` is a US school grade to aim for: easier
    sentences are left alone, and harder ones get more tries.
    """
    texts, name = _listed(texts), None if model is None else _name(model)
    is_grade = (
        isinstance(level, Real) and not isinstance(level, bool) and LOWEST_GRADE <= level <= HIGHEST_GRADE
    )
    if not (level is None or is_grade):
        raise PlainlabError(
            f"level is a school grade from {LOWEST_GRADE} to {HIGHEST_GRADE}, not {level!r:.40}."
        )
    level = None if level is None else float(level)
    if "tensorflow" in sys.modules:
        return worker.call(
            "plainlab.pretrained.simplifying", "simplify", texts=texts, model=name, level=level
        )
    from plainlab.pretrained import simplifying

    return simplifying.simplify(texts, name, level)


def translate(
    texts: Iterable[str], model: Model, language: str | None = None, beam: int | None = None
) -> list[str]:
    """One translation for each text. A blank text has a blank one, and a long text is done in pieces.

    `model` is a folder under the models/ of a run of notebook 06. `language` is the one to write, if the
    model knows several. `beam` takes the place of the model's own; 1 is greedy. Each call spends some seconds
    on starting TensorFlow in a process of its own, so pass all texts at once.
    """
    request = {"texts": _listed(texts), "model": _name(model), "language": language, "beam": beam}
    return worker.call("plainlab.seq2seq.translating", "translate", **request)


def _listed(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes | dict) or not isinstance(texts, Iterable) or hasattr(texts, "columns"):
        raise PlainlabError(f"Pass a list of texts or a column of them, not a {type(texts).__name__}.")
    texts = list(texts)
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise PlainlabError(f'Text {number} is {text!r:.40}, not a string. Write "" for a missing text.')
    return texts


def _name(model: Model) -> str:
    if not isinstance(model, str | os.PathLike):
        raise PlainlabError(f"Give the model's folder as `model`, not a {type(model).__name__}.")
    return os.path.expanduser(model)
