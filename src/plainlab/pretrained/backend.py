"""PyTorch and transformers, quiet, with models loaded in ways that run no code. Import both from here."""

import os
from pathlib import Path
from typing import Any

from plainlab.data.catalog import used
from plainlab.errors import PlainlabError
from plainlab.frameworks import refuse_beside, reuse_freed_memory
from plainlab.storage import sha256

refuse_beside("tensorflow")
reuse_freed_memory()
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
# Threads that spin while they wait make a run several times slower as soon as another program needs a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

import torch  # noqa: E402
import transformers  # noqa: E402
from safetensors import SafetensorError  # noqa: E402

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

__all__ = ["DEVICE", "identity", "pretrained", "torch", "transformers"]


def pretrained(kind: Any, name: str | Path, **options: Any) -> Any:
    """`kind.from_pretrained`, by hub name or folder, without the model's own code.

    Weights must be safetensors. With `use_safetensors=None`, PyTorch may also read a .bin, for tensors only.
    """
    if "Model" in kind.__name__:
        options.setdefault("use_safetensors", True)
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError, SafetensorError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise PlainlabError(
            f"Could not load the model {name}: {reason}. Check its name and the network, or name a folder "
            "that holds it with safetensors weights."
        ) from None


def identity(name: str | Path) -> str:
    """What tells one version of a model from another: a folder's checksum, or a hub model's commit."""
    if Path(name).is_dir():
        version = f"sha256:{sha256(Path(name))}"
    else:
        pretrained(transformers.AutoConfig, name)
        config = transformers.utils.cached_file(name, "config.json", local_files_only=True)
        version = f"commit:{Path(config).parent.name}"
    used[str(name)] = version
    return version
