import shutil
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest
from eight_pairs import LONG, SOURCES, TARGETS, splits
from hypothesis import given
from hypothesis import strategies as st

from plainlab.pretrained import boldness, pairings, pointer, proofreading
from plainlab.pretrained.backend import torch
from plainlab.pretrained.finetuning import Schedule
from plainlab.pretrained.pairings import PAIRINGS, Shape
from plainlab.pretrained.simplifier import generate, load, train_model

UNSEEN = "In 1990 Zbigniew's clinic gave 2.5 mg of ceftriaxone to the adults, and the adults got well."


def tiny(pairing):
    return Shape(pairing, layers=1, width=64, warm_start=False, max_tokens=60, pointer=True)


@cache
def trained(pairing):
    return train_model(tiny(pairing), splits(400), Schedule(epochs=1, batch_size=8, learning_rate=5e-4))


@pytest.mark.parametrize("pairing", PAIRINGS)
def test_it_copies_words_that_it_never_saw_before_any_training(pairing):
    torch.manual_seed(0)
    source, target = pairings.sides(tiny(pairing))
    network = pointer.Pointing(pairings.build(tiny(pairing)))
    network.start(target.encode(TARGETS))
    (row,) = network.greedy(pointer.sources([UNSEEN], source, target), 80, 0.0)
    assert target.decode(row, UNSEEN) == UNSEEN


@pytest.mark.parametrize("pairing", ["bert+gpt2", "gpt2+bert"])
def test_it_learns_eight_pairs_whatever_their_neighbours(pairing, tmp_path):
    copy = load(shutil.copytree(trained(pairing).folder, tmp_path / "elsewhere"))
    assert generate(copy, SOURCES) == (TARGETS, [False] * 8)
    assert generate(copy, [SOURCES[0], "", LONG])[0][:2] == [TARGETS[0], ""]


def test_padding_is_not_in_the_loss():
    source, target = pairings.sides(tiny("bert+gpt2"))
    network = pointer.Pointing(pairings.build(tiny("bert+gpt2"))).eval()
    sources, targets = pointer.sources([SOURCES[0], LONG], source, target), target.encode([TARGETS[0], LONG])
    network.start(targets)
    with torch.no_grad():
        together = network.summed_loss(sources, targets)
        apart = [network.summed_loss([one], [other]) for one, other in zip(sources, targets, strict=True)]
    assert together[1] == apart[0][1] + apart[1][1] == sum(map(len, targets)) - 2
    assert float(together[0]) == pytest.approx(float(apart[0][0] + apart[1][0]), rel=1e-4)


@given(st.lists(st.integers(2, 5), max_size=12), st.lists(st.integers(2, 7), max_size=12))
def test_the_cursor_follows_a_copy_and_never_leaves_the_source(words, other):
    tokens = [0, *words, 1]
    assert pointer.cursors(tokens, tokens[:-1]) == list(range(1, len(tokens)))
    assert all(1 <= place < len(tokens) for place in pointer.cursors(tokens, [0, *other]))


@pytest.mark.parametrize("pairing", ["bert", "gpt2"])
def test_boldness_falls_most_on_the_start_of_a_hard_word(pairing):
    source, target = pairings.sides(tiny(pairing))
    (found,) = pointer.sources(["In 1990 the Zbigniew physician left."], source, target)
    assert target.tokenizer.decode(found.tokens[found.push.index(max(found.push))]).strip() == "physician"
    assert sum(map(bool, found.push)) == 7 < len(found.tokens) - 2


def test_only_the_edits_that_read_on_are_kept():
    source = "The town, which is not large, was generally built with stone from the local hills."
    output = "The town, which is large, was built with from the hills."
    kept = "The town, which is not large, was built with stone from the hills."
    assert proofreading.proofread([source, source, source], [output, source, ""]) == [kept, source, source]


def test_the_chosen_boldness_and_the_name_are_saved(monkeypatch):
    monkeypatch.setattr(boldness, "VALUES", (0.5,))
    monkeypatch.setattr(boldness, "BLEU_KEPT", 0)
    valid = pd.DataFrame(
        {"source": SOURCES, "references": [[*pair] for pair in zip(SOURCES, TARGETS, strict=True)]}
    )
    tuned, trials = boldness.tune(replace(trained("bert+gpt2"), name="mine"), valid)
    again = load(tuned.folder)
    assert (again.name, again.boldness, list(trials["chosen"])) == ("mine", 0.5, [True])
    assert trained("bert+gpt2").boldness == load(trained("bert+gpt2").folder).boldness == 0
