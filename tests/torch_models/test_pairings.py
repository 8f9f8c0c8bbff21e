import json
import shutil
import sys
from dataclasses import replace
from functools import cache

import pytest
from eight_pairs import LONG, SOURCES, TARGETS, splits

from plainlab.data import wikipedia
from plainlab.data.splits import take
from plainlab.errors import PlainlabError
from plainlab.pretrained import pairings
from plainlab.pretrained.backend import pretrained, torch, transformers
from plainlab.pretrained.finetuning import Schedule, fit
from plainlab.pretrained.pairings import PAIRINGS, Shape
from plainlab.pretrained.simplifier import generate, load, train_model


def tiny(pairing):
    return Shape(pairing, layers=1, width=64, warm_start=False, max_tokens=60)


@cache
def trained(pairing):
    return train_model(tiny(pairing), splits(600), Schedule(epochs=1, batch_size=8, learning_rate=1.5e-4))


@pytest.mark.parametrize("pairing", PAIRINGS)
def test_learns_eight_pairs_and_stops_also_after_reloading(pairing, tmp_path):
    model = trained(pairing)
    assert model.history["valid_loss"].iloc[-1] < 0.05  # one confused pair would cost about that
    copy = load(shutil.copytree(model.folder, tmp_path / "elsewhere"))
    assert generate(copy, SOURCES) == (TARGETS, [False] * 8)
    assert {path.suffix for path in copy.folder.rglob("*.*")} <= {".json", ".safetensors", ".txt"}


@pytest.mark.parametrize("pairing", ["bert", "gpt2"])
def test_blanks_and_a_longer_neighbour_change_nothing(pairing):
    outputs, _ = generate(trained(pairing), [SOURCES[0], "", "  ", LONG, SOURCES[1]])
    assert outputs[:3] + outputs[4:] == [TARGETS[0], "", "", TARGETS[1]]


@pytest.mark.parametrize("pairing", ["bert", "gpt2"])
def test_padding_is_not_in_the_loss_and_the_end_token_is(pairing):
    source, target = pairings.sides(tiny(pairing))
    network = pairings.build(tiny(pairing)).eval()
    sources, targets = source.encode([SOURCES[0], LONG]), target.encode(["start", LONG])
    with torch.no_grad():
        together = pairings.summed_loss(network, sources, targets)
        apart = [
            pairings.summed_loss(network, [one], [other]) for one, other in zip(sources, targets, strict=True)
        ]
    assert apart[0][1] == 2  # "start" and the end
    assert together[1] == apart[0][1] + apart[1][1]
    assert float(together[0]) == pytest.approx(float(apart[0][0] + apart[1][0]), rel=1e-5)


def test_an_output_that_never_ends_is_counted():
    source, target = pairings.sides(tiny("gpt2"))
    network = pretrained(transformers.EncoderDecoderModel, trained("gpt2").folder)
    texts = ["consume sufficient fluids daily", "commence"]
    assert pairings.greedy(network, source, target, texts, 4) == [("drink enough", True), ("start", False)]


@pytest.mark.parametrize("pairing", ["bert", "gpt2"])
def test_control_tokens_in_a_text_stay_text(pairing):
    side, _ = pairings.sides(tiny(pairing))
    assert side.end not in side.encode(["a [SEP] b <|endoftext|> c"])[0][1:-1]


@pytest.mark.parametrize("pairing", ["bert+gpt2", "gpt2+bert"])
def test_a_warm_start_keeps_the_pretrained_weights(pairing):
    network = pairings.build(Shape(pairing, layers=1))
    for half, name in zip((network.encoder, network.decoder.base_model), PAIRINGS[pairing], strict=True):
        original = pretrained(transformers.AutoModel, pairings.CHECKPOINTS[name]).state_dict()
        shared = {key: value for key, value in half.state_dict().items() if "cross" not in key}
        assert len(shared) > 10
        assert all(torch.equal(value, original[key]) for key, value in shared.items())


@pytest.mark.real_data
def test_the_papers_full_size_trains_on_wikilarge_as_its_validation_files_are_written(monkeypatch):
    file = wikipedia.catalog.file
    monkeypatch.setattr(
        wikipedia.catalog, "file", lambda name, *rest: file(name.removesuffix("-train"), *rest)
    )
    data = wikipedia.load(wikilarge=True)
    data = replace(data, train=take(data.train, 4), valid=take(data.valid, 2))
    model = train_model(Shape("bert", max_tokens=48), data, Schedule(epochs=1, batch_size=4))
    assert (
        model.dataset == "wikilarge" and model.weights > 240e6 and model.history["loss"].between(1, 20).all()
    )


def test_a_model_of_format_1_opens(tmp_path):
    folder = shutil.copytree(trained("bert").folder, tmp_path / "earlier")
    found = json.loads((folder / "model.json").read_bytes()) | {"format": 1}
    del found["shape"]["pointer"], found["schedule"]["checks"], found["schedule"]["warm_up"]
    (folder / "model.json").write_text(json.dumps(found))
    assert generate(load(folder), SOURCES)[0] == TARGETS


def test_impossible_shapes_are_refused():
    with pytest.raises(PlainlabError, match="set width to 768"):
        Shape("bert", width=128)
    with pytest.raises(PlainlabError, match="Did you mean 'gpt2'"):
        Shape("gpt-2")


def test_stops_early_and_returns_to_the_best_epoch(tmp_path):
    network, scores, weights = torch.nn.Linear(1, 1), iter([10, 30, 20, 30, 99]), []

    def validate():
        weights.append(network.weight.item())
        return {"valid_sari": next(scores)}

    def loss(indices):
        return network(torch.ones(1)).sum(), 1

    schedule = Schedule(epochs=9, batch_size=1, learning_rate=0.01, patience=2)
    history = fit(network, [1] * 10, loss, validate, schedule, tmp_path / "epoch.pt", "")
    assert [row["valid_sari"] for row in history] == [10, 30, 20, 30]
    assert network.weight.item() == weights[1] != weights[3]
    assert history[0]["learning_rate"] < history[2]["learning_rate"] > history[3]["learning_rate"]
    assert history[2]["learning_rate"] == pytest.approx(0.1, rel=0.02)


def test_tensorflow_is_not_loaded():
    assert "tensorflow" not in sys.modules


@pytest.mark.parametrize("pairing", ["bert", "gpt2"])
def test_a_copy_comes_back_as_it_was_written(pairing):
    text = """In 1990, 25 adults' "low" 2.5 mg dose (1,200 a day) cut Lee's COVID-19 by 5%."""
    side, _ = pairings.sides(tiny(pairing))
    assert side.decode(side.encode([text])[0][1:], text) == text
