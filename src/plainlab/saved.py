"""The description that every saved model carries beside its weights."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from plainlab.errors import PlainlabError

FORMAT = 1


def describe(folder: Path, kind: str, history: list[dict[str, float]], **details: Any) -> None:
    """Write model.json, which says what the folder holds and how it was trained."""
    description = {"format": FORMAT, "kind": kind, **details, "history": history}
    (folder / "model.json").write_text(json.dumps(description), encoding="utf-8")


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
        raise PlainlabError(f"{folder} holds a model of the kind {kind}; this needs {' or '.join(kinds)}.")
    return found | {"history": pd.DataFrame(found["history"])}
