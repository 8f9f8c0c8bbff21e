"""Sentences with marked spans: SciERC's terms, SciAI's abbreviations and the sample's terms.

SciERC and SciAI come as tokens. They are joined into ordinary text, so that a system is scored on the kind of
input that users give it. A span is a start and an end in characters.
"""

import json
import re
from collections.abc import Sequence

import pandas as pd

from plainlab.data import catalog, sample
from plainlab.text import match_key

_ESCAPES = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": "“", "''": "”",
    "`": "‘",
}  # fmt: skip
_NO_SPACE_BEFORE = re.compile(r"[-,.;:?!%)\]}”]|['’]s|n't")
_NO_SPACE_AFTER = re.compile(r"[-(\[{“‘]")


def scierc(split: str) -> pd.DataFrame:
    """The train, valid or test sentences: id, doc_id, source, spans, kinds (one for each span).

    Training sentences that also stand in another split are left out.
    """
    name = "dev" if split == "valid" else split
    abstracts = catalog.file("scierc", f"{name}.txt").read_text(encoding="utf-8").split("-DOCSTART- NN O O")
    rows = []
    for doc, abstract in enumerate(abstracts[1:], 1):
        for number, block in enumerate(abstract.strip().split("\n\n"), 1):
            tokens, _, _, tags = zip(*map(str.split, block.splitlines()), strict=True)
            source, marked = joined(tokens, tags)
            rows.append((f"{split}-{doc}_{number}", f"{split}-{doc}", source, [*marked], [*marked.values()]))
    table = pd.DataFrame(rows, columns=["id", "doc_id", "source", "spans", "kinds"])
    if split != "train":
        return table
    held_out = {match_key(source) for other in ("valid", "test") for source in scierc(other)["source"]}
    return table[~table["source"].map(match_key).isin(held_out)].reset_index(drop=True)


def sciai(split: str) -> pd.DataFrame:
    """The valid or test sentences: id, source, short and long (the spans of each form)."""
    rows = []
    for row in json.loads(
        catalog.file("sciai", {"valid": "dev.json", "test": "truth.json"}[split]).read_bytes()
    ):
        source, marked = joined(row["tokens"], row["labels"])
        short, long = ([span for span in marked if marked[span] == kind] for kind in ("short", "long"))
        rows.append((row["id"], source, short, long))
    return pd.DataFrame(rows, columns=["id", "source", "short", "long"])


def sample_terms() -> pd.DataFrame:
    """The sample's sentences that have a listed term: id, doc_id, source, spans.

    The sample lists only some of a sentence's terms, so recall says more here than precision.
    """
    terms = sample.terms().groupby("snt_id")["term"].agg(list)
    table = sample.sentences().join(terms, on="id", how="inner").reset_index(drop=True)
    spans = [
        sorted(found.span() for term in own for found in re.finditer(_whole(term), source, re.IGNORECASE))
        for source, own in zip(table["source"], table["term"], strict=True)
    ]
    return table[["id", "doc_id", "source"]].assign(spans=pd.Series(spans))


def _whole(term: str) -> str:
    return rf"(?<!\w){re.escape(term)}(?!\w)"


def joined(tokens: Sequence[str], tags: Sequence[str]) -> tuple[str, dict[tuple[int, int], str]]:
    """The tokens as ordinary text, and the kind of each span that their IOB1 or IOB2 tags mark."""
    text, last_token, last_kind = "", "", ""
    marked: list[tuple[int, int, str]] = []
    for escaped, tag in zip(tokens, tags, strict=True):
        token, kind = _ESCAPES.get(escaped, escaped), tag[2:]
        if text and not (_NO_SPACE_BEFORE.fullmatch(token) or _NO_SPACE_AFTER.fullmatch(last_token)):
            text += " "
        start = marked.pop()[0] if tag == f"I-{last_kind}" else len(text)
        text += token
        if kind:
            marked.append((start, len(text), kind))
        last_token, last_kind = token, kind
    return text, {(start, end): kind for start, end, kind in marked}
