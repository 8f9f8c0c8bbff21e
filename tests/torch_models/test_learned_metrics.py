import os
import shutil
from argparse import Namespace

import numpy as np
import pytest
import yaml
from scipy.special import ndtr

from plainlab import mbr
from plainlab.data import ratings
from plainlab.errors import PlainlabError
from plainlab.pretrained import bertscore, evidence, lens, rater, simplicity
from plainlab.pretrained.backend import pretrained, torch, transformers

SOURCE = "The physician administered the medication twice daily."
REFERENCES = ["The doctor gave the medicine twice a day.", "The doctor gave the medication two times a day."]
OUTPUTS = ["The doctor gave the drug twice a day.", "day a drug The gave twice the doctor.", SOURCE, ""]
TEXTS = [SOURCE] * 4, OUTPUTS, [REFERENCES] * 4


def tiny_encoder(folder, **more):
    shape = {"num_hidden_layers": 2, "hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = pretrained(
        transformers.AutoConfig, evidence.MATCHER.model, initializer_range=0.5, **shape, **more
    )
    config.save_pretrained(folder)
    pretrained(transformers.AutoTokenizer, evidence.MATCHER.model).save_pretrained(folder)
    return config


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """benchmarks/mbr.py checks the names of the weights, and the scores, against lens-metric itself."""
    folder = tmp_path_factory.mktemp("lens")
    tiny_encoder(folder / "encoder")
    settings = {"class_identifier": lens.KIND, "pretrained_model": str(folder / "encoder")}
    settings |= {"hidden_sizes": [8, 4], "train_data": "ratings.csv"}
    (folder / "hparams.yaml").write_text(yaml.safe_dump(settings))
    torch.manual_seed(0)
    weights = lens.Network(lens.DEFAULTS | settings).state_dict()
    weights |= {name: torch.randn(1) for name in weights if name.startswith("layerwise")}
    (folder / "checkpoints").mkdir()
    torch.save({"state_dict": weights, "hyper_parameters": Namespace(a=1)}, folder / "checkpoints/model.ckpt")
    return folder


@pytest.fixture(scope="module")
def trained():
    return rater.train(ratings.to_learn_from("sample"))


@torch.no_grad()
def test_lens_equals_its_definition_worked_one_text_at_a_time(checkpoint):
    metric = lens.load(checkpoint)
    network = metric.network
    shares = torch.cat(list(network.layerwise_attention["scalar_parameters"])).softmax(0)

    def vector(text):
        given = metric.tokenizer(text.lower(), return_tensors="pt")
        layers = network.encoder["model"](**given, output_hidden_states=True).hidden_states
        normal = [(layer[0] - layer.mean()) / layer.std(correction=0) for layer in layers]
        return network.layerwise_attention.gamma * sum(map(torch.mul, shares, normal)).mean(0)

    def plain(*texts):
        s, h, r = map(vector, texts)
        return 100 * ndtr(
            network.estimator["ff"](torch.cat([s, h, r, h * r, abs(h - r), h * s, abs(h - s)])).item()
        )

    expected = [max(plain(SOURCE, output, reference) for reference in REFERENCES) for output in OUTPUTS]
    assert metric.score(*TEXTS) == pytest.approx(expected, abs=1e-4) and np.ptp(expected) > 0.01
    pool = OUTPUTS[:3]
    for over, join in ("max", max), ("mean", np.mean):
        expected = [join([plain(SOURCE, one, other) for other in pool if other != one]) for one in pool]
        assert mbr.expected_utilities(SOURCE, pool, metric, over) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("references", ["", REFERENCES[0], [REFERENCES[0]], [[]]])
def test_a_bare_string_is_no_list_of_references(checkpoint, references):
    with pytest.raises(PlainlabError, match="references"):
        lens.load(checkpoint).score([SOURCE], OUTPUTS[:1], references)


def test_a_checkpoint_must_be_whole_and_runs_no_code(checkpoint, tmp_path):
    class Trap:
        def __reduce__(self):
            return shutil.copy, (str(folder / "hparams.yaml"), str(tmp_path / "ran"))

    folder = shutil.copytree(checkpoint, tmp_path / "lens")
    file = folder / "checkpoints/model.ckpt"
    weights = lens.load(checkpoint).network.state_dict()
    torch.save({"state_dict": weights, "callbacks": Trap()}, file)
    with pytest.raises(PlainlabError, match="more than weights"):
        lens.load(folder)
    assert not (tmp_path / "ran").exists()
    del weights["estimator.ff.3.bias"]
    torch.save({"state_dict": weights}, file)
    with pytest.raises(PlainlabError, match=r"such as estimator\.ff\.3\.bias"):
        lens.load(folder)
    file.write_bytes(file.read_bytes()[:1000])
    with pytest.raises(PlainlabError, match="damaged"):
        lens.load(folder)
    with pytest.raises(PlainlabError, match=r"Could not get hparams\.yaml"):
        lens.load(tmp_path)


@torch.no_grad()
def test_sle_is_the_classifiers_raw_output_also_from_a_bin_file(tmp_path):
    network = transformers.AutoModelForSequenceClassification.from_config(
        tiny_encoder(tmp_path, num_labels=1)
    ).eval()
    torch.save(network.state_dict(), tmp_path / "pytorch_model.bin")
    tokenizer, texts = pretrained(transformers.AutoTokenizer, tmp_path), [*OUTPUTS, "word " * 300]
    cut = {"truncation": True, "max_length": 128, "return_tensors": "pt"}
    expected = np.array([network(**tokenizer(text, **cut)).logits.item() for text in texts])
    metric = simplicity.load_sle(str(tmp_path))
    assert metric.level(texts) == pytest.approx(expected, abs=1e-4)
    assert metric.delta([SOURCE] * 5, texts) == pytest.approx(expected - expected[2], abs=1e-4)
    with pytest.raises(PlainlabError, match="one output"):
        simplicity.load_sle(evidence.MATCHER.model)


@pytest.mark.skipif(
    not os.environ.get("PLAINLAB_LENS"), reason="set PLAINLAB_LENS to the published checkpoint"
)
def test_the_published_lens_gives_its_check_value():
    source = "They are culturally akin to the coastal peoples of Papua New Guinea."
    output = "They are culturally similar to the people of Papua New Guinea."
    references = [
        source.replace("akin", "similar"),
        "They are similar to the Papua New Guinea people living on the coast.",
    ]
    score = lens.load(os.environ["PLAINLAB_LENS"]).score([source], [output], [references])
    assert score == pytest.approx([78.6345], abs=1e-3)


@pytest.mark.skipif(not os.environ.get("PLAINLAB_SLE"), reason="set PLAINLAB_SLE to the published checkpoint")
def test_the_published_sle_gives_its_check_value():
    level = simplicity.load_sle(os.environ["PLAINLAB_SLE"]).level(["Here is a simple sentence."])
    assert level == pytest.approx([3.98429], abs=1e-4)


def test_the_rater_prefers_a_simplification_and_gives_the_same_alone_and_reloaded(trained, tmp_path):
    good, scrambled, copy, empty = scores = trained.score(*TEXTS)
    assert good > max(scrambled, copy) and empty == 0
    moved = rater.load(shutil.copytree(trained.folder, tmp_path / "moved"))
    alone = [moved.score([SOURCE], [output], [REFERENCES])[0] for output in OUTPUTS]
    assert alone == pytest.approx(scores, abs=0.01)
    assert mbr.choose(SOURCE, OUTPUTS[::-1], trained) == 3
    assert np.isfinite(trained.score(["", "... </s>"], ["word " * 900, "?"], [[""], ["é"]])).all()


def test_a_clue_moves_a_rating_only_its_own_way(trained):
    torch.manual_seed(0)
    head = trained.head
    clues = (head.mean + head.deviation * torch.randn(200, len(evidence.CLUES))).requires_grad_()
    head(clues).sum().backward()
    assert (clues.grad * head.signs >= 0).all() and clues.grad.abs().sum() > 0


def test_bertscore_is_100_for_a_reference_and_0_for_nothing():
    scores = bertscore.load(evidence.MATCHER).score(
        [SOURCE] * 3, [REFERENCES[1], OUTPUTS[0], ""], [REFERENCES] * 3
    )
    assert scores[[0, 2]] == pytest.approx([100, 0], abs=1e-3) and 80 < scores[1] < 99.9


def test_an_8_bit_encoder_leaves_pytorch_its_threads():
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    bertscore.encoder.__wrapped__(evidence.MATCHER)
    found = torch.get_num_threads()
    torch.set_num_threads(threads)
    assert found == 2


def test_plain_level_is_higher_for_simpler_text():
    data = ratings.reading_levels("sample")
    labels = simplicity.soft_levels(data.train)
    assert (labels["soft"] - labels["level"]).abs().max() <= 1
    assert labels.groupby("level").apply(lambda rows: rows["soft"].corr(rows["grade"])).max() < -0.9
    assert simplicity.train_level(data).delta([SOURCE], OUTPUTS[:1])[0] > 0
