import json

import pandas as pd
import pytest

from plainlab.cli import main
from plainlab.data import catalog, sample
from plainlab.metrics.sari import sari

RULES = {"copy", "empty", "no-brackets", "no-brackets-cut"}


def run_with(out, **parameters):
    options = [part for name, value in parameters.items() for part in ("-p", name, str(value))]
    assert main(["run", "10", "--out", str(out), *options]) == 0
    return out / "10_score_your_system"


def sari_rows(folder):
    return pd.read_csv(folder / "scores.csv").query("metric == 'sari'").set_index("system")


def test_the_sample_scores_one_rewrite_against_the_other(sample_run):
    folder, texts = sample_run("10"), sample.sentences()
    firsts, seconds = zip(*texts["references"], strict=True)
    expected = sari(texts["source"], seconds, [[first] for first in firsts]).sari
    rows = sari_rows(folder)
    assert set(rows.index) == {"second-rewrite", *RULES}
    assert rows.loc["second-rewrite", "value"] == pytest.approx(expected)
    test = (
        pd.read_csv(folder / "paired_tests.csv")
        .set_index(["system", "baseline"])
        .loc["second-rewrite", "copy"]
    )
    assert test["difference"] == pytest.approx(expected - rows.loc["copy", "value"])
    assert test["p"] < 0.05
    for name in ("scores.md", "scores.tex", "report.html"):
        assert f"{expected:.2f} [" in (folder / name).read_text().replace("{[}", "[")


def test_own_files_are_scored_and_their_markup_stays_text(tmp_path):
    sources = ["=1+1 is <script>alert(1)</script> the total.", "It costs $5 or $6 (with tax)."]
    outputs, references = ["=1+1 is the sum.", ""], ["It is the sum.", "It costs $5 or $6."]
    for name, lines in {"source": sources, "@mine": outputs, "copy": references, "refs": references}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n")
    systems = f"{tmp_path / '@mine.txt'},{tmp_path / 'copy.txt'}"
    folder = run_with(
        tmp_path, source=tmp_path / "source.txt", outputs=systems, references=tmp_path / "refs.txt"
    )
    rows = sari_rows(folder)
    assert set(rows.index) == {"'@mine", "your-copy", *RULES}
    assert rows.loc["'@mine", "value"] == pytest.approx(
        sari(sources, outputs, [[r] for r in references]).sari
    )
    assert f"'{sources[0]}" in pd.read_csv(folder / "examples.csv")["source"].tolist()
    assert "<script" not in (folder / "report.html").read_text()
    assert "<script>alert" not in (folder / "10_score_your_system.ipynb").read_text()
    lines = map(json.loads, (folder / "predictions.jsonl").read_text().splitlines())
    assert [line["output"] for line in lines if line["system"] == "@mine"] == outputs


@pytest.mark.real_data
def test_own_outputs_stand_beside_the_published_systems(tmp_path):
    folder = run_with(tmp_path, dataset="turkcorpus", outputs=catalog.file("outputs-easse", "ACCESS"))
    rows = sari_rows(folder).loc[["ACCESS", "access", "t5-4tokens", "copy"]]
    assert rows["value"].tolist() == pytest.approx([41.38, 41.38, 43.50, 26.29], abs=0.005)
    assert rows["origin"].tolist() == ["measured", "rescored", "rescored", "measured"]
    tests = pd.read_csv(folder / "paired_tests.csv").query("baseline == 'ACCESS'").set_index("system")
    assert tests.loc["access", "p"] == 1
    assert tests.loc["t5-4tokens", "low"] > 0
