"""Multi30k German to English, as a check of the training and the search against a well-known figure.

    python benchmarks/multi30k.py

The settings were chosen on the validation set. The text is scored as published: lower-cased and tokenised.
"""

import os
import tempfile
import time
from dataclasses import replace
from functools import partial

from sacrebleu.metrics import BLEU

from plainlab.data import parallel
from plainlab.seq2seq.model import generate, train_model
from plainlab.seq2seq.networks import translator
from plainlab.seq2seq.recipe import TUNED, TUNED_SHAPE


def main():
    data = parallel.multi30k()
    build = partial(translator, "transformer", **TUNED_SHAPE | {"width": 128, "layers": 2})
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PLAINLAB_HOME"] = folder  # so that nothing comes from the cache
        started = time.perf_counter()
        model = train_model("multi30k", build, data, replace(TUNED, epochs=6, subwords=4000, muon_rate=2e-3))
        print(f"Trained on {model.pairs:,} pairs in {time.perf_counter() - started:.0f} s")
        for name, pairs in {"validation": data.valid, "test": data.test}.items():
            sources, references = list(pairs["source"]), [list(pairs["references"].str[0])]
            for system, outputs in {"copy": sources, "plainlab": generate(model, sources)[0]}.items():
                bleu = BLEU(tokenize="none", force=True)
                score = bleu.corpus_score(outputs, references, n_bootstrap=1000)
                print(name, system, len(sources), score.format(signature=bleu.get_signature().format()))
        print(*outputs[:5], f"{time.perf_counter() - started:.0f} s in all", sep="\n")


if __name__ == "__main__":
    main()
