import pytest

from plainlab.data import definitions
from plainlab.errors import PlainlabError
from plainlab.terms.matching import guarded
from plainlab.text import match_key

SENSES = """
01-n:
  definition:
  - a refusal
  example:
  - source: Somebody
    text: it was a firm no
  - a second example
  members:
  - no
  - nay
02-n:
  definition:
  - nine and one
  members:
  - 10
"""


def test_wordnet_gives_a_row_of_texts_for_each_word_of_a_sense():
    assert list(definitions.wordnet_entries(SENSES)) == [
        ("no", "a refusal", "it was a firm no"),
        ("nay", "a refusal", "it was a firm no"),
        ("10", "nine and one", ""),
    ]


@pytest.fixture
def own(tmp_path):
    texts = {
        "sentences": "snt_id,source\ns1,Syncope is common.\n",
        "terms": "snt_id,term,difficulty\ns1,syncope,d\ns1,syncope,m\n",
        "glossary": "term,definition\nsyncope,Fainting.\n",
        "references": "term,definition\nsyncope,A faint.\nsyncope,A blackout.\n",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return {name: tmp_path / f"{name}.csv" for name in texts}


def test_own_files_replace_the_profiles(own):
    data = definitions.load("sample", **own)
    assert data.terms.to_numpy().tolist() == [["s1", "syncope", "d"]]
    assert data.gold.to_numpy().tolist() == [["user", "syncope", ["A faint.", "A blackout."]]]


def test_sentences_terms_and_references_are_each_optional(own):
    assert definitions.from_files(**own | {"terms": None}).terms is None
    assert definitions.from_files(**own | {"sentences": None}).sentences.empty
    assert definitions.from_files(**own | {"references": None}).gold.empty


def test_a_glossary_alone_is_refused(own):
    with pytest.raises(PlainlabError, match=r"nothing to look up for .*glossary.csv: set `terms`"):
        definitions.load("full", None, None, own["glossary"], None)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("terms", "snt_id,term\ns9,syncope\n", "in the sentence 's9', which .*sentences.csv does not have"),
        ("references", "term,definition\nrash,Red skin.\n", "references.csv defines none of the terms"),
        ("glossary", "term,definition\n", "glossary.csv"),
        ("glossary", "term,definition\nsyncope,\n", "glossary.csv"),
    ],
)
def test_files_that_do_not_fit_together_are_refused(own, name, text, message):
    own[name].write_text(text)
    with pytest.raises(PlainlabError, match=message):
        definitions.from_files(**own)


@pytest.mark.real_data
def test_terms_without_a_glossary_use_wordnet(own):
    glossary = definitions.from_files(**own | {"glossary": None}).glossary
    assert (len(glossary), glossary["term"].nunique()) == (71470, 57024)
    assert "low blood pressure" in " ".join(glossary.loc[glossary["term"] == "hypotension", "definition"])


@pytest.mark.real_data
def test_detech_sets_unseen_concepts_apart():
    data = definitions.detech()
    gold = {name: rows.set_index("term")["references"] for name, rows in data.gold.groupby("dataset")}
    assert {name: len(rows) for name, rows in gold.items()} == {
        "detech-concepts": 258,
        "detech-concepts-unseen": 175,
        "detech-mentions": 259,
        "detech-mentions-unseen": 106,
    }
    assert gold["detech-mentions"]["PD"] == gold["detech-concepts"]["Parkinson's disease"]
    assert "PD" not in gold["detech-mentions-unseen"]
    assert len(gold["detech-mentions"]["ROS/RNS"]) == 2
    assert set(data.terms["term"]) == set(data.gold["term"])
    assert not data.terms["term"].str.contains("[<>]").any()


def test_sentences_keep_their_documents_or_are_one(own):
    assert definitions.from_files(**own).sentences["doc_id"].tolist() == [""]
    own["sentences"].write_text("snt_id,Doc ID,source\ns1,007,Syncope is common.\n")
    assert definitions.from_files(**own).sentences["doc_id"].tolist() == ["007"]


def test_candidates_alone_are_the_terms_and_the_glossary(tmp_path):
    path = tmp_path / "candidates.csv"
    path.write_text("snt_id,term,def_id,definition\ns1,rash,1,Red skin.\ns1,rash,2,Hasty.\n")
    data = definitions.load("full", None, None, None, None, path)
    assert data.terms["term"].tolist() == ["rash"]
    assert data.glossary["definition"].tolist() == ["Red skin.", "Hasty."]


@pytest.mark.real_data
@pytest.mark.parametrize(("split", "size"), [("test", 175), ("valid", 64)])
def test_no_held_out_definition_can_be_reached(split, size):
    data = definitions.detech_unseen(split)
    assert len(data.gold) == size and len(data.glossary) > 240
    assert not guarded(data.terms["term"], data.glossary["term"].tolist())
    visible = {*data.glossary["definition"].map(match_key), *data.sentences["source"].map(match_key)}
    assert visible.isdisjoint(data.gold["references"].explode().map(match_key))
