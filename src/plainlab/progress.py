"""Progress bars with the time left, which leave nothing behind in a saved notebook."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

LOG_SECONDS = 20


class _Lines(tqdm):
    """A line now and then, for the log of a headless run."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:
            print(self, file=sys.stderr, flush=True)


def progress(description: str, items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    """A bar over `items`, or over `total` steps to `update` by hand. Quick work shows none."""
    if os.environ.get("PLAINLAB_HEADLESS"):
        bar_format = "{desc}: {n_fmt}/{total_fmt}, {elapsed} gone, {remaining} left"
        return _Lines(
            items, description, leave=False, delay=5, mininterval=LOG_SECONDS, maxinterval=2 * LOG_SECONDS,
            miniters=1, bar_format=bar_format, **options,
        )  # fmt: skip
    from tqdm.auto import tqdm as widget_or_text

    return widget_or_text(items, description, leave=False, delay=1, **options)


def note(message: str) -> None:
    """Tell the person who is waiting, in the notebook or in a headless run's log."""
    in_page = "ipykernel" in sys.modules and not os.environ.get("PLAINLAB_HEADLESS")
    print(message, file=sys.stdout if in_page else sys.stderr, flush=True)  # a page shows stderr as a warning


def estimate(weights: float, tokens: float, gigaflops: float = 40) -> None:
    """Say how long it should take to pass so many tokens through so many weights, at laptop speed.

    Count a token that is trained on three times, for the backward pass.
    """
    minutes = 2 * weights * tokens / (gigaflops * 1e9) / 60
    about = "under a minute" if minutes < 1 else f"roughly {minutes:.0f} min"
    note(f"Expect {about} on two CPU cores, and less for work that is in the cache.")
