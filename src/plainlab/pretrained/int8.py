"""Writing a model in CTranslate2's format, with its weights as 8-bit integers."""

from pathlib import Path
from typing import Any

import ctranslate2


def write(network: Any, name: str, folder: Path) -> None:
    """`name` is the hub name or the folder that has the network's tokeniser."""
    converter = ctranslate2.converters.TransformersConverter(name)
    converter.load_model = lambda *_, **__: network  # its own loader would also read pickles
    converter.convert(str(folder), quantization="int8", force=True)
