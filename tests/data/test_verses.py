from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab.data import parallel, verses
from plainlab.data.splits import flatten, has_near_copy
from plainlab.errors import PlainlabError
from plainlab.text import match_key

NAMES = [f"{book} 1:{number}" for book in ("GEN", "JON", "MAT") for number in range(1, 15)]
TEXTS = st.dictionaries(st.sampled_from(NAMES), st.integers(0, 150), min_size=10)


def keys(*parts):
    return {match_key(text) for part in parts for pair in flatten(part) for text in pair}


@given(TEXTS, TEXTS, TEXTS)
def test_no_language_trains_on_a_verse_or_a_text_that_any_holds_out(english, one, other):
    drawn = {"eng": english, "one": one, "other": other}
    bibles = {code: {name: f"{code} {n}" for name, n in own.items()} for code, own in drawn.items()}
    plan = verses.divide(bibles, test=3, valid=2)

    def texts(*parts):
        names = {name for part in parts for own in part.values() for name in own}
        return {own[name] for own in bibles.values() for name in names if name in own}

    assert not texts(plan.train) & texts(plan.test, plan.valid, plan.books)
    assert not texts(plan.valid) & texts(plan.test, plan.books)
    assert not any(name.startswith("JON") for names in plan.train.values() for name in names)


def test_a_pair_that_repeats_counts_once():
    english = {"GEN 1:1": "Go.", "GEN 1:2": "go", "GEN 1:3": "Go!"}
    plan = verses.divide({"eng": english, "one": {"GEN 1:1": "A", "GEN 1:2": "a.", "GEN 1:3": "b"}})
    assert sorted(plan.test["one"]) == ["GEN 1:1", "GEN 1:3"]


def test_a_near_copy_shares_eight_words_in_a_row():
    train = parallel.as_pairs("1", ["x"], ["One two three four five six seven eight nine."])
    texts = ["Two, three, four, five, six, seven, eight, nine!", "three four five six seven eight nine ten"]
    assert has_near_copy(parallel.as_pairs("12", "yz", texts), train) == [True, False]


def test_an_unknown_language_is_refused():
    with pytest.raises(PlainlabError, match="Choose from: wal, gof, gmv"):
        verses.untranslated("kbr")


@pytest.mark.real_data
def test_nothing_held_out_in_one_bible_is_in_the_training_verses_of_any():
    data = [verses.load(code) for code in verses.LANGUAGES]
    books = [verses.books(code) for code in verses.LANGUAGES]
    assert [(len(own.test), len(own.valid)) for own in data] == [(1000, 500)] * 3
    assert [len(own.train) for own in data] == [23_537, 6145, 5992]
    assert [len(own) for own in books] == [396, 195, 191]
    train, valid = pd.concat([own.train for own in data]), pd.concat([own.valid for own in data])
    test = pd.concat([own.test for own in data] + books)
    assert not set(train["id"]) & {*test["id"], *valid["id"]}
    held = keys(test, valid)
    assert not keys(train) & held and not keys(valid) & keys(test)
    assert not set(map(match_key, verses.untranslated("gof"))) & held
    assert len(verses.untranslated()) == 3078


@pytest.mark.real_data
def test_the_wolaytta_test_verses_are_no_likelier_to_come_from_the_new_testament():
    new = {name[:3] for name in parallel.bible("gof")}
    whole, test = (
        Counter(name[:3] in new for name in names)
        for names in (parallel.bible("wal"), verses.load("wal").test["id"])
    )
    assert test[True] / test.total() == pytest.approx(whole[True] / whole.total(), abs=0.03)


@pytest.mark.real_data
def test_multi30k_keeps_its_parts_and_its_tokens():
    data = parallel.multi30k()
    assert (len(data.valid), len(data.test)) == (1014, 1000) and 28_950 < len(data.train) < 29_000
    assert not keys(data.train) & keys(data.valid, data.test)
    assert data.test["references"][0][0].endswith(" .")
