"""Generating with a fine-tuned bart-base against transformers' `generate`, batched and sorted by length.

    python benchmarks/generation.py runs/full/08_controlled_simplifier/models/general

Both decode ASSET's held-out development sentences greedily, under the model's first setting of the controls.
`generate` takes the precision (32 or 16 bits) and the batch size that are fastest in a short trial.
Loading is not timed.
"""

import argparse
import time

import torch  # before plainlab's backend, so that `generate` has PyTorch's own settings for threads

from plainlab.batches import batched
from plainlab.data import editing
from plainlab.metrics.sari import sari
from plainlab.pretrained import controlled
from plainlab.pretrained.backend import pretrained, transformers


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    model = controlled.load(parser.parse_args().model).avoiding([])  # `generate` may write any word
    tokenizer, orders = model.writer.tokenizer, model.settings[0].tokens()
    valid = editing.development()["asset"].valid
    valid = valid.sort_values("source", key=lambda texts: texts.map(model.writer.tokens).map(len))
    sources, references = list(valid["source"]), list(valid["references"])
    prefix = tokenizer.convert_tokens_to_ids([tokenizer.eos_token, *orders, tokenizer.bos_token])

    def stock(network, size, texts):
        outputs = []
        for batch in batched(texts, size):
            given = tokenizer(batch, padding=True, return_tensors="pt")
            limit = 2 * given.input_ids.shape[1] + 16
            plain = {"num_beams": 1, "no_repeat_ngram_size": 0, "early_stopping": False, "max_length": limit}
            rows = network.generate(**given, decoder_input_ids=torch.tensor([prefix] * len(batch)), **plain)
            outputs += tokenizer.decode(rows, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return outputs

    networks = {
        precision: pretrained(transformers.BartForConditionalGeneration, model.folder, dtype=precision)
        for precision in (torch.float32, torch.bfloat16)
    }
    stock(networks[torch.float32], 8, sources[:8])
    precision = min(networks, key=lambda each: timed(stock, networks[each], 16, sources[:16])[1])
    trial = sources[len(sources) // 2 - 32 :][:64]
    size = min((16, 32, 64), key=lambda each: timed(stock, networks[precision], each, trial)[1])
    theirs, their_seconds = timed(stock, networks[precision], size, sources)
    model.writer([(sources[0], orders)])
    written, seconds = timed(model.writer, [(source, orders) for source in sources])
    ours = [text for text, _ in written]
    for name, outputs, took in [
        (f"generate, {precision}, batch {size}", theirs, their_seconds),
        ("plainlab", ours, seconds),
    ]:
        print(
            f"{name}: {len(sources) / took:.1f} a second, SARI {sari(sources, outputs, references).sari:.2f}"
        )
    same = sum(one.strip() == other for one, other in zip(theirs, ours, strict=True))
    print(f"{their_seconds / seconds:.2f} times as fast; {same} of {len(sources)} outputs are the same")


if __name__ == "__main__":
    main()
