"""An instruction model that answers many requests at once, greedily."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from plainlab.batches import batched, pad
from plainlab.cache import cached_batches, code_of
from plainlab.errors import PlainlabError
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers

BATCH = 32
Reply = tuple[str, bool]  # the text, and whether the length limit cut it off


@dataclass(frozen=True)
class Chat:
    network: Any
    tokenizer: Any
    identity: str

    def count(self, text: str) -> int:
        """The tokens in a text."""
        return len(self.tokenizer(text, add_special_tokens=False).input_ids)


def load(name: str) -> Chat:
    """A causal model with a chat template, by hub name or folder."""
    tokenizer = pretrained(transformers.AutoTokenizer, name)
    if not tokenizer.chat_template:
        raise PlainlabError(
            f"{name} has no chat template. Name an instruction model, such as SmolLM2-Instruct."
        )
    precision = torch.float32 if DEVICE == "cpu" else "auto"
    network = pretrained(transformers.AutoModelForCausalLM, name, dtype=precision)
    return Chat(network.to(DEVICE).eval(), tokenizer, identity(name))


def encode(chat: Chat, request: str, opening: str) -> list[int]:
    """A user's request, then the first words of the answer. Control tokens in either stay text."""
    slot = "\x00"
    messages = [{"role": "user", "content": slot}]
    before, after = chat.tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, tokenize=False
    ).split(slot)
    parts = [(before, False), (request, True), (after, False), (opening, True)]
    encoded = (
        chat.tokenizer(text, add_special_tokens=False, split_special_tokens=plain) for text, plain in parts
    )
    return [token for part in encoded for token in part.input_ids]


@torch.inference_mode()
def complete(chat: Chat, prompts: list[list[int]], limit: int, is_done: Callable[[str], bool]) -> list[Reply]:
    """Each prompt's greedy continuation, until the model ends it or its text `is_done`.

    The start that all prompts share is read once, and a finished row leaves the batch.
    """
    columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
    shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
    cache = transformers.DynamicCache(config=chat.network.config)
    if shared:
        chat.network(torch.tensor([prompts[0][:shared]], device=DEVICE), cache=cache, logits_to_keep=1)
        cache.batch_repeat_interleave(len(prompts))
    tokens = torch.from_numpy(pad([prompt[shared:][::-1] for prompt in prompts], -1)).flip(1).to(DEVICE)
    mask = torch.nn.functional.pad((tokens >= 0).long(), (shared, 0), value=1)

    ends = chat.network.generation_config.eos_token_id
    ends = {chat.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
    written: list[list[int]] = [[] for _ in prompts]
    unfinished = list(range(len(prompts)))
    for _ in range(limit):
        positions = mask.cumsum(1)[:, -tokens.shape[1] :] - 1
        step = {"attention_mask": mask, "position_ids": positions.clamp(min=0), "logits_to_keep": 1}
        tokens = chat.network(tokens.clamp(min=0), cache=cache, **step).logits.argmax(-1)
        going = []
        for row, (index, token) in enumerate(zip(unfinished, tokens[:, 0].tolist(), strict=True)):
            if token not in ends:
                written[index].append(token)
                if not is_done(chat.tokenizer.decode(written[index])):
                    going.append(row)
        if len(going) < len(unfinished):
            unfinished = [unfinished[row] for row in going]
            if not going:
                break
            tokens, mask = tokens[going], mask[going]
            cache.batch_select_indices(torch.tensor(going, device=DEVICE))
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
    texts = chat.tokenizer.decode(written, skip_special_tokens=True)
    return [(text.strip(), index in unfinished) for index, text in enumerate(texts)]


def answer(
    chat: Chat, requests: Sequence[tuple[str, str]], limit: int, is_done: Callable[[str], bool], label: str
) -> list[Reply]:
    """A reply to each (request, first words of the answer), of `limit` tokens at most."""
    prompts = [tuple(encode(chat, *request)) for request in requests]
    distinct = sorted(set(prompts), key=lambda prompt: (len(prompt), prompt))

    def reply(batch: list[tuple[int, ...]]) -> list[Reply]:
        return complete(chat, [list(prompt) for prompt in batch], limit, is_done)

    replies = cached_batches(
        "replies",
        [chat.identity, limit, code_of(is_done), is_done.__name__],
        batched(distinct, BATCH),
        reply,
        label,
    )
    by_prompt = dict(zip(distinct, replies, strict=True))
    return [(by_prompt[prompt][0], by_prompt[prompt][1]) for prompt in prompts]
