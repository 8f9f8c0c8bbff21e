"""The translator that notebook 06 recommends, the simplifier of 03, and their ladders."""

import shutil
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pytest
from eight_pairs import SOURCES, TARGETS

from plainlab.data import related, simplification, toy
from plainlab.data.splits import split
from plainlab.deletion import Deleter
from plainlab.errors import PlainlabError
from plainlab.seq2seq import simplifier, small_corpus
from plainlab.seq2seq.ladder import Step
from plainlab.seq2seq.model import check_direction, generate, load
from plainlab.seq2seq.networks import translator
from plainlab.seq2seq.recipe import Recipe
from plainlab.seq2seq.small_corpus import task

FORWARD = split(toy.pairs(700), "sample-toy-eng", "toy")
BACKWARD = related.turned(FORWARD)
LEVELS = {level: simplification.scientific("sample", level) for level in ("sentences", "documents")}
HERE = Path(__file__).parent


def right(model, data):
    outputs, _ = generate(model, list(data.test["source"]))
    return (data.test["references"].str[0] == outputs).mean()


@cache
def translators():
    tasks = [task(FORWARD), task(BACKWARD)]
    model = small_corpus.train(tasks, epochs=5)
    return {each.data.name: small_corpus.directed(model, each) for each in tasks}


@cache
def weak():
    return simplifier.train(LEVELS, width=32, warm_up=1, epochs=1)


def test_each_saved_direction_writes_its_language_and_refuses_the_other_way(tmp_path):
    for way, other in [(FORWARD, BACKWARD), (BACKWARD, FORWARD)]:
        model = load(shutil.copytree(translators()[way.name].folder, tmp_path / way.name))
        assert model.dataset == way.name and right(model, way) > 0.7
        check_direction(model, way.test)
        with pytest.raises(PlainlabError, match="goes the other way"):
            check_direction(model, other.test)


def test_back_translation_keeps_the_real_text_as_the_reference():
    english = list(BACKWARD.test["source"])
    made = small_corpus.back_translated(translators()[FORWARD.name], english, "toy").train
    assert list(made["references"].str[0]) == english
    assert (made["source"] == FORWARD.test["source"]).mean() > 0.7


def test_a_model_of_words_is_no_starting_point():
    with pytest.raises(PlainlabError, match="whole words only"):
        small_corpus.starting_point(HERE / "format-1/bigru", FORWARD)


def test_a_model_of_another_script_is_no_starting_point():
    folder = translators()[FORWARD.name].folder
    assert small_corpus.starting_point(folder, BACKWARD).folder == folder
    with pytest.raises(PlainlabError, match="never seen the letters"):
        small_corpus.starting_point(folder, replace(FORWARD, train=FORWARD.train.assign(source="ሀሁሂ ሃሄህ")))


def test_a_users_english_shares_the_tag_of_english_and_a_wrong_direction_is_refused():
    ways = replace(FORWARD, name="user-forward"), replace(BACKWARD, name="user-backward")
    assert [task(way).language for way in ways] == ["eng", "backward"]
    small_corpus.check_way(translators()[BACKWARD.name], "backward")
    with pytest.raises(PlainlabError, match="the other direction's folder"):
        small_corpus.check_way(translators()[FORWARD.name], "backward")


def test_a_model_saved_in_format_2_still_gives_its_outputs():
    assert generate(load(HERE / "format-2/transformer"), SOURCES, "there")[0] == TARGETS


def test_a_step_changes_the_recipe_or_the_shape_and_leaves_its_parent():
    first = Step("first", partial(translator, "bigru"), {"width": 8}, Recipe(9, 1), [])
    second = first.then("second", epochs=2, tied=True)
    assert (second.parent, second.recipe, second.shape) == ("first", Recipe(9, 2), {"width": 8, "tied": True})
    assert (first.recipe, first.shape) == (Recipe(9, 1), {"width": 8})


def test_a_network_that_garbles_harms_no_text():
    tuned, trials = simplifier.tune(weak(), LEVELS)
    assert trials["chosen"].sum() == 1 and tuned.write_bias in simplifier.WRITE_BIASES
    texts = ["Pain fell (RR 0.5. See Fig. 2). It was mild.", "", " ", "(All in brackets.)"]
    assert tuned(texts) == ["Pain fell. It was mild.", "", "", "(All in brackets.)"]


def test_a_faulty_draft_gives_way_to_its_source():
    table = weak().rewritings(["Aspirin may not reduce pain in 40 adults (P = 0.2)."])
    assert table["faults"][0] and table["draft"][0] != table["output"][0]
    assert table["output"][0] == "Aspirin may not reduce pain in 40 adults."


def test_only_documents_lose_sentences_also_after_reloading(tmp_path):
    deleter = Deleter(["searched"], [1.0], [9.0] + [0.0] * 7, -3.0)
    made = replace(weak(), deleter=deleter, threshold=0.5, write_bias=None).saved()
    loaded = simplifier.load(shutil.copytree(made.model.folder, tmp_path / "elsewhere"))
    text = "We searched widely. Pain fell."
    assert (loaded([text], "documents"), loaded([text])) == (["Pain fell."], [text])
    assert list(loaded.model.history["epoch"]) == [1, 2]
    with pytest.raises(PlainlabError, match="a model of notebook 03"):
        small_corpus.starting_point(made.model.folder, FORWARD)
