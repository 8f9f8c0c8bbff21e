"""Finding the numbered notebooks, and copying them out."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from plainlab.errors import PlainlabError, unknown
from plainlab.runs import parameters
from plainlab.storage import bundled, replacing

PATTERN = "[0-9][0-9]_*.ipynb"


def find(names: Sequence[str]) -> list[Path]:
    """Notebooks by number, name or path; all of them for no name.

    They come from ./notebooks, where a clone and `plainlab init` have them, or else from the package.
    """
    every = sorted(Path("notebooks").glob(PATTERN)) or sorted(bundled("notebooks").glob(PATTERN))

    def one(name: str) -> Path:
        if name.endswith(".ipynb") and Path(name).is_file():
            return Path(name)
        for notebook in every:
            if name.zfill(2) in (notebook.name[:2], notebook.stem, notebook.name):
                return notebook
        raise unknown("notebook", name, (notebook.stem for notebook in every))

    return list(dict.fromkeys(map(one, names))) or every


def _cells(notebook: Path) -> list[tuple[str, str, list[str]]]:
    """Each cell's type, source and tags. Read as plain JSON, as nbformat is slow to import."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        return [
            (cell["cell_type"], "".join(cell["source"]), cell["metadata"].get("tags", [])) for cell in cells
        ]
    except (ValueError, KeyError, TypeError):
        raise PlainlabError(f"{notebook} is not a notebook. Restore it, or copy it again.") from None


def code(notebook: Path) -> list[str]:
    """The source of a notebook's code cells."""
    return [source for kind, source, _ in _cells(notebook) if kind == "code"]


def declared(notebook: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The types and the defaults of a notebook's parameters."""
    for _, source, tags in _cells(notebook):
        if "parameters" in tags:
            try:
                return parameters.declared(source)
            except PlainlabError as error:
                raise PlainlabError(f"{notebook}: {error}") from None
    raise PlainlabError(f"{notebook} has no cell tagged `parameters`.")


def share_out(values: Mapping[str, Any], notebooks: Sequence[Path]) -> dict[Path, dict[str, Any]]:
    """Each notebook's share of the values, checked. A name that none of them declares is refused."""
    types = {notebook: declared(notebook)[0] for notebook in notebooks}
    known = {name: None for names in types.values() for name in names}
    for name in values:
        if name not in known:
            raise unknown("parameter", name, known)
    return {
        notebook: parameters.check({name: values[name] for name in values if name in own}, own)
        for notebook, own in types.items()
    }


def init(folder: Path) -> list[Path]:
    """Copy the notebooks to <folder>/notebooks. A copy that is there already is left as it is."""
    target = folder / "notebooks"
    target.mkdir(parents=True, exist_ok=True)
    missing = [
        path for path in sorted(bundled("notebooks").glob(PATTERN)) if not (target / path.name).exists()
    ]
    for path in missing:
        with replacing(target / path.name) as draft:
            shutil.copyfile(path, draft)
    return [target / path.name for path in missing]
