"""Run folders: drafted apart, made the latest only when complete, and never overwritten."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from plainlab.errors import PlainlabError

FORMAT = 1
DRAFT_VARIABLE = "PLAINLAB_DRAFT"  # how `plainlab run` hands its draft to the notebook


@contextmanager
def drafting(latest: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes `latest` if the block ends well.

    The run that was there moves to earlier/<notebook>/ beside it.
    """
    check_target(latest)
    drafts = latest.parent / ".drafts"
    drafts.mkdir(parents=True, exist_ok=True)
    draft = drafts / f"draft-{uuid.uuid4().hex}"
    alive, moving = FileLock(f"{draft}.lock"), FileLock(drafts / "moving")
    with moving:
        _remove_abandoned(drafts)
        alive.acquire()
    try:
        draft.mkdir()
        yield draft
        with moving:
            if latest.exists():
                stamp = datetime.fromtimestamp(latest.stat().st_mtime, UTC).strftime("%Y%m%d-%H%M%S")
                earlier = latest.parent / "earlier" / latest.name / f"{stamp}-{draft.name[-6:]}"
                earlier.parent.mkdir(parents=True, exist_ok=True)
                latest.rename(earlier)
            draft.rename(latest)
    finally:
        alive.release()
        with moving:
            _remove_abandoned(drafts)


def _remove_abandoned(drafts: Path) -> None:
    """A draft whose lock is free has no process left to finish it."""
    for draft in {path.with_suffix("") for path in drafts.glob("draft-*")}:
        lock = draft.with_suffix(".lock")
        with suppress(Timeout):
            with FileLock(lock, blocking=False):
                shutil.rmtree(draft, ignore_errors=True)
            lock.unlink(missing_ok=True)


def check_target(latest: Path) -> None:
    """Refuse a place where a run would push aside something other than a run."""
    refuse_published(latest)
    try:
        names = [path.name for path in latest.iterdir()]  # one look, as another run may be moving it
    except FileNotFoundError:
        return
    except NotADirectoryError:
        raise PlainlabError(f"A file is in the way of the folder {latest}. Choose another `out`.") from None
    if names and "run.json" not in names:
        raise PlainlabError(f"{latest} holds files that are not a run. Move them, or choose another `out`.")


def refuse_published(out: Path) -> None:
    """Only `plainlab publish` writes to a project's figures/."""
    out = out.resolve()
    if any(
        place.name == "figures" and (place.parent / "notebooks").is_dir() for place in (out, *out.parents)
    ):
        raise PlainlabError(f"{out} is for published results. Choose another `out`, then `plainlab publish`.")


def read_record(folder: Path) -> dict[str, Any]:
    """A complete run's run.json."""
    if not (folder / "run.json").is_file():
        raise PlainlabError(f"There is no complete run in {folder}. Make one with `plainlab run`.")
    record = json.loads((folder / "run.json").read_bytes())
    if record["format"] > FORMAT:
        raise PlainlabError(f"{folder} was written by a later plainlab (format {record['format']}). Upgrade.")
    return record
