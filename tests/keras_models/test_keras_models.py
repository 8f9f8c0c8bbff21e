import json
import shutil
import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from eight_pairs import LONG, PAIRS, SOURCES, TARGETS, splits

from plainlab.batches import pad
from plainlab.errors import PlainlabError
from plainlab.saved import TRANSLATOR
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.decoding import Searcher
from plainlab.seq2seq.model import check_direction, generate, load, train_model
from plainlab.seq2seq.networks import ARCHITECTURES, translator
from plainlab.seq2seq.padding import losses
from plainlab.seq2seq.recipe import Recipe, Search
from plainlab.seq2seq.training import objective, summary, tally
from plainlab.seq2seq.vocabulary import END, PAD, START, UNKNOWN, Vocabulary

TAGGERS = ["tagger-bilstm", "tagger-lstm"]
RECIPE = Recipe(max_length=50, epochs=8, batch_size=8, learning_rate=0.005)


def tagger(both_ways, source_words, target_words, width=32):
    lstm = keras.layers.LSTM(width, return_sequences=True)
    layers = [
        keras.layers.Embedding(source_words, 32),
        keras.layers.Bidirectional(lstm) if both_ways else lstm,
    ]
    return keras.Sequential([keras.Input([8], dtype="int64"), *layers, keras.layers.Dense(target_words)])


@cache
def trained(name):
    if name in TAGGERS:
        recipe = replace(RECIPE, max_length=8, count_padding=True, learning_rate=0.02)
        return train_model(name, partial(tagger, name == "tagger-bilstm"), splits(40), recipe)
    return train_model(name, partial(translator, name, width=32, layers=2, dropout=0.05), splits(25), RECIPE)


@pytest.mark.parametrize("name", ARCHITECTURES + TAGGERS)
def test_learns_eight_pairs_and_stops_also_after_reloading(name, tmp_path):
    model = trained(name)
    assert model.history["valid_word_loss"].iloc[-1] < 0.2
    copy = load(shutil.copytree(model.folder, tmp_path / "elsewhere"))
    (copy.folder / "note.txt").write_text("so that no output comes from the cache")
    assert generate(model, SOURCES) == generate(copy, SOURCES) == (TARGETS, [False] * 8)


@pytest.mark.parametrize("name", ["bigru", "tagger-bilstm"])
def test_blank_lines_keep_their_places(name):
    assert generate(trained(name), ["commence", "", "  ", "request assistance"])[0] == [
        "start",
        "",
        "",
        "ask for help",
    ]
    assert generate(trained(name), []) == ([], [])


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_longer_neighbour_changes_nothing(name):
    model = trained(name)
    short, long = ([*model.source.encode(text), END] for text in (SOURCES[0], LONG))
    target = [*model.target.encode(TARGETS[0]), END]
    alone = model.network((pad([short], PAD), pad([target], PAD)))[0]
    beside = model.network((pad([short, long], PAD), pad([target, target * 5], PAD)))[0, : len(target)]
    np.testing.assert_allclose(alone, beside, atol=1e-4)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_step_by_step_equals_all_at_once_so_no_answer_is_read(name):
    network = trained(name).network
    source, target = np.array([[5, 6, 7, END]]), np.array([[9, 4, 8, END]])
    (memory, past), steps = network.encode(tf.constant(source)), []
    for token in [START, *target[0, :-1]]:
        found, past = network.decode(tf.constant([[token]], tf.int64), memory, past)
        steps.append(found["vectors"][0])
    np.testing.assert_allclose(network.follow(source, target)["vectors"], steps, atol=1e-4)


def test_more_padding_changes_neither_loss_nor_accuracy():
    logits = np.random.default_rng(0).normal(size=(1, 30, 9)).astype("float32")
    logits[..., PAD] += 20  # a model that only ever predicts padding
    short, padded = (tally(logits[:, :length], pad([[5, 6, 7]], PAD, length)).numpy() for length in (3, 30))
    assert objective(padded, False) == pytest.approx(objective(short, False))
    scores = summary(padded, 1, Recipe(30, 1), decoder=False)
    assert (scores["accuracy"], scores["padded_accuracy"], scores["padding_share"]) == (0, 90, 90)
    assert objective(padded, True) == pytest.approx(scores["word_loss"] / 10, rel=1e-4)


def test_the_loss_is_the_sum_of_its_two_parts():
    last = trained("tagger-lstm").history.iloc[-1]
    share = last.padding_share / 100
    assert last.loss == pytest.approx(share * last.padding_loss + (1 - share) * last.word_loss)


def test_a_model_that_reads_its_source_suffers_from_a_wrong_one():
    twice = sorted(list(PAIRS.items()) * 2)  # as with two references for each source
    right, wrong = (losses(trained("tagger-bilstm"), twice, flag) for flag in (False, True))
    assert len(right) == len(wrong) == 16
    assert right["word_loss"].mean() < 0.2 < 1 < wrong["word_loss"].min()


def test_a_long_text_is_split_and_none_of_it_is_lost():
    text = "Terminate the trial immediately. Consume sufficient fluids daily. Purchase additional supplies."
    pieces = [
        "Terminate the trial immediately.",
        "Consume sufficient fluids daily.",
        "Purchase additional supplies.",
    ]
    model = trained("tagger-bilstm")
    assert generate(model, [text])[0] == [" ".join(generate(model, pieces)[0])]


def test_an_output_that_never_ends_is_counted():
    model = trained("bigru")
    source = [*model.source.encode("consume sufficient fluids daily"), END]
    ((tokens, cut),) = Searcher(model.network)([source], 2, Search())
    assert (model.target.decode(tokens), cut) == ("drink enough", True)


def test_the_cache_tells_architectures_apart():
    recipe = Recipe(8, 1)
    narrow, again, wide = (
        train_model("t", partial(tagger, False, width=w), splits(), recipe) for w in (4, 4, 6)
    )
    assert narrow.folder == again.folder != wide.folder


def test_pairs_that_are_all_too_long_are_refused():
    with pytest.raises(PlainlabError, match="0 training and 0 validation pairs under 1 tokens"):
        train_model("t", partial(tagger, False), splits(), Recipe(1, 1))


def test_a_saved_model_that_holds_code_is_refused(tmp_path):
    folder = shutil.copytree(trained("tagger-lstm").folder, tmp_path / "model")
    keras.Sequential([keras.Input([8]), keras.layers.Lambda(lambda x: x)]).save(folder / "network.keras")
    description = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(description | {"bytes": {}}))
    with pytest.raises(PlainlabError, match=r"Could not load the model.*Lambda"):
        load(folder)


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(PlainlabError, match="not a saved plainlab model"):
        load(tmp_path)
    with pytest.raises(PlainlabError, match="a model of notebook 03"):
        load(trained("tagger-lstm").folder, [TRANSLATOR])
    folder = shutil.copytree(trained("bigru").folder, tmp_path / "model")
    (folder / "network.keras").write_bytes((folder / "network.keras").read_bytes()[:5000])
    with pytest.raises(PlainlabError, match="missing or damaged"):
        load(folder)
    description = json.loads((folder / "model.json").read_text())
    assert description["format"] == 2
    (folder / "model.json").write_text(json.dumps(description | {"format": 99}))
    with pytest.raises(PlainlabError, match="later plainlab"):
        load(folder)


def test_vocabulary_keeps_the_commonest_words_and_never_reads_text_as_control():
    vocabulary = Vocabulary.fit(["Na7a na7a, xaa’oo.", "na7a xaa'oo"], size=2, lower=True)
    assert vocabulary.words[4:] == ["na7a", "xaa'oo"]
    assert vocabulary.encode("NA7A <end>") == [4, UNKNOWN, UNKNOWN, UNKNOWN]


def test_an_unknown_word_is_never_guessed_right():
    logits = np.eye(9, dtype="float32")[None, [UNKNOWN, 5]]
    assert tally(logits, np.array([[UNKNOWN, 5]])).numpy()[0, [0, 2]].tolist() == [2, 1]


def test_pairs_the_wrong_way_round_are_refused():
    pairs = splits().test
    check_direction(trained("bigru"), pairs)
    with pytest.raises(PlainlabError, match="goes the other way"):
        check_direction(
            trained("bigru"), pairs.assign(source=TARGETS, references=[[text] for text in SOURCES])
        )


def test_pytorch_is_not_loaded():
    assert "torch" not in sys.modules


@pytest.mark.parametrize("name", ["bigru", "bilstm-attention", "transformer", "tagger-bilstm"])
def test_a_model_saved_in_format_1_still_gives_its_outputs(name):
    assert generate(load(Path(__file__).with_name("format-1") / name), SOURCES)[0] == TARGETS


@pytest.mark.parametrize(
    ("name", "as_first_released"),
    [
        ("bigru", [7.6047, 0.0014, 11.0019, 0.0207]),
        ("bilstm-attention", [8.2048, 6.6397, 10.9025, 0.0]),
        ("transformer", [2.692, 11.7686, 11.8838, 0.0002]),
    ],
)
def test_a_model_saved_in_format_1_still_gives_its_losses_on_nonsense(name, as_first_released):
    network = load(Path(__file__).with_name("format-1") / name).network
    _, found, _ = network.losses(np.array([[5, 6, 7, END]]), np.array([[9, 4, 8, END]]))
    np.testing.assert_allclose(found, as_first_released, atol=5e-4)
