"""Undoing the edits after which a sentence no longer reads on, by the whole of GPT-2."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import Any

from plainlab import guards
from plainlab.batches import batched
from plainlab.pretrained.backend import DEVICE, pretrained, torch, transformers
from plainlab.pretrained.pairings import CHECKPOINTS, inputs, padded

PIECE = re.compile(r"\s*(?:\w+(?:[-'’.,]\w+)*|\S)")  # a word or a mark, with the space before it
BEFORE, AFTER = 8, 3  # pieces around an edit that are read
LOSS = 3.5  # nats by which an edit may make what follows it less likely
NEW_WORD = 4.0  # nats that each word it brings in may cost besides
Edit = tuple[int, int, list[str]]  # where it starts and stops in the source's pieces, and what it puts there


@cache
def _reader() -> tuple[Any, Any]:
    kinds = transformers.AutoModelForCausalLM, transformers.AutoTokenizer
    network, tokenizer = (pretrained(kind, CHECKPOINTS["gpt2"]) for kind in kinds)
    return network.to(DEVICE).eval(), tokenizer


@torch.inference_mode()
def _surprise(pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], float]:
    """For each (start, continuation), the continuation's negative log-probability."""
    found: dict[tuple[str, str], float] = {}
    for batch in batched(sorted(set(pairs), key=lambda pair: (len("".join(pair)), pair)), 32):
        network, tokenizer = _reader()
        starts, ends = (
            tokenizer(list(side), split_special_tokens=True).input_ids for side in zip(*batch, strict=True)
        )
        rows = [[tokenizer.eos_token_id, *start, *end] for start, end in zip(starts, ends, strict=True)]
        labels = padded([[-1] * len(start) + end + [-1] for start, end in zip(starts, ends, strict=True)], -1)
        states = network.base_model(**inputs(rows), use_cache=False).last_hidden_state[labels >= 0]
        losses = torch.nn.functional.cross_entropy(
            network.lm_head(states), labels[labels >= 0], reduction="none"
        )
        found |= zip(batch, (float(part.sum()) for part in losses.split(list(map(len, ends)))), strict=True)
    return found


def _edits(old: list[str], new: list[str]) -> Iterator[Edit]:
    matcher = SequenceMatcher(None, *([piece.strip() for piece in own] for own in (old, new)), autojunk=False)
    for kind, start, stop, first, last in matcher.get_opcodes():
        if kind != "equal":
            yield start, stop, new[first:last]


def _readings(old: list[str], edit: Edit) -> tuple[tuple[str, str], tuple[str, str]]:
    """What follows an edit, after the source's words and after its own."""
    start, stop, new = edit
    before, after = "".join(old[max(0, start - BEFORE) : start]), "".join(old[stop : stop + AFTER])
    return (before + "".join(old[start:stop][-BEFORE:]), after), (before, "".join(new) + after)


def proofread(sources: Sequence[str], outputs: Sequence[str]) -> list[str]:
    """Each source with those of its output's edits that break no rule and leave the next words likely."""
    jobs = []
    for source, output in zip(sources, outputs, strict=True):
        old = PIECE.findall(source)
        tried = (
            (edit, "".join(old[: edit[0]] + edit[2] + old[edit[1] :]).strip())
            for edit in _edits(old, PIECE.findall(output))
        )
        jobs.append(
            (
                old,
                [
                    edit
                    for edit, text in tried
                    if not (guards.faults(source, text) or guards.defects(source, text))
                ],
            )
        )
    surprise = _surprise([pair for old, edits in jobs for edit in edits for pair in _readings(old, edit)])
    written = []
    for old, edits in jobs:
        pieces = list(old)
        for edit in reversed(edits):
            (start, stop, new), (kept, changed) = edit, _readings(old, edit)
            is_lower_start = start == 0 and "".join(new + old[stop:]).lstrip()[:1].islower()
            if surprise[changed] - surprise[kept] <= LOSS + NEW_WORD * len(new) and not is_lower_start:
                pieces[start:stop] = new
        written.append("".join(pieces).strip())
    return written
