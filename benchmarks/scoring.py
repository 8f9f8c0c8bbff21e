"""Scoring against EASSE: agreement, speed from cold, the whole command, and growth with size.

    python benchmarks/scoring.py

`easse.sari` must be importable. Every timing is of a fresh process. Peak memory needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

REPEATS = 3


def sari_scorer(tool):
    """A function from sources, several systems' outputs and references to each system's SARI."""
    if tool == "easse":
        from easse.sari import corpus_sari

        def score(sources, systems, references):
            by_reference = [list(column) for column in zip(*references, strict=True)]
            return [corpus_sari(sources, outputs, by_reference) for outputs in systems]

        return score
    from plainlab.metrics.sari import sari_formula, sari_statistics

    return lambda *texts: sari_formula(sari_statistics(*texts).sum(axis=1))[:, 0]


def time_once(tool, path):
    """Print the seconds of a process's first call, with and without the tool's imports."""
    texts = json.loads(Path(path).read_text())
    before_import = time.perf_counter()
    score = sari_scorer(tool)
    wall, cpu = time.perf_counter(), time.process_time()
    score(*texts)
    end = time.perf_counter()
    print(
        json.dumps(
            {"wall": end - wall, "CPU": time.process_time() - cpu, "with imports": end - before_import}
        )
    )


def benchmark(dataset):
    from plainlab.data import benchmarks

    texts = benchmarks.load(dataset, "test")
    systems = list(benchmarks.published_outputs(dataset).values())
    return texts["source"].tolist(), systems, texts["references"].tolist()


def agreement():
    for dataset in ("asset", "turkcorpus"):
        texts = benchmark(dataset)
        gaps = abs(sari_scorer("plainlab")(*texts) - sari_scorer("easse")(*texts))
        print(f"{dataset}: the largest gap from EASSE over {len(gaps)} systems is {gaps.max():.1e}")


def speed(folder):
    sources, systems, references = benchmark("turkcorpus")
    for count in (1, 10):
        path = folder / "texts.json"
        path.write_text(json.dumps([sources, systems[:count], references]))
        runs = {"easse": [], "plainlab": []}
        for _ in range(REPEATS):
            for tool, times in runs.items():
                command = [sys.executable, __file__, "--time-once", tool, path]
                times.append(json.loads(subprocess.check_output(command)))
        for clock in runs["easse"][0]:
            peer, ours = (median(run[clock] for run in times) for times in runs.values())
            print(f"SARI of {count:2}, {clock:12}: EASSE {peer:.3f} s, ours {ours:.3f} s, x{peer / ours:.1f}")


def score_command(folder, columns, notebook=False):
    """The seconds, CPU seconds and peak megabytes of scoring sources, outputs and references.

    A notebook's peak is that of its largest process, the kernel.
    """
    paths = [folder / f"{place}.txt" for place in range(len(columns))]
    for path, lines in zip(paths, columns, strict=True):
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
    source, output, *references = map(str, paths)
    command = [Path(sys.executable).with_name("plainlab")]
    if notebook:
        command += ["run", "10", "--out", folder / "runs", "-p", "source", source, "-p", "outputs", output]
        command += ["-p", "references", ",".join(references)]
    else:
        command += ["score", "--json", "--source", source, "--output", output, "--references", *references]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"plainlab {command[1]} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def whole_command(folder, sizes, references_each, notebook):
    sources, systems, references = benchmark("asset")
    columns = [sources, systems[0], *zip(*references, strict=True)]
    runs = [score_command(folder, columns) for _ in range(REPEATS)]
    line = "{:.2f} s, CPU {:.2f} s, {:.0f} MB"
    print("plainlab score on ASSET:", line.format(*map(median, zip(*runs, strict=True))))

    def grown(column, size):
        # A word of its own makes every sentence new, so that no cache of texts can help.
        return (f"{column[row % len(column)]} w{row}" for row in range(size))

    name = "notebook 10" if notebook else "plainlab score"
    for size in sizes:
        run = score_command(
            folder, [grown(column, size) for column in columns[: 2 + references_each]], notebook
        )
        print(f"{name} on {size:,} sentences, {references_each} references each:", line.format(*run))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[50_000, 200_000], help="sentences")
    parser.add_argument("--references", type=int, default=2, choices=range(1, 11), help="at those sizes")
    parser.add_argument("--notebook", action="store_true", help="run notebook 10 at those sizes instead")
    parser.add_argument("--time-once", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.time_once:
        time_once(*arguments.time_once)
    else:
        agreement()
        with tempfile.TemporaryDirectory() as temporary:
            speed(Path(temporary))
            whole_command(Path(temporary), arguments.sizes, arguments.references, arguments.notebook)
