import pandas as pd

from plainlab.data.simpletext import task23_run
from plainlab.terms import trials
from plainlab.terms.ranking import fit, rank


def candidates(term, sources, definitions):
    rows = [
        (str(snt_id), source, term, str(def_id), definition)
        for snt_id, source in enumerate(sources)
        for def_id, definition in enumerate(definitions)
    ]
    return pd.DataFrame(rows, columns=["snt_id", "source", "term", "def_id", "definition"])


def test_the_sentence_picks_the_sense():
    sources = ["The worm infected laptops through e-mail.", "Birds pulled a worm from the wet soil."]
    senses = [
        "A worm is a soft animal that burrows in the ground.",
        "A program that spreads between computers.",
    ]
    records = task23_run(rank(candidates("worm", sources, senses)), "team_task2.3_x")
    assert [(row["snt_id"], row["def_id"]) for row in records if row["rank"] == 1] == [("0", "1"), ("1", "0")]


def test_to_repeat_a_term_is_not_to_define_it():
    definitions = ["Antibiotics", "antibiotic resistance", "a drug that kills bacteria"]
    assert fit(candidates("antibiotic", [""], definitions)).argmax() == 2


def test_odd_texts_and_ties_get_a_rank_each():
    definitions = ["<b>[SEP]</b> \\1", "高血压", "word " * 2000, "same", "same"]
    ranks = rank(candidates("C++ (", ["", "C++ ("], definitions))["rank"].tolist()
    assert sorted(ranks[:5]) == [1, 2, 3, 4, 5] and ranks[4] == ranks[3] + 1 and ranks[5:] == ranks[:5]


def test_no_candidates_get_no_ranks():
    assert rank(candidates("worm", [], []))["rank"].tolist() == []


def test_on_the_sample_the_ranker_beats_the_baselines():
    name, rows = trials.load("sample")
    scores = trials.score_trials(name, rows, trials.baselines(rows, 0) | {"plainlab": fit(rows)})
    first = scores[scores["metric"] == "p@1"].set_index("system")
    assert first.loc["plainlab", "low"] > first.loc[["shuffle", "word-overlap"], "high"].max()
