"""Fine-tuning bart-base against transformers' Trainer with its defaults, at equal validation loss.

    python benchmarks/finetuning.py [--pairs 600]

Each tool runs in a fresh process, for one epoch over the same Wikipedia pairs,
with the same control tokens. These pairs have one reference each, so plainlab gains nothing by sharing the
encoder. Only the steps are timed. One function measures both losses, over the whole vocabulary.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from plainlab.data import editing, wikipedia
from plainlab.data.splits import flatten, take

HELD_OUT = 150


def stock(pairs, valid, folder):
    import torch
    import transformers  # before plainlab's backend, whose settings are part of what is measured

    def rows():
        code = "from plainlab.pretrained import bart; import json, sys; bart.torch.manual_seed(0)\n"
        code += "n, t = bart.start_from(bart.BASE)\n"
        code += "n.save_pretrained(sys.argv[1]); t.save_pretrained(sys.argv[1])\n"
        code += "print(json.dumps(bart.rows_of(t, [tuple(pair) for pair in json.load(sys.stdin)])))"
        command = [sys.executable, "-c", code, folder]
        return json.loads(subprocess.check_output(command, input=json.dumps(pairs).encode()))

    examples = [(source, target) for source, targets in rows() for target in targets]
    dropouts = dict.fromkeys(["dropout", "attention_dropout", "activation_dropout"], 0.1)  # bart-base's own
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, **dropouts)

    def collate(batch):
        def padded(rows, value):
            return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, value)

        sources = padded([source for source, _ in batch], 1)
        return {
            "input_ids": sources,
            "attention_mask": sources != 1,
            "decoder_input_ids": padded([target[:-1] for _, target in batch], 1),
            "labels": padded([[-100] * 5 + target[6:] for _, target in batch], -100),
        }

    options = {
        "num_train_epochs": 1,
        "save_strategy": "no",
        "disable_tqdm": True,
        "remove_unused_columns": False,
    }
    arguments = transformers.TrainingArguments(folder, **options)
    trainer = transformers.Trainer(network, arguments, collate, examples)
    started = time.perf_counter()
    trainer.train()
    seconds = time.perf_counter() - started

    from plainlab.batches import batched
    from plainlab.pretrained import bart

    learner = bart.Learner(network).eval()
    held = bart.rows_of(transformers.AutoTokenizer.from_pretrained(folder), valid)
    with torch.no_grad():
        losses, tokens = zip(*(learner.loss(batch, whole=True) for batch in batched(held, 8)), strict=True)
    return seconds, float(sum(losses)) / sum(tokens)


def ours(pairs, valid, folder):
    import os

    os.environ["PLAINLAB_HOME"] = folder
    from plainlab import saved
    from plainlab.pretrained import bart
    from plainlab.pretrained.finetuning import Schedule

    trained = bart.train(bart.BASE, pairs, valid, Schedule(1, 8, warm_up=0.1), "wikipedia")
    last = saved.description(trained, saved.CONTROLLED)["history"].iloc[-1]
    return last["seconds"], last["valid_loss"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pairs", type=int, default=600)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        tool, folder = arguments.measure
        pairs, valid = (list(map(tuple, part)) for part in json.load(sys.stdin))
        result = {"stock": stock, "plainlab": ours}[tool](pairs, valid, folder)
        return Path(folder, "result.json").write_text(json.dumps(result))

    wanted = arguments.pairs + HELD_OUT
    found = flatten(take(editing.edits(take(wikipedia.load(False).train, 4 * wanted)), wanted))
    valid = found[:: wanted // HELD_OUT]
    pairs = [pair for pair in found if pair[0] not in dict(valid)]
    results = []
    for tool, own in [("stock", pairs), ("plainlab", pairs), ("plainlab", pairs[::2])]:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, __file__, "--measure", tool, folder]
            subprocess.run(
                command, input=json.dumps([own, valid]).encode(), check=True, stdout=subprocess.DEVNULL
            )
            results.append(json.loads(Path(folder, "result.json").read_bytes()))
        (seconds, loss), (their_seconds, their_loss) = results[-1], results[0]
        speed = f"{their_seconds / seconds:.1f} times as fast" if loss <= their_loss else "a higher loss"
        print(f"{tool}: {len(own)} pairs, {seconds:.0f} s, validation loss {loss:.3f}, {speed}", flush=True)


if __name__ == "__main__":
    main()
