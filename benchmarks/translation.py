"""Training and beam search against JoeyNMT 2.3, at the same shapes, on Multi30k German to English.

    python benchmarks/translation.py --joey /path/to/its/environment/bin/python

JoeyNMT needs an environment of its own, with `joeynmt==2.3.0` and `importlib_metadata`. Both tools get the
same pairs, subwords, dropout, epochs and number of steps, each in a fresh process, and are scored on the
validation set. JoeyNMT is handed segmented text, and does not validate while it trains; plainlab's times
include segmenting, tracing, validating and saving. A last run gives plainlab a quarter of JoeyNMT's time.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

WIDTHS = {"transformer": 128, "bilstm-attention": 256}
LAYERS, SUBWORDS, TOKENS, BEAM, DROPOUT = 3, 2000, 2000, 5, 0.1


def timed(function):
    """What a function returns, and its seconds on the clock and on the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    return function(), [time.perf_counter() - clock, time.process_time() - processor]


def corpus(pairs):
    """The data and its subwords, which `train_model` then finds in the cache."""
    from plainlab.data import parallel
    from plainlab.data.splits import flatten
    from plainlab.seq2seq.subwords import Subwords

    data = parallel.multi30k()
    data = replace(data, train=data.train[:pairs], valid=data.valid[:pairs])
    return data, Subwords.fit((text for pair in flatten(data.train) for text in pair), SUBWORDS)


def run_plainlab(job):
    from plainlab.seq2seq.model import generate, train_model
    from plainlab.seq2seq.networks import translator
    from plainlab.seq2seq.recipe import TUNED, TUNED_SHAPE, Search
    from plainlab.seq2seq.tasks import Task

    name, epochs, (data, _) = job["architecture"], math.ceil(job["epochs"]), corpus(job["pairs"])
    shape = {"width": WIDTHS[name], "layers": LAYERS, "decoder_layers": LAYERS, "expansion": 4}
    build = partial(translator, name, **TUNED_SHAPE | shape | {"dropout": DROPOUT})
    recipe = replace(TUNED, epochs=epochs, subwords=SUBWORDS, batch_tokens=TOKENS, muon_rate=2e-3)
    tasks = [Task(data, passes=job["epochs"] / epochs)]
    model, training = timed(lambda: train_model(name, build, tasks, recipe))
    search = Search(BEAM, stretch=TUNED.search.stretch)
    (outputs, _), decoding = timed(lambda: generate(model, list(data.valid["source"]), search=search))
    return outputs, training, decoding


def joey_config(job):
    folder, width = Path(job["folder"]), WIDTHS[job["architecture"]]
    side = {"level": "word", "voc_file": str(folder / "vocabulary.txt")}
    common = {"dropout": DROPOUT, "embeddings": {"embedding_dim": width, "scale": True}, "hidden_size": width}
    if job["architecture"] == "transformer":
        encoder = decoder = common | {"type": "transformer", "num_layers": LAYERS, "num_heads": width // 32}
        encoder |= {"ff_size": 4 * width, "layer_norm": "pre"}
    else:
        common |= {"type": "recurrent", "rnn_type": "lstm", "num_layers": 1}
        encoder = common | {"hidden_size": width // 2, "bidirectional": True}
        decoder = common | {"attention": "luong", "input_feeding": False, "hidden_dropout": DROPOUT}
    return {
        "name": "benchmark",
        "model_dir": tempfile.mkdtemp(dir=folder),
        "use_cuda": False,
        "data": {"train": str(folder / "train"), "dev": str(folder / "valid")}
        | {"src": side | {"lang": "de"}, "trg": side | {"lang": "en"}},
        "model": {"tied_embeddings": True, "tied_softmax": True, "encoder": encoder, "decoder": decoder},
        "training": {
            "epochs": job["epochs"],
            "batch_size": job["sentences_a_step"],
            "normalization": "tokens",
            "label_smoothing": 0.1,
            "clip_grad_norm": 1.0,
            "adam_betas": [0.9, 0.98],
            "scheduling": "warmupinversesquareroot",
            "learning_rate": 3e-3,
            "learning_rate_min": 1e-9,
            "learning_rate_warmup": max(1, job["steps"] // 10),
            "validation_freq": 10**9,
        },
        "testing": {"beam_size": BEAM, "beam_alpha": 1.0, "batch_size": 80},
    }


def run_joeynmt(job):
    from joeynmt.config import parse_global_args, set_validation_args
    from joeynmt.prediction import predict, prepare
    from joeynmt.training import TrainManager

    args = parse_global_args(joey_config(job))
    model, train, valid, _ = prepare(args, rank=0, mode="train")
    machine = {"device": args.device, "n_gpu": 0, "rank": 0, "autocast": args.autocast}
    settings = {"seed": 0, "train_args": args.train, "dev_args": set_validation_args(args.test)}
    trainer = TrainManager(model=model, model_dir=args.model_dir, **machine, **settings)
    _, training = timed(lambda: trainer.train_and_validate(train, valid))
    predicted, decoding = timed(lambda: predict(model, valid, args=args.test, **machine))
    outputs = [[int(token) for token in tokens if token.isdigit()] for tokens in predicted[3]]
    return outputs, training, decoding


def segment(data, subwords, folder):
    """Write JoeyNMT's files, with each subword as its number. Returns the training tokens of each side."""
    tokens = []
    for part, pairs in {"train": data.train, "valid": data.valid}.items():
        for code, texts in {"de": pairs["source"], "en": pairs["references"].str[0]}.items():
            lines = [subwords.encode(text) for text in texts]
            (folder / f"{part}.{code}").write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
            tokens.append(sum(len(line) + 1 for line in lines))
    used = {token for code in ("de", "en") for token in (folder / f"train.{code}").read_text().split()}
    (folder / "vocabulary.txt").write_text("\n".join(sorted(used)) + "\n")
    return tokens[:2]


def compare(options, folder):
    import pandas as pd
    from sacrebleu.metrics import BLEU

    data, subwords = corpus(options.pairs)
    source_tokens, target_tokens = segment(data, subwords, folder)
    steps = math.ceil((source_tokens + target_tokens) / (2 * TOKENS))
    shared = {"folder": str(folder), "pairs": options.pairs, "steps": steps * options.epochs}
    shared |= {"sentences_a_step": math.ceil(len(data.train) / steps)}
    bleu = BLEU(tokenize="none", force=True, references=[list(data.valid["references"].str[0])])

    def measure(tool, architecture, epochs):
        job = shared | {"tool": tool, "architecture": architecture, "epochs": epochs}
        python = options.joey if tool == "joeynmt" else sys.executable
        subprocess.run([python, __file__, "--job", json.dumps(job)], check=True)
        outputs, training, decoding = json.loads((folder / "result.json").read_text())
        outputs = [subwords.decode(tokens) for tokens in outputs] if tool == "joeynmt" else outputs
        return {
            "architecture": architecture,
            "tool": tool,
            "epochs": epochs,
            "train s": training[0],
            "train CPU s": training[1],
            "target tokens/s": target_tokens * epochs / training[0],
            "decode s": decoding[0],
            "decode CPU s": decoding[1],
            "words written": sum(len(text.split()) for text in outputs),
            "BLEU": bleu.corpus_score(outputs, None).score,
        }

    for architecture in options.architectures:
        theirs, ours = (measure(tool, architecture, options.epochs) for tool in ("joeynmt", "plainlab"))
        quarter = measure("plainlab", architecture, options.epochs * theirs["train s"] / 4 / ours["train s"])
        print(pd.DataFrame([theirs, ours, quarter]).round(1).to_string(index=False))
        for column in ("train s", "train CPU s", "decode s", "decode CPU s"):
            print(f"{column}: plainlab is {theirs[column] / ours[column]:.1f} times as fast", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    role = parser.add_mutually_exclusive_group(required=True)
    role.add_argument("--joey", help="the Python that has JoeyNMT")
    role.add_argument("--job", type=json.loads, help=argparse.SUPPRESS)
    parser.add_argument("--architectures", nargs="+", choices=WIDTHS, default=list(WIDTHS))
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--pairs", type=int, help="the most to train on, and to decode; all by default")
    options = parser.parse_args()
    if job := options.job:
        result = {"joeynmt": run_joeynmt, "plainlab": run_plainlab}[job["tool"]](job)
        Path(job["folder"], "result.json").write_text(json.dumps(result))
        return
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PLAINLAB_HOME"] = folder  # so that nothing comes from the cache
        compare(options, Path(folder))


if __name__ == "__main__":
    main()
