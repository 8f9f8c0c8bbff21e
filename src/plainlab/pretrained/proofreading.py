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
    matcher = SequenceMatcher(None, list(map(str.strip, old)), list(map(str.strip, new)), autojunk=False)
    for kind, start, stop, first, last in matcher.get_opcodes():
        if kind != "equal":
            yield start, stop, new[first:last]


def _readings(old: list[str], edit: Edit) -> tuple[tuple[str, str], tuple[str, str]]:
    """What follows an edit, after the source's words and after its own."""
    start, stop, new = edit
    before, after = "".join(old[max(0, start - BEFORE) : start]), "".join(old[stop : stop + AFTER])
    return (before + "".join(old[start:stop][-BEFORE:]), after), (before, "".join(new) + after)


def _is_allowed(old: list[str], edit: Edit) -> bool:
    start, stop, new = edit
    source, edited = "".join(old).strip(), "".join(old[:start] + new + old[stop:]).strip()
    is_lower_start = start == 0 and edited[:1].islower()
    return not (is_lower_start or guards.faults(source, edited) or guards.defects(source, edited))


def proofread(sources: Sequence[str], outputs: Sequence[str]) -> list[str]:
    """Each source with those of its output's edits that break no rule and leave the next words likely."""
    jobs = []
    for source, output in zip(sources, outputs, strict=True):
        old = PIECE.findall(source)
        jobs.append((old, [edit for edit in _edits(old, PIECE.findall(output)) if _is_allowed(old, edit)]))
    surprise = _surprise([pair for old, edits in jobs for edit in edits for pair in _readings(old, edit)])
    written = []
    for old, edits in jobs:
        pieces = list(old)
        for edit in reversed(edits):
            (start, stop, new), (kept, changed) = edit, _readings(old, edit)
            if surprise[changed] - surprise[kept] <= LOSS + NEW_WORD * len(new):
                pieces[start:stop] = new
        written.append("".join(pieces).strip())
    return written
