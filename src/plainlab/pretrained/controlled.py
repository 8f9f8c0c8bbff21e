"""A controlled simplifier: a candidate for each setting of the controls, ranked by MBR, under guards."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from plainlab import deletion, guards, mbr, saved
from plainlab.cache import cached
from plainlab.controls import Controls
from plainlab.data.editing import edits
from plainlab.data.splits import Splits, flatten, take
from plainlab.deletion import Deleter
from plainlab.errors import PlainlabError
from plainlab.pretrained import bart, engine, guarded
from plainlab.pretrained.finetuning import Schedule
from plainlab.text import plain_spaces

CHECKED = 300  # references on which the validation loss is measured
LOOSEST = 0.8  # the most rewriting in a pair that can still be learnt from
WORTH_CACHING = 64  # sentences


@dataclass(frozen=True)
class Simplifier:
    folder: Path
    name: str
    dataset: str  # what it was last trained on
    pairs: int
    history: pd.DataFrame
    writer: engine.Writer
    settings: tuple[Controls, ...] = (Controls(0.9, 0.3, 0.9),)  # the best by itself comes first
    asides: bool = True  # False drops brackets before the model reads a sentence
    least_entailment: float = guarded.LEAST_ENTAILMENT
    deleter: Deleter | None = None
    threshold: float = 1.0  # a document's sentence is dropped from this probability

    def read(self, sentence: str) -> str:
        """A sentence as the model is given it."""
        return plain_spaces(sentence if self.asides else guards.without_asides(sentence))

    def avoiding(self, words: Sequence[str]) -> "Simplifier":
        """The same, made to write something else for those of the words that are one token."""
        rows = (self.writer.tokens(f" {word}") for word in words)
        avoided = sorted(
            self.writer.tokenizer.convert_tokens_to_ids([row[1] for row in rows if len(row) == 3])
        )
        return replace(self, writer=engine.load(self.folder, self.writer.always, avoided))

    def candidates(self, sentences: Sequence[str], settings: Sequence[Controls]) -> list[list[str]]:
        """[sentence][setting], unguarded. Where the model cannot read or end a sentence, that sentence."""
        sources = list(map(self.read, sentences))
        short = [
            text for text in dict.fromkeys(sources) if 2 < len(self.writer.tokens(text)) <= bart.MAX_TOKENS
        ]
        orders = [each.tokens() for each in settings]
        if len(short) < WORTH_CACHING:
            written = self.writer([(text, own) for own in orders for text in short])
        else:
            written = [output for own in orders for output in self.writer.remembered(short, own)]
        found = {
            text: [text if cut or not output else output for output, cut in written[place :: len(short)]]
            for place, text in enumerate(short)
        }
        return [found.get(text, [text] * len(settings)) for text in sources]

    def rewritings(self, sentences: Sequence[str]) -> pd.DataFrame:
        """Under each distinct sentence: the first setting's candidate, MBR's choice, and the output."""
        distinct = sorted(set(sentences))
        sources, drafts = list(map(self.read, distinct)), self.candidates(distinct, self.settings)
        ranked = list(map(ranking, sources, drafts))
        outputs = guarded.first_sound(sources, ranked, self.least_entailment)
        steps = {"one-setting": [own[0] for own in drafts], "mbr": [own[0] for own in ranked]}
        return pd.DataFrame(steps | {"output": outputs}, distinct)

    def rewrite(self, sentences: Sequence[str]) -> list[str]:
        return list(self.rewritings(sentences)["output"].loc[list(sentences)])

    def kept(self, texts: Sequence[str], level: str) -> list[list[str]]:
        return deletion.kept_sentences(texts, level, self.deleter, self.threshold)

    def __call__(self, texts: Sequence[str], level: str = "sentences") -> list[str]:
        """One output for each text, of any length. Only "documents" lose sentences."""
        parts = self.kept(texts, level)
        return deletion.joined(parts, self.rewritings([text for own in parts for text in own])["output"])

    def saved(self) -> "Simplifier":
        """The same, with all of it in its folder."""
        details = {key: getattr(self, key) for key in ("name", "asides", "least_entailment", "threshold")}
        details |= {"settings": [each._asdict() for each in self.settings]}
        details |= {"deleter": self.deleter and asdict(self.deleter), "avoided": self.writer.avoided}

        def make(folder: Path) -> None:
            saved.copy(self.folder, folder, simplifier=details)

        return load(cached("controlled-simplifier", [self.writer.weights, details], make))


def ranking(source: str, candidates: Sequence[str]) -> list[str]:
    """The candidates, from the one that agrees best with the others."""
    return [candidates[index] for index in mbr.rank(source, candidates)]


def load(folder: Path | str) -> Simplifier:
    """A saved model."""
    folder = Path(folder)
    found = saved.description(folder, saved.CONTROLLED)
    details = {"name": "untuned"} | found.get("simplifier", {})
    if "settings" in details:
        details["settings"] = tuple(Controls(**each) for each in details["settings"])
        details["deleter"] = details["deleter"] and Deleter(**details["deleter"])
    facts = {key: found[key] for key in ("dataset", "pairs", "history")}
    writer = engine.load(folder, found["words"], details.pop("avoided", ()))
    return Simplifier(folder, writer=writer, **facts, **details)


def learnable(
    data: Splits, most_rewriting: float = LOOSEST, asides: bool = True
) -> tuple[bart.Pairs, bart.Pairs]:
    """The training pairs that are `edits`, and some validation pairs to measure the loss on."""
    checked = take(data.valid, max(1, CHECKED // max(map(len, data.valid["references"]), default=1)))
    train, valid = (
        part if asides else part.assign(source=part["source"].map(guards.without_asides))
        for part in (data.train, checked)
    )
    if not (pairs := flatten(edits(train, most_rewriting))):
        raise PlainlabError(
            f"No training pair of {data.trained_on} is a whole English sentence and an edit of it that "
            "keeps its numbers and negations. Check that the two sides line up, or add pairs."
        )
    return pairs, flatten(edits(valid, LOOSEST)) or flatten(valid)


def train(
    name: str,
    start: Simplifier | str,
    data: Splits,
    schedule: Schedule,
    most_rewriting: float = LOOSEST,
    asides: bool = True,
) -> Simplifier:
    """`start`, an earlier model or a BART, fine-tuned on the `learnable` pairs."""
    base = start if isinstance(start, str) else str(start.folder)
    folder = bart.train(base, *learnable(data, most_rewriting, asides), schedule, data.trained_on)
    return replace(load(folder), name=name, asides=asides)
