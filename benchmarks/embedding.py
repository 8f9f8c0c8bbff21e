"""Embedding against sentence-transformers with its defaults: speed, and NDCG@10 of dense search.

    python benchmarks/embedding.py [--collection scifact] [--model NAME]

`sentence_transformers` must be importable. Each tool runs in a fresh process and embeds every document.
Loading the model is not timed, and plainlab's cache is not used.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from plainlab.data import collections
from plainlab.metrics.ranking import per_query
from plainlab.retrieval.lexical import best_rows, searched_texts

TOOLS = ["sentence-transformers", "plainlab"]


def encoder(tool, model):
    if tool == "plainlab":
        from plainlab.pretrained.embedding import encode, load

        return lambda texts: encode(load(model), texts)
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(model, device="cpu").encode


def measure(tool, model, collection, path):
    encode = encoder(tool, model)
    queries = encode(collection.queries["query_text"].tolist())
    started = time.perf_counter()
    documents = encode(list(searched_texts(collection.corpus)))
    np.savez(path, seconds=time.perf_counter() - started, documents=documents, queries=queries)


def ndcg(collection, result):
    ids, cosines = collection.corpus["id"].to_numpy(), result["queries"] @ result["documents"].T
    asked = zip(collection.queries["query_id"], cosines, strict=True)
    hits = [(query, ids[row], scores[row]) for query, scores in asked for row in best_rows(scores, 10)]
    return per_query(pd.DataFrame(hits, columns=["query_id", "doc_id", "score"]), collection.qrels)[
        "ndcg@10"
    ].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--collection", default="scifact", choices=["scifact", "cacm", "cranfield"])
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    collection = getattr(collections, arguments.collection)()
    if arguments.measure:
        return measure(arguments.measure[0], arguments.model, collection, arguments.measure[1])
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for tool in TOOLS:
            path = Path(folder, f"{tool}.npz")
            subprocess.run([sys.executable, *sys.argv, "--measure", tool, path], check=True)
            results.append(dict(np.load(path)))
            print(
                f"{tool}: {results[-1]['seconds']:.1f} s, NDCG@10 {ndcg(collection, results[-1]):.4f}",
                flush=True,
            )
    peer, ours = results
    cosine = (peer["documents"] * ours["documents"]).sum(1).mean()
    print(f"{peer['seconds'] / ours['seconds']:.2f} times as fast; mean cosine of their vectors {cosine:.4f}")


if __name__ == "__main__":
    main()
