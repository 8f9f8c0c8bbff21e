import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plainlab
from plainlab.errors import PlainlabError
from plainlab.metrics.fidelity import invented_numbers
from plainlab.pretrained import entailment, guarded, simplifying
from plainlab.pretrained.backend import pretrained, torch, transformers

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SOURCE = "The medication substantially reduced the pain of 40 elderly patients."
SOUND = "The drug reduced the pain of 40 old patients."
UNSOUND = {
    "The drug reduced the pain of 400 old patients.": "a new number",
    "The drug did not reduce the pain of 40 old patients.": "negation changed",
    "The drug increased the pain of 40 old patients.": "not entailed",
    "The drug reduced the pain of 40 old patients and helped them to sleep.": "not entailed",
    "The drug reduced the pain of": "unfinished",
    "The drug reduced the pain of 40% of old patients.": "a changed quantity",
    "The drug reduced the pain of 40 old patients, says www.health.org.": "an address or code changed",
}


def test_the_first_sound_candidate_is_taken_and_else_the_source():
    rankings = [[*UNSOUND, SOUND, SOURCE], list(UNSOUND), []]
    assert guarded.first_sound([SOURCE] * 3, rankings) == [SOUND, SOURCE, SOURCE]
    assert [guarded.verdict(SOURCE, text) for text in UNSOUND] == [
        f"Refused: {why}." for why in UNSOUND.values()
    ]


def test_eight_bits_give_the_plain_models_probabilities():
    pairs = [(SOURCE, text) for text in [SOUND, *UNSOUND]]
    network = pretrained(transformers.AutoModelForSequenceClassification, entailment.FILTER)
    tokenizer = pretrained(transformers.AutoTokenizer, entailment.FILTER)
    with torch.no_grad():
        given = tokenizer(*map(list, zip(*pairs, strict=True)), padding=True, return_tensors="pt")
        plain = network(**given).logits.softmax(-1)[:, network.config.label2id["entailment"]]
    assert list(entailment.chances(pairs)) == pytest.approx(plain.tolist(), abs=0.05)
    assert list(entailment.unentailed(pairs[:4], entailment.FILTER)) == [False, True, True, True]


def with_attempts(patch, *attempts):
    each = [lambda texts, attempt=attempt: list(map(attempt, texts)) for attempt in attempts]
    patch.setattr(simplifying, "attempts", lambda *_, **__: each)


@given(
    st.lists(
        st.lists(st.sampled_from([SOURCE, "Results", " ", "\n", "\r\n", "\n\n", "- ", "1. ", "é"])).map(
            "".join
        )
    )
)
def test_a_text_with_nothing_to_change_comes_back_as_it_was(texts):
    with pytest.MonkeyPatch.context() as patch:
        with_attempts(patch, str)
        assert plainlab.simplify(texts) == texts


def test_headings_lists_and_paragraphs_keep_their_places(monkeypatch):
    with_attempts(monkeypatch, str, lambda _: SOUND)
    wrapped = SOURCE.replace(" of", "\nof")
    layout = "Results\n\n{0} {1}\n- {0}\n2. {0}\n\n"
    assert plainlab.simplify([layout.format(SOURCE, wrapped) * 200]) == [layout.format(SOUND, SOUND) * 200]


def test_a_level_leaves_easy_sentences_alone_and_tries_harder_on_others(monkeypatch):
    easy, easiest = "The cat sat on the mat.", "The drug cut pain. It helped 40 old men."
    with_attempts(monkeypatch, lambda _: SOUND, lambda _: easiest, lambda text: text + " Unquestionably.")
    assert plainlab.simplify([easy, SOURCE], level=8) == [easy, SOUND]
    assert plainlab.simplify([easy, SOURCE], level=1) == [easy, easiest]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "easy"}, "school grade"),
        ({"level": 0}, "school grade"),
        ({"model": "runs/a/b"}, "neither a folder"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(PlainlabError, match=message):
        plainlab.simplify([SOURCE], **options)


def test_an_instruction_model_gives_the_same_beside_tensorflow():
    texts = [SOURCE, "", "The physicians commenced the investigation immediately after the accident."]
    outputs = plainlab.simplify(texts, SMALL)
    assert outputs != texts and outputs[1] == "" and not any(map(invented_numbers, texts, outputs))
    script = "import sys, plainlab; sys.modules['tensorflow'] = sys\n"
    script += f"print(plainlab.simplify({texts!r}, {SMALL!r}), 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == f"{outputs} False\n", done.stderr
