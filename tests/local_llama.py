"""A real llama.cpp server on loopback, serving SmolLM2-135M-Instruct."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import numpy as np
import requests
from huggingface_hub import snapshot_download
from safetensors import deserialize

PREFIX = "PLAINLAB_LLAMA"  # names a conda environment that holds llama.cpp
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
START_SECONDS = 120


def write_model(path):
    """The model as a GGUF file, written without PyTorch."""
    folder = Path(
        snapshot_download(MODEL, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"])
    )
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(path, "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary, special = tokenizer["model"]["vocab"], {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    kinds = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
    writer.add_token_types([kinds[number in special] for number in range(len(vocabulary))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in deserialize((folder / "model.safetensors").read_bytes()):
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16  # bfloat16
        values = bits.view(np.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring rows, and not halves
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        precision = np.float16 if values.ndim == 2 else np.float32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values.astype(precision))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def running(prefix, folder, key):
    """The address of a new server that wants this key."""
    write_model(folder / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [prefix / "bin/llama-server", "--model", folder / "model.gguf", "--host", "127.0.0.1"]
    command += [
        "--port",
        str(port),
        "--api-key",
        key,
        "--parallel",
        "2",
        "--ctx-size",
        "2048",
        "--threads",
        "1",
    ]
    with (folder / "output").open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + START_SECONDS
        while not _is_up(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"llama.cpp did not start:\n{(folder / 'output').read_text()[-3000:]}")
            time.sleep(0.1)
        yield f"{url}/v1"
    finally:
        process.kill()
        process.wait()


def _is_up(url):
    with suppress(requests.RequestException):
        return requests.get(f"{url}/health", timeout=5, proxies={"no_proxy": "127.0.0.1"}).ok
    return False
