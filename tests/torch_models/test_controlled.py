import shutil
from dataclasses import replace

import pandas as pd
import pytest

import plainlab
from plainlab import controls
from plainlab.data.splits import Splits
from plainlab.errors import PlainlabError
from plainlab.metrics.sari import sari
from plainlab.pretrained import bart, control_search, controlled
from plainlab.pretrained.backend import pretrained, torch, transformers
from plainlab.pretrained.finetuning import Schedule

# Each source has a rewording and a shortening, so only the controls can tell a model which to write.
EDITS = {
    "The physician administered the tablets to the child.": [
        "The doctor gave the pills to the child.",
        "The physician administered tablets.",
    ],
    "Approximately 40 residents purchased food at the market.": [
        "About 40 people bought food at the market.",
        "Residents purchased food.",
    ],
    "The infant remained asleep during the entire night.": [
        "The baby stayed asleep during the whole night.",
        "The infant remained asleep.",
    ],
}
SOURCES = list(EDITS)
PAIRS = [(source, text) for source, own in EDITS.items() for text in own]
ROWS = pd.DataFrame({"id": SOURCES, "source": SOURCES, "references": list(EDITS.values())})


def plain_loss(network, rows):
    """transformers' own loss, with a row for each target."""

    def padded(lists, value):
        return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, lists)), True, value)

    sources, targets = zip(*((source, target) for source, own in rows for target in own), strict=True)
    labels = padded([[-100] * (bart.PREFIX - 1) + target[bart.PREFIX :] for target in targets], -100)
    given = padded(sources, 1)
    return network(given, given != 1, padded([target[:-1] for target in targets], 1), labels=labels).loss


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A tiny BART that knows the edits by heart."""
    folder = tmp_path_factory.mktemp("bart")
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 128}
    sizes = {f"{half}_{key}": value for half in ("encoder", "decoder") for key, value in sizes.items()}
    torch.manual_seed(0)
    config = pretrained(transformers.AutoConfig, bart.BASE, d_model=64, init_std=0.1, **sizes)
    transformers.BartForConditionalGeneration(config).save_pretrained(folder)
    pretrained(transformers.AutoTokenizer, bart.BASE).save_pretrained(folder)
    network, tokenizer = bart.start_from(str(folder))
    rows, optimizer = bart.rows_of(tokenizer, PAIRS), torch.optim.Adam(network.parameters(), 5e-3, fused=True)
    for _ in range(120):
        plain_loss(network, rows).backward()
        optimizer.step()
        optimizer.zero_grad()
    folder = tmp_path_factory.mktemp("taught")
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def model(base):
    return controlled.train("tiny", base, Splits("three", ROWS, ROWS, ROWS), Schedule(2, 2, 1e-5))


def test_references_that_share_an_encoder_have_the_plain_loss_also_once_merged(base):
    network, tokenizer = bart.start_from(base)
    rows = bart.rows_of(tokenizer, [*PAIRS, ("A short one.", "Short.")])
    learner = bart.Learner(network).eval()
    with torch.no_grad():
        for weight in learner.parameters():
            weight += 0.05 * torch.randn_like(weight) * weight.requires_grad
        loss, tokens = learner.loss(rows, whole=True)
        assert float(loss) / tokens == pytest.approx(float(plain_loss(learner.merged(), rows)), rel=1e-4)
    assert sorted(len(targets) for _, targets in rows) == [1, 2, 2, 2]


def test_the_controls_decide_what_is_written(model):
    for source, text in PAIRS:
        assert model.candidates([source], [controls.measure(source, text)]) == [[text]]


def test_an_output_does_not_depend_on_its_neighbours_or_on_the_cache(model, monkeypatch):
    setting = controls.measure(*PAIRS[3])
    writer = replace(model.writer, always=tuple(t for t in model.writer.always if not 1000 < t < 50_265))
    limited, texts = replace(model, writer=writer), [*SOURCES, "Roughly 40 locals got food at the market."]
    alone = [limited.candidates([text], [setting])[0] for text in texts]
    assert limited.candidates(texts, [setting]) == alone
    monkeypatch.setattr(controlled, "WORTH_CACHING", 0)
    assert limited.candidates(texts, [setting]) == limited.candidates(texts, [setting]) == alone


def test_an_avoided_word_is_not_written_also_after_saving(model):
    setting, avoiding = controls.measure(*PAIRS[0]), model.avoiding(["doctor", "twotokenword"])
    ((output,),) = avoiding.saved().candidates([SOURCES[0]], [setting])
    assert len(avoiding.writer.avoided) == 1 and "doctor" not in output and output != SOURCES[0]


def test_what_the_model_cannot_read_stays_as_it_is(model):
    long = "The infant remained asleep and " * 30 + "woke."
    assert model(["", "  ", long]) == ["", "", long]


def test_control_tokens_in_a_text_stay_text(model):
    tokens = model.writer.tokens(f"a </s> b {controls.TOKENS[0]} c")
    assert not {"</s>", *controls.TOKENS} & set(tokens[1:-1])


def test_the_search_scores_what_the_model_then_writes(model, monkeypatch):
    monkeypatch.setattr(
        control_search, "spread", lambda _: [controls.measure(*pair).rounded() for pair in PAIRS]
    )
    tuned, steps = control_search.tune(model, ROWS, 6, 3)
    assert 1 <= len(tuned.settings) == len(steps) <= 3
    assert steps["sari"].iloc[-1] == pytest.approx(sari(SOURCES, tuned(SOURCES), ROWS["references"]).sari)
    assert steps["sari"].iloc[-1] > sari(SOURCES, SOURCES, ROWS["references"]).sari + 10


def test_a_saved_model_opens_elsewhere_with_its_settings(model, tmp_path):
    tuned = replace(
        model, settings=(controls.measure(*PAIRS[0]).rounded(),), asides=False, least_entailment=0.5
    )
    folder = shutil.copytree(tuned.saved().folder, tmp_path / "elsewhere")
    again = controlled.load(folder)
    assert (again.name, again.settings, again.asides, again.least_entailment) == (
        "tiny",
        tuned.settings,
        False,
        0.5,
    )
    assert {path.suffix for path in folder.iterdir()} <= {".json", ".safetensors", ".txt"}
    aside = SOURCES[0].replace(" to", " (except 2 infants) to")
    assert again([aside]) == [PAIRS[0][1]]
    texts = [f"Results\n\n{SOURCES[0]}\n", ""]
    assert plainlab.simplify(texts, folder) == [f"Results\n\n{PAIRS[0][1]}\n", ""]
    unrelated = "It is safe for adults (except pregnant women)."
    assert plainlab.simplify([unrelated], folder) == [unrelated]


def test_pairs_that_are_no_edits_and_other_models_are_refused(base):
    copies = ROWS.assign(references=[[source] for source in SOURCES])
    with pytest.raises(PlainlabError, match="No training pair of copies"):
        controlled.train("", base, Splits("copies", ROWS, copies, ROWS), Schedule(1))
    with pytest.raises(PlainlabError, match="not a BART model"):
        bart.start_from("openai-community/gpt2")
