import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data.inputs import read_outputs, read_texts
from plainlab.data.simpletext import (
    check_run_id,
    level_of,
    run_name,
    task1_limits,
    task1_run,
    task2_run,
    task3_run,
)
from plainlab.errors import PlainlabError

RUN = "team_task1_a"
STAMP = {"run_id": RUN, "manual": 0}
HIT = {
    "topic_id": "G1",
    "query_id": "G1.1",
    "doc_id": "007",
    "rel_score": 1,
    "comb_score": 0.5,
    "passage": "A.",
}
TERM = {"snt_id": "s", "term": "t", "difficulty": "d", "definition": "A\u00a0b.", "explanation": None}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def write(records):
        path = tmp_path_factory.mktemp("runs") / "a.json"
        path.write_text(json.dumps(records, allow_nan=False))
        return path

    return write


@pytest.mark.parametrize("run_id", ["a_task1_b", "My-Team_task2.2_x_1", "UAms_Task3.1_gpt-2"])
def test_run_names_are_valid_and_safe(run_id):
    assert run_name(run_id, "../bert + gpt2 (é)") == f"{run_id}-..-bert-gpt2"


@pytest.mark.parametrize(
    "run_id", ["007", 7, "a_task_b", "a_task1_", "_task1_b", "a_task1_../b", "a_task1_b\n"]
)
def test_bad_run_ids(run_id):
    with pytest.raises(PlainlabError, match="must read <team>_task<n>_<name>"):
        check_run_id(run_id)


def test_task_1():
    frame = pd.DataFrame([HIT]).astype({"comb_score": np.float32}).assign(rank=1)
    assert json.loads(json.dumps(task1_run(frame, RUN))) == [STAMP | HIT]
    assert task1_run(frame.head(0), RUN) == []


def test_a_run_over_the_limits_is_written_and_reported():
    many = [HIT | {"doc_id": str(number)} for number in range(101)]
    full = [HIT | {"topic_id": "G2", "query_id": query, "passage": "a " * 500} for query in "ab"]
    long = [HIT | {"topic_id": "G3", "query_id": "c", "passage": "a " * 1001}]
    frame = pd.DataFrame(many + full + long)
    assert len(task1_run(frame, RUN)) == 104
    limits = [["G1", 101, 101, True], ["G2", 1, 1000, False], ["G3", 1, 1001, True]]
    assert task1_limits(frame).to_numpy().tolist() == limits


def test_task_2_explains_only_difficult_terms_and_in_plain_spaces():
    frame = pd.DataFrame([TERM, TERM | {"term": "u", "difficulty": "e"}])
    assert task2_run(frame, RUN) == [
        STAMP | TERM | {"definition": "A b.", "explanation": ""},
        STAMP | {"snt_id": "s", "term": "u", "difficulty": "e"},
    ]
    assert task2_run(frame.head(0), RUN) == []


@pytest.mark.parametrize(
    ("write", "first", "change", "message"),
    [
        (task1_run, HIT, {}, "duplicate, by query_id and doc_id"),
        (task1_run, HIT, {"doc_id": "x", "rel_score": 1.01}, "rel_score is not a number from 0 to 1"),
        (task1_run, HIT, {"doc_id": "x", "comb_score": -np.inf}, "comb_score is not a number from 0 to 1"),
        (task1_run, HIT, {"doc_id": "x", "comb_score": np.nan}, "comb_score is missing or NaN"),
        (task1_run, HIT, {"doc_id": " "}, "doc_id is empty"),
        (task2_run, TERM, {}, "duplicate, by snt_id and term"),
        (task2_run, TERM, {"term": "u", "difficulty": ""}, "difficulty is not e, m or d"),
    ],
)
def test_an_invalid_run_is_refused(write, first, change, message):
    with pytest.raises(PlainlabError, match=f"Row 2 of the run .*{message}"):
        write(pd.DataFrame([first, first | change]), RUN)


SENTENCE_2025 = {"pair_id": "CD1", "para_id": 0, "sent_id": 1, "complex": " A.\n", "more": [1.5, None, True]}
DOCUMENT_2025 = {"pair_id": 7, "source": "Cochrane", "complex": "A."}
PREDICTED = {"prediction": "B.", "run_id": RUN}


@pytest.mark.parametrize(
    ("record", "level", "expected"),
    [
        ({"snt_id": "s", "source_snt": "A."}, "sentences", STAMP | {"snt_id": "s", "simplified_snt": "B."}),
        ({"abs_id": "a", "source_abs": "A."}, "documents", STAMP | {"abs_id": "a", "simplified_abs": "B."}),
        (SENTENCE_2025, "sentences", SENTENCE_2025 | PREDICTED),
        (DOCUMENT_2025, "documents", DOCUMENT_2025 | PREDICTED),
        ("It hurts.", "sentences", STAMP | {"snt_id": "1", "simplified_snt": "B."}),
        ("It hurts. Take two. Call us.", "documents", STAMP | {"abs_id": "1", "simplified_abs": "B."}),
    ],
)
def test_task_3_follows_the_layout_of_its_input(save, record, level, expected):
    texts = read_texts(save([record]))
    assert level_of(texts) == level
    assert json.dumps(task3_run(texts, ["B."], RUN)) == json.dumps([expected])


@pytest.mark.parametrize(
    ("ids", "outputs", "level", "message"),
    [
        ("ab", ["x"], "sentences", "1 outputs for 2 texts"),
        ("ab", "xy", "sentences", "1 outputs for 2 texts"),
        ("ab", ["x", None], "sentences", "simplified_snt is missing"),
        ("aa", ["x", "y"], "documents", "duplicate, by abs_id"),
        ("ab", ["x", "y"], "sentence", "Did you mean 'sentences'"),
    ],
)
def test_an_invalid_task_3_run_is_refused(ids, outputs, level, message):
    with pytest.raises(PlainlabError, match=message):
        task3_run(pd.DataFrame({"id": list(ids), "source": "A."}), outputs, RUN, level)


@given(st.lists(st.text('aé"\\[],🙂'), min_size=1, max_size=5), st.booleans(), st.randoms())
def test_a_shuffled_run_reads_back_as_its_outputs(save, outputs, recent, random):
    records = [
        SENTENCE_2025 | {"sent_id": number} if recent else {"snt_id": number + 1, "source_snt": "A."}
        for number in range(len(outputs))
    ]
    texts = read_texts(save(records))
    run = task3_run(texts, outputs, RUN)
    random.shuffle(run)
    assert read_outputs(save(run), texts) == outputs
