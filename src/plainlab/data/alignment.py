"""From pairs of whole documents to pairs of sentences, and to the sentences that were left out."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import accumulate

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from plainlab.data.splits import Splits, flatten
from plainlab.text import match_key, sentences

LIKENESS = 0.2  # the cosine under which a simple sentence is new, and no rewriting of any


def whole_sentences(text: str) -> list[str]:
    """The sentences of a text. A full stop ends none inside brackets that close within the next few."""
    parts, found = sentences(text), []
    while parts:
        depths = accumulate(sum(map(part.count, "([")) - sum(map(part.count, ")]")) for part in parts[:4])
        count = next((number for number, depth in enumerate(depths, 1) if depth <= 0), 1)
        found.append(" ".join(parts[:count]))
        del parts[:count]
    return found


def align(documents: pd.DataFrame) -> pd.DataFrame:
    """A row for each source sentence: id, source, references, place (from 0) and count (of its document).

    Each simple sentence goes to the source sentence most like it. One that gets none was dropped.
    """
    texts = list(documents["source"]) + [text for _, text in flatten(documents)]
    vectors = TfidfVectorizer(token_pattern=r"\w+|^", sublinear_tf=True).fit(texts or [""])
    rows = []
    for id_, source, references in documents[["id", "source", "references"]].to_numpy():
        own = whole_sentences(source)
        found: list[list[str]] = [[] for _ in own]
        for simple in filter(None, map(whole_sentences, references if own else ())):
            both = vectors.transform(simple + own)
            likeness = (both[: len(simple)] @ both[len(simple) :].T).toarray()
            homes = [row.argmax() if row.max() >= LIKENESS else -1 for row in likeness]
            for place in set(homes) - {-1}:
                found[place].append(
                    " ".join(t for t, home in zip(simple, homes, strict=True) if home == place)
                )
        rows += [(f"{id_}_{n}", text, found[n], n, len(own)) for n, text in enumerate(own)]
    return pd.DataFrame(rows, columns=["id", "source", "references", "place", "count"])


def sentence_data(levels: Mapping[str, Splits]) -> tuple[Splits, pd.DataFrame]:
    """Sentence pairs to learn from, aligned here if none are given, and every training document's sentences.

    Nothing to train on shares a sentence with a text that either level validates or tests on.
    """
    documents = levels.get("documents")
    aligned = align(documents.train if documents else levels["sentences"].train[:0])
    if documents and "sentences" not in levels:
        pairs = replace(documents, train=_rewritten(aligned), valid=_rewritten(align(documents.valid)))
    else:
        pairs = levels["sentences"]
    tested, checked = (_keys(getattr(data, part) for data in levels.values()) for part in ("test", "valid"))
    train, aligned = (_without(rows, tested | checked) for rows in (pairs.train, aligned))
    return replace(pairs, train=train, valid=_without(pairs.valid, tested)), aligned


def without_sentences_of(pairs: pd.DataFrame, held_out: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The pairs that share no sentence with a held-out text."""
    return _without(pairs, _keys(held_out))


def _rewritten(aligned: pd.DataFrame) -> pd.DataFrame:
    return aligned.loc[aligned["references"].map(bool).astype(bool), ["id", "source", "references"]]


def _row_keys(pairs: pd.DataFrame) -> list[set[str]]:
    rows = zip(pairs["source"], pairs["references"], strict=True)
    return [
        {match_key(part) for text in (source, *references) for part in (text, *whole_sentences(text))} - {""}
        for source, references in rows
    ]


def _keys(parts: Iterable[pd.DataFrame]) -> set[str]:
    return set().union(*(keys for part in parts for keys in _row_keys(part)))


def _without(pairs: pd.DataFrame, taken: set[str]) -> pd.DataFrame:
    return pairs.loc[[taken.isdisjoint(keys) for keys in _row_keys(pairs)]].reset_index(drop=True)
