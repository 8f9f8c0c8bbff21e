from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from plainlab.data import corpus, headwords, numbering, parallel, quality, toy, translation, verses
from plainlab.data.splits import flatten
from plainlab.errors import PlainlabError

SENTENCES = flatten(toy.pairs(200))
ENTRIES = [(f"zub{n}", f"thing{n}") for n in range(100)]
KEYED = ("verse_key", "version_id", "local")


@pytest.fixture
def save(tmp_path):
    def write(rows, header=("source", "target"), name="pairs.csv"):
        table, path = pd.DataFrame(rows, columns=list(header)), tmp_path / name
        if path.suffix == ".xlsx":
            table.to_excel(path, index=False)
        elif path.suffix == ".json":
            table.to_json(path, orient="records")
        else:
            table.to_csv(path, index=False, sep="\t" if path.suffix == ".tsv" else ",")
        return path

    return write


def load(path, **given):
    unset = dict.fromkeys(["input", "model", "test", "max_train", "start"])
    usual = {"source_column": "source", "target_column": "target", "direction": "both", "profile": "full"}
    ways, _, report = translation.load(SimpleNamespace(corpus=path, **unset | usual | given))
    return *ways, report


def findings(report):
    return report["quality_rows"].groupby("finding")["row"].agg(list).to_dict()


def test_the_report_names_each_faulty_row(save):
    faulty = [
        ("Vab qik.", ""),
        (SENTENCES[0][0].upper(), SENTENCES[0][1]),
        ("The cat sat on the mat.", "The cat sat on the mat"),
        flatten(toy.pairs(201))[-1][::-1],
        ("Vab.", "The farmer who lives by the river calls the teacher every single day."),
        ("Vab qiሰk zof.", "The goat calls the dog."),
        ("Vaâ€™b qik zof.", "The goat calls the cat."),
        ("radio", "Radio"),
        ("za'b", "stone"),
        ("zab", "stone"),
        ("qi'k", "leaf"),
        ("xo’f", "root"),
    ]
    forward, _, report = load(save(faulty + SENTENCES))
    assert findings(report) == {
        "a side is empty": [2],
        "duplicate": [14],
        "untranslated copy": [4],
        "columns swapped": [5],
        "odd length ratio": [6],
        "mixed scripts": [7],
        "broken characters": [8],
        "same text on both sides": [9],
        "another kind of apostrophe": [13],
    }
    counts = report["quality"].set_index("finding")["rows"]
    assert list(counts[["read", "usable", "usable as dictionary entries"]]) == [212, 209, 5]
    used = flatten(pd.concat([forward.train, forward.valid, forward.test]))
    assert len(used) == 209 and faulty[3][::-1] in used and ("xo'f", "root") in used


@pytest.mark.parametrize(("mark", "is_missing"), [("v", True), ("’v", False), ("7", False)])
def test_a_language_without_apostrophes_is_reported(save, mark, is_missing):
    *_, report = load(save([(source.replace("v", mark), target) for source, target in SENTENCES]))
    columns = report["quality_columns"]
    assert list(columns["reads as English"]) == [False, True]
    assert list(columns["finding"] != "") == [is_missing, False]


@pytest.mark.parametrize(
    ("source", "target", "kind"),
    [
        ("zub", "A tool with which farmers dig.", "entry"),
        ("zub (n., pl. zubix), qik", "big; very large; huge", "entry"),
        ("zub qik vab", "run very fast", "entry"),
        ("Zubez.", "He left.", "sentence"),
        ("zub qik vab", "the dog helps the cat", "sentence"),
        ("ሀሀ፡ለለ፡መመ፡ረረ", "the dog helps the cat", "sentence"),
    ],
)
def test_entries_are_told_from_sentences(save, source, target, kind):
    assert list(corpus.read(save([(source, target)])).rows["kind"]) == [kind]


def test_a_kind_column_overrules_the_guess(save):
    path = save([("go", "zub", "Sentence"), ("go", "qik", "verb")], ("source", "target", "kind"))
    assert list(corpus.read(path).rows["kind"]) == ["sentence", "entry"]


def test_each_kind_is_tested_and_scored_apart_in_both_directions(save):
    rows = [(target, source, "a book") for source, target in SENTENCES + ENTRIES]
    *ways, _ = load(save(rows, ("English", "Kafi Noonoo", "Source")))
    for data, start in zip(ways, ("zub", "thing"), strict=True):
        parts = list(translation.by_kind(data, {"copy": list(data.test["source"])}))
        sizes = [(part.name, len(part.test)) for part, _ in parts]
        assert sizes == [(f"{data.name}-sentences", 20), (f"{data.name}-entries", 10)]
        assert all(text.startswith(start) for text in parts[1][1]["copy"])
    assert not list(translation.by_kind(load(save(SENTENCES))[0], {}))


def test_a_headword_stays_on_one_side_however_it_is_written(save):
    rows = [
        row
        for n in range(60)
        for row in [(f"zub{n} (v.)", f"to dig{n}"), (f"Zub{n}²", f"hoe{n}"), (f"qik{n}", f"Dig{n}; till{n}")]
    ]
    data, *_ = load(save(rows))
    families = [{(int(id_) - 1) // 3 for id_ in part["id"]} for part in (data.train, data.valid, data.test)]
    assert [len(own) for own in families] == [48, 6, 6]
    assert [len(part) for part in (data.train, data.valid, data.test)] == [144, 18, 18]


def test_a_chain_of_synonyms_does_not_swallow_the_dictionary(save):
    chain = [(f"zub{n}", f"thing{n + step}") for n in range(500) for step in (0, 1)]
    data, _, report = load(save(chain + [(f"qik{n}", "tree") for n in range(200)]))
    assert (len(data.test), len(data.valid)) >= (120, 120) and len(data.train) > 700
    assert [target for _, target in flatten(data.train)].count("tree") == 200
    lost = findings(report)["shares a text or verse with held-out data"]
    assert len(lost) + len(data.train) + len(data.valid) + len(data.test) == 1200


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 80), st.integers(0, 80)), min_size=30, max_size=90, unique=True))
def test_no_word_of_either_language_is_in_two_parts(numbers):
    rows = [(str(row), f"zub{a}", [f"thing{b}"], "entry", ()) for row, (a, b) in enumerate(numbers)]
    data = headwords.split(pd.DataFrame(rows, columns=["id", "source", "references", "kind", "verses"]))
    train, valid, test = (
        {text for pair in flatten(part) for text in pair} for part in (data.train, data.valid, data.test)
    )
    assert not train & valid and not train & test and not valid & test


def test_the_templates_examples_are_never_trained_on(tmp_path):
    corpus.save_template(path := tmp_path / "pairs.xlsx")
    with pytest.raises(PlainlabError, match=r"template example \(3, from row 2\)"):
        load(path)
    book = load_workbook(path)
    book.active["A2"] = "Only this side was typed over."
    for pair in SENTENCES[:40]:
        book.active.append(pair)
    book.save(path)
    data, _, report = load(path)
    assert findings(report) == {"template example": [2, 3, 4]}
    assert sorted(flatten(pd.concat([data.train, data.valid, data.test]))) == sorted(SENTENCES[:40])
    with pytest.raises(PlainlabError, match="Name a new"):
        corpus.save_template(path)


@pytest.mark.parametrize(
    ("rows", "header", "given", "cure"),
    [
        (ENTRIES, ("a", "b"), {}, "Its columns are 'a', 'b'.*set source_column"),
        (ENTRIES, ("Kafa", "English"), {"source_column": "Gofa"}, "no 'Gofa' column"),
        (ENTRIES, ("a", "b"), {"source_column": "a", "target_column": "A"}, "Name two columns"),
        (ENTRIES[:1] * 30, ("source", "target"), {}, r"too small to split.*duplicate \(29, from row 3\)"),
        ([("a b c d", "a b c d")] * 30, ("source", "target"), {}, r"untranslated copy \(30"),
        ([(f"zub{n}", "tree") for n in range(50)], ("source", "target"), {}, "differ on both sides"),
        ([("?", "!")], ("source", "target"), {}, "too small to split"),
    ],
)
def test_a_corpus_that_cannot_be_used_says_why(save, rows, header, given, cure):
    with pytest.raises(PlainlabError, match=cure):
        load(save(rows, header), **given)


@pytest.mark.parametrize(
    ("key", "numbers"),
    [
        ("1SA.2.3", [3]),
        ("1sa 2:3", [3]),
        ("1SA.2.3-5", [3, 4, 5]),
        ("1SA 2:3–2:4", [3, 4]),
        ("1SA.2.3+1SA.2.4", [3, 4]),
        *((key, []) for key in ["1SA.2.3-1SA.3.4", "1SA.2.5-3", "1SA.2", "1SA.2.3a", "1SA.2.0", "123.4", ""]),
    ],
)
def test_verse_keys(key, numbers):
    assert numbering.parse(key) == [("1SA", 2, number) for number in numbers]


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["b.csv", "b.tsv", "b.xlsx", "b.json"])
def test_a_bible_is_joined_to_our_english(save, name):
    rows = [
        ("GEN.1.1", 7, "ሀሀ፡ለለ፡፡"),
        ("GEN.1.2-3", 7, "ለለ"),
        ("GEN.1.4", 7, "መመ"),
        ("GEN.1.5", 7, "መመ"),
        ("GEN.1.1", 8, "ረረ"),
        ("GEN.1.1", 9, "zub"),
        ("GEN.1.99", 7, "ሰሰ"),
        ("GEN.INTRO", 7, "ሸሸ"),
    ]
    read, english = quality.clean(corpus.read(save(rows, KEYED, name))), parallel.bible("eng")
    assert flatten(corpus.pairs(read)) == [
        ("ሀሀ ለለ።", english["GEN 1:1"]),
        ("ለለ", f"{english['GEN 1:2']} {english['GEN 1:3']}"),
        ("መመ", f"{english['GEN 1:4']} {english['GEN 1:5']}"),
        ("ረረ", english["GEN 1:1"]),
    ]
    assert [reason for reason in read["dropped"] if reason] == [
        "joined to the verse before",
        "version in another script",
        "no such verse in our English",
        "verse key not understood",
    ]


@pytest.mark.real_data
def test_either_numbering_finds_the_same_english(save):
    chapters = {  # the last verse of each
        "english": {"PSA.3": 8, "PSA.13": 6, "PSA.51": 19, "MAL.3": 18, "MAL.4": 6, "JOL.2": 32, "NEH.7": 73},
        "hebrew": {"PSA.51": 21, "MAL.3": 24, "JOL.3": 5, "JOL.4": 21},
    }
    rows = [
        (f"{chapter}.{verse}", version, f"{version} {chapter}.{verse}")
        for version, own in chapters.items()
        for chapter, last in own.items()
        for verse in range(1, last + 1)
    ]
    read = corpus.read(save(rows, KEYED)).rows.set_index("source")
    for english, hebrew, words in [
        ("PSA.51.1", "PSA.51.3", "Have mercy on me"),
        ("MAL.4.5", "MAL.3.23", "Elijah"),
        ("JOL.2.28", "JOL.3.1", "pour out my Spirit"),
    ]:
        assert words in read["target"][f"english {english}"] == read["target"][f"hebrew {hebrew}"]
    assert read["dropped"]["english NEH.7.70"] == "chapter numbered unlike our English"


@pytest.mark.real_data
def test_a_users_bible_and_the_related_languages_hold_out_the_same_verses(save):
    names = [name for name in parallel.bible("eng") if name.startswith(("MRK", "JAS"))]
    rows = [(name, version, f"zub {version} {name}") for name in names for version in "ab"]
    rows += [(f"LUK.1.{n}-{n + 1}", "a", f"qik {n}") for n in range(1, 80, 2)]
    data, _, _ = load(save(rows, KEYED))
    related = pd.concat(verses.load(code).train for code in verses.LANGUAGES)
    english = parallel.bible("eng")
    assert not {text for _, text in flatten(related)} & {text for _, text in flatten(data.test)}
    trained = " ".join(text for _, text in flatten(data.train))
    held = [name for name in verses.plan().barred if name.startswith(("MRK", "JAS", "LUK 1:"))]
    assert len(held) > 200 and not any(english[name] in trained for name in held if len(english[name]) > 40)
    assert 10 < data.train["source"].str.startswith("qik").sum() < 40
    kinds = data.test["kind"].value_counts()
    assert kinds["book"] == 2 * 108 and 120 < kinds["sentence"] < 240 and len(data.train) > 1000
