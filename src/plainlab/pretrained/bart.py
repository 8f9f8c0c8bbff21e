"""Fine-tuning BART to obey controls, with as few multiplications as will do.

The controls are the decoder's first tokens, so one pass of the encoder serves all the references of a source.
Only LoRA adapters and the controls' embeddings learn, and the softmax leaves out rare tokens.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import peft

from plainlab import controls, saved
from plainlab.batches import batched, pad
from plainlab.cache import cached
from plainlab.errors import PlainlabError
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers
from plainlab.pretrained.finetuning import Schedule, fit

BASE = "facebook/bart-base"
COMMON = 8000  # tokens that are always in the softmax: BART numbers its tokens from the most frequent
MAX_TOKENS = 128
SHARED = 6  # references that share a pass of the encoder
RANK = 16
PREFIX = len(controls.LEVELS) + 2  # the tokens that the decoder is given: start, the controls, <s>
ADAPTED = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]
Pairs = Sequence[tuple[str, str]]
Row = tuple[list[int], list[list[int]]]  # a source, and targets that start with their prefix


def encode(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    """Token ids between <s> and </s>. A "</s>" in the text is text."""
    return tokenizer(list(texts), split_special_tokens=True).input_ids if texts else []


def rows_of(tokenizer: Any, pairs: Pairs, seed: int = 0) -> list[Row]:
    """The pairs within `MAX_TOKENS`, those of one source together."""
    found: dict[tuple[int, ...], list[list[int]]] = {}
    sources, targets = (encode(tokenizer, [pair[side] for pair in pairs]) for side in (0, 1))
    for pair, source, target in zip(pairs, sources, targets, strict=True):
        if max(len(source), len(target)) <= MAX_TOKENS:
            orders = tokenizer.convert_tokens_to_ids(controls.measure(*pair).tokens())
            found.setdefault(tuple(source), []).append([tokenizer.eos_token_id, *orders, *target])
    random = np.random.default_rng(seed)
    return [
        (list(source), [own[index] for index in part])
        for source, own in found.items()
        for part in np.array_split(random.permutation(len(own)), -(-len(own) // SHARED))
    ]


def _curves() -> Any:
    """[control token, term]: 1, x and x² of its own control, so that near values learn from each other."""
    scaled = [(values - values.mean()) / values.std() for values in controls.LEVELS.values()]
    return torch.block_diag(*(torch.tensor(np.stack([x**0, x, (x**2 - 1) / 2], 1)).float() for x in scaled))


def start_from(name: str) -> tuple[Any, Any]:
    """A BART model and its tokeniser, with the control tokens as their last ones."""
    if pretrained(transformers.AutoConfig, name).model_type != "bart":
        raise PlainlabError(f"{name} is not a BART model. Name one such as {BASE}.")
    tokenizer = pretrained(transformers.AutoTokenizer, name)
    no_dropout = dict.fromkeys(["dropout", "attention_dropout", "activation_dropout"], 0.0)
    network = pretrained(transformers.BartForConditionalGeneration, name, dtype=torch.float32, **no_dropout)
    if controls.TOKENS[0] not in tokenizer.get_vocab():
        tokenizer.add_tokens(controls.TOKENS, special_tokens=True)
        table = network.resize_token_embeddings(len(tokenizer), mean_resizing=False).weight.data
        curves = _curves()
        table[-len(curves) :] = (
            curves @ torch.randn(curves.shape[1], table.shape[1]) * table[:COMMON].std() / 2
        )
        network.final_logits_bias[:, -len(curves) :] = -1e4  # given, and never written
    return network, tokenizer


class Learner(torch.nn.Module):
    """BART with adapters, and a change to its controls' embeddings."""

    def __init__(self, network: Any):
        super().__init__()
        config = peft.LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=ADAPTED)
        self.adapted, self.curves = peft.get_peft_model(network, config), _curves().to(DEVICE)
        self.change = torch.nn.Parameter(torch.zeros(self.curves.shape[1], network.config.d_model))

    def loss(self, rows: Sequence[Row], whole: bool = False) -> tuple[Any, int]:
        """The summed loss on the tokens after each prefix, and their number. `whole`: over every token.

        A row's targets lie end to end, each with its own positions and blind to the others.
        """
        network = self.adapted.get_base_model()
        encoder, decoder, table = network.model.encoder, network.model.decoder, network.lm_head.weight
        first_control = len(table) - len(self.curves)

        def packed(values: Any) -> Any:
            flat = [[value for target in targets for value in values(target)] for _, targets in rows]
            return torch.from_numpy(pad(flat, -1)).to(DEVICE)

        sources = torch.from_numpy(pad([source for source, _ in rows], -1)).to(DEVICE)
        tokens, labels = packed(lambda target: target[:-1]), packed(lambda target: target[1:])
        places = packed(lambda target: range(len(target) - 1))
        columns, owner = torch.arange(tokens.shape[1], device=DEVICE), (places == 0).cumsum(1)
        visible = (owner[:, :, None] == owner[:, None]) & (columns[:, None] >= columns)

        inputs = decoder.embed_tokens(tokens.clamp(min=0))
        change = (self.curves @ self.change)[(tokens - first_control).clamp(min=0)]
        inputs = inputs + change * (tokens >= first_control)[..., None] * decoder.embed_tokens.embed_scale
        positions = decoder.embed_positions.weight[decoder.embed_positions.offset :]
        states = decoder(
            inputs_embeds=inputs + positions[places] - positions[columns],  # the decoder adds the latter
            attention_mask=visible[:, None],
            encoder_hidden_states=encoder(sources.clamp(min=0), sources >= 0).last_hidden_state,
            encoder_attention_mask=sources >= 0,
            use_cache=False,
        ).last_hidden_state

        scored = places >= PREFIX - 1
        common = torch.arange(first_control if whole else min(COMMON, first_control), device=DEVICE)
        kept, wanted = torch.cat([labels[scored], sources[sources >= 0], common]).unique(return_inverse=True)
        count = int(scored.sum())
        logits = torch.nn.functional.linear(states[scored], table[kept], network.final_logits_bias[0, kept])
        return torch.nn.functional.cross_entropy(logits, wanted[:count], reduction="sum"), count

    def merged(self) -> Any:
        """A plain BART model with what was learnt."""
        network = self.adapted.merge_and_unload()
        network.lm_head.weight.data[-len(self.curves) :] += (self.curves @ self.change).detach()
        return network


def train(name: str, pairs: Pairs, valid: Pairs, schedule: Schedule, dataset: str) -> Path:
    """The folder of `name`, a hub model or an earlier such folder, fine-tuned on the pairs. Made once."""

    def make(folder: Path) -> None:
        torch.manual_seed(schedule.seed)
        network, tokenizer = start_from(name)
        rows, held = rows_of(tokenizer, pairs, schedule.seed), rows_of(tokenizer, valid)
        if not (rows and held):
            raise PlainlabError(
                f"{dataset} has no {'validation' if rows else 'training'} pair within {MAX_TOKENS} tokens."
            )
        learner, count = Learner(network).to(DEVICE), sum(len(targets) for _, targets in rows)
        size = max(1, round(schedule.batch_size * len(rows) / count))

        def validate() -> dict[str, float]:
            batches = batched(sorted(held, key=_length), size)
            losses, tokens = zip(*(learner.loss(batch, whole=True) for batch in batches), strict=True)
            loss = float(sum(losses)) / sum(tokens)
            return {"valid_loss": loss, "valid_likelihood": -loss}

        history = fit(
            learner,
            list(map(_length, rows)),
            lambda indices: learner.loss([rows[index] for index in indices]),
            validate,
            replace(schedule, batch_size=size),
            folder / ".check.pt",
            f"Training on {dataset}",
            "valid_likelihood",
        )
        learner.merged().save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        # What it may write besides a source's own tokens: the common ones, and those it learnt to bring in.
        words = {token for source, targets in rows for token in set().union(*targets) - set(source)}
        words |= {*range(min(COMMON, len(tokenizer))), *tokenizer.convert_tokens_to_ids(controls.TOKENS)}
        if (Path(name) / "model.json").exists():
            words |= set(saved.description(Path(name), saved.CONTROLLED)["words"])
        details = {"dataset": dataset, "pairs": count, "schedule": asdict(schedule), "words": sorted(words)}
        saved.describe(folder, saved.CONTROLLED, history, format=2, **details)

    return cached("controlled", [identity(name), pairs, valid, asdict(schedule), dataset], make)


def _length(row: Row) -> int:
    """What a row's padding costs."""
    return sum(map(len, row[1])) + len(row[0]) // 2
