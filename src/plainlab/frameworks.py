"""One deep-learning framework per process: TensorFlow and a CUDA build of PyTorch can crash each other."""

import sys

from plainlab.errors import PlainlabError


def refuse_beside(other: str) -> None:
    """Raise a clear error, in place of a possible segmentation fault, if `other` is loaded."""
    if other in sys.modules:
        raise PlainlabError(
            f"{other} is loaded in this process, and TensorFlow and PyTorch can crash each other. "
            "Restart the kernel, and give each notebook a kernel of its own."
        )
