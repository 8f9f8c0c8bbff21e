"""A head that lets a pairing copy from its source, so that it has only the edits to learn.

The source is cut into the decoder's tokens too, and each takes the encoder's state at the same characters. So
copying works between BERT and GPT-2, whose tokens differ. One softmax covers them and the common words.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from plainlab.metrics.formulas import rarity
from plainlab.pretrained.backend import DEVICE, torch, transformers
from plainlab.pretrained.pairings import Side, inputs, padded

WORDS = 3000  # the commonest tokens, which can be written without being in the source
BEHIND, AHEAD = 3, 8  # distances from the cursor that are told apart
MATCH = 3  # the longest match with the output so far that is told apart
SKIP = 3  # tokens that the cursor passes over on the evidence of one token


class Source(NamedTuple):
    read: list[int]  # the encoder's tokens
    tokens: list[int]  # the decoder's
    homes: list[int]  # for each of those, the place of the encoder's token that it ends in
    push: list[float]  # and the share of the boldness that falls on it


def _push(word: str) -> float:
    """About 1 for an uncommon word, and less for a common one, a name, a number or a mark."""
    return min(rarity(word), 4.5) / 3.5 if word.islower() else 0.5


def sources(texts: list[str], source: Side, target: Side) -> list[Source]:
    found = []
    spans = source.spans(texts), target.spans(texts)
    for text, read, tokens, theirs, ours in zip(
        texts, source.encode(texts), target.encode(texts), *spans, strict=True
    ):
        starts = [start for start, _ in theirs]
        homes = [bisect_right(starts, end - 1) for _, end in ours]
        words = {word.start(): _push(word[0]) for word in re.finditer(r"\w+|\S", text)}
        push = [words.get(start + (text[start : start + 1] == " "), 0.0) for start, _ in ours]
        found.append(Source(read, tokens, [0, *homes, len(read) - 1], [0.0, *push, 0.0]))
    return found


def advance(tokens: list[int], cursor: int, before: int, token: int) -> int:
    """The place in the source that is next to be copied, once `token` is written after `before`."""
    places = [place for place in range(1, len(tokens) - 1) if tokens[place] == token]
    ahead = [place for place in places if place >= cursor]
    if cursor in ahead:
        return cursor + 1
    paired = [place for place in ahead + places if tokens[place - 1] == before]
    return next((place + 1 for place in paired + [p for p in ahead if p <= cursor + SKIP]), cursor)


def cursors(tokens: list[int], written: list[int]) -> list[int]:
    """The cursor after each written token, of which the first is the start."""
    found = [1]
    for before, token in pairwise(written):
        found.append(advance(tokens, found[-1], before, token))
    return found


class Head(torch.nn.Module):
    words: Any  # the tokens that it can write

    def __init__(self, width: int, words: int):
        super().__init__()
        linear = torch.nn.Linear
        self.register_buffer("words", torch.zeros(words, dtype=torch.long))
        self.mix, self.write = linear(3 * width, width), linear(width, words)
        self.query, self.key = linear(width, width // 4), linear(width, width // 4)
        self.place = linear(width, BEHIND + AHEAD + 1 + MATCH + 1)

    @torch.no_grad()
    def start(self, targets: Sequence[list[int]], embeddings: Any) -> None:
        """Begin as a model that mostly copies the next token, and knows how common each word is."""
        counts = torch.bincount(
            torch.tensor([t for target in targets for t in target[1:]]), minlength=len(embeddings)
        )
        counts, self.words = (part.to(DEVICE) for part in (counts + 0.1).topk(len(self.words)))
        vectors = embeddings[self.words]
        self.write.weight.copy_(torch.nn.functional.normalize(vectors - vectors.mean(0)) / 2)
        self.write.bias.copy_((counts / counts.sum()).log())
        self.place.weight.zero_()
        distances = torch.full([BEHIND + AHEAD + 1], -4.0)
        distances[:BEHIND], distances[BEHIND], distances[BEHIND + 1] = -6, 0, -2
        self.place.bias.copy_(torch.cat([distances, torch.tensor([0, 2.5, 3, 3])]))

    def forward(self, states: Any, memory: Any, tokens: Any, written: Any, cursor: Any) -> Any:
        """Logits [row, step, word or source token] for the last steps of what is `written`."""
        rows = torch.arange(len(tokens), device=DEVICE)[:, None]
        near = [memory[rows, (cursor + step).clamp(max=tokens.shape[1] - 1)] for step in (0, 1)]
        states = _normal(states)
        states = _normal(torch.nn.functional.gelu(self.mix(torch.cat([states, *near], -1))) + states / 4)

        same, run, match = written[:, :, None] == tokens[:, None], True, 0
        for back in range(MATCH):
            run = run & torch.nn.functional.pad(same, (back + 1, -back - 1, back, 0))[:, : same.shape[1]]
            match = match + run[:, -states.shape[1] :].long()
        distance = torch.arange(tokens.shape[1], device=DEVICE) - cursor[..., None]
        by_distance, by_match = self.place(states).split([BEHIND + AHEAD + 1, MATCH + 1], -1)
        copy = by_distance.gather(-1, distance.clamp(-BEHIND, AHEAD) + BEHIND) + by_match.gather(-1, match)
        keys = self.key(memory)
        copy = copy + self.query(states) @ keys.transpose(1, 2) / keys.shape[-1] ** 0.5
        barred = (tokens < 0) | (torch.arange(tokens.shape[1], device=DEVICE) == 0)
        return torch.cat([self.write(states), copy.masked_fill(barred[:, None], -1e4)], -1)


def _normal(states: Any) -> Any:
    return torch.nn.functional.layer_norm(states, states.shape[-1:])


class Pointing(torch.nn.Module):
    """An EncoderDecoderModel with the head in place of its decoder's own."""

    def __init__(self, network: Any):
        super().__init__()
        self.network, self.head = network, Head(network.config.decoder.hidden_size, WORDS).to(DEVICE)

    @torch.no_grad()
    def start(self, targets: Sequence[list[int]]) -> None:
        """Silence the random cross-attention, so that it does not drown the decoder while it learns."""
        self.head.start(targets, self.network.decoder.get_input_embeddings().weight)
        for name, weight in self.network.named_parameters():
            if "crossattention.output.dense" in name or "crossattention.c_proj" in name:
                weight.zero_()
            elif "ln_f" in name:  # GPT-2's last gains suit its twelfth layer, and blow up a few units
                weight.fill_(name.endswith("weight"))

    def _read(self, batch: Sequence[Source]) -> tuple[dict[str, Any], Any, Any, Any]:
        """What the decoder attends to, the state of each token to copy, those tokens, and each logit's."""
        given, tokens = inputs([source.read for source in batch]), padded([s.tokens for s in batch], -1)
        states = self.network.encoder(**given, use_cache=False).last_hidden_state
        rows = torch.arange(len(batch), device=DEVICE)[:, None]
        memory = _normal(states[rows, padded([source.homes for source in batch])])
        memory = memory + _normal(self.network.decoder.get_input_embeddings()(tokens.clamp(min=0)))
        attended = {"encoder_hidden_states": states, "encoder_attention_mask": given["attention_mask"]}
        return attended, memory / 2, tokens, torch.cat([self.head.words.expand(len(batch), -1), tokens], 1)

    def summed_loss(self, batch: Sequence[Source], targets: list[list[int]]) -> tuple[Any, int]:
        """The loss on each target token that it can write or copy, and their number."""
        attended, memory, tokens, meanings = self._read(batch)
        before = [target[:-1] for target in targets]
        states = self.network.decoder.base_model(**inputs(before), **attended, use_cache=False)
        cursor = padded([cursors(source.tokens, own) for source, own in zip(batch, before, strict=True)])
        logits = self.head(states.last_hidden_state, memory, tokens, padded(before, -2), cursor)
        right = padded([target[1:] for target in targets], -2)[..., None] == meanings[:, None]
        losses = logits.logsumexp(-1) - logits.masked_fill(~right, -1e4).logsumexp(-1)
        return losses[right.any(-1)].sum(), int(right.any(-1).sum())

    @torch.inference_mode()
    def greedy(self, batch: Sequence[Source], limit: int, boldness: float) -> list[list[int]]:
        """The tokens after the start.

        `boldness` comes off the log-probability of copying the next word. A bold model never goes back in its
        source, which would be a way round that word, and a loop.
        """
        attended, memory, tokens, meanings = self.eval()._read(batch)
        cache = transformers.EncoderDecoderCache(transformers.DynamicCache(), transformers.DynamicCache())
        written, cursor = [source.tokens[:1] for source in batch], [1] * len(batch)
        going = set(range(len(batch)))
        while going and max(map(len, written)) < limit:
            last = padded([([-2] * MATCH + own)[-MATCH:] for own in written])
            states = self.network.decoder.base_model(last[:, -1:], **attended, cache=cache, use_cache=True)
            logits = self.head(states.last_hidden_state, memory, tokens, last, padded([[c] for c in cursor]))
            for row in going if boldness else ():
                logits[row, 0, WORDS : WORDS + cursor[row]] = -1e4
            chances = torch.zeros(len(batch), int(meanings.max()) + 1, device=DEVICE)
            chances.scatter_add_(1, meanings.clamp(min=0), logits[:, 0].softmax(-1))
            for row in sorted(going):
                source, own, place = batch[row], written[row], cursor[row]
                is_copying = own[-2:] == source.tokens[max(place - 2, 0) : place]
                if is_copying and place < len(source.tokens) - 2:
                    chances[row, source.tokens[place]] *= math.exp(-boldness * source.push[place])
                own.append(int(chances[row].argmax()))
                cursor[row] = max(advance(source.tokens, place, *own[-2:]), place if boldness else 0)
                if own[-1] == source.tokens[-1]:
                    going.remove(row)
        return [own[1:] for own in written]
