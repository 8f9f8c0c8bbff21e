"""People's ratings of simplifications, and sentences at several reading levels.

A table of ratings has the columns id, source, output, references and rating, a z-score.
"""

import pandas as pd

from plainlab import corruptions
from plainlab.data import benchmarks, catalog, sample
from plainlab.data.files import read_lines
from plainlab.data.splits import Splits, flatten, rank, without_leaks, without_overlap
from plainlab.text import match_key, plain_spaces

REFERENCE_SYSTEM = "Human 1 Writing"
LEVELS = {"ADV": 0, "INT": 1, "ELE": 2}  # OneStopEnglish's, from the hardest


def _read(dataset: str, name: str) -> pd.DataFrame:
    return pd.read_csv(catalog.file(dataset, name), keep_default_na=False)


def _on_asset(rows: pd.DataFrame, lines: pd.Series, outputs: pd.Series, ratings: pd.Series) -> pd.DataFrame:
    """Rated outputs for lines of ASSET's test set. An output that is a reference is not its own."""
    table = benchmarks.load("asset", "test").iloc[lines].reset_index(drop=True)
    table = table.assign(output=outputs.map(plain_spaces), rating=ratings)
    given = zip(table["references"], table["output"], rows["is_human"], strict=True)
    others = [[t for t in own if not human or match_key(t) != match_key(text)] for own, text, human in given]
    return table.assign(references=pd.Series(others), system=rows["system"])


def simpeval_past() -> pd.DataFrame:
    """24 systems' outputs for each of 100 of ASSET's test sentences, each rated by five people."""
    rows = _read("simpeval", "simpeval_past.csv")
    lines = {match_key(text): line for line, text in enumerate(benchmarks.load("asset", "test")["source"])}
    rows["is_human"] = rows["system"].str.contains("asset")
    ratings = rows.filter(like="z_score").astype(float).mean(axis=1)
    return _on_asset(rows, rows["original"].map(match_key).map(lines), rows["processed_generation"], ratings)


def simpeval_2022() -> pd.DataFrame:
    """Five systems' outputs for 60 newer sentences, with each one's `edit` type and its three `raters`."""
    rows = _read("simpeval", "simpeval_2022.csv")
    written = rows[rows["system"] == REFERENCE_SYSTEM].set_index("original_id")["generation"]
    rows = rows[rows["system"] != REFERENCE_SYSTEM].reset_index(drop=True)
    return pd.DataFrame(
        {
            "id": rows["original_id"].astype(str),
            "source": rows["original"].map(plain_spaces),
            "output": rows["generation"].map(plain_spaces),
            "references": [[plain_spaces(written[id_])] for id_ in rows["original_id"]],
            "rating": rows.filter(like="zscore").mean(axis=1),
            "system": rows["system"],
            "edit": rows["sentence_type"],
            "raters": rows.filter(regex=r"^rating_\d$").to_numpy(float).tolist(),
        }
    )


def simplicity_da() -> pd.DataFrame:
    """Six older systems' outputs, rated for simplicity, with the `bertscore` that its authors computed."""
    metrics = _read("simplicity-da", "metrics_simplicity_DA.csv").query("test_set == 'asset'")
    rows = _read("simplicity-da", "simplicity_DA.csv").merge(metrics, on=["sent_id", "sys_name"], how="left")
    rows = rows.assign(system=rows["sys_name"], is_human=False)
    table = _on_asset(rows, rows["sent_id"] - 1, rows["simp_sent"], rows["simplicity_zscore"])
    return table.assign(bertscore=rows["bertscore_P"])


def unseen(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows whose source is not one that SimpEval's training ratings are of."""
    seen = set(_read("simpeval", "simpeval_past.csv")["original"].map(match_key))
    return rows[~rows["source"].map(match_key).isin(seen)].reset_index(drop=True)


def _by_rule(pairs: pd.DataFrame) -> pd.DataFrame:
    """Ratings where no person gave any: a reference is good, a copy less so, and a spoilt one bad."""
    twins = corruptions.twins(pairs, corruptions.TAUGHT)
    kinds = {"clean": 1.0, "source": -0.5, "corrupted": -1.5}
    rows = pd.concat(twins.assign(output=twins[kind], rating=rating) for kind, rating in kinds.items())
    return rows.drop_duplicates(["id", "output"], ignore_index=True)


def to_learn_from(profile: str) -> Splits:
    """SimpEval's past ratings, with a fifth of the sources held out. The sample's are made by rule."""
    if profile == "sample":
        name, rows = "sample-rated-by-rule", _by_rule(sample.sentences().query("split == 'valid'"))
    else:
        name, rows = "simpeval-past", simpeval_past()
    sources = sorted(set(rows["id"]), key=rank)
    held = rows["id"].isin(sources[: len(sources) // 5])
    return Splits(name, rows[:0], rows[~held].reset_index(drop=True), rows[held].reset_index(drop=True))


def reading_levels(profile: str) -> Splits:
    """Pairs of a source and an easier reference, at `level` and `easier_level`."""
    if profile == "sample":
        rows = sample.sentences().assign(level=LEVELS["ADV"], easier_level=LEVELS["ELE"])
        return Splits("sample-sentences", rows.query("split == 'test'"), rows.query("split == 'train'"))
    parts = []
    for path in catalog.files("onestop"):
        lines = [plain_spaces(line) for line in read_lines(path) if line.strip(" *")]
        levels = [LEVELS[name] for name in path.stem.split("-")]
        hard, easy = (lines[0::2], lines[1::2]) if levels[0] < levels[1] else (lines[1::2], lines[0::2])
        rows = pd.DataFrame({"source": hard, "references": [[text] for text in easy]})
        ids = [f"{path.stem}-{number}" for number in rows.index]
        last = rows.index >= 0.9 * len(rows)  # each file has the articles in the same order
        parts.append(rows.assign(id=ids, level=min(levels), easier_level=max(levels), last=last))
    rows = pd.concat(parts, ignore_index=True)
    rows = rows[[match_key(hard) != match_key(easy) for hard, easy in flatten(rows)]]
    test = rows[rows["last"]].reset_index(drop=True)
    return Splits("onestop", test, without_overlap(without_leaks(rows[~rows["last"]], test), test))
