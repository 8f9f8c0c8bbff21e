import hashlib
import re

import pytest

from plainlab.data import catalog, sample
from plainlab.storage import bundled

NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|\b(?:two|three|four|five|six|seven|eight|nine|ten|half|twice|hundred|thousand|million)\b"
)


def numbers(text):
    return set(NUMBER.findall(text.lower()))


@pytest.mark.parametrize(
    ("load", "columns", "key", "rows"),
    [
        (sample.corpus, ["id", "title", "abstract"], ["id"], 40),
        (sample.queries, ["topic_id", "query_id", "query_text"], ["query_id"], 16),
        (sample.qrels, ["query_id", "doc_id", "relevance"], ["query_id", "doc_id"], 129),
        (sample.sentences, ["id", "doc_id", "split", "source", "references"], ["id"], 129),
        (sample.documents, ["id", "split", "source", "references"], ["id"], 40),
        (sample.terms, ["snt_id", "term", "difficulty"], ["term"], 90),
        (sample.glossary, ["term", "definition", "explanation"], ["definition"], 134),
        (sample.definitions, ["term", "definition"], ["term"], 66),
    ],
)
def test_each_table_is_whole(load, columns, key, rows):
    frame = load()
    assert list(frame.columns) == columns
    assert len(frame) == rows
    assert not frame.duplicated(key).any()
    cells = frame.drop(columns=["relevance", "references"], errors="ignore").to_numpy().ravel()
    assert all(isinstance(cell, str) and cell and cell == cell.strip() for cell in cells)


def test_an_abstract_is_its_sentences_joined():
    assert sample.documents()[["id", "source"]].to_numpy().tolist() == (
        sample.corpus()[["id", "abstract"]].to_numpy().tolist()
    )


def test_a_document_joins_each_reference_apart():
    first, second = sample.documents().set_index("id").loc["202", "references"]
    assert first.startswith("Colds pass quickly from child to child at school. We gave 14 schools")
    assert second.startswith("At school, colds spread fast. Children in 14 schools")
    assert second.endswith("soap washes the virus away.")


def test_each_sentence_has_two_different_whole_simplifications():
    for row in sample.sentences().itertuples():
        assert len({row.source, *row.references}) == 3, row.id
        assert all(text[0].isupper() and text.endswith(".") for text in row.references), row.id


def test_no_reference_states_a_number_that_its_source_lacks():
    assert numbers("Two of 1,860 fell by 4.1.") == {"two", "1,860", "4.1"}
    for row in sample.sentences().itertuples():
        assert numbers(" ".join(row.references)) <= numbers(row.source), row.id


def test_splits_share_no_abstract_and_no_text():
    sentences = sample.sentences()
    assert sentences.groupby("doc_id")["split"].nunique().max() == 1
    texts = [text.lower() for row in sentences.itertuples() for text in [row.source, *row.references]]
    assert len(set(texts)) == len(texts)


def test_the_test_split_has_every_topic():
    documents = sample.documents()
    assert documents["split"].value_counts().to_dict() == {"train": 28, "test": 8, "valid": 4}
    topics = {f"T{doc_id[0]}" for doc_id in documents.query("split == 'test'")["id"]}
    assert topics == set(sample.queries()["topic_id"])


def test_every_query_is_judged_at_every_grade():
    qrels = sample.qrels()
    assert set(qrels["doc_id"]) == set(sample.corpus()["id"])
    grades = qrels.groupby("query_id")["relevance"].agg(set).to_dict()
    assert grades == {query_id: {0, 1, 2} for query_id in sample.queries()["query_id"]}


def test_terms_occur_in_their_sentences():
    sources = sample.sentences().set_index("id")["source"]
    for row in sample.terms().itertuples():
        assert re.search(rf"(?<!\w){re.escape(row.term)}(?!\w)", sources[row.snt_id], re.IGNORECASE), row.term


def test_harder_terms_have_a_gold_definition_that_the_glossary_lacks():
    terms, gold = sample.terms(), sample.definitions()
    assert set(terms["difficulty"]) == {"e", "m", "d"}
    assert set(gold["term"]) == set(terms.query("difficulty != 'e'")["term"])
    assert set(gold["definition"]).isdisjoint(sample.glossary()["definition"])


@pytest.mark.parametrize(
    ("term", "entry"),
    [
        ("C++", "C#"),
        ("network", "recurrent neural network"),
        ("hypotension", "hypertension"),
        ("adsorption", "absorption"),
        ("randomised controlled trials", "randomized controlled trial"),
    ],
)
def test_the_glossary_has_only_a_near_match(term, entry):
    entries = set(sample.glossary()["term"])
    assert term in set(sample.terms()["term"]) - entries
    assert entry in entries


def test_the_glossary_has_competing_definitions_and_non_breaking_spaces():
    glossary = sample.glossary()
    assert set(glossary["term"].value_counts()) == {1, 2, 3, 4}
    assert glossary.loc[glossary["definition"].str.contains("\u00a0"), "term"].tolist() == ["polymer"]


def test_reading_a_file_records_its_hash(monkeypatch):
    monkeypatch.setattr(catalog, "used", {})
    sample.documents()
    digest = hashlib.sha256((bundled("data/sample") / "sentences.csv").read_bytes()).hexdigest()
    assert catalog.used == {"sample/sentences.csv": f"sha256:{digest}"}
