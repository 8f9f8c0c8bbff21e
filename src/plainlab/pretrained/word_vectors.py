"""A vector for each word in its context, from the lower layers of a frozen pretrained encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from safetensors.numpy import load_file, save_file

from plainlab.batches import batched
from plainlab.cache import cached
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers
from plainlab.progress import progress
from plainlab.storage import replacing
from plainlab.terms.words import words

BATCH = 32
WINDOW = 256  # tokens that an encoder reads at once


class Encoder(NamedTuple):
    """A word's vector joins, for each band of layers, the mean over those layers and the word's tokens."""

    name: str  # on the hub, or a folder
    bands: Sequence[Sequence[int]]  # the first and the last layer of each


def load(encoder: Encoder) -> tuple[Any, Any]:
    """The tokeniser, and the network up to the last layer that is read."""
    depth = max(last for _, last in encoder.bands)
    network = pretrained(
        transformers.AutoModel, encoder.name, num_hidden_layers=depth, add_pooling_layer=False
    )
    return pretrained(transformers.AutoTokenizer, encoder.name), network.to(DEVICE)


@torch.no_grad()
def encode(encoder: Encoder, tokenizer: Any, network: Any, texts: list[str]) -> list[Any]:
    """A [word, feature] table for each text, in half precision."""
    tokens = tokenizer(
        texts, padding=True, truncation=True, max_length=WINDOW, return_overflowing_tokens=True,
        return_offsets_mapping=True, return_tensors="pt",
    )  # fmt: skip
    windows = []
    for ids, mask in zip(
        tokens["input_ids"].split(BATCH), tokens["attention_mask"].split(BATCH), strict=True
    ):
        layers = network(ids.to(DEVICE), mask.to(DEVICE), output_hidden_states=True).hidden_states
        bands = [torch.stack(layers[first : last + 1]).mean(0) for first, last in encoder.bands]
        windows.append(torch.cat(bands, -1).cpu())
    states, tables = torch.cat(windows), []
    for place, text in enumerate(texts):
        own = tokens["overflow_to_sample_mapping"] == place
        starts, ends = tokens["offset_mapping"][own].flatten(0, 1).T
        spans = torch.tensor(words(text))
        overlap = ((starts < spans[:, 1:]) & (ends > spans[:, :1])).float()
        tables.append(
            (overlap @ states[own].flatten(0, 1) / overlap.sum(1, keepdim=True).clamp(min=1)).half()
        )
    return tables


def stored(encoder: Encoder, texts: list[str]) -> Path:
    """The folder of these texts' vectors, computed once. An interrupted call resumes after its last batch."""

    def make(folder: Path) -> None:
        parts = load(encoder)
        batches = batched(sorted(range(len(texts)), key=lambda place: len(texts[place])), BATCH)
        missing = [batch for batch in batches if not (folder / f"{batch[0]}.safetensors").exists()]
        for batch in progress(f"Reading with {encoder.name}", missing):
            tables = encode(encoder, *parts, [texts[place] for place in batch])
            with replacing(folder / f"{batch[0]}.safetensors") as draft:
                save_file({str(place): t.numpy() for place, t in zip(batch, tables, strict=True)}, draft)

    return cached("word-vectors", [identity(encoder.name), encoder.bands, texts], make)


def read(folder: Path) -> list[Any]:
    """The tables that `stored` left, in the order of its texts."""
    tables = {name: table for file in folder.iterdir() for name, table in load_file(file).items()}
    return [torch.from_numpy(tables[str(place)]) for place in range(len(tables))]
