"""What plain-rater knows of an output, beside its source and one reference. Each text is read once."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from plainlab import controls, guards
from plainlab.batches import batched, pad
from plainlab.metrics.formulas import rarity, words
from plainlab.metrics.sari import pairwise_sari
from plainlab.pretrained import bertscore, entailment
from plainlab.pretrained.backend import DEVICE, pretrained, torch, transformers
from plainlab.pretrained.comparing import Case, texts_of
from plainlab.pretrained.layers import Layers
from plainlab.text import match_key, sentences

MATCHER = Layers("distilbert/distilroberta-base", 5)
READER = "distilbert/distilgpt2"
MODELS = MATCHER.model, READER, entailment.FILTER
MAX_TOKENS = 256

# Each clue, and the way in which it may move a rating: up, down, or either way.
OF_OUTPUT = {
    "source precision": 1,
    "source recall": 1,
    "worst match in source": 1,
    "entailment": 1,
    "surprise": -1,
    "added surprise": -1,
    "added worst surprise": -1,
    "length": 0,
    "new words": 0,
    "difficulty": -1,
    "splitting": 0,
    "sentence length": -1,
    "copy": -1,
    "repeats": -1,
    "ends": 1,
}
OF_PAIR = {"precision": 1, "recall": 1, "worst match": 1, "new rarity": -1, "length gap": -1, "sari": 1}
CLUES = OF_OUTPUT | OF_PAIR


@cache
def _reader() -> tuple[Any, Any]:
    kinds = transformers.AutoModelForCausalLM, transformers.AutoTokenizer
    network, tokenizer = (pretrained(kind, READER) for kind in kinds)
    return network.to(DEVICE).eval(), tokenizer


@torch.inference_mode()
def _surprises(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """For each text, the negative log-probability of each token."""
    network, tokenizer = _reader()
    options = {"truncation": True, "max_length": MAX_TOKENS, "split_special_tokens": True}
    rows = tokenizer([text or " " for text in texts], **options).input_ids
    found: dict[str, np.ndarray] = {}
    for batch in batched(sorted(range(len(rows)), key=lambda number: len(rows[number])), 16):
        labels = torch.from_numpy(pad([rows[number] for number in batch], -1)).to(DEVICE)
        given = torch.nn.functional.pad(labels[:, :-1].clamp(min=0), (1, 0), value=tokenizer.eos_token_id)
        states = network.base_model(given, use_cache=False).last_hidden_state[labels >= 0]
        logits = network.lm_head(states)
        losses = torch.nn.functional.cross_entropy(logits, labels[labels >= 0], reduction="none").cpu()
        parts = losses.split([len(rows[number]) for number in batch])
        found |= {texts[number]: part.numpy() for number, part in zip(batch, parts, strict=True)}
    return found


def _worst(values: np.ndarray) -> float:
    """The mean of the three highest."""
    return float(np.sort(values)[-3:].mean())


def _style(source: str, output: str) -> list[float]:
    def sentence_length(text: str) -> float:
        return (1 + len(words(text))) / max(len(sentences(text)), 1)

    def stems(text: str) -> set[str]:
        """Of the words of substance only, so that a slip of grammar does not pass for paraphrase."""
        return {word[:5] for word in words(text.lower()) if word.isalpha() and rarity(word) > guards.FILLER}

    measured = controls.measure(source, output)
    return [
        measured.length,
        len(stems(output) - stems(source)) / max(len(stems(output)), 1),
        measured.difficulty,
        np.sign(len(sentences(output)) - len(sentences(source))),
        np.log(sentence_length(output) / sentence_length(source)),
        match_key(source) == match_key(output),
        np.log1p(max(0, guards.repeats(output, 2) - guards.repeats(source, 2))),
        bool(guards.ENDING.search(output)),
    ]


def gather(cases: list[Case]) -> list[np.ndarray]:
    """For each case, the CLUES by [output, reference, clue]."""
    vectors = bertscore.token_vectors(texts_of(cases), MATCHER)
    surprises = _surprises(texts_of([case._replace(references=[]) for case in cases]))
    pairs = [(source, output) for source, outputs, _ in cases for output in outputs]
    entailed = dict(zip(pairs, entailment.chances(pairs).clip(1e-3, 0.99), strict=True))
    known = {text: set(words(text.lower())) for text in vectors}

    def matched(output: str, other: str) -> list[float]:
        own, theirs = bertscore.matches(vectors[output], vectors[other])
        return [own.mean(), theirs.mean(), -_worst(-own)]

    def of_output(source: str, output: str) -> list[float]:
        before, after = surprises[source], surprises[output]
        fluency = [after.mean(), after.mean() - before.mean(), _worst(after) - _worst(before)]
        return [*matched(output, source), np.log(entailed[source, output]), *fluency, *_style(source, output)]

    def of_pair(source: str, output: str, reference: str) -> list[float]:
        new = np.log1p(sum(map(rarity, sorted(known[output] - known[source] - known[reference]))))
        return [*matched(output, reference), new, abs(np.log((1 + len(output)) / (1 + len(reference))))]

    def table(source: str, outputs: list[str], references: list[str]) -> np.ndarray:
        own = np.array([of_output(source, output) for output in outputs])[:, None].repeat(len(references), 1)
        paired = [[of_pair(source, output, reference) for reference in references] for output in outputs]
        sari = pairwise_sari(source, outputs + references)[: len(outputs), len(outputs) :]
        return np.dstack([own, paired, sari]).astype(np.float32)

    return [table(*case) for case in cases]
