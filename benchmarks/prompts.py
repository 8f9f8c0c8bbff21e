"""The paper's four prompts against transformers' `generate`, on Cochrane-auto training sentences.

    python benchmarks/prompts.py [--sentences 24] [--alone 3]

The steps are: name the terms, define each, and rewrite in four ways. `generate` is called once for each
step of each sentence, on a few of all lengths, and then once for each step of all the sentences together. It
stops where we stop. Loading is not timed, and the cache starts empty.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace

from plainlab import prompting
from plainlab.data import benchmarks
from plainlab.data.splits import take
from plainlab.pretrained import chat
from plainlab.pretrained.backend import pretrained, torch, transformers
from plainlab.pretrained.simplifying import INSTRUCTED

PROMPTS = {
    f"{reader} {through}": prompting.Prompt(
        f"Rewrite this scientific sentence for a {reader}. Use simpler words.", through_definitions=through
    )
    for reader in ("general audience", "5-year-old child")
    for through in (False, True)
}


class Stock:
    def __init__(self, ours, size):
        network = pretrained(transformers.AutoModelForCausalLM, INSTRUCTED, dtype=torch.float32)
        self.chat, self.count, self.size = replace(ours, network=network), ours.count, size

    def answer(self, requests, is_done, label):
        starts = range(0, len(requests), self.size)
        return [
            reply for start in starts for reply in self.generate(requests[start : start + self.size], is_done)
        ]

    def generate(self, requests, is_done):
        rows = [chat.encode(self.chat, request.text, request.opening) for request in requests]
        given = self.chat.tokenizer.pad({"input_ids": rows}, padding_side="left", return_tensors="pt")
        start = given.input_ids.shape[1]

        def stop(tokens, *_, **__):
            found = zip(tokens[:, start:].tolist(), requests, strict=True)
            return torch.tensor([len(row) >= r.limit or is_done(self.chat.text(row)) for row, r in found])

        options = {"max_new_tokens": prompting.OUTPUT_TOKENS, "do_sample": False, "stopping_criteria": [stop]}
        found = zip(self.chat.network.generate(**given, **options)[:, start:].tolist(), requests, strict=True)
        return [
            (
                self.chat.text(row).strip(),
                not is_done(self.chat.text(row)) and not self.chat.ends & set(row[: r.limit]),
            )
            for row, r in found
        ]


def timed(assistant, sources, together):
    started = time.perf_counter()
    defined = prompting.define_terms(assistant, sources)
    if together:
        written = prompting.candidates(assistant, PROMPTS, sources, defined)
    else:
        written = prompting.table(
            sources, {n: prompting.write(assistant, p, sources, defined) for n, p in PROMPTS.items()}
        )
    return written, (time.perf_counter() - started) / len(sources)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sentences", type=int, default=24)
    parser.add_argument("--alone", type=int, default=3)
    arguments = parser.parse_args()
    sources = list(take(benchmarks.load("cochrane-auto-sentences", "train"), arguments.sentences)["source"])
    assistant = chat.load(INSTRUCTED)
    with tempfile.TemporaryDirectory() as os.environ["PLAINLAB_HOME"]:
        ours, seconds = timed(assistant, sources, True)
    print(f"plainlab: {seconds:.1f} s a sentence")
    by_length = sorted(sources, key=assistant.count)
    stride = len(sources) // arguments.alone
    for name, size, texts in ("one by one", 1, by_length[stride // 2 :: stride]), ("batched", 1000, sources):
        theirs, their_seconds = timed(Stock(assistant, size), texts, False)
        print(
            f"generate, {name}: {their_seconds:.1f} s, {their_seconds / seconds:.1f} times as long; "
            f"{(theirs == ours.loc[texts]).sum(axis=None)} of {theirs.size} outputs are the same"
        )


if __name__ == "__main__":
    main()
