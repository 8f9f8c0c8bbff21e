"""Terms to define, the glossaries to define them from, and gold definitions to score against."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from plainlab.cache import cached_json
from plainlab.data import catalog, inputs, sample
from plainlab.data.table import key
from plainlab.errors import PlainlabError
from plainlab.progress import progress
from plainlab.text import match_key

WORDNET = "WordNet"
# DETECH has no sentences, so the subject of its articles is the context of every concept.
DETECH_SUBJECT = "Medical research on gut microbes, the brain, mental health and Parkinson's disease."
VALIDATION_CONCEPTS = 64


class TermSet(NamedTuple):
    """What one experiment on definitions needs."""

    name: str
    sentences: pd.DataFrame  # snt_id, doc_id, source; empty where only terms are given
    terms: pd.DataFrame | None  # snt_id, term, difficulty; None where they have yet to be found
    glossary: pd.DataFrame  # term, definition, explanation: one row for each candidate
    gold: pd.DataFrame  # dataset, term, references (a list); may be empty
    glossary_name: str = "glossary"


def load(
    profile: str,
    sentences: Path | None,
    terms: Path | None,
    glossary: Path | None,
    references: Path | None,
    candidates: Path | None = None,
) -> TermSet:
    """The user's terms if any file is named, or else those of the profile.

    Candidate definitions that come with no sentences and no terms serve as the terms and as the glossary.
    """
    if candidates and not (sentences or terms):
        terms, glossary = candidates, glossary or candidates
    if sentences or terms or glossary or references:
        return from_files(sentences, terms, glossary, references)
    if profile == "sample":
        return from_sample()
    return detech()


def from_sample() -> TermSet:
    """The bundled sample."""
    texts = sample.sentences().rename(columns={"id": "snt_id"})[["snt_id", "doc_id", "source"]]
    return TermSet("sample", texts, sample.terms(), sample.glossary(), _gold("sample", sample.definitions()))


def from_files(
    sentences: Path | None, terms: Path | None, glossary: Path | None, references: Path | None
) -> TermSet:
    """A user's sentences, terms or both. The glossary is WordNet unless they give one.

    A term that is listed twice for one sentence keeps its first difficulty.
    """
    if not (sentences or terms):
        raise PlainlabError(
            f"There is nothing to look up for {glossary or references}: set `terms` to a file with the "
            "columns snt_id and term, or `input` to a file of sentences."
        )
    texts = _own_sentences(sentences) if sentences else _no_sentences()
    listed = (
        inputs.read_terms(terms).drop_duplicates(["snt_id", "term"], ignore_index=True) if terms else None
    )
    if sentences and listed is not None:
        strays = listed[~listed["snt_id"].isin(texts["snt_id"])]
        if len(strays):
            raise PlainlabError(
                f"{terms} puts {strays['term'].iloc[0]!r} in the sentence {strays['snt_id'].iloc[0]!r}, "
                f"which {sentences} does not have. Give both files the same snt_id, or leave `input` out."
            )
    gold = inputs.read_glossary(references) if references else pd.DataFrame(columns=["term", "definition"])
    if references and listed is not None and not listed["term"].isin(gold["term"]).any():
        raise PlainlabError(f"{references} defines none of the terms in {terms}. Write them the same way.")
    entries = inputs.read_glossary(glossary) if glossary else wordnet()
    if (entries["definition"] == "").all():
        raise PlainlabError(f"{glossary} defines nothing. Fill in its `definition` column.")
    return TermSet("user", texts, listed, entries, _gold("user", gold), "glossary" if glossary else WORDNET)


def detech() -> TermSet:
    """DETECH's test concepts, and its mentions of them as authors wrote them, with WordNet to define them.

    A concept is unseen if the training files do not define it, and a mention if all its concepts are.
    DETECH has no sentences, so a mention's snt_id is its article's DOI and a concept's is "concepts".
    """
    concepts, mentions = _detech("Definitions*", "test"), _detech("Mentions*", "test")
    seen = set(_detech("Definitions*", "train")["concept"].str.lower())
    meanings = concepts.rename(columns={"intensional_definition": "definition"})
    parts = {
        "concepts": meanings.assign(term=meanings["concept"], snt_id="concepts"),
        "mentions": mentions.rename(columns={"mention": "term", "doi": "snt_id"}).merge(
            meanings, on="concept"
        ),
    }
    gold = []
    for part, rows in parts.items():
        seen_terms = rows.loc[rows["concept"].str.lower().isin(seen), "term"]
        unseen = rows[~rows["term"].isin(seen_terms)]
        gold += [_gold(f"detech-{part}", rows), _gold(f"detech-{part}-unseen", unseen)]
    terms = pd.concat(parts.values())[["snt_id", "term"]].drop_duplicates(ignore_index=True)
    references = pd.concat(gold, ignore_index=True)
    return TermSet("detech", _no_sentences(), terms.assign(difficulty=""), wordnet(), references, WORDNET)


def detech_unseen(split: str = "test", most: int | None = None) -> TermSet:
    """Concepts to define, with DETECH's training definitions as a glossary that holds none of theirs.

    The split "test" is the unseen test concepts, and "valid" is held out of the training ones. With `most`,
    so many are drawn, and the name says so. An entry is left out if it has a concept's name or definition.
    """
    training = _detech_definitions("train")
    if split == "valid":
        name, concepts = "detech-concepts-valid", training.sample(VALIDATION_CONCEPTS, random_state=0)
    else:
        name, concepts = "detech-concepts-unseen", _detech_definitions("test")
        concepts = concepts[~concepts["term"].str.lower().isin(training["term"].str.lower())]
    is_named = training["term"].map(_name_key).isin(concepts["term"].map(_name_key))
    is_copied = training["definition"].map(match_key).isin(concepts["definition"].map(match_key))
    glossary = training[~is_named & ~is_copied].assign(explanation="").reset_index(drop=True)
    if most and most < len(concepts):
        name, concepts = f"{name}-{most}", concepts.sample(most, random_state=0)
    gold = _gold(name, concepts)
    subject = pd.DataFrame({"snt_id": ["concepts"], "doc_id": "", "source": DETECH_SUBJECT})
    terms = pd.DataFrame({"snt_id": "concepts", "term": gold["term"], "difficulty": ""})
    return TermSet(name, subject, terms, glossary, gold, "DETECH training set")


def wordnet() -> pd.DataFrame:
    """The catalog's nouns of Open English WordNet as a glossary, in the order of its files."""
    files = catalog.files("wordnet", "*.yaml")

    def parse() -> list[tuple[str, str, str]]:
        texts = (file.read_text(encoding="utf-8") for file in progress("Reading WordNet", files))
        return [entry for text in texts for entry in wordnet_entries(text)]

    entries = cached_json("wordnet", catalog.datasets()["wordnet"]["files"], parse)
    return pd.DataFrame(entries, columns=["term", "definition", "explanation"])


def wordnet_entries(text: str) -> Iterator[tuple[str, str, str]]:
    """A term, a definition and an explanation (the first example of use) for each word of each sense."""
    senses: dict[str, Any] = yaml.load(text, yaml.CBaseLoader)  # all strings: "no" and "10" are headwords
    for sense in senses.values():
        example = sense.get("example", [""])[0]
        explanation = example["text"] if isinstance(example, dict) else example  # a quotation has a source
        for member in sense["members"]:
            yield member, sense["definition"][0], explanation


def _detech(kind: str, split: str) -> pd.DataFrame:
    """The files of one kind and split as one table, with the angle brackets taken off the concepts."""
    separator = ";" if split == "test" else ","
    table = pd.concat(
        pd.read_csv(file, sep=separator, dtype=str, keep_default_na=False)
        for file in catalog.files("detech", f"taskB_{kind}_{split}.csv")
    )
    table = table.rename(columns={"<Concept>": "concept"}).map(str.strip)
    return table.assign(concept=table["concept"].str.strip("<> "))


def _detech_definitions(split: str) -> pd.DataFrame:
    return _detech("Definitions*", split).set_axis(["term", "definition"], axis=1)


def _name_key(term: str) -> str:
    return match_key(term).removesuffix("s")


def _own_sentences(path: Path) -> pd.DataFrame:
    """A user's sentences. Without a doc_id column they are all one document."""
    records = inputs.read_texts(path)["record"]
    ids = [next((str(row[name]) for name in row if key(name) == key("doc_id")), "") for row in records]
    return inputs.read_sentences(path).assign(doc_id=ids)


def _gold(dataset: str, rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each term, with all its distinct definitions as references."""
    by_term = rows[rows["definition"] != ""].groupby("term", sort=False)["definition"]
    gold = [(dataset, term, definitions.unique().tolist()) for term, definitions in by_term]
    return pd.DataFrame(gold, columns=["dataset", "term", "references"])


def _no_sentences() -> pd.DataFrame:
    return pd.DataFrame(columns=["snt_id", "doc_id", "source"], dtype=str)
