import json
import subprocess
import sys
from pathlib import Path

import pytest

from plainlab import comparison
from plainlab.cli import main
from plainlab.data import benchmarks, catalog
from plainlab.metrics.sari import sari

SOURCES = ["The physician administered the medication.", "Twenty-eight trials (RCTs) were included."]
OUTPUTS = ["The doctor gave the medication.", "We found 28 trials."]
REFERENCES = [["The doctor gave the medicine.", "A doctor gave it."], ["We included 28 trials."]]
FILES = ["--source", "source.txt", "--output", "mine.txt", "--references", "first.txt", "second.txt"]


def write(name, lines):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return Path(name)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("source.txt", SOURCES)
    write("mine.txt", OUTPUTS)
    write("first.txt", [own[0] for own in REFERENCES])
    write("second.txt", [REFERENCES[0][1], ""])


@pytest.fixture
def score(capsys):
    def as_json(*arguments):
        assert main(["score", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return as_json


def test_json_has_numbers_a_baseline_intervals_and_signatures(score):
    result = score(*FILES)
    assert result["sari"] == pytest.approx(sari(SOURCES, OUTPUTS, REFERENCES).sari)
    assert result["baseline"]["sari"] == pytest.approx(sari(SOURCES, SOURCES, REFERENCES).sari)
    assert result["fkgl"] < result["baseline"]["fkgl"]
    assert result["intervals"]["bleu"][0] < result["bleu"] < result["intervals"]["bleu"][1]
    assert "nrefs:1-2" in result["signatures"]["sari"]
    assert (result["n"], result["system"], result["invented_numbers"]) == (2, "mine", 0)


def test_the_table_shows_the_system_its_interval_and_the_copy(score, capsys):
    result = score(*FILES)
    assert main(["score", *FILES]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    low, high = result["intervals"]["sari"]
    assert lines[2] == "mine 95% interval copy"
    assert lines[3] == f"sari {result['sari']:.2f} [{low:.2f}, {high:.2f}] {result['baseline']['sari']:.2f}"


def test_blank_outputs_are_empty_and_the_json_stays_valid(score):
    write("mine.txt", ["", ""])
    result = score(*FILES)
    assert (result["empty"], result["bleu"], result["fkgl"]) == (100, 0, None)


def test_references_may_be_columns_and_a_source_without_any_is_counted(score):
    write("texts.csv", ["id,source,reference", "a,No reference.,", f"b,{SOURCES[1]},{REFERENCES[1][0]}"])
    write("mine.csv", ["id,output", f"b,{OUTPUTS[1]}", "a,Anything."])
    result = score("--source", "texts.csv", "--output", "mine.csv")
    assert result["sari"] == pytest.approx(sari(SOURCES[1:], OUTPUTS[1:], REFERENCES[1:]).sari)
    assert (result["n"], result["unscored"]) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--source source.txt --output short.txt --references first.txt", "short.txt has 1 line"),
        ("--source source.txt --output absent.txt --references first.txt", "absent.txt"),
        ("--source source.txt --output mine.txt", "source.txt has no references"),
        ("--output mine.txt", "Give source and references, or a dataset"),
        ("--output mine.txt --dataset asset --source source.txt", "not both"),
        ("--output mine.txt --dataset aset", "Did you mean 'asset'"),
    ],
)
def test_a_fault_is_a_message(arguments, message, capsys):
    write("short.txt", OUTPUTS[:1])
    assert main(["score", *arguments.split()]) == 1
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


def test_no_system_hides_another_of_the_same_name():
    names = ["a/run.txt", "b/run.txt", "copy.txt", "empty.txt", "your-copy.txt"]
    paths = [write(name, [name, name]) for name in names]
    systems = comparison.with_rules(comparison.read(None, Path("source.txt"), paths, [Path("first.txt")]))
    assert systems.own_names == ["a/run.txt", "b/run.txt", "your-copy", "your-empty", "your-your-copy"]
    assert [systems.outputs[name][0] for name in systems.own_names] == names
    assert systems.outputs["empty"] == ["", ""]


def test_no_example_is_both_best_and_worst():
    systems = comparison.read(
        None, Path("source.txt"), [write("x.txt", ["", REFERENCES[1][0]])], [Path("first.txt")]
    )
    examples = comparison.best_and_worst(systems, "x")
    assert examples[["kind", "id"]].to_numpy().tolist() == [["best", "2"], ["worst", "1"]]


def test_importing_the_command_loads_no_heavy_library():
    program = "import sys, plainlab.scoring; print({'numpy', 'pandas', 'sacrebleu'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.real_data
def test_a_named_data_set_scores_as_its_files_do(score):
    output = ["--output", catalog.file("outputs-easse", "ACCESS")]
    named = score(*output, "--dataset", "asset")
    references = catalog.files("asset", "*.test.simp.*")
    by_files = score(*output, "--source", catalog.file("asset", "*.test.orig"), "--references", *references)
    assert named["sari"] == pytest.approx(40.1261, abs=1e-4)
    assert named == by_files | {"dataset": "asset"}


@pytest.mark.real_data
def test_a_simpletext_run_on_cochrane_is_matched_by_id_and_shown_beside_the_rules(score):
    texts = benchmarks.load("cochrane-auto-sentences", "test")[::-1]
    records = [
        dict(zip(["pair_id", "para_id", "sent_id"], row.id.split("_"), strict=True), prediction=row.source)
        for row in texts.itertuples()
    ]
    result = score(
        "--dataset", "cochrane-auto-sentences", "--output", write("run.json", [json.dumps(records)])
    )
    assert result["copies"] == 100
    assert result["rules"]["no-brackets-cut"]["sari"] == pytest.approx(38.06, abs=0.005)
