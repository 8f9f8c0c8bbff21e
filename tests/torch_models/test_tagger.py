import shutil

import pandas as pd
import pytest

from plainlab.errors import PlainlabError
from plainlab.pretrained import finetuning, word_vectors
from plainlab.pretrained.word_vectors import Encoder
from plainlab.terms import tagger

ENCODER = Encoder("sentence-transformers/all-MiniLM-L6-v2", [(1, 1)])
RECIPE = tagger.Recipe([ENCODER, ENCODER._replace(bands=[(0, 0), (1, 1)])], epochs=8)
TERMS = ["beam search", "hidden Markov models", "C++", "dropout"]
FRAMES = [
    "Our recipe uses {}.",
    "With {}, our recipe is fast.",
    "We add {} to the recipe (twice).",
    "No recipe has {}",
]
SENTENCE = "Our recipe uses beam search."


def marked(copies):
    rows = []
    for source, term in [(frame.format(term), term) for frame in FRAMES for term in TERMS] * copies:
        spans = [(source.index(part), source.index(part) + len(part)) for part in (term, "recipe")]
        rows.append((source, spans, ["Method", "Generic"]))
    return pd.DataFrame(rows, columns=["source", "spans", "kinds"])


def trained(dataset="toy"):
    return tagger.train(dataset, marked(5), marked(1), RECIPE)


@pytest.fixture(scope="module")
def model():
    return trained()


def texts(source, spans):
    return [source[start:end] for start, end in spans]


def test_learns_its_sentences_and_a_copy_of_the_folder_does_the_same(model, tmp_path, monkeypatch):
    assert model.history["valid_f1"].max() == 1
    assert model.history["loss"].iloc[-1] < model.history["loss"].iloc[0] / 10
    copy = tagger.load(shutil.copytree(model.folder, tmp_path / "copy"))
    monkeypatch.setenv("PLAINLAB_HOME", str(tmp_path))
    assert tagger.entities(copy, list(marked(1)["source"])) == list(map(sorted, marked(1)["spans"]))


def test_readers_get_no_generic_mention(model):
    assert texts(SENTENCE, tagger.entities(model, [SENTENCE])[0]) == ["recipe", "beam search"]
    assert texts(SENTENCE, tagger.spot(model, [SENTENCE])[0]) == ["beam search"]


def test_any_text_gets_its_own_spans(model):
    paragraph = f"  {SENTENCE}\n\n" * 100 + "Our recipe uses beam\nsearch."
    endless = "we add dropout to the recipe, " * 100
    sources = ["", paragraph, " \n", endless, "血压很高" * 300, "<b>\u200b</b>", SENTENCE]
    found = tagger.spot(model, sources)
    assert (found[0], found[2], found[-1]) == ([], [], [(16, 27)])
    assert texts(paragraph, found[1]) == ["beam search"] * 100 + ["beam\nsearch"]
    assert texts(endless, found[3]).count("dropout") == 100
    assert tagger.spot(model, []) == []
    with pytest.raises(PlainlabError, match="list of texts"):
        tagger.spot(model, SENTENCE)


def test_words_beyond_an_encoders_window_get_vectors():
    parts = word_vectors.load(ENCODER)
    long, short = word_vectors.encode(ENCODER, *parts, ["word " * 600, SENTENCE])
    (alone,) = word_vectors.encode(ENCODER, *parts, [SENTENCE])
    assert long.shape == (600, 384)
    assert long.any(dim=1).all()
    assert short.numpy() == pytest.approx(alone.numpy(), abs=0.01)


def test_an_interrupted_training_resumes_to_the_same_model_and_is_then_cached(model, monkeypatch):
    batches, epochs = finetuning.epoch_batches, []

    def interrupted_once(lengths, size, seed, epoch):
        epochs.append(epoch)
        if epochs == [1, 2, 3]:
            raise KeyboardInterrupt
        return batches(lengths, size, seed, epoch)

    monkeypatch.setattr(finetuning, "epoch_batches", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        trained("again")
    resumed = trained("again")
    assert trained("again").folder == resumed.folder
    assert epochs == [1, 2, 3, 3, 4, 5, 6, 7, 8]
    assert list(resumed.history["loss"]) == pytest.approx(list(model.history["loss"]))
