"""A simplifier from scratch: drop sentences and asides, rewrite, check the rewriting, and swap words."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from plainlab import guards, saved
from plainlab.cache import cached
from plainlab.data.alignment import sentence_data
from plainlab.data.splits import Splits, flatten
from plainlab.deletion import Deleter, joined, kept_sentences
from plainlab.edits import Edits, between
from plainlab.progress import estimate
from plainlab.seq2seq import model as models
from plainlab.seq2seq.model import Model, generate, train_model
from plainlab.seq2seq.networks import translator
from plainlab.seq2seq.recipe import TUNED, TUNED_SHAPE, Search
from plainlab.seq2seq.tasks import Task
from plainlab.storage import sha256
from plainlab.tuning import best_threshold, best_value

SHAPE: dict[str, Any] = TUNED_SHAPE | {"layers": 2, "dropout": 0.1, "token_dropout": 0.1, "copying": True}
SEARCH = Search(beam=4, length_exponent=2.0, stretch=1.5, no_repeat=4)
RECIPE = replace(TUNED, subwords=4000, case_marks=False, smoothing=0.0, learning_rate=3e-3, muon_rate=1e-3)
WRITE_BIASES = (0.0, 1.0, 2.0)
BLEU_KEPT = 0.875


@dataclass(frozen=True)
class Simplifier:
    model: Model
    edits: Edits
    deleter: Deleter | None
    write_bias: float | None = 0.0  # above 0 the network copies less; with None it is not used
    threshold: float = 1.0  # a document's sentence is dropped from this probability

    def rewritings(self, sentences: Sequence[str]) -> pd.DataFrame:
        """For each sentence: its source without asides, the network's draft, its faults, and the output."""
        drafts = sources = list(map(guards.without_asides, sentences))
        if self.write_bias is not None:
            drafts, _ = generate(self.model, sources, search=replace(SEARCH, write_bias=self.write_bias))
        rows = []
        for source, draft in zip(sources, drafts, strict=True):
            faults = guards.faults(source, draft) + ["an unknown edit"] * bool(
                self.edits.unknown(source, draft)
            )
            is_taken = not faults and any(between(source, draft))
            rows.append((source, draft, faults, is_taken, self.edits.swapped(draft if is_taken else source)))
        return pd.DataFrame(rows, columns=["source", "draft", "faults", "taken", "output"])

    def __call__(self, texts: Sequence[str], level: str = "sentences") -> list[str]:
        """One output for each text, of any length. Only "documents" lose sentences."""
        parts = self.kept(texts, level)
        return joined(parts, self.rewritten(parts)["output"])

    def kept(self, texts: Sequence[str], level: str) -> list[list[str]]:
        """The sentences of each text that are not dropped."""
        return kept_sentences(texts, level, self.deleter, self.threshold)

    def rewritten(self, parts: Sequence[Sequence[str]]) -> pd.DataFrame:
        """The `rewritings` of each distinct sentence, under that sentence."""
        distinct = sorted({sentence for own in parts for sentence in own})
        return self.rewritings(distinct).set_axis(distinct)

    def saved(self) -> "Simplifier":
        """The same, with all of it in its model's folder."""
        details: dict[str, Any] = {"write_bias": self.write_bias, "threshold": self.threshold}
        details |= {"edits": asdict(self.edits), "deleter": self.deleter and asdict(self.deleter)}
        history = self.model.history.to_dict("records")

        def make(folder: Path) -> None:
            (folder / "simplifier.json").write_text(json.dumps(details))
            saved.copy(self.model.folder, folder, kind=saved.SIMPLIFIER, history=history)

        return load(cached("keras-simplifier", [sha256(self.model.folder), details], make))


def load(folder: Path | str) -> Simplifier:
    model = models.load(folder, [saved.SIMPLIFIER])
    found = json.loads((model.folder / "simplifier.json").read_bytes())
    parts = {
        "edits": Edits(**found["edits"]),
        "deleter": found["deleter"] and Deleter(**found["deleter"]),
    }
    return Simplifier(model, **found | parts)


def train(levels: Mapping[str, Splits], width: int, warm_up: int, epochs: int, seed: int = 0) -> Simplifier:
    """`warm_up` epochs of repairing damaged sentences, which teach copying, and `epochs` on the pairs."""
    data, aligned = sentence_data(levels)
    train, valid = (
        part.assign(source=part["source"].map(guards.without_asides)) for part in (data.train, data.valid)
    )
    pairs, texts = replace(data, train=train, valid=valid), [text for pair in flatten(train) for text in pair]
    texts = sorted({*texts, *aligned["source"].map(guards.without_asides)} - {""})
    own = pd.DataFrame({"id": texts, "source": texts, "references": [[text] for text in texts]})
    repairs = Splits(data.trained_on, own[:0], train=own)

    tokens = 1.5 * sum(len(text.split()) for text in texts)
    estimate(weights=60 * width**2, tokens=3 * tokens * (warm_up + epochs), gigaflops=80)
    batch = int(min(2000, max(200, tokens // 200)))
    decay = round(min(1.0, tokens * warm_up / batch / 2000), 2)  # as tuned, unless there are few steps
    recipe = replace(RECIPE, batch_tokens=batch, seed=seed, search=SEARCH)
    build = partial(translator, "transformer", **SHAPE | {"width": width})

    tasks = [Task(repairs, denoising=True), Task(pairs, passes=0.25)]
    first = replace(recipe, epochs=warm_up, cool_down=0.0, weight_decay=7 * decay)
    warm = train_model("warm-up", build, tasks, first)
    tasks = [Task(pairs), Task(repairs, passes=0.4, denoising=True)]
    second = replace(recipe, epochs=epochs, warm_up=0.02, cool_down=1.0, weight_decay=3 * decay)
    model = train_model("plainlab", build, tasks, replace(second, learning_rate=2e-3, muon_rate=6e-4), warm)

    history = pd.concat([warm.history, model.history], ignore_index=True)
    model = replace(model, history=history.assign(epoch=history.index + 1))
    return Simplifier(model, Edits.fit(flatten(train)), Deleter.fit(aligned))


def tune(simplifier: Simplifier, levels: Mapping[str, Splits]) -> tuple[Simplifier, pd.DataFrame]:
    """Choose how much to rewrite, and then how much to drop, on validation texts. Returns the trials too."""
    valid = sentence_data(levels)[0].valid
    texts = list(valid["source"])
    written = {bias: replace(simplifier, write_bias=bias)(texts) for bias in WRITE_BIASES}
    bias, table = best_value(valid, written, BLEU_KEPT)
    simplifier, trials = replace(simplifier, write_bias=bias), {"write_bias": table}
    if simplifier.deleter and len(valid := levels["documents"].valid):
        outputs = simplifier.rewritten(simplifier.kept(list(valid["source"]), "sentences"))["output"]
        threshold, trials["threshold"] = best_threshold(valid, simplifier.deleter, outputs, BLEU_KEPT)
        simplifier = replace(simplifier, threshold=threshold)
    return simplifier, pd.concat(trials, names=["setting", "value"])
