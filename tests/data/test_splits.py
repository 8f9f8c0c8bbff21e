from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from plainlab.data import benchmarks, simplification, translation, wikipedia
from plainlab.data.splits import split, take, without_leaks, without_overlap
from plainlab.errors import PlainlabError
from plainlab.text import match_key


def table(*pairs):
    rows = [(str(number), source, [target]) for number, (source, target) in enumerate(pairs)]
    return pd.DataFrame(rows, columns=["id", "source", "references"])


def keys(pairs):
    return {match_key(text) for row in pairs.itertuples() for text in (row.source, *row.references)}


def assert_no_leak(data):
    train, valid, test = map(keys, (data.train, data.valid, data.test))
    assert train and valid and test
    assert not train & valid and not train & test and not valid & test


def test_a_leak_is_found_whatever_its_case_spacing_or_side():
    train = table(("It hurts , a lot .", "a"), ("b", "IT HURTS A LOT"), ("Take two.", "c"))
    assert list(without_leaks(train, table(("It hurts, a lot.", "d")))["source"]) == ["Take two."]


def test_an_edited_copy_is_a_leak_too():
    held = table(("The old bridge over the wide river was closed in the spring of that year.", "x"))
    train = table(("The old bridge over the wide river was shut.", "a"), ("The old bridge was closed.", "b"))
    assert list(without_overlap(train, held)["source"]) == ["The old bridge was closed."]


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(40, 120)), min_size=20, max_size=80))
def test_no_split_leaks(numbers):
    try:
        data = split(table(*((f"Word {a}.", f"word {b}") for a, b in numbers)), "user", "pairs.csv")
    except PlainlabError:
        assume(False)
    assert_no_leak(data)


def test_a_corpus_too_small_to_split_is_refused():
    with pytest.raises(
        PlainlabError, match=r"pairs\.csv is too small to split: it has 2 pairs. Give at least 20"
    ):
        split(table(("a", "b"), ("c", "d")), "user", "pairs.csv")
    with pytest.raises(PlainlabError, match="Add pairs that differ"):
        split(table(*[("same", f"text {n}") for n in range(30)]), "user", "pairs.csv")


def test_a_smaller_take_is_part_of_a_larger_one():
    pairs = table(*((f"s{n}", f"t{n}") for n in range(50)))
    assert set(take(pairs, 5)["id"]) < set(take(pairs, 20)["id"]) != set(pairs["id"][:20])


def test_the_texts_to_simplify_leave_the_training_pairs(tmp_path):
    default = simplification.scientific("sample", "sentences")
    (tmp_path / "input.txt").write_text(default.train["source"][0].upper())
    (data,) = simplification.own_or(lambda level: default, None, tmp_path / "input.txt").values()
    assert (data.name, len(data.train)) == ("user", len(default.train) - 1)


@pytest.mark.parametrize("level", ["sentences", "documents"])
@pytest.mark.parametrize("profile", ["sample", pytest.param("full", marks=pytest.mark.real_data)])
def test_scientific_splits_do_not_leak(profile, level):
    assert_no_leak(simplification.scientific(profile, level))


@pytest.mark.parametrize("profile", ["sample", pytest.param("full", marks=pytest.mark.real_data)])
def test_translation_splits_do_not_leak_and_both_directions_share_them(profile):
    unset = dict.fromkeys(["input", "model", "test", "corpus", "max_train", "start"])
    (forward, backward), *_ = translation.load(SimpleNamespace(profile=profile, direction="both", **unset))
    assert_no_leak(forward)
    assert list(backward.test["source"]) == [own[0] for own in forward.test["references"]]


@pytest.mark.real_data
def test_no_turkcorpus_or_asset_source_is_left_in_the_wikipedia_pairs():
    held = [benchmarks.load(name, part) for name in ("turkcorpus", "asset") for part in ("valid", "test")]
    held = {match_key(text) for part in held for text in part["source"]}
    raw = {match_key(source) for source, _ in wikipedia.tokenised_pairs("wiki-kauchak", wikipedia.KAUCHAK)}
    data = wikipedia.load(wikilarge=False)
    assert len(raw & held) > 200
    assert not keys(data.train) & held
    assert len(data.test) == 359 and len(data.train) > 45_000


@pytest.mark.real_data
def test_wikilarge_reads_like_its_validation_files():
    data = wikipedia.for_turkcorpus("wikilarge", wikipedia.tokenised_pairs("wikilarge", [("*.src", "*.dst")]))
    assert 0 < len(data.train) <= 992
    assert not data.train["source"].str.contains("-LRB-").any()
    assert_no_leak(data)


def test_detokenise():
    tokens = "`` It is n't Lee 's , '' he said -LRB- 3\\/4 of $ 5 -RRB- ."
    assert wikipedia.detokenise(tokens) == "\"It isn't Lee's,\" he said (3/4 of $5)."


def own_settings(**given):
    unset = dict.fromkeys(["input", "model", "test", "corpus", "max_train", "start"])
    columns = {"source_column": "a", "target_column": "b", "direction": "forward", "profile": "full"}
    return SimpleNamespace(**unset | columns | given)


def test_the_texts_to_translate_leave_the_corpus_and_every_test_row_is_kept(tmp_path):
    (tmp_path / "corpus.csv").write_text("a,b\n" + "".join(f"word {n},mot {n}\n" for n in range(50)))
    (tmp_path / "test.csv").write_text("a,b\nbank,rive\nbank,banque\nbank,rive\n")
    (tmp_path / "input.txt").write_text("".join(f"Word {n}.\n" for n in range(10)))
    files = {name: next(tmp_path.glob(f"{name}.*")) for name in ("corpus", "test", "input")}
    (data,), texts, _ = translation.load(own_settings(**files))
    assert len(data.train) + len(data.valid) == 40 and len(texts.test) == 10
    assert list(data.test["references"]) == [["rive", "banque"]] * 3


@pytest.mark.parametrize(
    ("given", "cure"),
    [
        ({"model": "m", "corpus": "c"}, "not trained again"),
        ({"model": "m"}, "something to translate"),
        ({"input": "i"}, "give a `corpus`"),
        ({"corpus": "c", "input": "i", "direction": "both"}, "one way only"),
        ({"direction": "forwards"}, "Did you mean 'forward'"),
    ],
)
def test_files_that_do_not_go_together_are_refused(given, cure):
    with pytest.raises(PlainlabError, match=cure):
        translation.load(own_settings(**given))


def test_sentences_to_train_on_and_documents_to_simplify_are_refused(tmp_path):
    (tmp_path / "train.csv").write_text("source,reference\nIt aches.,It hurts.\n")
    (tmp_path / "input.txt").write_text("It aches. Take two. Call us. Rest well.")
    with pytest.raises(PlainlabError, match=r"holds sentences and .* holds documents"):
        simplification.own_or(None, [tmp_path / "train.csv"], tmp_path / "input.txt")
