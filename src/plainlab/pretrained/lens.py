"""LENS (Maddela et al. 2023) from a checkpoint of the `lens-metric` package, without that package."""

from collections import OrderedDict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import yaml
from scipy.special import ndtr

from plainlab.batches import batched
from plainlab.data.catalog import used
from plainlab.errors import PlainlabError
from plainlab.pretrained.backend import DEVICE, pretrained, torch, transformers
from plainlab.pretrained.comparing import Case, Metric, texts_of
from plainlab.storage import sha256

PUBLISHED = "davidheineman/lens"
KIND = "regression_metric_multi_ref"
DEFAULTS = {"pool": "avg", "layer": "mix", "hidden_sizes": [2304, 768], "activations": "Tanh"}
# Saved beside the weights, and not used in scoring.
SPARE = (
    "dropout_mask",
    "dropout_fill",
    "position_ids",
    "token_type_ids",
    "pooler.dense.weight",
    "pooler.dense.bias",
)


class Network(torch.nn.Module):
    """Its parts have the names that they have in the checkpoint."""

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.settings = settings
        config = pretrained(transformers.AutoConfig, settings["pretrained_model"])
        model = transformers.AutoModel.from_config(config, add_pooling_layer=False)
        self.encoder = torch.nn.ModuleDict({"model": model})
        if settings["layer"] == "mix":
            shares = torch.nn.ParameterList(torch.zeros(1) for _ in range(config.num_hidden_layers + 1))
            self.layerwise_attention = torch.nn.ModuleDict({"scalar_parameters": shares})
            self.layerwise_attention.gamma = torch.nn.Parameter(torch.ones(1))
        sizes, head = [7 * config.hidden_size, *settings["hidden_sizes"]], []
        for before, after in pairwise(sizes):
            head += [torch.nn.Linear(before, after), _activation(settings["activations"]), torch.nn.Dropout()]
        head += [torch.nn.Linear(sizes[-1], 1), _activation(settings.get("final_activation") or "Identity")]
        self.estimator = torch.nn.ModuleDict({"ff": torch.nn.Sequential(*head)})

    def embed(self, batch: Any) -> Any:
        """A vector for each text."""
        layers = self.encoder["model"](**batch, output_hidden_states=True).hidden_states
        vectors = []
        for states, length in zip(torch.stack(layers, 1), batch["attention_mask"].sum(1), strict=True):
            states = states[:, :length]
            if self.settings["layer"] != "mix":
                tokens = states[self.settings["layer"]]
            else:
                if self.settings["normalise"]:
                    states = torch.nn.functional.layer_norm(states, states.shape[1:], eps=1e-12)
                mix = self.layerwise_attention
                shares = torch.cat(list(mix["scalar_parameters"])).softmax(0)
                tokens = mix.gamma * torch.tensordot(shares, states, 1)
            vectors.append(
                {"avg": tokens.mean(0), "max": tokens.amax(0), "cls": tokens[0]}[self.settings["pool"]]
            )
        return vectors

    def forward(self, source: Any, outputs: Any, references: Any) -> Any:
        s, h, r = torch.broadcast_tensors(source, outputs[:, None], references)
        features = torch.cat([s, h, r, h * r, (h - r).abs(), h * s, (h - s).abs()], -1)
        return self.estimator["ff"](features)[..., 0]


def _activation(name: str) -> Any:
    return getattr(torch.nn, name.title())()


@dataclass(frozen=True, eq=False)
class Lens(Metric):
    network: Network
    tokenizer: Any
    rescale: bool

    @torch.inference_mode()
    def compare(self, cases: list[Case]) -> list[list[list[float]]]:
        most = self.network.encoder["model"].config.max_position_embeddings - 4
        options = {"padding": True, "truncation": True, "max_length": most, "split_special_tokens": True}
        vectors: dict[str, Any] = {}
        for texts in batched(texts_of(cases), 16):
            batch = self.tokenizer([text.lower() for text in texts], return_tensors="pt", **options)
            vectors |= zip(texts, self.network.embed(batch.to(DEVICE)), strict=True)

        def table(source: str, *sides: list[str]) -> list[list[float]]:
            stacks = (torch.stack([vectors[text] for text in side]) for side in sides)
            scores = self.network(vectors[source], *stacks).double().cpu().numpy()
            return (100 * (ndtr(scores) if self.rescale else scores)).tolist()

        return [table(*case) for case in cases]


def _file(name: str, file: str) -> Path:
    try:
        return Path(transformers.utils.cached_file(name, file))
    except (OSError, ValueError, TypeError):
        raise PlainlabError(
            f"Could not get {file} of {name}. Check the network, or name a folder that holds LENS's "
            "hparams.yaml and checkpoints/model.ckpt."
        ) from None


def _settings(path: Path) -> dict[str, Any]:
    try:
        settings = DEFAULTS | yaml.safe_load(path.read_bytes())
    except (yaml.YAMLError, TypeError):
        raise PlainlabError(f"{path} is not a plain YAML table of settings. Copy it again.") from None
    if settings.get("class_identifier") != KIND or "pretrained_model" not in settings:
        raise PlainlabError(f"{path} is not of LENS, which has a pretrained_model and the class {KIND}.")
    if settings["pool"] not in ("avg", "max", "cls"):
        raise PlainlabError(f"{path} pools by {settings['pool']!r}. Only avg, max and cls are supported.")
    return settings


def _weights(path: Path) -> dict[str, Any]:
    """The checkpoint's tensors. No class or function that it names is imported or run."""
    try:
        named = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        stand_ins = [(OrderedDict, name) for name in named]  # for Lightning's records of the training
        with torch.serialization.safe_globals(stand_ins):
            return dict(torch.load(path, map_location="cpu", weights_only=True, mmap=True)["state_dict"])
    except (UnpicklingError, RuntimeError, OSError, ValueError, TypeError, KeyError, AttributeError):
        raise PlainlabError(
            f"{path} is damaged, or holds more than weights and settings. Copy it again."
        ) from None


def load(name: str | Path = PUBLISHED, rescale: bool = True, normalise: bool | None = None) -> Lens:
    """A checkpoint by hub name or folder. With `rescale`, scores run from 0 to 100.

    lens-metric 0.2.0 normalises each layer only if hparams.yaml names `train_data`. So do we, by default.
    """
    name = str(Path(name).expanduser()) if Path(name).expanduser().is_dir() else str(name)
    described, checkpoint = _file(name, "hparams.yaml"), _file(name, "checkpoints/model.ckpt")
    settings, weights = _settings(described), _weights(checkpoint)
    settings["normalise"] = bool(settings.get("train_data")) if normalise is None else normalise
    network = Network(settings)
    wanted = network.state_dict()
    wrong = [key for key, value in wanted.items() if key not in weights or weights[key].shape != value.shape]
    wrong += [key for key in weights if key not in wanted and not key.endswith(SPARE)]
    if wrong:
        raise PlainlabError(
            f"{checkpoint} does not fit its hparams.yaml: {len(wrong)} weights are missing, spare or of "
            f"another shape, such as {wrong[0]}. Copy both files again."
        )
    network.load_state_dict(weights, strict=False)
    used[name] = f"sha256:{sha256(checkpoint)}"
    flags = f"normalised:{settings['normalise']}|rescaled:{rescale}".lower()
    signature = f"lens|checkpoint:{used[name][7:15]}|hparams:{sha256(described)[:8]}|{flags}"
    tokenizer = pretrained(transformers.AutoTokenizer, settings["pretrained_model"])
    return Lens("lens", signature, network.to(DEVICE).eval(), tokenizer, rescale)
