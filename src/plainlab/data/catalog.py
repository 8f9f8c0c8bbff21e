"""The open data sets: pinned by commit, checked by hash, downloaded on first use."""

import hashlib
import os
import shutil
import tomllib
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from plainlab.errors import PlainlabError, unknown
from plainlab.storage import home, replacing, sha256

ORIGIN = "https://raw.githubusercontent.com"

# The version of each file and model that this process has read, for run.json.
used: dict[str, str] = {}


@cache
def datasets() -> dict[str, dict[str, Any]]:
    """Each data set's description, credit, licence, size and files (path to hash)."""
    return tomllib.loads(Path(__file__).with_name("catalog.toml").read_text(encoding="utf-8"))


def paths(dataset: str, pattern: str = "*") -> list[str]:
    """The catalog's paths in a data set that end in a glob pattern."""
    if dataset not in datasets():
        raise unknown("data set", dataset, datasets())
    return [path for path in datasets()[dataset]["files"] if PurePosixPath(path).match(pattern)]


def local(path: str) -> Path:
    """Where a file lies once downloaded. The downloads folder is laid out as a mirror."""
    return home() / "downloads" / path


def files(dataset: str, pattern: str = "*") -> list[Path]:
    """The files of a data set that end in a glob pattern, downloaded if need be, and checked."""
    return [_fetch(dataset, path) for path in paths(dataset, pattern)]


def file(dataset: str, pattern: str) -> Path:
    """The one file of a data set that ends in a glob pattern."""
    (found,) = files(dataset, pattern)
    return found


def _is_whole(path: Path, expected: str) -> bool:
    kind, _, digest = expected.partition(":")
    if kind == "git":  # files that we know only by their blob id
        content = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == digest
    return sha256(path) == digest


def _fetch(dataset: str, path: str) -> Path:
    expected, target = datasets()[dataset]["files"][path], local(path)
    if not (target.is_file() and _is_whole(target, expected)):
        origin = os.environ.get("PLAINLAB_MIRROR") or ORIGIN
        # A mirror's URL may hold a login, so messages name the setting and not its value.
        where = ORIGIN if origin == ORIGIN else "PLAINLAB_MIRROR"
        with replacing(target) as draft:
            if failure := _download(origin, path, draft):
                raise PlainlabError(
                    f"Could not get {path} of the data set {dataset!r} from {where}: {failure}. Check the "
                    "network, or set PLAINLAB_MIRROR to a folder or URL that holds that path."
                )
            if not _is_whole(draft, expected):
                raise PlainlabError(
                    f"{path} from {where} does not have the catalog's checksum, so it was not kept. "
                    "Try again, or set PLAINLAB_MIRROR to a whole copy."
                )
    used[f"{dataset}/{'/'.join(path.split('/')[-2:])}"] = expected
    return target


def _download(origin: str, path: str, target: Path) -> str | None:
    """Copy one file from a folder or a server. Returns why that failed, if it did."""
    try:
        if origin.startswith(("http://", "https://")):
            import pooch

            pooch.HTTPDownloader(timeout=60, chunk_size=1 << 16)(f"{origin.rstrip('/')}/{path}", target, None)
        else:
            shutil.copyfile(Path(origin).expanduser() / path, target)
    except OSError as error:
        response = getattr(error, "response", None)
        if response is not None:
            return f"HTTP {response.status_code}"
        return error.strerror or type(error).__name__
    return None
