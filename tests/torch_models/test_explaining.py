import pandas as pd
import pytest

from plainlab.data import definitions
from plainlab.pretrained import chat
from plainlab.terms import generation
from plainlab.terms.explaining import Sources, credited, explain, sources_of

PALLADIUM = ("PD", "a rare silver-white metal", "")


def glossary(*entries):
    return pd.DataFrame(entries, columns=["term", "definition", "explanation"], dtype=str)


def explained(rows, *, model=None, difficulty="d", **glossaries):
    """Each row is a sentence and its term, and all are one document."""
    table = pd.DataFrame(rows, columns=["source", "term"], dtype=str).assign(doc_id="", difficulty=difficulty)
    table["snt_id"] = table.index.astype(str)
    look_ups = {
        name: each if callable(each) else lambda _, own=each: own for name, each in glossaries.items()
    }
    return explain(table, table, Sources(look_ups, glossary(), model))


@pytest.fixture(scope="module")
def assistant():
    return chat.load("HuggingFaceTB/SmolLM2-135M-Instruct")


def test_the_sentence_picks_the_sense_and_its_explanation_comes_with_it():
    entries = glossary(
        ("virus", "a germ that multiplies inside living cells", "It causes colds."),
        ("virus", "a harmful computer program that copies itself", "It spreads by e-mail."),
    )
    found = explained(
        [("The virus wiped the laptop's disk.", "virus"), ("Viruses infected the lungs.", "Viruses")],
        mine=entries,
    )
    assert found["definition"].tolist() == [
        "A harmful computer program that copies itself.",
        "A germ that multiplies inside living cells.",
    ]
    assert found["explanation"].tolist() == [
        "It spreads by e-mail. [Source: mine]",
        "It causes colds. [Source: mine]",
    ]


def test_a_source_whose_only_sense_does_not_fit_is_passed_over():
    rows = [("Levodopa eases the tremor of PD.", "PD")]
    assert explained(rows, mine=glossary(PALLADIUM))["definition"].tolist() == [""]
    second = glossary(("PD", "a brain disease that causes shaking and stiffness", ""))
    assert explained(rows, mine=glossary(PALLADIUM), other=second)["origin"].tolist() == ["other"]
    assert explained([("", "PD")], mine=glossary(PALLADIUM))["origin"].tolist() == ["mine"]


def test_a_users_glossary_is_believed_and_wordnet_is_doubted_on_everyday_words(monkeypatch):
    nouns = glossary(
        ("tissue", "a soft thin paper", ""),
        ("MS", "a master's degree in science", ""),
        ("erythema", "redness of the skin", ""),
    )
    monkeypatch.setattr("plainlab.terms.explaining.wordnet", lambda: nouns)
    rows = [
        ("We included one RCT from Brazil.", "RCT"),
        ("The drug entered the tissue.", "tissue"),
        ("", "MS"),
        ("The skin showed erythema.", "erythema"),
    ]
    table = pd.DataFrame(rows, columns=["source", "term"]).assign(
        snt_id=list("abcd"), doc_id="", difficulty="d"
    )
    own = glossary(("RCT", "a study that assigns treatments by chance", ""))
    data = definitions.TermSet("user", table, table, own, None, "glossary")
    assert explain(table, table, sources_of(data, None, True))["origin"].tolist() == [
        "glossary",
        "",
        "",
        definitions.WORDNET,
    ]


def test_the_text_comes_first_and_a_later_source_sees_only_what_is_left():
    asked = []

    def encyclopedia(terms):
        asked.extend(terms)
        entry = ("erythema", "Erythema is redness of the skin.", "")
        return glossary(entry).assign(title="Erythema", link="https://wiki.invalid/Erythema")

    found = explained(
        [
            ("Syncope is a brief loss of consciousness.", "Syncope"),
            ("She took a statin for her cholesterol.", "statin"),
            ("The skin showed erythema.", "erythema"),
            ("She drank water.", "water"),
        ],
        difficulty=["d", "m", "d", "e"],
        mine=glossary(
            ("syncope", "fainting", ""), ("statin", "a drug that lowers cholesterol", "It is a pill.")
        ),
        Wikipedia=encyclopedia,
    )
    assert asked == ["erythema"]
    assert credited(found)["definition"].tolist() == [
        "A brief loss of consciousness. [Source: the text]",
        "A drug that lowers cholesterol. [Source: mine]",
        "Erythema is redness of the skin. [Source: Wikipedia: Erythema, https://wiki.invalid/Erythema]",
        "",
    ]
    assert set(found["explanation"]) == {""}


def test_an_abbreviation_is_spelt_out_and_its_entry_must_agree_with_the_long_form():
    rows = [
        ("We studied Parkinson's disease (PD).", "PD"),
        ("We ran randomised controlled trials (RCTs).", "RCTs"),
        ("We used magnetic resonance imaging (MRI).", "MRI"),
    ]
    entries = glossary(
        PALLADIUM,
        ("randomized controlled trial", "a study that assigns treatments by chance", ""),
        ("MRI", "a scan that pictures the body with magnets", ""),
    )
    assert explained(rows, mine=entries)[["definition", "origin"]].to_numpy().tolist() == [
        ["Short for Parkinson's disease.", "the text"],
        [
            "Short for randomised controlled trials. A study that assigns treatments by chance.",
            "the text and mine",
        ],
        [
            "Short for magnetic resonance imaging. A scan that pictures the body with magnets.",
            "the text and mine",
        ],
    ]


def test_the_model_comes_last_is_marked_and_does_not_guess_at_abbreviations(assistant):
    rows = [
        ("Bright light delayed the secretion of melatonin.", "melatonin"),
        ("The QZX rose.", "QZX"),
        ("", "=cmd()"),
        ("光合作用", "光合作用"),
    ]
    found = credited(explained(rows, model=assistant))
    assert found["generated"].tolist() == [True, False, False, False]
    assert "hormone" in found["definition"][0]
    mark = ". [Generated, and may be wrong. Source: SmolLM2-135M-Instruct]"
    assert found["definition"][0].endswith(mark) and found["explanation"][0].endswith(mark)
    assert found["definition"][1:].tolist() == ["", "", ""]
    assert "hormone" in generation.alone(assistant, ["melatonin"], [rows[0][0]])[0]


def test_no_terms_give_no_rows(assistant):
    assert credited(explained([], model=assistant, mine=glossary(PALLADIUM))).empty


def test_the_model_sees_neither_a_terms_own_entry_nor_a_look_alike():
    entries = glossary(
        *[
            (term, "something", "")
            for term in ["aerobic exercise", "anaerobic exercise", "physical exercise", "tractor"]
        ]
    )
    assert generation.nearest_entries(["anaerobic exercise"], entries) == [
        [("physical exercise", "something")]
    ]


def test_a_long_source_is_cut_around_its_term():
    request, _ = generation.plain_request("syncope", "word " * 5000 + "then syncope came " + "word " * 5000)
    assert "then syncope came" in request and len(request) < 500


def test_wikipedia_is_asked_only_on_request():
    sample = definitions.from_sample()
    assert list(sources_of(sample, None, use_wordnet=False).glossaries) == ["glossary"]
    assert list(sources_of(sample, None, False, wikipedia=True).glossaries) == ["glossary", "Wikipedia"]
