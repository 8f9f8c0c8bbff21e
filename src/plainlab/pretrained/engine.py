"""Greedy generation from BART in 8-bit integers, on CTranslate2, over a shortlist of tokens."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import ctranslate2

from plainlab.batches import batched
from plainlab.cache import cached, cached_batches
from plainlab.pretrained import int8
from plainlab.pretrained.backend import pretrained, torch, transformers
from plainlab.storage import link_or_copy, sha256

BATCH = 32
CHUNK = 512  # texts that are cached together
Written = tuple[str, bool]  # an output, and whether it ran into the length limit


def _shortlist(tokenizer: Any, always: Sequence[int]) -> str:
    """CTranslate2's vocabulary map: these tokens always, and a source's own in each case and spacing."""
    tokens = tokenizer.convert_ids_to_tokens(range(tokenizer.vocab_size))
    words = [tokenizer.convert_tokens_to_string([token]).strip() for token in tokens]
    forms = [form for word in words for form in (word.lower(), word.capitalize(), word)]
    rows = tokenizer(
        [space + form for form in forms for space in ("", " ")], add_special_tokens=False
    ).input_ids
    lines = [f"\t{' '.join(tokenizer.convert_ids_to_tokens(always))}"]
    for number, token in enumerate(tokens):
        own = {number}.union(*rows[6 * number : 6 * number + 6])
        lines.append(f"{token}\t{' '.join(tokens[each] for each in sorted(own))}")
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Writer:
    """The model in a folder. It writes the tokens in `always`, and those of the text that it reads,
    but none that is `avoided`.
    """

    folder: Path
    always: tuple[int, ...]
    weights: str  # their checksum
    avoided: tuple[int, ...] = ()

    @cached_property
    def tokenizer(self) -> Any:
        return pretrained(transformers.AutoTokenizer, self.folder)

    def _convert(self, folder: Path) -> None:
        network = pretrained(transformers.BartForConditionalGeneration, self.folder, dtype=torch.float32)
        # CTranslate2 4.9 remembers a prefix token's place in the first batch's shortlist. With the tokens
        # that are always listed at the front of the vocabulary, that place never changes.
        order = [*self.always, *sorted(set(range(network.config.vocab_size)) - set(self.always))]
        network.lm_head.weight.data = network.lm_head.weight.data[order]
        network.final_logits_bias = network.final_logits_bias[:, order]
        int8.write(network, str(self.folder), folder / "int8")
        files = {"shared_vocabulary.json": json.dumps(self.tokenizer.convert_ids_to_tokens(order))}
        for file, text in (files | {"vmap.txt": _shortlist(self.tokenizer, self.always)}).items():
            (folder / "int8" / file).write_text(text, encoding="utf-8", newline="\n")

    @cached_property
    def _converted(self) -> Path:
        key = [self.weights, self.always, ctranslate2.__version__]
        return cached("int8-bart", key, self._convert) / "int8"

    @cached_property
    def _allowed(self) -> dict[str, set[str]]:
        """The tokens that each source token lets the model write. Under "", those that it always may."""
        lines = (self._converted / "vmap.txt").read_text(encoding="utf-8").splitlines()
        avoided = set(self.tokenizer.convert_ids_to_tokens(self.avoided))
        return {token: set(own.split(" ")) - avoided for token, own in (line.split("\t") for line in lines)}

    @cached_property
    def _engine(self) -> Any:
        def limit(folder: Path) -> None:
            for file in "model.bin", "config.json", "shared_vocabulary.json":
                link_or_copy(str(self._converted / file), str(folder / file))
            lines = (f"{token}\t{' '.join(sorted(own))}\n" for token, own in self._allowed.items() if own)
            (folder / "vmap.txt").write_text("".join(lines), encoding="utf-8", newline="\n")

        folder = cached("shortlist", [self._converted.parent.name, self.avoided], limit)
        return int8.load(ctranslate2.Translator, folder)

    def _strays(self, source: list[str], output: list[str]) -> bool:
        """Whether an output has a token that only another source in its batch allowed."""
        return bool((set(output) - self._allowed[""]).difference(*(self._allowed.get(t, ()) for t in source)))

    def tokens(self, text: str) -> list[str]:
        """A "</s>" in the text is text."""
        return self.tokenizer.convert_ids_to_tokens(self.tokenizer(text, split_special_tokens=True).input_ids)

    def __call__(self, jobs: Sequence[tuple[str, Sequence[str]]]) -> list[Written]:
        """The output for each text, after the tokens that it is given to start with."""
        sources = [self.tokens(text) for text, _ in jobs]
        limits = [2 * len(source) + 16 for source in sources]

        def write(numbers: Sequence[int], batch: int) -> dict[int, list[str]]:
            results = self._engine.translate_batch(
                [sources[number] for number in numbers],
                [[*jobs[number][1], self.tokenizer.bos_token] for number in numbers],
                max_batch_size=batch,
                beam_size=1,
                max_decoding_length=max((limits[number] for number in numbers), default=1),
                use_vmap=True,
                return_end_token=True,
            )
            return {n: result.hypotheses[0][: limits[n]] for n, result in zip(numbers, results, strict=True)}

        found = write(range(len(jobs)), BATCH)
        found |= write([number for number, row in found.items() if self._strays(sources[number], row)], 1)
        rows = list(map(self.tokenizer.convert_tokens_to_ids, found.values()))
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return [
            (self.tokenizer.decode(r, **options).strip(), r[-1] != self.tokenizer.eos_token_id) for r in rows
        ]

    def remembered(self, texts: Sequence[str], prefix: Sequence[str]) -> list[Written]:
        """The same for one prefix, cached, so that an interrupted call resumes."""

        def write(batch: list[str]) -> list[Written]:
            return self([(text, prefix) for text in batch])

        ordered = sorted(set(texts), key=lambda text: (len(text), text))
        found = cached_batches(
            "bart-outputs", [self.weights, self.avoided, prefix], batched(ordered, CHUNK), write, "Writing"
        )
        outputs = dict(zip(ordered, map(tuple, found), strict=True))
        return [outputs[text] for text in texts]


@cache
def _load(folder: Path, always: tuple[int, ...], avoided: tuple[int, ...], changed: int) -> Writer:
    return Writer(folder, always, sha256(folder / "model.safetensors"), avoided)


def load(folder: Path, always: Sequence[int], avoided: Sequence[int] = ()) -> Writer:
    """The writer of a folder, which stays loaded until the folder's weights change."""
    changed = (folder / "model.safetensors").stat().st_mtime_ns
    return _load(folder.resolve(), tuple(always), tuple(avoided), changed)
