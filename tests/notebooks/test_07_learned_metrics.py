import pandas as pd
from run_files import outputs, values


def test_every_metric_meets_every_corruption(sample_run):
    folder = sample_run("07")
    table = values(folder, "sample-sentences").filter(like="notices_")
    assert len(table) == 8 and table.shape[1] >= 7 and table.notna().all(axis=None)
    assert not {"lens", "sle"} & set(table.index)
    assert table.loc["plain-rater", "notices_unseen"] > table.loc[["sari", "bleu"], "notices_unseen"].max()
    assert table.loc["fkgl-negated", "notices_empty"] == 0
    assert set(outputs(folder, "sample-sentences", "empty-corrupted")) == {""}
    losses = pd.read_csv(folder / "history.csv")["loss"]
    assert losses.iloc[-1] < losses.iloc[0]
