"""The process behind `plainlab.translate`: a request on standard input, and a reply in the file named."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from plainlab.errors import PlainlabError
from plainlab.saved import TRANSLATOR
from plainlab.seq2seq.model import generate, load


def answer(texts: list[str], model: str, language: str | None, beam: int | None) -> dict[str, object]:
    try:
        loaded = load(model, [TRANSLATOR])
        search = None if beam is None else replace(loaded.recipe.search, beam=beam)
        return {"outputs": generate(loaded, texts, language, search)[0]}
    except PlainlabError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(answer(**json.load(sys.stdin.buffer))))
