"""MBR against mbrs, fastchrf and lens-metric: the same picks and scores, and the time that they take.

    python benchmarks/mbr.py PYTHON [overlap] [agreement] [lens]

PYTHON is that of an environment with the three peers, as lens-metric needs pandas 1. The candidates are
published systems' outputs and people's references for ASSET's test sentences. Loading is not timed.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from plainlab import mbr
from plainlab.data import benchmarks

SMALL = {"pretrained_model": "distilbert/distilroberta-base", "hidden_sizes": [64, 32]}
VARIANTS = [
    SMALL | {"train_data": "ratings.csv"},
    SMALL,
    SMALL | {"pool": "max", "activations": "Sigmoid", "final_activation": "Tanh", "hidden_sizes": [48]},
    SMALL | {"pool": "cls", "layer": 4},
]
LARGE = {"pretrained_model": "FacebookAI/roberta-large", "train_data": "ratings.csv"}


def pools(count, size):
    """Sources, and so many distinct candidates for each. Two joined halves make up any shortfall."""
    test, systems = benchmarks.load("asset", "test"), benchmarks.published_outputs("asset")
    found = []
    for row, references in enumerate(test["references"].head(count)):
        texts = [*references, *(own[row] for own in systems.values())]
        halves = [
            (" ".join(t.split()[: len(t.split()) // 2]), " ".join(t.split()[len(t.split()) // 2 :]))
            for t in texts
        ]
        joined = (f"{start} {end}" for start, _ in halves for _, end in halves)
        found.append(list(dict.fromkeys(filter(str.strip, [*texts, *joined])))[:size])
    return list(test["source"].head(count)), found


def report(name, theirs, their_seconds, sources, candidates, utility, over="mean"):
    started = time.perf_counter()
    ours = [
        pool[mbr.choose(source, pool, utility, over)]
        for source, pool in zip(sources, candidates, strict=True)
    ]
    seconds = time.perf_counter() - started
    same = sum(one == other for one, other in zip(ours, theirs, strict=True))
    print(
        f"{name}: {1000 * their_seconds / len(sources):.1f} ms a source, plainlab "
        f"{1000 * seconds / len(sources):.1f} ms, {their_seconds / seconds:.1f} times as fast; "
        f"{same} of {len(sources)} picks are the same"
    )


def overlap(peer):
    sources, candidates = pools(30, 64)
    for utility in "chrf", "bleu":
        theirs = peer("mbrs", candidates, utility, os.cpu_count())
        report(f"mbrs, {utility}", *theirs, sources, candidates, utility)
    report("fastchrf", *peer("fastchrf", candidates), sources, candidates, "chrf")


def agreement(peer):
    from plainlab.pretrained import lens

    sources, candidates = pools(8, 4)
    texts = sources, ["", *(pool[0] for pool in candidates[1:])], [pool[1:] for pool in candidates]
    for settings in VARIANTS:
        with tempfile.TemporaryDirectory() as folder:
            peer("checkpoint", folder, settings)
            theirs, _ = peer("lens", folder, *texts)
            gap = np.abs(lens.load(folder).score(*texts) - theirs).max()
        print(f"{settings}: scores from {min(theirs):.1f} to {max(theirs):.1f} differ by {gap:.1e} at most")


def lens(peer):
    from plainlab.pretrained import lens

    (source,), (pool,) = pools(1, 16)
    others = [[other for other in pool if other != text] for text in pool]
    with tempfile.TemporaryDirectory() as folder:
        peer("checkpoint", folder, LARGE)
        scores, seconds = peer("lens", folder, [source] * len(pool), pool, others)
        ours = lens.load(folder)
        report("lens-metric", [pool[np.argmax(scores)]], seconds, [source], [pool], ours, "max")
        print(
            f"scores differ by {np.abs(mbr.expected_utilities(source, pool, ours, 'max') - scores).max():.1e}"
        )


def main():
    parts = {part.__name__: part for part in (overlap, agreement, lens)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    command = [arguments.python, Path(__file__).with_name("mbr_peers.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def peer(name, *values):
            print(json.dumps([name, values]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        for name in arguments.parts:
            parts[name](peer)


if __name__ == "__main__":
    main()
