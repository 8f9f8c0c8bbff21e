"""Greedy generation from an encoder-decoder. On a CPU it runs in 8-bit integers, on CTranslate2."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2

from plainlab.cache import cached
from plainlab.pretrained.backend import identity, pretrained, torch, transformers

BATCH = 48
Tokens = list[str]


def _shortlist(tokenizer: Any, always: Sequence[int]) -> str:
    """CTranslate2's vocabulary map: these tokens always, and a source's own in each case and spacing."""
    tokens = tokenizer.convert_ids_to_tokens(range(tokenizer.vocab_size))
    words = [tokenizer.convert_tokens_to_string([token]).strip() for token in tokens]
    forms = [
        f"{space}{form}"
        for word in words
        for form in (word.lower(), word.capitalize(), word)
        for space in ("", " ")
    ]
    rows = tokenizer(forms, add_special_tokens=False).input_ids
    lines = [f"\t{' '.join(tokenizer.convert_ids_to_tokens(always))}"]
    for number, token in enumerate(tokens):
        own = {number}.union(*rows[6 * number : 6 * number + 6])
        lines.append(f"{token}\t{' '.join(tokens[each] for each in sorted(own))}")
    return "\n".join(lines) + "\n"


def converted(name: str, kind: Any, always: Sequence[int] = ()) -> str:
    """The folder of a model in CTranslate2's format. With `always`, it has a shortlist of tokens to write."""

    def convert(folder: Path) -> None:
        network = pretrained(kind, name, dtype=torch.float32)
        # CTranslate2 4.9 remembers a prefix token's place in the first batch's shortlist. With the tokens
        # that are always listed at the front of the vocabulary, that place never changes.
        order = [*always, *sorted(set(range(network.config.vocab_size)) - set(always))]
        if always:
            network.lm_head.weight.data = network.lm_head.weight.data[order]
            network.final_logits_bias = network.final_logits_bias[:, order]
        converter = ctranslate2.converters.TransformersConverter(name)
        converter.load_model = lambda *_, **__: network  # its own loader would also read pickles
        converter.convert(str(folder / "int8"), quantization="int8", force=True)
        if always:
            tokenizer = pretrained(transformers.AutoTokenizer, name)
            files = {"shared_vocabulary.json": json.dumps(tokenizer.convert_ids_to_tokens(order))}
            for file, text in (files | {"vmap.txt": _shortlist(tokenizer, always)}).items():
                (folder / "int8" / file).write_text(text, encoding="utf-8", newline="\n")

    return str(cached("int8", [identity(name), ctranslate2.__version__, always], convert) / "int8")


@dataclass(frozen=True)
class Writer:
    tokenizer: Any
    engine: Any
    has_shortlist: bool

    def tokens(self, text: str) -> Tokens:
        """A "</s>" in the text is text."""
        return self.tokenizer.convert_ids_to_tokens(self.tokenizer(text, split_special_tokens=True).input_ids)

    def __call__(
        self, texts: Sequence[str], prefixes: Sequence[Tokens] | None = None
    ) -> list[tuple[str, bool]]:
        """The output for each text, after its prefix, and whether it ran into the length limit."""
        sources = list(map(self.tokens, texts))
        results = self.engine.translate_batch(
            sources,
            prefixes,
            max_batch_size=BATCH,
            beam_size=1,
            max_decoding_length=2 * max(map(len, sources), default=0) + 16,
            use_vmap=self.has_shortlist,
            return_end_token=True,
        )
        rows = [self.tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        return [
            (
                self.tokenizer.decode(
                    row, skip_special_tokens=True, clean_up_tokenization_spaces=False
                ).strip(),
                row[-1] != self.tokenizer.eos_token_id or len(row) > 2 * len(source) + 16,
            )
            for row, source in zip(rows, sources, strict=True)
        ]


@cache
def load(name: str, always: tuple[int, ...] = ()) -> Writer:
    """A BART model by hub name or folder. With `always` it writes those tokens and its sources' alone."""
    folder = converted(name, transformers.AutoModelForSeq2SeqLM, always)
    # A batch for each core is faster than all the cores on one batch.
    engine = ctranslate2.Translator(folder, inter_threads=torch.get_num_threads(), intra_threads=1)
    return Writer(pretrained(transformers.AutoTokenizer, name), engine, bool(always))
