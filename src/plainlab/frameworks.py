"""Preparing a process for a deep-learning framework."""

import ctypes
import platform
import sys

from plainlab.errors import PlainlabError


def refuse_beside(other: str) -> None:
    """One framework per process: TensorFlow and a CUDA build of PyTorch can crash each other."""
    if other in sys.modules:
        raise PlainlabError(
            f"{other} is loaded in this process, and TensorFlow and PyTorch can crash each other. "
            "Restart the kernel, and give each notebook a kernel of its own."
        )


def reuse_freed_memory() -> None:
    """Have glibc keep freed blocks. Faulting in fresh pages for each batch's logits is slow."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max, arena_max = -1, -4, -8  # from malloc.h
        for option, value in [(trim_threshold, 2**31 - 1), (mmap_max, 0), (arena_max, 1)]:
            ctypes.CDLL(None).mallopt(option, value)
