"""Subword models in the tuned style, on the toy language."""

import random
import shutil
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from eight_pairs import SOURCES, TARGETS, splits

from plainlab.batches import pad
from plainlab.data import toy
from plainlab.data.splits import Splits
from plainlab.errors import PlainlabError
from plainlab.seq2seq import training
from plainlab.seq2seq.backend import keras, tf
from plainlab.seq2seq.decoding import Searcher, best_few
from plainlab.seq2seq.layers import Dropout, cross_entropy, rms_norm
from plainlab.seq2seq.model import attention, check_direction, generate, load, train_model
from plainlab.seq2seq.networks import ARCHITECTURES, translator
from plainlab.seq2seq.optimiser import Muon, schedule
from plainlab.seq2seq.recipe import TUNED, TUNED_SHAPE, Recipe, Search
from plainlab.seq2seq.subwords import TAGS
from plainlab.seq2seq.tasks import Task
from plainlab.seq2seq.vocabulary import END, PAD, START, UNKNOWN

SHAPE = TUNED_SHAPE | {"width": 64, "layers": 1, "decoder_layers": 1}
RECIPE = replace(TUNED, epochs=4, subwords=300, batch_tokens=300, muon_rate=4e-3, weight_decay=0.5)


def split(name, sources, targets):
    rows = pd.DataFrame({"id": sources, "source": sources, "references": [[text] for text in targets]})
    return Splits(name, test=rows[:50], valid=rows[50:100], train=rows[100:])


TOY, ENGLISH = list(toy.pairs()["source"]), list(toy.pairs()["references"].str[0])
BOTH = [Task(split("toy-eng", TOY, ENGLISH), "eng"), Task(split("eng-toy", ENGLISH, TOY), "toy")]


@cache
def two_way():
    return train_model("transformer", partial(translator, "transformer", **SHAPE), BOTH, RECIPE)


@cache
def searcher():
    return Searcher(two_way().network, TAGS)


@cache
def untrained(name):
    keras.utils.set_random_seed(0)
    network = translator(name, 40, 40, **SHAPE | {"copying": name.endswith("attention")})
    network.build()
    return network


def hard_sources():
    """Words in a wrong order, of many lengths, so that the model is unsure."""
    chance, words = random.Random(0), " ".join(TOY[:30]).split()
    return [[*two_way().source.encode(" ".join(chance.sample(words, n))), TAGS[0]] for n in range(1, 13)]


def matches(outputs, references):
    return np.mean([output == reference for output, reference in zip(outputs, references, strict=True)])


def test_one_model_translates_unseen_sentences_both_ways_also_after_reloading(tmp_path):
    model = load(shutil.copytree(two_way().folder, tmp_path / "elsewhere"))
    assert matches(generate(model, TOY[:50], "eng")[0], ENGLISH[:50]) >= 0.9
    assert matches(generate(model, ENGLISH[:50], "toy")[0], TOY[:50]) >= 0.9
    with pytest.raises(PlainlabError, match="Say which `language` the model should write: eng, toy"):
        generate(model, TOY[:1])
    with pytest.raises(PlainlabError, match="Did you mean 'eng'"):
        generate(model, TOY[:1], "en")


def test_beam_1_is_greedy():
    network, sources = two_way().network, hard_sources()[::4]
    tokens = network.table()[0].numpy()
    for source, (output, cut) in zip(sources, searcher()(sources, 40, Search(beam=1)), strict=True):
        chances = network((np.array([source]), np.array([[*output, END]])))[0].numpy()
        chances[:, [PAD, START, UNKNOWN]] = 0
        assert (tokens[chances.argmax(1)].tolist(), cut) == ([*output, END], False)


def test_a_beam_finds_likelier_outputs_whatever_their_batch():
    sources, search = hard_sources(), Search(beam=5, length_exponent=0)
    narrow, wide = (searcher()(sources, 40, each) for each in (Search(beam=1), search))
    assert wide == [searcher()([source], 40, search)[0] for source in sources]
    targets = (pad([[*output, END] for output, _ in found], PAD) for found in (narrow, wide))
    greedy_loss, beam_loss = (
        np.sum(two_way().network.losses(pad(sources, PAD), each)[1]) for each in targets
    )
    assert beam_loss < greedy_loss


def test_the_limit_is_reported_and_a_run_can_be_barred_from_repeating():
    source = [*two_way().source.encode(TOY[0]), TAGS[0]]
    ((whole, _),), ((start, cut),) = (searcher()([source], limit, Search(beam=3)) for limit in (40, 3))
    assert (start, cut) == (whole[:3], True)
    ((once, _),) = searcher()([source], 40, Search(beam=3, no_repeat=1))
    assert len(set(whole)) < len(whole) and len(set(once)) == len(once)


def test_two_rounds_find_the_same_best_as_a_full_ranking():
    chance = np.random.default_rng(0)
    chances, scores = chance.random((6, 320), "float32") ** 20, -chance.random((2, 3), "float32") / 10
    _, beams, columns = best_few(tf.constant(chances), tf.constant(scores))
    ranked = np.argsort(-(np.log(chances + 1e-30).reshape(2, 3, 320) + scores[..., None]).reshape(2, -1))
    np.testing.assert_array_equal(beams * 320 + columns, ranked[:, :6])


def test_attention_has_a_row_of_weights_for_each_output_token():
    sources = [source for source in TOY[:50] if len(source.split()) == 3][:1]
    output = generate(two_way(), sources, "eng")[0][0]
    weights = attention(two_way(), sources[0], output, "eng")
    assert (weights.index[-1], weights.columns[-1]) == ("<end>", "<eng>")
    assert "".join(weights.index[:-1]).replace("▁", " ").strip(" ^") == output.lower()
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-5)
    assert weights.max(axis=None) > 3 / weights.shape[1]


def test_a_related_language_starts_from_a_saved_model_and_gets_a_tag():
    start, related = two_way(), [text.replace("um", "uum") for text in TOY[:300]]
    tasks = [Task(split("eng-kin", ENGLISH[:300], related), "kin")]
    model = train_model("kin", start.network.blank, tasks, replace(RECIPE, epochs=6, batch_tokens=150), start)
    assert (model.languages, model.source) == (["eng", "toy", "kin"], start.source)
    assert matches(generate(model, ENGLISH[:50], "kin")[0], related[:50]) >= 0.7
    with pytest.raises(PlainlabError, match=r"another width \(64\)"):
        train_model("kin", partial(start.network.blank, width=32), tasks, RECIPE, start)


def test_a_pointer_copies_words_whose_letters_it_never_saw():
    chance = random.Random(0)

    def pairs(letters, count):
        names = ["".join(chance.sample(letters, chance.randint(1, 3))) for _ in range(count)]
        return [f"administer {name} daily" for name in names], [f"give {name} every day" for name in names]

    build = partial(translator, "transformer", **SHAPE, copying=True)
    data = split("names", *pairs([chr(0x4E00 + number) for number in range(200)], 1500))
    model = train_model("pointer", build, data, replace(RECIPE, subwords=260, smoothing=0, epochs=3))
    sources, references = pairs("bcfhjkopquwxz", 40)
    assert not set("bcfhjkopquwxz") & set("".join(data.train["source"]))
    assert matches(generate(model, sources)[0], references) >= 0.8


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_steps_equal_the_whole_and_padding_changes_nothing(name):
    network, source, target = untrained(name), [5, 6, 7, END], [9, 4, 8, END]
    (memory, past), steps = network.encode(tf.constant([source], tf.int64)), []
    for token in [START, *target[:-1]]:
        found, past = network.decode(tf.constant([[token]], tf.int64), memory, past)
        steps.append(found["vectors"][0])
    beside = network.follow(pad([source, source * 3], PAD), pad([target, target * 2], PAD))
    np.testing.assert_allclose(beside["vectors"][:4], steps, atol=1e-4)


@pytest.mark.parametrize("name", ["transformer", "bilstm-attention", "bigru"])
def test_the_gradient_of_a_padded_batch_is_the_slope_of_its_loss(name):
    network = untrained(name)
    batch = pad([[5, 6, END], [7, 8, 9, 5, END]], PAD), pad([[6, 9, 4, END], [8, END]], PAD)
    weights = network.trainable_variables

    def loss():
        return tf.reduce_sum(network.losses(*batch, smoothing=0.1)[0])

    with tf.GradientTape() as tape:
        value = loss()
    slopes = [tf.convert_to_tensor(slope) for slope in tape.gradient(value, weights)]
    steepness, before, ends = float(tf.linalg.global_norm(slopes)), [each.numpy() for each in weights], []
    for step in (1e-3, -1e-3, 0):
        for weight, start, slope in zip(weights, before, slopes, strict=True):
            weight.assign(start + step * slope / steepness)
        ends.append(float(loss()))
    assert (ends[0] - ends[1]) / 2e-3 == pytest.approx(steepness, rel=0.005)


def test_the_fused_loss_and_norm_have_the_plain_ones_gradients():
    vectors, table, wanted = tf.random.normal([5, 8]), tf.random.normal([7, 8]), tf.constant([1, 1, 0, 6, 3])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch([vectors, table])
        fused = cross_entropy(rms_norm(vectors), table, wanted)[0] ** 2
        logits = tf.nn.l2_normalize(vectors, 1) * 8**0.5 @ tf.transpose(table)
        plain = tf.nn.sparse_softmax_cross_entropy_with_logits(wanted, logits) ** 2
    for ours, theirs in zip(*(tape.gradient(each, [vectors, table]) for each in (fused, plain)), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_smoothing_mixes_in_the_mean_loss_of_all_tokens():
    batch = np.array([[5, 6, END]]), np.array([[9, END]])
    smoothed, plain, _ = untrained("transformer").losses(*batch, smoothing=0.2)
    everything = -np.log(untrained("transformer")(batch)[0]).mean(1)
    np.testing.assert_allclose(smoothed, 0.8 * plain + 0.2 * everything, atol=1e-4)


def test_dropout_drops_its_share_afresh_and_only_in_training():
    drop, ones = Dropout(0.25, 64), tf.ones([500, 64])
    first, second = (drop.apply(ones, True).numpy() for _ in range(2))
    assert ((first == 0).mean(), first.mean()) == pytest.approx((0.25, 1), abs=0.02)
    assert (first != second).any() and drop.apply(ones, False) is ones


def test_the_rate_rises_holds_and_falls():
    shares = schedule(tf.range(1.0, 11), 10, Recipe(9, 1, warm_up=0.2, cool_down=0.4))
    assert shares.numpy().tolist() == [0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25]


def test_muon_evens_out_the_directions_of_a_gradient():
    slopes = [tf.random.normal(shape) * tf.linspace(0.05, 1.0, shape[1]) for shape in [(96, 64), (200, 96)]]
    changes = [change.numpy() for change in Muon(slopes, 96).directions(slopes)]
    sizes = np.linalg.svd(changes[0], compute_uv=False)
    assert np.linalg.cond(slopes[0]) > 20 and sizes.max() / sizes.min() < 2
    assert [np.mean(change**2) for change in changes] == pytest.approx([1, 1], abs=1e-3)


def test_an_interrupted_training_stops_early_and_keeps_the_same_mean_of_its_best_epochs(tmp_path):
    recipe = replace(RECIPE, epochs=30, patience=2, average=2, learning_rate=0.02)
    train, valid = [([5, END], [6, 7, END])], [([5, END], [6, 8, END])]

    def fit(checkpoint, crash=None):
        keras.utils.set_random_seed(0)
        network, seen = translator("bilstm", 12, 12, **SHAPE | {"width": 8, "dropout": 0.2}), {}
        network.build()

        def batches(epoch):
            if epoch == crash and epoch in seen:  # every epoch is first asked for its number of steps
                raise KeyboardInterrupt
            seen[epoch] = network.gain.numpy()
            return [train] * 3

        history = training.fit(network, batches, valid, recipe, tmp_path / checkpoint, "Training")
        return [row["valid_loss"] for row in history], network.gain.numpy(), seen

    losses, gain, before_epoch = fit("unbroken.npz")
    best = int(np.argmin(losses)) + 1
    assert best > 1 and len(losses) == best + 2 < 30
    np.testing.assert_allclose(gain, (before_epoch[best] + before_epoch[best + 1]) / 2, rtol=1e-6)
    with pytest.raises(KeyboardInterrupt):
        fit("broken.npz", crash=best)
    resumed = fit("broken.npz")
    assert (resumed[0], resumed[1].tolist()) == (losses, gain.tolist())


def test_a_recurrent_model_learns_and_knows_its_direction():
    recipe = replace(RECIPE, batch_tokens=60, epochs=5)
    model = train_model("bilstm", partial(translator, "bilstm-attention", **SHAPE), splits(25), recipe)
    assert generate(model, SOURCES) == (TARGETS, [False] * 8)
    check_direction(model, splits().test)
    with pytest.raises(PlainlabError, match="goes the other way"):
        check_direction(model, splits().test.assign(source=TARGETS, references=[[text] for text in SOURCES]))
    with pytest.raises(PlainlabError, match="goes one way only"):
        generate(model, SOURCES, "eng")


def test_tied_embeddings_of_words_are_refused():
    with pytest.raises(PlainlabError, match="one vocabulary for both sides"):
        train_model("t", partial(translator, "bigru", **SHAPE), splits(), Recipe(9, 1))
