"""An instruction model that answers many requests at once: greedily, by sampling or by beam search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from plainlab.cache import cached_batches, code_of
from plainlab.errors import PlainlabError
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers
from plainlab.pretrained.reading import Reading, in_place, prepared
from plainlab.replies import IsDone, Reply, Request, messages

MEMORY = 48_000  # tokens held at once: under 4 GB for SmolLM2-360M. A step is cheaper for each of many rows
TEMPERATURE = 0.7


class Job(NamedTuple):
    tokens: tuple[int, ...]
    limit: int


@dataclass(frozen=True)
class Chat:
    network: Any
    tokenizer: Any
    identity: str

    @cached_property
    def ends(self) -> set[int]:
        ends = self.network.generation_config.eos_token_id
        return {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}

    def count(self, text: str) -> int:
        """The tokens in a text."""
        return len(self.tokenizer(text, add_special_tokens=False).input_ids)

    def text(self, tokens: list[int]) -> str:
        return self.tokenizer.decode(tokens, skip_special_tokens=True)

    def answer(self, requests: Sequence[Request], is_done: IsDone, label: str) -> list[Reply]:
        """The greedy reply to each request, until the model ends it or its text `is_done`."""
        return [own[0] for own in self.answers(requests, is_done, label)]

    def answers(
        self,
        requests: Sequence[Request],
        is_done: IsDone,
        label: str,
        count: int = 1,
        seed: int | None = None,
    ) -> list[list[Reply]]:
        """So many replies to each request: samples if there is a seed, and else the best of a beam search."""
        jobs = [Job(tuple(encode(self, r.text, r.opening, r.examples)), r.limit) for r in requests]
        distinct = sorted(set(jobs), key=lambda job: (len(job.tokens), job))

        def reply(batch: list[Job]) -> list[list[Reply]]:
            if count > 1 and seed is None:
                return beam_search(self, batch, is_done, count)
            found = complete(self, [job for job in batch for _ in range(count)], is_done, seed)
            return [found[start : start + count] for start in range(0, len(found), count)]

        key = [self.identity, code_of(is_done), is_done.__name__, count, seed]
        replies = cached_batches("replies", key, list(_batches(distinct, count)), reply, label)
        by_job = dict(zip(distinct, replies, strict=True))
        return [list(map(tuple, by_job[job])) for job in jobs]


def load(name: str) -> Chat:
    """A causal model with a chat template, by hub name or folder."""
    tokenizer = pretrained(transformers.AutoTokenizer, name)
    if not tokenizer.chat_template:
        raise PlainlabError(
            f"{name} has no chat template. Name an instruction model, such as SmolLM2-Instruct."
        )
    precision = torch.float32 if DEVICE == "cpu" else "auto"
    network = pretrained(transformers.AutoModelForCausalLM, name, dtype=precision)
    return Chat(prepared(network), tokenizer, identity(name))


def encode(chat: Chat, request: str, opening: str, examples: Sequence[str] = ()) -> list[int]:
    """Any earlier turns, a user's request, and the first words of the answer. Control tokens stay text."""
    slot, texts = "\x00", [*examples, request, opening]
    talk = messages([slot] * (len(texts) - 1))
    frames = chat.tokenizer.apply_chat_template(talk, add_generation_prompt=True, tokenize=False).split(slot)
    parts = [
        part for frame, text in zip(frames, texts, strict=True) for part in ((frame, False), (text, True))
    ]
    encoded = (
        chat.tokenizer(text, add_special_tokens=False, split_special_tokens=plain) for text, plain in parts
    )
    return [token for part in encoded for token in part.input_ids]


def _batches(jobs: list[Job], copies: int) -> Iterator[list[Job]]:
    """Jobs that are sorted by length, in batches that fit in MEMORY."""
    batch: list[Job] = []
    for job in jobs:
        if batch and copies * (len(batch) + 1) * (len(job.tokens) + job.limit) > MEMORY:
            yield batch
            batch = []
        batch.append(job)
    if batch:
        yield batch


@torch.inference_mode()
def complete(chat: Chat, jobs: list[Job], is_done: IsDone, seed: int | None = None) -> list[Reply]:
    """Each job's continuation: the greedy one, or with a seed a sample. A finished row leaves the batch."""
    reading = Reading(chat.network, [job.tokens for job in jobs], max(job.limit for job in jobs))
    random = torch.Generator(DEVICE).manual_seed(seed or 0)
    written: list[list[int]] = [[] for _ in jobs]
    cut, numbers = set(), list(range(len(jobs)))
    while True:
        if seed is None:
            tokens = reading.logits.argmax(-1).tolist()
        else:
            chances = (reading.logits.float() / TEMPERATURE).softmax(-1)
            tokens = torch.multinomial(chances, 1, generator=random)[:, 0].tolist()
        going = []
        for row, (number, token) in enumerate(zip(numbers, tokens, strict=True)):
            written[number].append(token)
            if token not in chat.ends and not is_done(chat.text(written[number])):
                if len(written[number]) < jobs[number].limit:
                    going.append(row)
                else:
                    cut.add(number)
        if not (going := in_place(going)):
            return [(chat.text(own).strip(), number in cut) for number, own in enumerate(written)]
        numbers = [numbers[row] for row in going]
        reading.step(going, [tokens[row] for row in going])


@torch.inference_mode()
def beam_search(chat: Chat, jobs: list[Job], is_done: IsDone, width: int) -> list[list[Reply]]:
    """Each job's `width` continuations, the likeliest per token first. One that ends narrows its beam."""
    rows = [job.tokens for job in jobs for _ in range(width)]
    reading = Reading(chat.network, rows, max(job.limit for job in jobs))
    beams: list[list[tuple[float, int, list[int]]]] = [[(0.0, width * n, [])] for n in range(len(jobs))]
    ended: list[list[tuple[float, str, bool]]] = [[] for _ in jobs]
    while True:
        gains, tokens = (part.tolist() for part in reading.logits.float().log_softmax(-1).topk(width))
        parents: list[int] = []
        last = []
        for job, beam, done in zip(jobs, beams, ended, strict=True):
            options = [
                (score + gain, row, [*own, token])
                for score, row, own in beam
                for gain, token in zip(gains[row], tokens[row], strict=True)
            ]
            beam.clear()
            for score, row, own in sorted(options, reverse=True)[: width - len(done)]:
                is_whole = own[-1] in chat.ends or is_done(chat.text(own))
                if is_whole or len(own) == job.limit:
                    done.append((score / len(own), chat.text(own).strip(), not is_whole))
                else:
                    beam.append((score, len(parents), own))
                    parents.append(row)
                    last.append(own[-1])
        if not parents:
            return [[(text, cut) for _, text, cut in sorted(done, reverse=True)] for done in ended]
        reading.step(parents, last)
