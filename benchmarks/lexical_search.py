"""Embedded BM25 over a large corpus: time and peak memory to index it, and to search the saved index.

    python benchmarks/lexical_search.py [--abstracts 500000]

Each abstract is eight of SciFact's sentences, drawn at random, and three rare made-up words, which give the
vocabulary a realistic size. The queries are SciFact's. Each step is a fresh process that reads the corpus
from a CSV file, as a notebook does. Peak memory needs Linux.
"""

import argparse
import csv
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from plainlab.data import collections
from plainlab.data.inputs import read_corpus, read_queries
from plainlab.retrieval.lexical import build_index, search
from plainlab.text import sentences


def write_files(folder, count):
    scifact, chance = collections.scifact(), random.Random(0)
    pool = [sentence for abstract in scifact.corpus["abstract"] for sentence in sentences(abstract)]
    titles = scifact.corpus["title"].tolist()
    scifact.queries.to_csv(folder / "queries.csv", index=False)
    with (folder / "corpus.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "abstract"])
        for number in range(count):
            rare = [f"x{chance.randrange(2 * count):x}" for _ in range(3)]
            writer.writerow([number, chance.choice(titles), " ".join(chance.choices(pool, k=8) + rare)])


def measure(folder):
    started = time.perf_counter()
    corpus, queries = read_corpus(folder / "corpus.csv"), read_queries(folder / "queries.csv")
    read = time.perf_counter()
    index = build_index(corpus)
    print(f"  reading {read - started:.0f} s; index of {len(index[0].vocab_dict):,} words", end=" ")
    print(f"{time.perf_counter() - read:.0f} s")
    times = []
    for row in range(len(queries)):
        started = time.perf_counter()
        search(index, queries.iloc[[row]], 100)
        times.append(1000 * (time.perf_counter() - started))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"  a query: mean {np.mean(times):.1f} ms, slowest {max(times):.1f} ms; peak memory {peak:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--abstracts", type=int, default=500_000)
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        return measure(arguments.measure)
    with tempfile.TemporaryDirectory() as name:
        write_files(Path(name), arguments.abstracts)
        print(f"{arguments.abstracts:,} abstracts, {Path(name, 'corpus.csv').stat().st_size / 1e6:.0f} MB")
        for step in ("first run", "with the saved index"):
            print(step, flush=True)
            subprocess.run(
                [sys.executable, __file__, "--measure", name],
                env=os.environ | {"PLAINLAB_HOME": name},
                check=True,
            )


if __name__ == "__main__":
    main()
