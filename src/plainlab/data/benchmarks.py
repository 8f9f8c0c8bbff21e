"""The simplification benchmarks, and the outputs that published systems gave on their test sets."""

import ast
import json

import pandas as pd

from plainlab.data import catalog
from plainlab.data.files import read_lines
from plainlab.errors import unknown

# Each data set's splits, with the part of the file names that stands for each.
_COCHRANE_SPLITS = {"train": "train", "valid": "val", "test": "test"}
SPLITS = {
    "asset": {"valid": "asset.valid", "test": "asset.test"},
    "turkcorpus": {"valid": "tune.truecase.detok", "test": "test.truecase.detok"},
    "cochrane-auto-sentences": _COCHRANE_SPLITS,
    "cochrane-auto-documents": _COCHRANE_SPLITS,
}

_AGARWAL = {
    "agarwal-bert": "BERT_predictions.txt",
    "agarwal-gpt2": "GPT2_preds.txt",
    "agarwal-bert+gpt2": "bert_gpt2_predictions.txt",
    "agarwal-gpt2+bert": "gpt2_bert_predictions.txt",
}


def load(dataset: str, split: str) -> pd.DataFrame:
    """One split, with the columns id, source and references. Cochrane-auto's sentences also have doc_id."""
    _check(dataset)
    if split not in SPLITS[dataset]:
        raise unknown(f"split of {dataset}", split, SPLITS[dataset])
    stem = SPLITS[dataset][split]
    if dataset == "cochrane-auto-sentences":
        return _cochrane_sentences(stem)
    if dataset == "cochrane-auto-documents":
        rows = _cochrane(f"docs_{stem}")
        references = [[simple] for simple in rows["simple"]]
        return pd.DataFrame({"id": rows["pair_id"], "source": rows["complex"], "references": references})
    sources = read_lines(catalog.file(dataset, f"{stem}.orig"))
    columns = map(read_lines, catalog.files(dataset, f"{stem}.simp.*"))
    ids = [str(line) for line in range(1, len(sources) + 1)]
    references = [list(own) for own in zip(*columns, strict=True)]
    return pd.DataFrame({"id": ids, "source": sources, "references": references})


def published_outputs(dataset: str) -> dict[str, list[str]]:
    """Each published system's outputs on the test split. The catalog has none for Cochrane-auto."""
    _check(dataset)
    if dataset not in ("asset", "turkcorpus"):
        return {}
    files = {path.name.lower(): path for path in catalog.files("outputs-easse")}
    for run, path in enumerate(catalog.files("outputs-muss", f"{dataset}/test/*/*.pred"), 1):
        files[f"muss-{run}"] = path
    for path in catalog.files("outputs-t5", f"*_{dataset}.test.txt"):
        files[path.parent.name.replace("TS_T5_", "t5-")] = path
    if dataset == "turkcorpus":
        files |= {system: catalog.file("outputs-agarwal", name) for system, name in _AGARWAL.items()}
    outputs = {system: read_lines(path) for system, path in files.items()}
    if dataset == "asset":
        for path in catalog.files("outputs-gpt35", "*.jsonl"):
            _, _, prompt, *_, seed = path.stem.split("_")
            outputs[f"gpt-3.5-{prompt}-{seed}"] = [
                json.loads(line)["model_output"] for line in read_lines(path)
            ]
    return outputs


def _check(dataset: str) -> None:
    if dataset not in SPLITS:
        raise unknown("benchmark", dataset, SPLITS)


def _cochrane(name: str) -> pd.DataFrame:
    return pd.read_csv(catalog.file("cochrane-auto", f"*_{name}.csv"), dtype=str, keep_default_na=False)


def _cochrane_sentences(stem: str) -> pd.DataFrame:
    rows = _cochrane(f"sents_{stem}")
    simple = rows["simple"].map(lambda literal: " ".join(ast.literal_eval(literal)))
    frame = pd.DataFrame(
        {
            "id": rows["pair_id"] + "_" + rows["para_id"] + "_" + rows["sent_id"],
            "source": rows["complex"],
            "references": [[text] for text in simple],
            "doc_id": rows["pair_id"],
        }
    )
    return frame[simple != ""].reset_index(drop=True)
