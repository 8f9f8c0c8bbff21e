from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from papermill.translators import PythonTranslator

from plainlab.errors import PlainlabError
from plainlab.runs import parameters
from plainlab.runs.parameters import as_text, convert


@pytest.mark.parametrize(
    ("given", "kind", "expected"),
    [
        ("false", bool, False),
        ("No", bool, False),
        ("TRUE", bool, True),
        ("007", str, "007"),
        ("007", int, 7),
        ("no", str, "no"),
        ("1e-4", float, 0.0001),
        ("1e-4", str, "1e-4"),
        (2, float, 2.0),
        ("a, b", list[str], ["a", "b"]),
        ("x" * 5000, list[str], ["x" * 5000]),
        (None, int, None),
    ],
)
def test_a_value_becomes_its_declared_type(given, kind, expected):
    converted = convert("name", given, kind)
    assert (converted, type(converted)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("given", "kind", "cure"),
    [
        ("maybe", bool, "true or false"),
        ("2.5", int, "a whole number"),
        (True, int, "a whole number"),
        ("0", int, "at least 1"),
        ("nan", float, "a number"),
        ("-1", float, "at least 0"),
        (7, str, "pass digits with -r"),
        ("", Path, "a path"),
        ("absent.csv", Path, "absent.csv, which is not there"),
        ("a,,b", list[str], "no empty one"),
        ([], list[Path], "at least one"),
    ],
)
def test_a_value_of_another_type_is_refused(given, kind, cure):
    with pytest.raises(PlainlabError, match=f"parameter name .*{cure}"):
        convert("name", given, kind)


def test_a_comma_in_a_file_name_is_no_separator():
    for name in ("a,b", "c", "d"):
        Path(name).touch()
    assert convert("references", "a,b", list[Path]) == [Path("a,b")]
    assert convert("references", "c,d", list[Path]) == [Path("c"), Path("d")]


@given(st.integers(1, 10**30) | st.floats(0, allow_infinity=False) | st.booleans() | st.text())
def test_a_value_survives_the_command_line_and_the_injected_cell(value):
    converted = convert("name", as_text(value), type(value))
    variables = {}
    exec(PythonTranslator.codify(parameters.plain({"name": converted})), variables)
    arrived = convert("name", variables["name"], type(value))
    assert (arrived, type(arrived)) == (value, type(value))


@given(
    st.text() | st.text("0123456789+-e._,~/ ") | st.integers() | st.floats() | st.booleans(),
    st.sampled_from(list(parameters.TYPES.values())),
)
def test_any_value_is_converted_for_good_or_refused_with_a_message(value, kind):
    try:
        converted = convert("name", value, kind)
    except PlainlabError as error:
        assert "parameter name" in str(error)
    else:
        assert isinstance(converted, getattr(kind, "__origin__", kind))
        assert convert("name", converted, kind) == converted


@pytest.mark.parametrize("line", ["steps: int = epochs * 2", "steps = 2", "steps: dict = {}", "steps: int"])
def test_the_parameters_cell_holds_only_typed_literals(line):
    with pytest.raises(PlainlabError, match="derive values in the next cell"):
        parameters.declared(f"epochs: int = 1\n{line}")


def test_own_files_get_full_budgets_unless_a_profile_is_named():
    assert parameters.profile_of({"profile": "auto", "corpus": None, "out": Path("o")}) == "sample"
    assert parameters.profile_of({"profile": "auto", "corpus": Path("c")}) == "full"
    assert parameters.profile_of({"profile": "workshop", "corpus": Path("c")}) == "workshop"


@pytest.mark.parametrize(
    ("name", "given", "kind"),
    [
        ("search_url", "https://ada:hunter2@host.invalid:9200", str),
        ("search_url", "ada:hunter2@host.invalid", str),
        ("search_url", "https://ada:x/y#hunter2@host.invalid", str),
        ("search_url", "https://host.invalid?key=hunter2", str),
        ("search_url", ["https://ada:hunter2@host.invalid"], str),
        ("model", " HTTP://hunter2@host.invalid/v1", str),
        ("model", "https://ada:a/b?hunter2@host.invalid", str),
        ("models", "gpt2, https://ada:a,hunter2@host.invalid", list[str]),
        ("corpus", "https://ada:hunter2@host.invalid/corpus.csv", Path),
    ],
)
def test_a_login_in_a_url_is_refused_and_not_repeated(name, given, kind):
    with pytest.raises(PlainlabError, match=f"parameter {name} .*environment variables") as caught:
        convert(name, given, kind)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    ["https://host.invalid:9200/@ada", "http://[::1]:9200/@ada", "Is http://a.invalid by ada@b.invalid?"],
)
def test_an_at_sign_alone_is_no_login(text):
    assert convert("question", text, str) == text


@pytest.mark.parametrize("way", [["-p", "run_id", "URL"], ["--sweep", "grid.yaml"]])
def test_a_login_is_neither_printed_nor_written(plainlab, way):
    url = "https://ada:hunter2@host.invalid"
    Path("grid.yaml").write_text(f"run_id: [{url}]")
    status, printed = plainlab("run", "01", *[url if word == "URL" else word for word in way])
    assert status == 1 and "holds a URL with a login" in printed and "hunter2" not in printed
    assert list(Path().iterdir()) == [Path("grid.yaml")]
