"""Where plainlab keeps files, and how it writes them so that a crash leaves no half of one."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent


def home() -> Path:
    """The folder for downloads and the cache: PLAINLAB_HOME, or else the user's cache folder."""
    return Path(os.environ.get("PLAINLAB_HOME") or user_cache_path("plainlab")).expanduser().absolute()


def bundled(name: str) -> Path:
    """A folder that ships with plainlab, such as "notebooks": inside the wheel, or in the checkout."""
    in_wheel = PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else PACKAGE.parents[1]) / name


def sha256(path: Path) -> str:
    """The checksum of a file, or of a folder's files with their names."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = "".join(f"{file.relative_to(path).as_posix()} {sha256(file)}\n" for file in files)
        return hashlib.sha256(listing.encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def link_or_copy(source: str, target: str) -> None:
    """Weights are shared with the cache where they can be, so that a second copy takes no more disk."""
    Path(target).unlink(missing_ok=True)
    if not source.endswith(".json"):
        with suppress(OSError):
            return os.link(source, target)
    shutil.copyfile(source, target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name}")  # process ids repeat across machines
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
