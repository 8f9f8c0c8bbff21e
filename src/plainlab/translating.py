"""`plainlab.translate`. Keras runs in a process of its own, so the caller is free to load PyTorch.

The worker is a fresh interpreter, not a `multiprocessing` child, which would run the caller's script again.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from plainlab.errors import PlainlabError


def translate(
    texts: Iterable[str], model: str | os.PathLike[str], language: str | None = None, beam: int | None = None
) -> list[str]:
    """One translation for each text. A blank text has a blank one, and a long text is done in pieces.

    `model` is a folder under the models/ of a run of notebook 06. `language` is the one to write, if the
    model knows several. `beam` takes the place of the model's own; 1 is greedy. Each call spends some seconds
    on starting TensorFlow, so pass all texts at once.
    """
    if isinstance(texts, str | bytes | dict) or not isinstance(texts, Iterable) or hasattr(texts, "columns"):
        raise PlainlabError(f"Pass a list of texts or a column of them, not a {type(texts).__name__}.")
    texts = list(texts)
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise PlainlabError(f'Text {number} is {text!r:.40}, not a string. Write "" for a missing text.')
    if not isinstance(model, str | os.PathLike):
        raise PlainlabError(f"Give the model's folder as `model`, not a {type(model).__name__}.")
    request = {"texts": texts, "model": os.path.expanduser(model), "language": language, "beam": beam}
    with tempfile.TemporaryDirectory() as folder:
        reply = Path(folder, "reply.json")
        done = subprocess.run(
            [sys.executable, "-P", "-m", "plainlab.seq2seq.worker", reply],
            input=json.dumps(request, default=int).encode(),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
        )
        if done.returncode:
            printed = done.stderr.decode(errors="replace")[-2000:]
            raise RuntimeError(f"The process that translates ended with status {done.returncode}:\n{printed}")
        result = json.loads(reply.read_bytes())
    if "error" in result:
        raise PlainlabError(result["error"])
    return result["outputs"]
