"""Real kills in the middle of training and of generation."""

import pandas as pd
import psutil
import pytest
from tiny_lab import PLAINLAB, finish, is_gone, start, wait_until

PAPERS_ONLY = ["-p", "better", "false", "-p", "ladder", "false"]
CASES = {
    "03": (PAPERS_ONLY, "keras-model-*.partial/.epoch.npz"),
    "04": (["-p", "pairings", "gpt2+bert", "-p", "compare", "false"], "pairing-*.partial/.epoch.pt"),
    "05": (["-p", "adapt", "false"], "replies-*[!l]/0.json"),
    "06": (
        ["-p", "architectures", "transformer", "-p", "direction", "forward", *PAPERS_ONLY],
        "keras-model-*.partial/.epoch.npz",
    ),
}


@pytest.mark.parametrize("number", CASES)
def test_a_killed_run_resumes_and_ends_with_the_same_scores(number, sample_run, tmp_path):
    options, checkpoint = CASES[number]
    unbroken, cache = sample_run(number), tmp_path / "home/cache"
    command, env = (
        [*PLAINLAB, "run", number, *options, "--out", tmp_path],
        {"PLAINLAB_HOME": str(cache.parent)},
    )

    process = start(*command, env=env)
    (kept, *_) = wait_until(lambda: list(cache.glob(checkpoint)))
    family = psutil.Process(process.pid).children(recursive=True)
    for member in [*family, process]:
        member.kill()
    finish(process)
    wait_until(lambda: all(is_gone(member.pid) for member in family))
    assert not (tmp_path / unbroken.name).exists()
    written = kept.stat().st_mtime_ns

    status, printed = finish(start(*command, env=env))
    assert status == 0, printed
    resumed = tmp_path / unbroken.name
    lines = [set((folder / "scores.csv").read_text().splitlines()) for folder in (resumed, unbroken)]
    if number == "04":  # `plainlab` is the best of the pairings that were trained
        lines[0] = {line for line in lines[0] if ",plainlab," not in line}
    assert lines[0] <= lines[1]
    if number == "05":
        assert kept.stat().st_mtime_ns == written
    else:
        assert "resuming after epoch" in printed
        histories = [
            pd.read_csv(folder / "history.csv").drop(columns="seconds") for folder in (resumed, unbroken)
        ]
        assert len(histories[0].merge(histories[1])) == len(histories[0])
