"""A causal model that reads many rows of tokens, and then goes on one token at a time.

The start that the rows share is read once, the rest in groups of like length, and a step copies no memory.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from plainlab.batches import batched, pad
from plainlab.pretrained.backend import DEVICE, torch, transformers

GROUP = 12  # rows read together: enough to fill the cores, few enough to need little padding
FEW = 320
Rows = Sequence[Sequence[int]]
Start = list[tuple[Any, Any]]  # each layer's keys and values


class _Linear(torch.nn.Linear):
    """With few rows, the weights go on the left of the product, where BLAS takes up to half the time."""

    def forward(self, states: Any) -> Any:
        rows = states.reshape(-1, self.in_features)
        if len(rows) > FEW or self.bias is not None:
            return super().forward(states)
        return (self.weight @ rows.T).T.contiguous().view(*states.shape[:-1], -1)


def prepared(network: Any) -> Any:
    """The network on its device, ready to write."""
    for module in network.modules():
        if DEVICE == "cpu" and type(module) is torch.nn.Linear:
            module.__class__ = _Linear
    return network.to(DEVICE).eval()


def _forward(network: Any, cache: Any, tokens: Any, mask: Any, keep: int = 1) -> Any:
    positions = (mask.cumsum(1)[:, -tokens.shape[1] :] - 1).clamp(min=0)
    step = {"attention_mask": mask, "position_ids": positions, "logits_to_keep": keep}
    return network(tokens.clamp(min=0), cache=cache, **step).logits


def shared_start(network: Any, rows: Rows, keep: int = 1) -> Start:
    """The memory of the tokens that all rows start with, short of any row's last `keep`."""
    columns = zip(*(row[:-keep] for row in rows), strict=False)
    tokens = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    if not tokens:
        return []
    cache = transformers.DynamicCache()
    network(torch.tensor([tokens], device=DEVICE), cache=cache, logits_to_keep=1)
    return [(layer.keys, layer.values) for layer in cache.layers]


def read(network: Any, start: Start, rows: Rows, keep: int = 1) -> tuple[Any, Any, Any]:
    """The logits after each row's last `keep` tokens, the memory of all its tokens, and its mask."""
    cache, shared = transformers.DynamicCache(), start[0][0].shape[2] if start else 0
    for number, layer in enumerate(start):
        cache.update(*(part.expand(len(rows), -1, -1, -1) for part in layer), number)
    tokens = torch.from_numpy(pad([row[shared:][::-1] for row in rows], -1)).flip(1).to(DEVICE)
    mask = torch.nn.functional.pad((tokens >= 0).long(), (shared, 0), value=1)
    return _forward(network, cache, tokens, mask, keep), cache, mask


class _Layer(transformers.DynamicLayer):
    """Keys and values with room to grow. The stock layer copies them all at every step."""

    def __init__(self, like: Any, rows: int, length: int, room: int) -> None:
        super().__init__()
        parts = like.keys, like.values
        self.stores = [part.new_empty(rows, part.shape[1], length + room, part.shape[3]) for part in parts]
        self.device, self.is_initialized = like.keys.device, True
        self._show(rows, length)

    def _show(self, rows: int, length: int) -> None:
        self.keys, self.values = (store[:rows, :, :length] for store in self.stores)

    def fill(self, places: Any, layer: Any, rows: Any) -> None:
        for own, part in (self.keys, layer.keys), (self.values, layer.values):
            own[places] = torch.nn.functional.pad(part[rows], (0, 0, own.shape[2] - part.shape[2], 0))

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        self._show(len(keys), self.keys.shape[2] + 1)
        self.keys[:, :, -1:], self.values[:, :, -1:] = keys, values
        return self.keys, self.values


class Reading:
    """`logits` are each row's for its next token, of which it has room for so many."""

    def __init__(self, network: Any, rows: Rows, room: int) -> None:
        self.network, self.cache = network, transformers.DynamicCache()
        start, length = shared_start(network, rows), max(map(len, rows))
        self.mask = torch.zeros(len(rows), length, dtype=torch.long, device=DEVICE)
        for group in batched(sorted(set(map(tuple, rows)), key=lambda row: (len(row), row)), GROUP):
            logits, cache, mask = read(network, start, group)
            if not self.cache.layers:
                self.cache.layers = [_Layer(layer, len(rows), length, room) for layer in cache.layers]
                self.logits = logits.new_empty(len(rows), logits.shape[-1])
            places = [place for place, row in enumerate(rows) if tuple(row) in group]
            own = [group.index(tuple(rows[place])) for place in places]
            self.logits[places], self.mask[places, -mask.shape[1] :] = logits[own, -1], mask[own]
            for layer, found in zip(self.cache.layers, cache.layers, strict=True):
                layer.fill(places, found, own)

    def step(self, rows: list[int], tokens: list[int]) -> None:
        """Go on with these rows, each after its token. Only a row that changes its place is copied."""
        if moved := [place for place, row in enumerate(rows) if place != row]:
            for layer in self.cache.layers:
                layer.fill(moved, layer, [rows[place] for place in moved])
        self.mask = torch.nn.functional.pad(self.mask[rows], (0, 1), value=1)
        following = torch.tensor(tokens, device=DEVICE)[:, None]
        self.logits = _forward(self.network, self.cache, following, self.mask)[:, -1]


def in_place(rows: list[int]) -> list[int]:
    """Distinct rows in the order that moves the fewest."""
    kept, late = set(rows), [row for row in rows if row >= len(rows)]
    return [place if place in kept else late.pop() for place in range(len(rows))]
