import numpy as np
import pandas as pd
import pytest

from plainlab.data import sample
from plainlab.errors import PlainlabError
from plainlab.metrics import bootstrap, scores
from plainlab.metrics.sari import sari
from plainlab.metrics.significance import paired_test

SOURCES = ["Twenty-eight cats sat down.", "The dog ran and it barked.", "Birds sing.", "Fish swim."]
OUTPUTS = ["28 cats sat.", "The dog ran. It barked 3 times.", "birds sing .", ""]
REFERENCES = [["28 cats sat."], ["The dog ran. It barked.", "A dog ran."], ["Birds sing."], ["Fish swim."]]


def values(rows, system):
    return rows[rows["system"] == system].set_index("metric")["value"]


@pytest.fixture(scope="module")
def rewrites():
    texts = sample.sentences()
    firsts, seconds = zip(*texts["references"], strict=True)
    return texts["source"].tolist(), list(seconds), [[first] for first in firsts]


def test_every_metric_stands_beside_the_copys():
    rows = scores.score_simplification("user", SOURCES, {"mine": OUTPUTS}, REFERENCES, origin="rescored")
    mine, copy = values(rows, "mine"), values(rows, "copy")
    assert list(rows) == scores.COLUMNS
    assert mine[:4].tolist() == pytest.approx(sari(SOURCES, OUTPUTS, REFERENCES))
    shape = ["length_ratio", "splits", "copies", "empty", "invented_numbers"]
    assert mine[shape].tolist() == pytest.approx([45 / 64, 1, 25, 25, 25])
    assert copy[shape].tolist() == [1, 1, 100, 0, 0]
    assert set(zip(rows["system"], rows["origin"], rows["n"], strict=True)) == {
        ("copy", "measured", 4),
        ("mine", "rescored", 4),
    }
    assert "variant:easse|over:corpus|nrefs:1-2|case:lower|tok:13a|sacrebleu:" in rows["signature"][0]


def test_without_references_only_what_needs_none_is_scored():
    rows = scores.score_simplification("user", SOURCES, {"blank": [""] * 4}, None)
    blank = values(rows, "blank")
    assert list(blank.index) == ["fkgl", "length_ratio", "splits", "copies", "empty", "invented_numbers"]
    assert np.isnan(blank["fkgl"])
    assert blank["empty"] == 100


def test_the_baselines_name_cannot_be_taken():
    with pytest.raises(PlainlabError, match="another name"):
        scores.score_simplification("user", SOURCES, {"copy": OUTPUTS}, REFERENCES)


def test_references_belong_to_their_example():
    outputs = ["the river floods every spring", "nothing here matches at all"]
    references = [["the river floods every spring"], ["farmers plant maize after rain"]]
    rows = scores.score_overlap("user", {"mine": outputs}, references)
    assert values(rows, "mine")[["bleu1", "bleu"]].tolist() == pytest.approx([50, 50])
    with pytest.raises(PlainlabError, match="2 outputs of 'mine' for 1 examples"):
        scores.score_overlap("user", {"mine": outputs}, [outputs])


def test_as_many_references_as_sentences_are_read_by_example():
    outputs = ["we all went home early", "it rained on the hills"]
    references = [["no match at all here", outputs[0]], ["nor in this one either", outputs[1]]]
    assert values(scores.score_overlap("user", {"mine": outputs}, references), "mine").tolist() == [100] * 3


def test_chrf_stands_beside_a_bleu_of_zero():
    rows = scores.score_translation("user", ["guten Morgen"], {"mine": ["good morning"]}, [["good morning"]])
    assert values(rows, "mine").to_dict() == {"bleu": 0, "chrf": 100}
    assert values(rows, "copy")["chrf"] < 30


@pytest.mark.parametrize(
    ("variant", "tokenise", "name"),
    [
        ("xu", False, "sari_xu"),
        ("huggingface", True, "sari_huggingface"),
        ("easse", False, "sari_untokenised"),
    ],
)
def test_a_variant_has_its_own_column_and_signature(variant, tokenise, name):
    rows = scores.score_sari("user", SOURCES, {"mine": OUTPUTS}, REFERENCES, variant, tokenise)
    assert rows["metric"].tolist() == [name, f"{name}_add", f"{name}_keep", f"{name}_delete"]
    assert rows["value"].tolist() == pytest.approx(sari(SOURCES, OUTPUTS, REFERENCES, variant, tokenise))
    assert f"variant:{variant}" in rows["signature"][0]
    assert ("tok:13a" in rows["signature"][0]) == tokenise


def test_a_systems_rows_repeat_whatever_stands_beside_it(rewrites):
    sources, outputs, references = rewrites
    alone = scores.score_simplification("sample", sources, {"mine": outputs}, references)
    beside = scores.score_simplification("sample", sources, {"mine": outputs, "x": outputs[::-1]}, references)
    pd.testing.assert_frame_equal(alone, beside[beside["system"] != "x"], check_exact=True)
    assert alone["value"].between(alone["low"], alone["high"]).all()


def test_the_interval_of_a_mean_is_the_textbook_one_across_blocks():
    numbers = np.sort(np.random.default_rng(1).normal(size=2 * bootstrap.BLOCK + 300))
    (row,) = scores.score_mean("user", "mine", "x", [*numbers, np.nan], "mean").itertuples()
    assert (row.value, row.n) == (pytest.approx(numbers.mean()), len(numbers))
    half = 1.96 * numbers.std() / len(numbers) ** 0.5
    assert (row.value - row.low, row.high - row.value) == pytest.approx((half, half), rel=0.15)


def test_every_resample_is_as_large_as_the_data():
    (sums,) = bootstrap.resampled_sums([np.ones((bootstrap.BLOCK + 7, 1))])
    assert set(sums.ravel()) == {bootstrap.BLOCK + 7}


def test_a_mean_of_nothing_is_undefined():
    (row,) = scores.score_mean("user", "mine", "x", [], "mean").itertuples()
    assert np.isnan(row.value)
    assert row.n == 0


def test_a_reported_figure_has_a_citation_and_no_interval():
    (row,) = scores.reported("asset", "theirs", {"sari": 40}, "Author 2020", n=359).itertuples()
    assert (row.value, row.n, row.origin, row.signature) == (40, 359, "reported", "Author 2020")
    assert np.isnan(row.low)


@pytest.mark.parametrize("metric", ["sari", "bleu", "chrf"])
def test_a_paired_test_finds_a_real_gap_and_no_other(rewrites, metric):
    sources, outputs, references = rewrites
    systems = {"mine": outputs, "twin": outputs, "one-off": ["", *outputs[1:]], "shuffled": outputs[::-1]}
    tests = paired_test(sources, systems, references, "mine", metric).set_index("system")
    rows = scores.score_simplification("sample", sources, systems, references)
    gap = values(rows, "shuffled")[metric] - values(rows, "mine")[metric]
    assert list(tests.index) == ["twin", "one-off", "shuffled"]
    assert tests.loc["twin", ["difference", "low", "high", "p"]].tolist() == [0, 0, 0, 1]
    assert tests.loc["one-off", "p"] > 0.05
    assert tests.loc["shuffled", ["difference", "p"]].tolist() == pytest.approx([gap, 1 / 1001])
    assert tests.loc["shuffled", "high"] < 0


def test_one_example_is_evidence_of_nothing():
    (row,) = paired_test(SOURCES[:1], {"mine": OUTPUTS[:1]}, REFERENCES[:1], "copy").itertuples()
    assert row.difference > 0
    assert row.p == 1


def test_unknown_names_are_refused():
    with pytest.raises(PlainlabError, match="Unknown baseline 'mien'"):
        paired_test(SOURCES, {"mine": OUTPUTS}, REFERENCES, "mien")
    with pytest.raises(PlainlabError, match="Unknown metric 'rouge'"):
        scores.score_overlap("user", {"mine": OUTPUTS}, REFERENCES, ["rouge"])
