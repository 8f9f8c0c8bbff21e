"""The benchmarks and the published outputs, against the values that other tools give for them."""

import pytest

from plainlab.data import benchmarks
from plainlab.errors import PlainlabError
from plainlab.metrics.sari import VARIANTS, sari, sentence_sari
from plainlab.metrics.scores import score_sari, score_simplification
from plainlab.rules import rule_outputs

# From easse.sari.corpus_sari at commit 6a4352e.
EASSE = {
    "asset": {
        "access": 40.1261, "dmass-dcss": 38.6749, "dress-ls": 36.5914, "editnts": 34.9439,
        "hybrid": 34.6531, "pbmt-r": 34.6353, "sbmt-sari": 37.1111, "muss-1": 44.0473, "muss-2": 44.5082,
        "muss-3": 43.5208, "muss-4": 44.0073, "muss-5": 44.6559, "t5-4tokens": 45.0458,
        "t5-5tokens": 45.2586, "gpt-3.5-p0-s287": 47.5585, "gpt-3.5-p0-s489": 47.3065,
        "gpt-3.5-p0-s723": 47.7066, "gpt-3.5-p1-s287": 46.3751, "gpt-3.5-p1-s489": 46.7865,
        "gpt-3.5-p1-s723": 46.2919, "gpt-3.5-p2-s287": 47.8163, "gpt-3.5-p2-s489": 47.7856,
        "gpt-3.5-p2-s723": 47.469,
    },
    "turkcorpus": {
        "access": 41.381, "dmass-dcss": 39.9221, "dress-ls": 36.972, "editnts": 37.6554, "hybrid": 31.4968,
        "pbmt-r": 38.0436, "sbmt-sari": 39.5559, "muss-1": 42.5542, "muss-2": 42.4854, "muss-3": 42.4037,
        "muss-4": 42.9659, "muss-5": 42.3397, "t5-4tokens": 43.5012, "t5-5tokens": 43.3439,
        "agarwal-bert": 34.5688, "agarwal-gpt2": 35.5153, "agarwal-bert+gpt2": 36.7272,
        "agarwal-gpt2+bert": 36.4692,
    },
}  # fmt: skip


@pytest.mark.real_data
@pytest.mark.parametrize("dataset", EASSE)
def test_every_published_output_scores_as_in_easse(dataset):
    texts, outputs = benchmarks.load(dataset, "test"), benchmarks.published_outputs(dataset)
    rows = score_sari(dataset, texts["source"], outputs, texts["references"], "easse")
    ours = rows[rows["metric"] == "sari"].set_index("system")["value"].to_dict()
    assert ours == pytest.approx(EASSE[dataset], abs=1e-4)


@pytest.mark.real_data
def test_the_variants_disagree_on_turkcorpus():
    texts, access = (
        benchmarks.load("turkcorpus", "test"),
        benchmarks.published_outputs("turkcorpus")["access"],
    )
    sources, references = texts["source"], texts["references"]
    for outputs, expected in [
        (access, [41.3810, 39.8655, 42.3398]),
        (sources, [26.2912, 25.9092, 59.2426]),
        ([""] * 359, [16.6355, 11.5680, 11.5680]),
    ]:
        ours = [sari(sources, outputs, references, variant).sari for variant in VARIANTS]
        assert ours == pytest.approx(expected, abs=1e-4)
    assert sentence_sari(sources, access, references).mean() == pytest.approx(40.04, abs=0.005)


@pytest.mark.real_data
def test_writing_nothing_beats_copying_on_asset():
    texts = benchmarks.load("asset", "test")
    ours = [sari(texts["source"], each, texts["references"]).sari for each in ([""] * 359, texts["source"])]
    assert ours == pytest.approx([22.91, 20.73], abs=0.005)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("sentences", [17.52, 34.47, 25.73, 0, 35.38, 34.45, 38.06, 25.22]),
        ("documents", [13.63, 24.40, 28.12, 0, 31.29, 28.84, 37.10, 30.14]),
    ],
)
def test_sari_and_bleu_of_the_rules_on_cochrane(level, expected):
    texts = benchmarks.load(f"cochrane-auto-{level}", "test")
    rows = score_simplification(
        "x", texts["source"], rule_outputs(texts["source"], level), texts["references"]
    )
    assert rows.loc[rows["metric"].isin(["sari", "bleu"]), "value"].tolist() == pytest.approx(
        expected, abs=0.005
    )


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("dataset", "sizes", "references"),
    [
        ("asset", [2000, 359], 10),
        ("turkcorpus", [2000, 359], 8),
        ("cochrane-auto-sentences", [7082, 1041, 932], 1),
        ("cochrane-auto-documents", [849, 119, 117], 1),
    ],
)
def test_each_split_has_its_size_unique_ids_and_references(dataset, sizes, references):
    splits = [benchmarks.load(dataset, split) for split in benchmarks.SPLITS[dataset]]
    assert [len(texts) for texts in splits] == [texts["id"].nunique() for texts in splits] == sizes
    assert {len(list(filter(None, own))) for texts in splits for own in texts["references"]} == {references}


def test_unknown_names_are_refused_before_any_download():
    with pytest.raises(PlainlabError, match="Did you mean 'asset'"):
        benchmarks.published_outputs("aset")
    with pytest.raises(PlainlabError, match="Choose from: valid, test"):
        benchmarks.load("asset", "train")
