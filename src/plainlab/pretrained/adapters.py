"""Adapting an instruction model to a task by LoRA: small matrices beside its frozen attention weights."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from plainlab import saved
from plainlab.batches import batched, pad
from plainlab.cache import cached
from plainlab.pretrained import reading
from plainlab.pretrained.backend import DEVICE, torch
from plainlab.pretrained.chat import Chat, encode
from plainlab.pretrained.finetuning import Schedule, fit
from plainlab.storage import sha256

import peft  # isort: skip  (after the backend has prepared torch)

RANK = 16
TARGETS = ["q_proj", "k_proj", "v_proj", "o_proj"]
IGNORED = -100  # a label that the loss skips
Lesson = tuple[str, str, str]  # a request, the first words of its answer, and the rest, which is learnt
Example = tuple[list[int], list[int]]


@dataclass(frozen=True)
class Adapter:
    folder: Path
    name: str
    dataset: str
    history: pd.DataFrame


def _example(chat: Chat, lesson: Lesson) -> Example:
    rest = chat.tokenizer(lesson[2], add_special_tokens=False, split_special_tokens=True).input_ids
    return encode(chat, *lesson[:2]), [*rest, chat.tokenizer.eos_token_id]


def summed_loss(network: Any, examples: list[Example]) -> tuple[Any, int]:
    """The loss on the answers' tokens alone, and their number."""
    rows, longest = [asked + answer[:-1] for asked, answer in examples], max(len(a) for _, a in examples)
    start = reading.shared_start(network, [asked for asked, _ in examples])
    logits, _, _ = reading.read(network, start, rows, longest)
    labels = torch.from_numpy(pad([answer[::-1] for _, answer in examples], IGNORED)).flip(1).to(DEVICE)
    loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="sum")
    return loss, int((labels != IGNORED).sum())


def train(
    chat: Chat,
    lessons: Sequence[Lesson],
    valid: Sequence[Lesson],
    schedule: Schedule,
    name: str,
    dataset: str,
) -> Adapter:
    """Train an adapter, or take it from the cache. The model itself is left as it was."""

    def make(folder: Path) -> None:
        examples, held = ([_example(chat, lesson) for lesson in part] for part in (lessons, valid))
        held.sort(key=lambda example: sum(map(len, example)))
        torch.manual_seed(schedule.seed)
        config = peft.LoraConfig(r=RANK, lora_alpha=RANK, target_modules=TARGETS)
        adapted = peft.get_peft_model(chat.network, config)

        def validate() -> dict[str, float]:
            found = [summed_loss(chat.network, batch) for batch in batched(held, schedule.batch_size)]
            loss = float(sum(loss for loss, _ in found)) / sum(tokens for _, tokens in found)
            return {"valid_loss": loss, "valid_likelihood": -loss}

        try:
            with torch.no_grad():
                before = {"epoch": 0.0} | validate()
            history = fit(
                adapted,
                [sum(map(len, example)) for example in examples],
                lambda indices: summed_loss(chat.network, [examples[index] for index in indices]),
                validate,
                schedule,
                folder / ".epoch.pt",
                "Training an adapter",
                "valid_likelihood",
            )
            adapted.save_pretrained(folder, save_embedding_layers=False)
        finally:
            adapted.unload().eval()
        (folder / "README.md").unlink(missing_ok=True)  # an empty form for a model card
        saved.describe(folder, saved.ADAPTER, [before, *history], base=chat.identity, pairs=len(examples))

    folder = cached("adapter", [chat.identity, lessons, valid, asdict(schedule)], make)
    return Adapter(folder, name, dataset, saved.description(folder, saved.ADAPTER)["history"])


@contextmanager
def applied(chat: Chat, adapter: Adapter) -> Iterator[Chat]:
    """The model with an adapter, for the length of a `with` block. No weights are copied."""
    adapted = peft.PeftModel.from_pretrained(chat.network, adapter.folder).eval()
    try:
        yield replace(
            chat, identity=f"{chat.identity}+{sha256(adapter.folder / 'adapter_model.safetensors')}"
        )
    finally:
        adapted.unload()
