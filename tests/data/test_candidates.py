import json

import pandas as pd
import pytest

from plainlab.data.candidates import read_candidates
from plainlab.data.simpletext import task23_run
from plainlab.errors import PlainlabError

HEADER = "snt_id,term,def_id,definition\n"
SENTENCES = pd.DataFrame({"snt_id": ["01", "02"], "source": ["A cell divides.", "A cell is locked."]})


def read(tmp_path, text, sentences=None):
    path = tmp_path / "candidates.csv"
    path.write_text(text, encoding="utf-8")
    return read_candidates(path, sentences)


def test_candidates_keep_their_ids_as_text_and_get_their_sentences(tmp_path):
    candidates = read(tmp_path, "Def ID;Term;Definition;snt_id\n007;null;A\u00a0room.;02\n", SENTENCES)
    assert candidates.to_dict("records") == [
        {
            "snt_id": "02",
            "term": "null",
            "def_id": "007",
            "definition": "A room.",
            "source": "A cell is locked.",
        }
    ]


def test_a_sentence_in_the_file_need_be_given_only_once(tmp_path):
    text = "snt_id,term,def_id,definition,source_snt\n1,cell,a,x,\n1,cell,b,y,A cell.\n2,cell,a,x,\n"
    assert read(tmp_path, text)["source"].tolist() == ["A cell.", "A cell.", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("snt_id,term,definition\n01,cell,x\n", "no 'def_id' column"),
        (HEADER + "01,cell,a,x\n01,cell,b,\n", "line 3: the definition is empty"),
        (HEADER + "01,cell,a,x\n01,cell,a,y\n", "line 3: duplicate"),
        (HEADER + "01,cell,a,x\n2,cell,a,y\n", "line 3: no sentence has the snt_id '2'"),
        (HEADER, "candidates.csv"),
    ],
)
def test_a_fault_is_placed(tmp_path, text, message):
    with pytest.raises(PlainlabError, match=message):
        read(tmp_path, text, SENTENCES)


def ranked(ranks, def_ids="aabb"):
    return pd.DataFrame(
        {"snt_id": "01", "term": ["virus", "cell"] * 2, "def_id": list(def_ids), "rank": ranks}
    )


def test_a_run_lists_each_terms_best_first():
    records = json.loads(json.dumps(task23_run(ranked([2.0, 1, 1, 2]).assign(score=0.5), "team_task2.3_x")))
    assert list(records[0]) == ["run_id", "manual", "snt_id", "term", "def_id", "rank"]
    assert [f"{row['term']} {row['def_id']} {row['rank']}" for row in records] == [
        "virus b 1",
        "virus a 2",
        "cell a 1",
        "cell b 2",
    ]


@pytest.mark.parametrize("ranks", [[1, 1, 1, 2], [0, 1, 1, 2], [1, 1, 3, 2], [1, 1, 1.5, 2], [1, 1, "x", 2]])
def test_ranks_must_count_from_one(ranks):
    with pytest.raises(PlainlabError, match="ranks are not 1, 2, 3"):
        task23_run(ranked(ranks), "team_task2.3_x")


def test_a_candidate_is_ranked_once():
    with pytest.raises(PlainlabError, match="duplicate"):
        task23_run(ranked([1, 1, 2, 2], "aaab"), "team_task2.3_x")
