import pandas as pd
import pytest
from run_files import outputs, values

PROMPTS = ["general", "general+definitions", "5-year-old", "5-year-old+definitions"]


@pytest.mark.parametrize("utility", ["sari", "chrf", "bleu"])
def test_mbr_picks_among_four_real_candidates(sample_run, utility):
    folder = sample_run("05")
    pools = list(zip(*(outputs(folder, "sample-sentences", prompt) for prompt in PROMPTS), strict=True))
    chosen = outputs(folder, "sample-sentences", f"mbr-{utility}")
    assert all(text and text in pool for text, pool in zip(chosen, pools, strict=True))
    assert any(len(set(pool)) > 2 for pool in pools)
    assert values(folder, "sample-sentences").loc[PROMPTS, f"picked_by_mbr-{utility}"].sum() == pytest.approx(
        100
    )


def test_each_prompt_is_tested_against_mbr(sample_run):
    folder = sample_run("05")
    sari, tests = values(folder, "sample-sentences")["sari"], pd.read_csv(folder / "paired_tests.csv")
    assert len(tests) == 12
    expected = [sari[row.system] - sari[row.baseline] for row in tests.itertuples()]
    assert list(tests["difference"]) == pytest.approx(expected, abs=1e-4)
    assert len(pd.read_csv(folder / "definitions.csv")) > 0
