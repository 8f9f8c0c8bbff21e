"""`plainlab.simplify` on ASSET's held-out development sentences: its speed, its scores and its meaning.

    python benchmarks/simplify.py [--model FOLDER] [--level GRADE] [--sentences 100]

Outputs that are in the cache take no time, so time only a first run. Notebook 08 chooses its models'
settings on these sentences, so for their scores read its own tables.
"""

import argparse
import time

import plainlab
from plainlab.data import editing
from plainlab.data.splits import take
from plainlab.metrics.scores import score_mean, score_simplification
from plainlab.pretrained import entailment
from plainlab.report.tables import score_table


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model")
    parser.add_argument("--level", type=float)
    parser.add_argument("--sentences", type=int, default=100)
    arguments = parser.parse_args()
    valid = take(editing.development()["asset"].valid, arguments.sentences)
    sources = list(valid["source"])
    for texts in ["The physician promptly administered the medication."], sources:
        started = time.perf_counter()
        outputs = plainlab.simplify(texts, arguments.model, arguments.level)
        print(f"{len(texts)} sentences: {time.perf_counter() - started:.1f} s")
    scores = score_simplification("asset", sources, {"simplify": outputs}, valid["references"])
    print(score_table(scores, ["sari", "bleu", "fkgl", "copies", "invented_numbers"]).to_string())
    flags = entailment.unentailed(list(zip(sources, outputs, strict=True)))
    print(score_table(score_mean("asset", "simplify", "unentailed", 100.0 * flags, "percent")).to_string())


if __name__ == "__main__":
    main()
