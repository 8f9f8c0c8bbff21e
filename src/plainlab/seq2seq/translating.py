"""What `plainlab.translate` runs in its worker."""

from dataclasses import replace

from plainlab.saved import TRANSLATOR
from plainlab.seq2seq.model import generate, load


def translate(texts: list[str], model: str, language: str | None, beam: int | None) -> list[str]:
    loaded = load(model, [TRANSLATOR])
    search = None if beam is None else replace(loaded.recipe.search, beam=beam)
    return generate(loaded, texts, language, search)[0]
