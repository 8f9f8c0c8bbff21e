"""A job: one notebook with checked parameters, which any process that sees the same files can run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plainlab.runs import notebooks, parameters
from plainlab.runs.folder import check_target


@dataclass(frozen=True)
class Job:
    name: str  # for messages
    notebook: Path
    values: dict[str, Any]  # the parameters that were given, as literals
    folder: Path  # where the run goes
    caller: Path  # the folder that every path here is relative to


def prepare(notebook: Path, values: Mapping[str, Any], name: str | None = None) -> Job:
    """Check all that can be checked before a kernel starts."""
    types, defaults = notebooks.declared(notebook)
    settings = parameters.check({**defaults, **values}, types)
    folder = parameters.out_folder(settings) / notebook.stem
    check_target(folder)
    given = parameters.plain({parameter: settings[parameter] for parameter in values})
    return Job(name or notebook.stem, notebook, given, folder, Path.cwd())
