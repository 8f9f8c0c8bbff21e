"""Calling a function in a fresh interpreter, to keep TensorFlow and PyTorch apart.

The worker is no `multiprocessing` child, which would run the caller's script again.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from plainlab.errors import PlainlabError


def call(module: str, function: str, **arguments: Any) -> Any:
    """What the function returns. That and its arguments must fit in JSON."""
    with tempfile.TemporaryDirectory() as folder:
        reply = Path(folder, "reply.json")
        done = subprocess.run(
            [
                sys.executable,
                "-P",
                "-c",
                "from plainlab.worker import serve; serve()",
                module,
                function,
                reply,
            ],
            input=json.dumps(arguments, default=int).encode(),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
        )
        if done.returncode:
            printed = done.stderr.decode(errors="replace")[-2000:]
            raise RuntimeError(
                f"The process that runs the model ended with status {done.returncode}:\n{printed}"
            )
        result = json.loads(reply.read_bytes())
    if "error" in result:
        raise PlainlabError(result["error"])
    return result["value"]


def serve() -> None:
    module, function, reply = sys.argv[1:]
    try:
        result = {"value": getattr(importlib.import_module(module), function)(**json.load(sys.stdin.buffer))}
    except PlainlabError as error:
        result = {"error": str(error)}
    Path(reply).write_text(json.dumps(result))
