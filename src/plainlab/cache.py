"""Results kept under a key of their data, their settings and the code that makes them."""

import ast
import hashlib
import inspect
import json
import shutil
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from plainlab.progress import note, progress
from plainlab.storage import PACKAGE, home, replacing

LOADED = time.time()
PLUMBING = {f"plainlab.{name}" for name in ("cache", "errors", "progress", "saved", "storage")}


@cache
def _parse(module: str) -> ast.Module | None:
    """A plainlab module's code, less its comments and docstrings."""
    path = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    if not module.startswith("plainlab.") or module in PLUMBING or not path.is_file():
        return None
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:]
    if LOADED < path.stat().st_mtime <= time.time():
        # Edited under a live kernel, which may still run the old code, so its results are for it alone.
        tree.body.append(ast.Expr(ast.Constant(LOADED)))
    return tree


def code_of(function: Callable[..., Any]) -> dict[str, str]:
    """The code of a function's module, and of each plainlab module that it imports, however indirectly."""
    function = getattr(function, "func", function)  # a functools.partial
    if _parse(function.__module__) is None:
        return {function.__name__: inspect.getsource(function)}
    code: dict[str, str] = {}
    pending = [function.__module__]
    while pending:
        module = pending.pop()
        if module not in code and (tree := _parse(module)):
            code[module] = ast.dump(tree)
            for node in ast.walk(tree):
                if isinstance(node, ast.ImportFrom) and node.module:
                    pending += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
                elif isinstance(node, ast.Import):
                    pending += [alias.name for alias in node.names]
    return code


def cached(
    name: str, key: Any, build: Callable[[Path], None], code: Callable[..., Any] | None = None
) -> Path:
    """The folder that `build` fills, made once for each JSON-able key and each version of its code.

    An interrupted `build` is called again on the folder as it left it, so it can resume. Files whose
    names start with a dot are its scratch space, and are removed at the end.
    """
    digest = hashlib.sha256(json.dumps([key, code_of(code or build)], sort_keys=True).encode()).hexdigest()
    folder = home() / "cache" / f"{name}-{digest[:24]}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{folder}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        note(f"Waiting for another run that is making the same {name}.")
        lock.acquire()
    try:
        if not folder.is_dir():
            partial = Path(f"{folder}.partial")
            partial.mkdir(exist_ok=True)
            build(partial)
            for scratch in partial.glob(".*"):
                if scratch.is_dir():
                    shutil.rmtree(scratch)
                else:
                    scratch.unlink()
            partial.rename(folder)
    finally:
        lock.release()
    return folder


def _write_json(path: Path, value: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value))


def cached_json(name: str, key: Any, function: Callable[[], Any]) -> Any:
    """What `function` returns, computed once."""
    folder = cached(name, key, lambda folder: _write_json(folder / "value.json", function()), function)
    return json.loads((folder / "value.json").read_bytes())


def cached_batches(
    name: str, key: Any, batches: Sequence[list[Any]], function: Callable[[list[Any]], list[Any]], label: str
) -> list[Any]:
    """What `function` returns for each batch, joined. An interrupted call resumes after its last batch."""

    def build(folder: Path) -> None:
        missing = [index for index in range(len(batches)) if not (folder / f"{index}.json").exists()]
        for index in progress(label, missing):
            _write_json(folder / f"{index}.json", function(batches[index]))

    folder = cached(name, [key, batches], build, function)
    files = (folder / f"{index}.json" for index in range(len(batches)))
    return [result for file in files for result in json.loads(file.read_bytes())]
