import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data import agarwal, catalog, parallel, spelling, toy
from plainlab.errors import PlainlabError


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("showeena’o, showeena'o.", ["showeena'o", ",", "showeena'o", "."]),
        ("xaa’’oo ta’’ ’ana", ["xaa''oo", "ta''", "'ana"]),
        ("na7a de7iya 7aa", ["na7a", "de7iya", "7aa"]),
        ("ind-inde 2.5 mg,daily", ["ind-inde", "2.5", "mg", ",", "daily"]),
        ("ሰላም። नमस्ते", ["ሰላም", "።", "नमस्ते"]),
    ],
)
def test_letters_stay_inside_words(text, words):
    assert spelling.words(text) == words


@given(st.text("aash7 ’'.,-()“”é\u00a0"))
def test_nothing_but_spaces_is_lost(text):
    assert spelling.join(spelling.words(text)).replace(" ", "") == "".join(text.replace("’", "'").split())


@pytest.mark.real_data
def test_the_rules_on_real_kafi_noonoo():
    raw = " ".join(
        re.findall("<para>(.*?)</para>", catalog.file("udhr", "udhr_028.xml").read_text("utf-8"), re.S)
    )
    pairs = parallel.udhr()
    words = [word for text in pairs["source"] for word in spelling.words(text)]
    assert "".join(words) == "".join(
        re.sub("[’‘]", "'", raw).split()
    )  # no letter dropped, no repeat collapsed
    inside = re.findall(r"\w[’']+\w", raw)
    assert len(inside) == sum(len(re.findall(r"\w'+\w", word)) for word in words) > 50
    assert len(pairs) == 59
    assert pairs["references"][9][0].startswith("All human beings") and pairs["source"][9].startswith(
        "Ubbe ashi"
    )


def test_a_verse_that_holds_the_next_one_is_dropped():
    assert parallel.single_verses(["a", "b c", "<range>", "d"]) == ["a", "", "", "d"]


@pytest.mark.real_data
def test_gofa_verses_stand_beside_their_english():
    gofa, english = parallel.bible("gof"), parallel.bible("eng")
    assert len(gofa) == 7902
    assert "Abraham" in english["MAT 1:2"] and "Abraham" in gofa["MAT 1:2"]
    assert not any("<range>" in text for text in gofa.values())


def test_the_toy_language_is_seeded_verb_final_and_suffixing():
    pairs = toy.pairs(300)
    assert pairs.equals(toy.pairs(300)) and not pairs.equals(toy.pairs(300, seed=1))
    for source, (english,) in zip(pairs["source"], pairs["references"], strict=True):
        assert source.endswith("av.") == (" not " in english)
        assert ("oq " in source) == (" near " in english)


def test_a_pickle_that_names_code_is_refused(tmp_path):
    (tmp_path / "lists.pkl").write_bytes(pickle.dumps([["a"], ["b"]]))
    (tmp_path / "code.pkl").write_bytes(pickle.dumps(print))
    assert agarwal.read_lists(tmp_path / "lists.pkl") == [["a"], ["b"]]
    with pytest.raises(PlainlabError, match="only lists and text"):
        agarwal.read_lists(tmp_path / "code.pkl")
