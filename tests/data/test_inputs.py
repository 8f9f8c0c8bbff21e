import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data import catalog
from plainlab.data.inputs import (
    read_corpus,
    read_glossary,
    read_outputs,
    read_pairs,
    read_picks,
    read_qrels,
    read_queries,
    read_references,
    read_sentences,
    read_terms,
    read_texts,
)
from plainlab.errors import PlainlabError


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def write(name, content):
        path = tmp_path_factory.mktemp("inputs") / name
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    return write


def rows(frame):
    return frame.drop(columns="record", errors="ignore").to_numpy().tolist()


TEXTS = {
    "lines.txt": ("A.\n\nB.\u2028C.\n", [["1", "A.", []], ["2", "", []], ["3", "B. C.", []]]),
    "strings.json": (["A.", ""], [["1", "A.", []], ["2", "", []]]),
    "columns.csv": ("Source,Reference 1,ref_2,reference 1\nA.,B.,,C.\n", [["1", "A.", ["B.", "C."]]]),
    "list.json": ([{"id": 7, "source": "A.", "references": ["B.", "C."]}], [["7", "A.", ["B.", "C."]]]),
    "list.csv": ('source,references\nA.,"[""B."", ""C.""]"\n', [["1", "A.", ["B.", "C."]]]),
    "numpy.csv": ("source,references\nA.,['B.' 'C.']\n", [["1", "A.", ["B.", "C."]]]),
    "with-outputs.csv": ("source,simplified,reference\nA.,B.,C.\n", [["1", "A.", ["C."]]]),
    "brackets.csv": ("source,simple\nA.,[1] B.\nC.,[2]\n", [["1", "A.", ["[1] B."]], ["2", "C.", ["[2]"]]]),
    "gaps.json": ('[{"id": 1.0, "source": "A.", "reference": NaN}]', [["1", "A.", []]]),
    "2024-sentences.tsv": (
        "doc_id\tsnt_id\tsnt_source\tsimplified_snt\n9\ts\tA.\tB.\n",
        [["s", "A.", ["B."]]],
    ),
    "2024-documents.json": ([{"abs_id": "G1_9", "abs_source": "A."}], [["G1_9", "A.", []]]),
    "2025-sentences.json": (
        [{"pair_id": "CD1", "source": "Cochrane", "para_id": 0, "sent_id": 2, "complex": "A."}],
        [["CD1_0_2", "A.", []]],
    ),
    "cochrane-sentences.csv": (
        'pair_id,para_id,sent_id,complex,simple\nCD1,0,0,A.,[]\nCD1,0,1,B.,"[\'C.\', ""It\'s D.""]"\n',
        [["CD1_0_0", "A.", []], ["CD1_0_1", "B.", ["C. It's D."]]],
    ),
    "cochrane-documents.csv": (
        'pair_id,complex,simple,para_id,sent_id\nCD1,A. B.,C.,"[0, 0]","[0, 1]"\n',
        [["CD1", "A. B.", ["C."]]],
    ),
}


@pytest.mark.parametrize("name", TEXTS)
def test_layouts_of_texts(save, name):
    content, expected = TEXTS[name]
    assert rows(read_texts(save(name, content))) == expected


def test_pairs_are_the_texts_with_a_reference(save):
    path = save("a.csv", "id,source,reference\na,A.,\nb,B.,C.\nc,,D.\n")
    assert rows(read_pairs(path)) == rows(read_pairs([path])) == [["b", "B.", ["C."]]]


def test_pairs_from_aligned_files(save):
    paths = [save("a.orig", "A.\nB.\n"), save("a.0", "C.\n['D.']"), save("a.1", "\nE.\n\n")]
    assert rows(read_pairs(paths)) == [["1", "A.", ["C."]], ["2", "B.", ["['D.']", "E."]]]


def test_references_keyed_by_id(save):
    sources = save("a.json", [{"snt_id": name, "source_snt": name.upper()} for name in "abc"])
    references = save("b.tsv", "snt_id\tsimplified_snt\nc\tOne.\na\tTwo.\nc\tThree.\nz\tFour.\n")
    assert read_references([references], read_texts(sources)) == [["Two."], [], ["One.", "Three."]]
    assert rows(read_pairs([sources, references])) == [["a", "A", ["Two."]], ["c", "C", ["One.", "Three."]]]


@pytest.mark.parametrize(
    ("sources", "outputs", "expected"),
    [
        ("A\nB\nC\n", "a\n\nc", ["a", "", "c"]),
        ("A\nB\nC\n", "a\nb\n\n", ["a", "b", ""]),
        ("A\nB\n", "a\nb\n\n \n", ["a", "b"]),
        ("A\nB\n\n", "a\nb\n", ["a", "b", ""]),
        ("A\nB\n", "\n\n", ["", ""]),
    ],
)
def test_blank_lines_are_empty_outputs(save, sources, outputs, expected):
    assert read_outputs(save("b.txt", outputs), read_texts(save("a.txt", sources))) == expected


def test_a_blank_row_is_an_empty_output_where_the_count_needs_it(save):
    outputs = save("b.csv", "output\na\n\nc\n")
    assert read_outputs(outputs, read_texts(save("a.txt", "A\nB\nC"))) == ["a", "", "c"]
    assert read_outputs(outputs, read_texts(save("a.txt", "A\nC"))) == ["a", "c"]


def test_outputs_go_by_id_only_where_both_sides_have_ids(save):
    outputs = save("b.csv", "id,output\ny,b\nx,a\n")
    assert read_outputs(outputs, read_texts(save("a.csv", "id,source\nx,A\ny,B\n"))) == ["a", "b"]
    assert read_outputs(outputs, pd.DataFrame({"id": ["x"], "source": ["A"]})) == ["a"]
    assert read_outputs(outputs, read_texts(save("a.txt", "B\nA\n"))) == ["b", "a"]


@pytest.mark.parametrize(
    ("sources", "name", "content", "message"),
    [
        ("source\nA\nB\n", "b.txt", "a\n", "has 1 lines of outputs for 2 sources"),
        ("source\nA\nB\n", "b.txt", "a\n\nb\n", "has 3 lines of outputs for 2 sources"),
        ("source\nA\nB\n", "b.csv", "source,output\nB,b\nA,a\n", "line 2: its source is 'B', but source 1"),
        ("source\nA\nB\n", "b.csv", "id,output\n2,b\n1,a\n", "ids 1 to 2 out of order"),
        ("id,source\n1,A\n2,B\n", "b.csv", "id,output\n0,a\n1,b\n", "no output for 1 of the 2 .* id '2'"),
        ("id,source\nx,A\n", "b.csv", "id,output\nx,a\nx,b\n", "line 3: duplicate id 'x'"),
        ("id,source\nx,A\n", "b.csv", "id,simple,answer\nx,a,b\n", "no 'output' column"),
    ],
)
def test_outputs_that_do_not_line_up_are_refused(save, sources, name, content, message):
    with pytest.raises(PlainlabError, match=f"{name}.*{message}"):
        read_outputs(save(name, content), read_texts(save("a.csv", sources)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.txt", "a\nb\n", "has 2 lines of references for 1 sources"),
        ("b.txt", "\n", "is empty"),
        (
            "b.csv",
            "id,reference\ny,a\n",
            "shares no id with the sources: its first is 'y', and theirs is 'x'",
        ),
        ("b.csv", "id,answer\nx,a\n", "no 'reference' column"),
    ],
)
def test_references_that_do_not_line_up_are_refused(save, name, content, message):
    with pytest.raises(PlainlabError, match=f"{name}.*{message}"):
        read_references(save(name, content), read_texts(save("a.csv", "id,source\nx,A\n")))


lines = st.lists(st.text("aé\"',;\t[]\u2028\x85 ", max_size=6), min_size=1, max_size=8)


@given(lines, st.sampled_from(["\n", "\r\n", "\r"]))
def test_every_line_keeps_its_place(save, outputs, ending):
    texts = read_texts(save("a.txt", "".join(f"x{output}{ending}" for output in outputs)))
    found = read_outputs(save("b.txt", "".join(output + ending for output in outputs)), texts)
    assert [output.split() for output in found] == [output.split() for output in outputs]


@given(st.lists(st.text("aé\"'\\,[]🙂", min_size=1), max_size=4), st.sampled_from([repr, json.dumps]))
def test_written_lists_round_trip(save, items, write):
    frame = pd.DataFrame({"source": ["A."], "references": [write(items)], "simple": [write(items)]})
    joined = [" ".join(items)] if items else []
    assert read_texts(save("a.csv", frame.to_csv()))["references"][0] == items + joined


def test_corpus(save):
    documents = [
        {"_id": 7, "title": "T", "abstract": ["A.", "B."], "year": 2020},
        {"_id": "007", "title": "U", "abstract": None},
        {"_id": "x", "abstract": "['C.'\n 'D.']"},
    ]
    assert rows(read_corpus(save("a.json", documents))) == [
        ["7", "T", "A. B."],
        ["007", "U", ""],
        ["x", "", "C. D."],
    ]
    assert rows(read_corpus(save("a.txt", "A.\nB.\n"))) == [["1", "", "A."], ["2", "", "B."]]


QUERIES = {
    "classic.txt": "<top>\n<num> Number: 1\n<title> Topic: dose <5\nmg\n\n<desc> Description:\nNo.\n</top>\n"
    "<top><num>2</num><title>C++</title></top>",
    "cacm.txt": "<DOC>\n<DOCNO> 1 </DOCNO>\n\n dose <5\nmg\n</DOC>\n<DOC>\n<DOCNO> 2 </DOCNO>C++</DOC>\n",
    "tabs.tsv": "1\tdose <5 mg\n\n2\tC++\n",
    "quoted.tsv": '"1"\t"dose <5\nmg"\n"2"\t"C++"\n',
    "tabs.txt": "1\tdose <5 mg\n2\tC++\n",
    "header.txt": "qid\tquery\n1\tdose <5 mg\n2\tC++\n",
    "header.tsv": "Queries of 2024\t\nqid\tquery\n1\tdose <5 mg\n2\tC++\n",
    "lines.txt": "dose <5 mg\nC++\n\n",
    "beir.jsonl": '{"_id": "1", "text": "dose <5 mg"}\n{"_id": "2", "text": "C++"}\n',
}


@pytest.mark.parametrize("name", QUERIES)
def test_layouts_of_queries(save, name):
    assert rows(read_queries(save(name, QUERIES[name]))) == [["1", "1", "dose <5 mg"], ["2", "2", "C++"]]


def test_simpletext_queries(save):
    path = save("a.csv", 'topic_id;topic_text;topic_url;query_id;query_text\nG1;A, b, c;u;G1.1;"""a b"""\n')
    assert rows(read_queries(path)) == [["G1", "G1.1", '"a b"']]


QRELS = {
    "trec.txt": "G1.1 0 007 2\nG1.1  Q0\td2 -1\n\nG1.1 0 007 2\n",
    "header.qrels": "query_id 0 doc_id rel\nG1.1 0 007 2\nG1.1 0 d2 -1\n",
    "spaces.tsv": "G1.1 0 007 2\nG1.1 0 d2 -1\n",
    "three.csv": "G1.1,007,2.0\nG1.1,d2,-1\n",
    "beir.tsv": "query-id\tcorpus-id\tscore\nG1.1\t007\t2\nG1.1\td2\t-1\n",
    "reordered.csv": "Grades\nRelevance;Doc ID;Query ID\n2,00E+00;007;G1.1\n-1;d2;G1.1\n",
}


@pytest.mark.parametrize("name", QRELS)
def test_layouts_of_qrels(save, name):
    assert rows(read_qrels(save(name, QRELS[name]))) == [["G1.1", "007", 2], ["G1.1", "d2", -1]]


def test_task_2_files(save):
    assert rows(read_sentences(save("a.tsv", "snt_id\tsource_snt\ns\tA.\n"))) == [["s", "A."]]
    terms = [{"snt_id": "s", "term": "null", "difficulty": level} for level in (0, 1, 2, "D", "easy", None)]
    assert rows(read_terms(save("a.json", terms))) == [["s", "null", level] for level in [*"emdde", ""]]
    glossary = save("a.csv", "term,definition\nNA,Not\u00a0at\u202fhand.\nNA,Sodium.\n")
    assert rows(read_glossary(glossary)) == [["NA", "Not at hand.", ""], ["NA", "Sodium.", ""]]


@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        (read_texts, "a.csv", "id,source\nx,A\n\nx,B\n", "line 4: duplicate id 'x', first seen at line 2"),
        (read_texts, "a.csv", "id,source\nx,A\n,B\n", "line 3: the id is empty"),
        (read_texts, "a.csv", "A.,B.\nC.,D.\n", "no 'source' column. .* or add a header row"),
        (read_texts, "a.txt", "\n \n", "is empty"),
        (read_pairs, "a.txt", "A.\n", "no source with a reference"),
        (read_corpus, "a.csv", "number,abstract\n1,A.\n", "no 'id' column"),
        (read_corpus, "a.json", [{"id": 1, "text": "A"}, {"id": "1", "text": "B"}], "record 2: duplicate id"),
        (read_queries, "a.txt", "1\tone\n2 two\n", "line 2: this row has 1 cell"),
        (read_queries, "a.tsv", "number\twords\n1\tone\n", "no 'query_text' column"),
        (
            read_queries,
            "a.txt",
            "\n<top><num>1<title>a\n<top><num>2</top>",
            "line 3: this topic is incomplete",
        ),
        (
            read_qrels,
            "a.txt",
            "1 0 d 1\n1 0 d 2\n",
            "line 2: query '1' and document 'd' already have grade 1",
        ),
        (read_qrels, "a.txt", "1 0 d 1\n1 0 e 0.5\n", "line 2: the relevance is '0.5'"),
        (read_qrels, "a.txt", "1 0 d 1\n1 0 2\n", "line 2: this row has 3 cell"),
        (read_qrels, "a.txt", "1 Q0 d 1 9.5 bm25\n", "has no 'query_id' column"),
        (read_terms, "a.csv", "snt_id,term,difficulty\ns,t,3\n", "line 2: the difficulty is '3'"),
        (read_glossary, "a.csv", "term,definition\n,A.\n", "line 2: the term is empty"),
    ],
)
def test_a_fault_is_refused_with_the_file_and_the_place(save, read, name, content, message):
    with pytest.raises(PlainlabError, match=f"{name}.*{message}"):
        read(save(name, content))


@pytest.mark.real_data
def test_published_files():
    assert len(read_texts(catalog.file("cochrane-auto", "*sents_test.csv"))) == 1512
    assert len(read_pairs(catalog.file("cochrane-auto", "*docs_test.csv"))) == 117
    assert len(read_queries(catalog.file("cacm", "topics.cacm.txt"))) == 64
    assert read_qrels(catalog.file("cacm", "qrels.cacm.txt"))["query_id"].nunique() == 52


def test_picks_name_a_known_text_and_prompt_and_may_be_left_blank(tmp_path):
    def read(rows):
        (tmp_path / "picks.csv").write_text(f"id,source,pick\n{rows}\n")
        return read_picks(tmp_path / "picks.csv", ["1", "2"], ["general", "general+definitions"])

    picks = read("1,A.,General + definitions\n2,B.,\n1,A.,general")
    assert picks.to_numpy().tolist() == [["1", "general+definitions"], ["1", "general"]]
    for rows, message in (
        ("3,C.,general", "no text has the id '3'"),
        ("1,A.,P1", "no prompt"),
        ("1,A.,", "picks"),
    ):
        with pytest.raises(PlainlabError, match=message):
            read(rows)
