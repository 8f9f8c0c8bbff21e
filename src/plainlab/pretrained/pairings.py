"""BERT and GPT-2 as the two halves of an EncoderDecoderModel."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from plainlab.batches import pad
from plainlab.errors import PlainlabError, unknown
from plainlab.pretrained.backend import DEVICE, pretrained, torch, transformers

CHECKPOINTS = {"bert": "google-bert/bert-base-cased", "gpt2": "openai-community/gpt2"}
PAIRINGS = {"bert": ("bert", "bert"), "gpt2": ("gpt2", "gpt2")}
PAIRINGS |= {"bert+gpt2": ("bert", "gpt2"), "gpt2+bert": ("gpt2", "bert")}
FULL_WIDTH, FULL_DEPTH, HEAD_WIDTH = 768, 12, 64
IGNORED = -100  # a label that the loss skips


@dataclass(frozen=True)
class Shape:
    pairing: str
    layers: int = FULL_DEPTH  # of each half; a warm start takes the first ones
    width: int = FULL_WIDTH
    warm_start: bool = True  # False leaves the weights random, as the author's code does
    max_tokens: int = 80
    pointer: bool = False  # whether it can copy from its source, which the paper's models cannot

    def __post_init__(self) -> None:
        if self.pairing not in PAIRINGS:
            raise unknown("pairing", self.pairing, PAIRINGS)
        if self.width % HEAD_WIDTH:
            raise PlainlabError(f"width must be a multiple of {HEAD_WIDTH}, not {self.width}.")
        if self.warm_start and (self.width != FULL_WIDTH or self.layers > FULL_DEPTH):
            raise PlainlabError(
                f"The pretrained weights are {FULL_WIDTH} wide and {FULL_DEPTH} layers deep. With "
                f"warm_start, set width to {FULL_WIDTH} and layers to {FULL_DEPTH} or fewer."
            )
        if not 3 <= self.max_tokens <= 512:
            raise PlainlabError(f"max_tokens must be from 3 to 512, BERT's limit, not {self.max_tokens}.")


@dataclass(frozen=True)
class Side:
    """A tokeniser, with the tokens that start and end a sentence. For GPT-2 they are one token."""

    tokenizer: Any

    @property
    def start(self) -> int:
        cls = self.tokenizer.cls_token_id
        return self.tokenizer.eos_token_id if cls is None else cls

    @property
    def end(self) -> int:
        sep = self.tokenizer.sep_token_id
        return self.tokenizer.eos_token_id if sep is None else sep

    def encode(self, texts: list[str]) -> list[list[int]]:
        """Token ids between start and end. A "[SEP]" in the text is text."""
        rows = (
            self.tokenizer(texts, add_special_tokens=False, split_special_tokens=True).input_ids
            if texts
            else []
        )
        return [[self.start, *row, self.end] for row in rows]

    def spans(self, texts: list[str]) -> list[list[tuple[int, int]]]:
        """Where each token between start and end stands in its text."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "return_offsets_mapping": True}
        return self.tokenizer(texts, **options).offset_mapping if texts else []

    def decode(self, ids: list[int], source: str) -> str:
        """The text up to the end token. BERT's tokens do not say where spaces go, so the source decides."""
        text = self.tokenizer.decode(ids[: ids.index(self.end)] if self.end in ids else ids).strip()
        if self.tokenizer.cls_token_id is None or not text:
            return text
        words = text.split()
        spaced = [words[0]]
        for before, word in pairwise(words):
            at_mark = not (before[-1].isalnum() and word[0].isalnum())
            joined = at_mark and before + word in source and f"{before} {word}" not in source
            spaced.append(word if joined else f" {word}")
        return self.tokenizer.clean_up_tokenization("".join(spaced))


def sides(shape: Shape) -> tuple[Side, Side]:
    """The source's and the target's tokenisers."""
    source, target = (
        pretrained(transformers.AutoTokenizer, CHECKPOINTS[half]) for half in PAIRINGS[shape.pairing]
    )
    return Side(source), Side(target)


def build(shape: Shape) -> Any:
    """An untrained pairing. Cross-attention starts random in any case: neither checkpoint has it."""
    halves = []
    kinds = transformers.AutoModel, transformers.AutoModelForCausalLM
    for half, kind, is_decoder in zip(PAIRINGS[shape.pairing], kinds, (False, True), strict=True):
        config = pretrained(transformers.AutoConfig, CHECKPOINTS[half])
        config.update({"is_decoder": is_decoder, "add_cross_attention": is_decoder})
        config.update({"num_hidden_layers": shape.layers, "hidden_size": shape.width})
        config.update(
            {"num_attention_heads": shape.width // HEAD_WIDTH, "intermediate_size": 4 * shape.width}
        )
        # At the full width's scale, a narrow model's cross-attention starts too weak to be sure of learning.
        config.initializer_range *= (FULL_WIDTH / shape.width) ** 0.5
        if shape.pointer:  # it sees each pair about once, so dropout would only slow it
            config.update(
                {name: 0.0 for name in config.to_dict() if name.endswith(("dropout_prob", "pdrop"))}
            )
        warm = shape.warm_start
        halves.append(
            pretrained(kind, CHECKPOINTS[half], config=config) if warm else kind.from_config(config)
        )
    return transformers.EncoderDecoderModel(encoder=halves[0], decoder=halves[1]).to(DEVICE)


def padded(rows: list[list[int]], value: int = 0) -> Any:
    return torch.from_numpy(pad(rows, value)).to(DEVICE)


def inputs(rows: list[list[int]], prefix: str = "") -> dict[str, Any]:
    """Padded ids and their mask. The mask goes by length, because GPT-2 has no padding token of its own."""
    return {
        f"{prefix}input_ids": padded(rows),
        f"{prefix}attention_mask": padded([[1] * len(r) for r in rows]),
    }


def summed_loss(network: Any, sources: list[list[int]], targets: list[list[int]]) -> tuple[Any, int]:
    """The loss on each target token after the start, the end token included, and their number."""
    before = inputs([target[:-1] for target in targets], "decoder_")
    labels = padded([target[1:] for target in targets], IGNORED)
    logits = network(**inputs(sources), **before, use_cache=False).logits
    loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
    return loss, int((labels != IGNORED).sum())


def greedy(network: Any, source: Side, target: Side, texts: list[str], limit: int) -> list[tuple[str, bool]]:
    """The output for each text, and whether it reached `limit` tokens without ending."""
    tokens = {"decoder_start_token_id": target.start, "eos_token_id": target.end, "pad_token_id": target.end}
    config = transformers.GenerationConfig(max_length=limit, do_sample=False, use_cache=True, **tokens)
    rows = network.eval().generate(**inputs(source.encode(texts)), generation_config=config)[:, 1:].tolist()
    return [(target.decode(row, text), target.end not in row) for row, text in zip(rows, texts, strict=True)]
