import csv
import io
import json
import re
import zipfile

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from plainlab.data import files
from plainlab.data.files import read_lines, read_table
from plainlab.errors import PlainlabError

COLUMNS = ("source",), ("id",), ("reference",)
HEADER = ["id", "source", "reference"]
ROWS = [["007", "Ménière's disease is rare.", "NA"], ["null", 'Take "two", then; rest.', "1e5"]]
CLEAN = 'id,source,reference\n007,Ménière\'s disease is rare.,NA\nnull,"Take ""two"", then; rest.",1e5\n'
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def write(name, content):
        path = tmp_path_factory.mktemp("files") / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def delimited(rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def edited(book, old, new):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as before, zipfile.ZipFile(content, "w") as after:
        assert any(re.search(old, before.read(name)) for name in before.namelist())
        for name in before.namelist():
            after.writestr(name, re.sub(old, new, before.read(name)))
    return content.getvalue()


def cells(path):
    table = read_table(path, *COLUMNS)
    return [list(row) for row in zip(*(table.column((name,)) for name in HEADER), strict=True)]


SAVED = {
    "clean.csv": CLEAN,
    "upper-extension.CSV": CLEAN,
    "byte-order-mark.csv": CLEAN.encode("utf-8-sig"),
    "windows-1252.csv": CLEAN.encode("cp1252"),
    "utf-16.csv": CLEAN.encode("utf-16"),
    "utf-16-big-endian.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "no-last-newline.csv": CLEAN.rstrip(),
    "empty-rows.csv": "\n" + CLEAN.replace("\n", "\n\n,,\n \n"),
    "title.csv": 'Source\nOur "best pairs, 2024; final,,\n\n' + CLEAN,
    "header-style.csv": CLEAN.replace("id,source,reference", " ID , Source,REFERENCE "),
    "header-repeated.csv": CLEAN.replace("NA\n", "NA\nid,source,reference\n"),
    "separator-ends-rows.csv": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "separator-ends-header.csv": delimited([[*HEADER, ""], *ROWS]),
    "pandas-index.csv": delimited([["", *HEADER], ["0", *ROWS[0]], ["1", *ROWS[1]]]),
    "semicolons.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "tabs.csv": delimited([HEADER, *ROWS], delimiter="\t"),
    "all-quoted.csv": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "line-break-in-cell.csv": CLEAN.replace("; rest", ";\r\nrest"),
    "non-breaking-spaces.csv": CLEAN.replace(" ", "\u00a0"),
    "quoted.tsv": delimited([HEADER, *ROWS], delimiter="\t").replace("; rest", ";\nrest"),
    "unquoted.tsv": "\n".join("\t".join(row) for row in [HEADER, *ROWS]),
    "list.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": OBJECTS}),
    "columns.json": json.dumps({name: [row[name] for row in OBJECTS] for name in HEADER}),
    "pandas.json": json.dumps({name: dict(enumerate(row[name] for row in OBJECTS)) for name in HEADER}),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "lines.jsonl": "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in OBJECTS).encode("utf-16"),
    "clean.xlsx": workbook(pairs=[HEADER, *ROWS]),
    "untidy.xlsx": workbook(
        notes=[["Read me"]], pairs=[["Pairs"], [], *([None, *r] for r in [HEADER, *ROWS])]
    ),
    "wrong-size.xlsx": edited(workbook(pairs=[HEADER, *ROWS]), rb'ref="A1:C3"', b'ref="A1:A1"'),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them_give_the_clean_result(save, name):
    assert cells(save(name, SAVED[name])) == ROWS


@pytest.mark.parametrize("text", ["Ménière's disease is rare.", "é", "“Naïve” – 5 µg at 37 °C, €3…"])
def test_windows_1252_is_read_right(save, text):
    assert read_lines(save("a.txt", text.encode("cp1252"))) == [text]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\n\r\ufeff"), min_size=1))
@example("ሰላም ለዓለም።")
@example("ሀ")
@example("é")
@example("±≤→™§¶†‰")
@example("α-β 中文 عربي हिन्दी ሰላም 🙂")
@example("\x1b[0m\x07é")
@example("# coding: cp1252 é")
@example("+/v8 é")
def test_valid_utf8_and_utf16_are_never_misread(save, text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_lines(save("a.txt", text.encode(encoding))) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file(save, encoding):
    path = save("a.txt", b"Plain words, and only those. " * 400_000 + "\ncafé".encode(encoding))
    assert read_lines(path)[1] == "café"


def test_only_newlines_and_returns_end_a_line(save):
    odd = "a\u2028b\u2029c\x85d\x0be\x0cf\x1cg"
    assert read_lines(save("a.txt", f"{odd}\r\n\rz\n\n")) == [odd, "", "z", ""]
    assert read_table(save("a.csv", f"id,source\n1,{odd}\n"), *COLUMNS).rows == [["1", odd]]
    assert read_table(save("a.jsonl", f'{{"source": "{odd[:7]}"}}'), *COLUMNS).rows == [[odd[:7]]]


@pytest.mark.parametrize("name", ["a.txt", "a.orig", "a.simp.0", "a"])
def test_other_extensions_are_never_tables(save, name):
    assert read_table(save(name, 'id,source\n"a\tb\n'), *COLUMNS).rows == [["id,source"], ['"a\tb']]


def test_commas_in_a_single_column_are_text(save):
    path = save("a.csv", 'source\nRest, then walk.\n"Eat; sleep."\n')
    assert read_table(path, *COLUMNS).rows == [["Rest, then walk."], ["Eat; sleep."]]


@pytest.mark.parametrize("sources", [['"Stop," he said.', "Go."], ['"Stop.', 'Then go."'], ['"Stop.', "Go."]])
def test_quotation_marks_in_an_unquoted_tsv_swallow_no_row(save, sources):
    path = save("a.tsv", "id\tsource\n1\t{}\n2\t{}\n".format(*sources))
    assert read_table(path, *COLUMNS).column(("source",)) == sources


def test_a_long_cell_is_whole(save):
    assert cells(save("a.csv", delimited([HEADER, ["1", "x" * 500_000, ""]])))[0][1] == "x" * 500_000


def test_excel_numbers_escapes_and_formulas(save):
    book = workbook(pairs=[HEADER, [7, "One_x000D_\ntwo.", "=1+1"], [8.0, "Three.", None]])
    calculated = edited(book, rb"<v ?/>|<v></v>", b"<v>2</v>")
    assert cells(save("a.xlsx", calculated)) == [["7", "One two.", "2"], ["8", "Three.", ""]]
    with pytest.raises(PlainlabError, match="cell C2 of 'pairs': a formula with no saved result"):
        cells(save("a.xlsx", book))


REFUSED = {
    "long-row.csv": (CLEAN + "3,Rest, then walk.,Rest.\n", "line 4: this row has 4 cell"),
    "long-row-ending-empty.csv": (CLEAN + "3,Rest, then walk.,\n", "line 4: this row has 4 cell"),
    "short-row.csv": (CLEAN + "Rest.,Walk.\n", "line 4: this row has 2 cell"),
    "all-rows-long.csv": ("id,source,reference\n1,a,b,c\n2,d,e,f\n", "line 2: this row has 4 cell"),
    "after-line-break.csv": ('Title\nid,source,reference\n1,"a\nb",c\n2,d\n', "line 5: this row has 2 cell"),
    "open-quote.csv": (CLEAN + '3,"Rest.,x\n4,Walk.,y\n', "line 4: a cell opens with a quotation mark"),
    "long-row.tsv": ("id\tsource\treference\n1\ta\tb\n2\ta\tb\tc\n", "line 3: this row has 4 cell"),
    "overflow.xlsx": (
        workbook(a=[HEADER, [1, "a", "b", "c"]]),
        "row 2: this row has text in a column with no",
    ),
    "no-column.csv": ("id;sauce\n1;a\n", "no 'source' column. Its columns are 'id', 'sauce'. Name one"),
    "same-name.csv": ("id,source,Source\n1,a,b\n", "columns 2 and 3 are both named 'source'"),
    "plain.txt": ("a\n", "plain list of texts, so it has no 'id' column"),
    "empty.txt": ("", "is empty"),
    "mark-only.txt": ("\ufeff", "is empty"),
    "blank.csv": ("\n,,\n", "is empty"),
    "header-only.csv": ("id,source\n", "is empty"),
    "empty.json": ("[]", "is empty"),
    "empty.xlsx": (workbook(a=[]), "is empty"),
    "two-sheets.xlsx": (workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]), "sheets 'a' and 'b' both"),
    "text.xlsx": (CLEAN, "cannot be read as an Excel workbook"),
    "workbook.csv": (workbook(a=[HEADER]), "is not text"),
    "nul.csv": (CLEAN + "3,a\0,b\n", "line 4: a NUL character"),
    "cut.json": ('[\n{"id": 1},\n{"id": ', "line 3: not valid JSON"),
    "cut.jsonl": ('{"id": 1}\n\n{"id": "2\n{"id": 3}\n', "line 3: not valid JSON"),
    "deep.json": ("[" * 100_000, "line 1: not valid JSON"),
    "twice.jsonl": ('{"id": 1}\n{"id": 2, "id": 3}', "line 2: not valid JSON .an object gives 'id' twice"),
    "half-emoji.json": ('[{"id": "\\ud83d"}]', "line 1: not valid JSON"),
    "number.json": ('[{"id": 1}, 5]', "record 2: this is not an object"),
    "gap.json": ('[{"id": 1}, {"di": 2}]', "record 2: 'id' is missing"),
    "nested.json": ('[{"id": {"a": 1}}]', "record 1: a JSON object stands where text should be"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_fault_is_refused_with_the_file_and_the_place(save, name):
    content, message = REFUSED[name]
    with pytest.raises(PlainlabError, match=f"{name}.*{message}"):
        cells(save(name, content))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(PlainlabError, match=r"Cannot read .*gone\.csv: No such file"):
        cells(tmp_path / "gone.csv")
    with pytest.raises(PlainlabError, match="is a folder"):
        cells(tmp_path)


def test_limits(save, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINES", 3)
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    assert read_lines(save("a.txt", "a\nb\nc\n")) == ["a", "b", "c"]
    with pytest.raises(PlainlabError, match="more than 3 lines"):
        read_lines(save("a.txt", "a\nb\nc\nd"))
    with pytest.raises(PlainlabError, match="holds 10,001 bytes, and the limit is 10,000"):
        read_lines(save("a.txt", "a" * 10_001))
    small_until_unpacked = workbook(a=[HEADER, [1, "a" * 30_000, ""]])
    assert len(small_until_unpacked) < 10_000
    with pytest.raises(PlainlabError, match="the limit is 10,000"):
        cells(save("a.xlsx", small_until_unpacked))


words = st.text(st.sampled_from("aZ07é'\",;|\\=#[]{}ሰ🙂"), min_size=1, max_size=8)
texts = st.lists(words, max_size=4).map(" ".join)
tables = st.lists(st.tuples(words, texts, texts).map(list), min_size=1, max_size=6)


@given(tables, st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["csv", "tsv"]))
def test_delimited_round_trip(save, rows, separator, ending, suffix):
    broken = [[cell.replace(" ", ending, 1) for cell in row] for row in rows]
    content = delimited([HEADER, *broken], delimiter=separator, lineterminator=ending)
    assert cells(save(f"a.{suffix}", content)) == rows


@given(tables, st.booleans())
def test_json_round_trip(save, rows, escaped):
    objects = [json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=escaped) for row in rows]
    assert cells(save("a.jsonl", "\n".join(objects))) == rows
    assert cells(save("a.json", f"[{','.join(objects)}]")) == rows


@given(
    st.lists(st.sampled_from([*'",;\t\n\r[]{}:1\0é', "id", "source", '"id"', "null"])).map("".join),
    st.sampled_from(["csv", "tsv", "json", "jsonl", "txt"]),
)
def test_any_content_is_read_whole_or_refused(save, content, suffix):
    try:
        table = read_table(save(f"a.{suffix}", content), *COLUMNS)
    except PlainlabError as error:
        assert f"a.{suffix}" in str(error)
    else:
        assert {len(row) for row in table.rows} == {len(table.header)}
