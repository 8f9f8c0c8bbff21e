import json
import shutil

import numpy as np
import pandas as pd
import pytest

from plainlab.data import sample
from plainlab.errors import PlainlabError
from plainlab.pretrained import embedding
from plainlab.pretrained.backend import pretrained, torch, transformers
from plainlab.pretrained.embedding import MINILM, embed, encode, load
from plainlab.retrieval import candidates, hybrid

TEXTS = ["Take it daily.", "", "The [SEP] cat sat.", "Sleep helps memory. " * 200, "ካፋ", "Take it nightly."]
CORPUS = pd.DataFrame(
    [
        ("heart", "", "Aspirin lowers deaths after myocardial infarction."),
        ("war", "", "The attack on the castle failed."),
        ("blank", "", ""),
        ("title", "Baking bread", ""),
    ],
    columns=["id", "title", "abstract"],
)


def search(*texts, corpus=CORPUS):
    queries = pd.DataFrame({"topic_id": "t", "query_id": texts, "query_text": texts})
    return hybrid.search(corpus, queries, encoders=[MINILM])


def test_floats_give_the_mean_of_the_models_states():
    tokenizer, network = (
        pretrained(kind, MINILM) for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    with torch.no_grad():
        mean = network(**tokenizer(TEXTS[0], return_tensors="pt")).last_hidden_state[0].mean(0)
    assert encode(load(MINILM, quantise=False), TEXTS)[0] == pytest.approx(
        (mean / mean.norm()).numpy(), abs=1e-5
    )


def test_integers_agree_with_floats():
    texts = list(filter(None, TEXTS))
    assert (embed(texts) * encode(load(MINILM, quantise=False), texts)).sum(1).min() > 0.98


def test_a_vector_does_not_depend_on_its_neighbours():
    assert embed(TEXTS) == pytest.approx(np.concatenate([embed([text]) for text in TEXTS]), abs=1e-5)
    assert embed([]).shape == (0, 384)


def test_vectors_are_saved_and_only_changed_chunks_are_made_again(monkeypatch):
    monkeypatch.setattr(embedding, "CHUNK", 2)
    monkeypatch.setattr(embedding, "WORTH_CACHING", 0)
    first, made = embed(TEXTS[:4]), []
    monkeypatch.setattr(
        embedding, "encode", lambda encoder, texts: made.extend(texts) or encode(encoder, texts)
    )
    assert (embed(TEXTS)[:4] == first).all()
    assert made == TEXTS[4:]


@pytest.fixture
def folder(tmp_path):
    for name in [
        "config.json",
        "model.safetensors",
        "tokenizer.json",
        "tokenizer_config.json",
        "modules.json",
        "sentence_bert_config.json",
    ]:
        shutil.copy(transformers.utils.cached_file(MINILM, name), tmp_path)
    (tmp_path / "1_Pooling").mkdir()
    return tmp_path


def test_a_folders_own_pooling_is_used(folder):
    (folder / "1_Pooling/config.json").write_text(
        json.dumps({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False})
    )
    encoder = load(str(folder), quantise=False)
    first = encoder.states(encoder.tokenizer(TEXTS[:1]).input_ids)[0, 0]
    assert encode(encoder, TEXTS[:1])[0] == pytest.approx(first / np.linalg.norm(first), abs=1e-5)


@pytest.mark.parametrize(
    ("config", "message"), [("", "no readable 1_Pooling"), ('{"pooling_mode": "max"}', "mean or CLS")]
)
def test_a_model_that_would_be_pooled_wrongly_is_refused(folder, config, message):
    (folder / "1_Pooling/config.json").write_text(config)
    with pytest.raises(PlainlabError, match=message):
        embed(TEXTS, str(folder))


def test_meaning_is_found_without_a_shared_word_and_blanks_are_never_hits():
    hits = search("cardiac drug", " ?")
    assert hits["doc_id"].iloc[0] == "heart"
    assert set(hits["doc_id"]) == {"heart", "war", "title"} and set(hits["query_id"]) == {"cardiac drug"}


def test_a_large_corpus_has_only_its_bm25_hits_embedded(monkeypatch):
    monkeypatch.setattr(candidates, "MOST_TO_EMBED", 3)
    hits = search("aspirin for a heart attack", "zebra", "bread")
    assert hits["doc_id"].tolist() == ["heart", "war", "title"]


def test_a_query_ranks_alike_alone_and_among_others():
    corpus, texts = sample.corpus().head(12), sample.queries()["query_text"].tolist()[:3]
    alone, together = search(texts[0], corpus=corpus), search(*texts, corpus=corpus).head(12)
    assert alone["doc_id"].tolist() == together["doc_id"].tolist()
    assert alone["comb_score"].tolist() == pytest.approx(together["comb_score"].tolist(), abs=1e-4)


def test_queries_with_no_word_are_refused():
    with pytest.raises(PlainlabError, match="No query has a word"):
        search("?")


@pytest.mark.parametrize("wrong", [{"depth": -1}, {"dial": np.nan}, {"encoders": []}, {"encoders": MINILM}])
def test_settings_that_mean_nothing_are_refused(wrong):
    with pytest.raises(PlainlabError, match="Give a depth"):
        hybrid.search(CORPUS, sample.queries(), **wrong)


def test_a_folder_has_the_weight_of_its_model():
    assert list(hybrid.recipe([hybrid.E5, "models/all-MiniLM-L6-v2"]).weights.values()) == [1, 1, 0.5]
