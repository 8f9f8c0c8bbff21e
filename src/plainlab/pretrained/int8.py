"""Writing a model in CTranslate2's format, with its weights as 8-bit integers, and loading it."""

from pathlib import Path
from typing import Any

import ctranslate2

from plainlab.pretrained.backend import torch


def write(network: Any, name: str, folder: Path) -> None:
    """`name` is the hub name or the folder that has the network's tokeniser."""
    converter = ctranslate2.converters.TransformersConverter(name)
    converter.load_model = lambda *_, **__: network  # its own loader would also read pickles
    converter.convert(str(folder), quantization="int8", force=True)


def load(kind: Any, folder: Path) -> Any:
    """An engine that gives each core a batch, which is faster than all the cores on one batch."""
    threads = torch.get_num_threads()
    engine = kind(str(folder), inter_threads=threads, intra_threads=1)
    torch.set_num_threads(threads)  # the two share OpenMP, which the engine has just set to one thread
    return engine
