"""What `plainlab.simplify` runs: texts of any length, rewritten one sentence at a time, under guards."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from plainlab import prompting, prose
from plainlab.controls import Controls
from plainlab.data.alignment import whole_sentences
from plainlab.errors import PlainlabError
from plainlab.metrics.readability import grades
from plainlab.pretrained import chat, controlled, guarded
from plainlab.text import plain_spaces

INSTRUCTED = "HuggingFaceTB/SmolLM2-360M-Instruct"
INSTRUCTIONS = (
    "Rewrite this sentence in plain, everyday English. Keep its meaning and every number.",
    "Rewrite this sentence with short, common words, so that a child can read it. Do not add anything.",
    "Split this sentence into two short, simple sentences. Use easy words. Do not add anything.",
)
STRONGER = (Controls(0.9, 0.5, 0.85, 1), Controls(0.7, 0.6, 0.8, 1), Controls(0.8, 0.7, 0.75, 2))
Attempt = Callable[[list[str]], list[str]]  # from sentences to their guarded rewritings

_chat = cache(chat.load)


def _instructed(name: str, instruction: str, sentences: list[str]) -> list[str]:
    model = _chat(name)
    short = [text for text in sentences if prompting.fits(model, text)]
    outputs, cut = prompting.write(model, prompting.Prompt(instruction), short)
    replies = dict(zip(short, zip(outputs, cut, strict=True), strict=True))
    drafts = (replies.get(text, ("", True)) for text in sentences)
    return guarded.first_sound(sentences, [[] if cut else [text] for text, cut in drafts])


def attempts(model: str | None, strong: bool) -> list[Attempt]:
    """A model's ways to rewrite a sentence, in the order in which they are tried."""
    name = model or INSTRUCTED
    if model is not None and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", model) and not Path(model).is_dir():
        raise PlainlabError(f"{model!r} is neither a folder nor a hub name such as {INSTRUCTED}.")
    if not (Path(name) / "model.json").exists():
        return [partial(_instructed, name, instruction) for instruction in INSTRUCTIONS]
    trained = replace(controlled.load(name), asides=True)  # no guard would see a bracket that a rule drops
    return [trained.rewrite, *(replace(trained, settings=(each,)).rewrite for each in STRONGER if strong)]


def rewrite(sentences: Sequence[str], tries: Sequence[Attempt], level: float | None = None) -> dict[str, str]:
    """Each sentence's output: the first rewriting that is taken, or the first to reach `level`.

    If none reaches it, that is the one with the lowest grade.
    """
    outputs = {text: text for text in sentences}

    def grade(text: str) -> float:
        return grades([text])[0]

    def is_open(text: str) -> bool:
        return outputs[text] == text if level is None else grade(outputs[text]) > level

    left = list(filter(prose.is_english, outputs))
    for attempt in tries:
        if left := list(filter(is_open, left)):
            for text, output in zip(left, attempt(left), strict=True):
                if level is None or grade(output) < grade(outputs[text]):
                    outputs[text] = output
    return outputs


def simplify(texts: list[str], model: str | None, level: float | None) -> list[str]:
    tries = attempts(model, strong=level is not None)
    places = list(map(prose.blocks, texts))
    found = (text[start:end] for text, own in zip(texts, places, strict=True) for start, end in own)
    blocks = {block: whole_sentences(plain_spaces(block)) for block in found}
    outputs = rewrite([sentence for own in blocks.values() for sentence in own], tries, level)

    def written(text: str, own: list[tuple[int, int]]) -> str:
        parts: list[str] = []
        done = 0
        for start, end in own:
            old = blocks[text[start:end]]
            if (new := [outputs[sentence] for sentence in old]) != old:
                parts += text[done:start], " ".join(new)
                done = end
        return "".join(parts) + text[done:]

    return list(map(written, texts, places))
