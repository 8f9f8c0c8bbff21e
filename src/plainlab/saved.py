"""The description that every saved model carries beside its weights."""

import json
import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from plainlab.errors import PlainlabError
from plainlab.storage import link_or_copy

FORMAT = 3  # the latest that can be read
TAGGER, TRANSLATOR, PAIRING = "keras-tagger", "keras-encoder-decoder", "transformers-encoder-decoder"
SPOTTER, SIMPLIFIER = "transformers-term-tagger", "keras-simplifier"
CONTROLLED, ADAPTER = "transformers-controlled-simplifier", "peft-adapter"
RATER = "plain-rater"
NOTEBOOKS = {SPOTTER: "02", TAGGER: "03", SIMPLIFIER: "03", PAIRING: "04", TRANSLATOR: "06", CONTROLLED: "08"}
NOTEBOOKS |= {ADAPTER: "05", RATER: "07"}


def describe(folder: Path, kind: str, history: list[dict[str, float]], **details: Any) -> None:
    """Write model.json, which says what the folder holds and how it was trained. Call this last.

    A model that a reader of format 1 cannot open gives its `format` among the details.
    """
    files = (
        path
        for path in folder.rglob("*")
        if path.is_file() and path.name[0] != "." and path.name != "model.json"
    )
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    description = {"format": 1, "kind": kind, "bytes": sizes, **details, "history": history}
    (folder / "model.json").write_text(json.dumps(description), encoding="utf-8")


def copy(source: Path, folder: Path, **changes: Any) -> None:
    """Put a saved model in a folder, beside any files that are there, with changes to its description."""
    ignore = shutil.ignore_patterns("model.json")
    shutil.copytree(source, folder, ignore=ignore, copy_function=link_or_copy, dirs_exist_ok=True)
    found = json.loads((source / "model.json").read_bytes())
    del found["bytes"]
    describe(folder, **found | changes)


def description(folder: Path, *kinds: str) -> dict[str, Any]:
    """A saved model's model.json, with its history as a table. The model must be of one of these kinds."""
    try:
        found = json.loads((folder / "model.json").read_bytes())
        version, kind = found["format"], found["kind"]
    except (OSError, ValueError, KeyError, TypeError):
        raise PlainlabError(
            f"{folder} is not a saved plainlab model. Name one of the folders under a run's models/."
        ) from None
    if version > FORMAT:
        raise PlainlabError(f"{folder} was saved by a later plainlab (format {version}). Upgrade plainlab.")
    if kind not in kinds:
        raise PlainlabError(f"{folder} is a model of notebook {NOTEBOOKS.get(kind, kind)}. Run it there.")
    for name, size in found["bytes"].items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            raise PlainlabError(f"{folder / name} is missing or damaged. Copy the model's folder again.")
    return found | {"history": pd.DataFrame(found["history"])}
