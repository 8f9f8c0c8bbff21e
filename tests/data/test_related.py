import pytest

from plainlab.data import related, toy, translation, verses
from plainlab.data.splits import flatten, split
from plainlab.text import match_key


def keys(*parts):
    return {match_key(text) for part in parts for pair in flatten(part) for text in pair}


def toy_corpus():
    return split(toy.pairs(), "sample-toy-eng", "toy")


@pytest.mark.parametrize(
    "load", [toy_corpus, pytest.param(lambda: verses.load("gof"), marks=pytest.mark.real_data)]
)
def test_borrowed_data_holds_no_held_out_text(load):
    main = load()
    kin, english = related.languages(main), related.untranslated(main)
    held = keys(*(part for each in [main, *kin] for part in (each.valid, each.test)))
    assert kin and held.isdisjoint(keys(*(each.train for each in [main, *kin])))
    assert len(english) > len(main.train) / 2
    assert keys(main.valid, main.test).isdisjoint(map(match_key, english))


def test_the_other_direction_has_its_own_name_and_kin():
    main = toy_corpus()
    back = related.turned(main)
    assert back.name == "sample-eng-toy" and flatten(back.train) == [
        pair[::-1] for pair in flatten(main.train)
    ]
    assert [each.name for each in related.languages(back)] == ["sample-eng-kin"]
    assert related.untranslated(back) == []


def test_bins_by_length_hold_every_text_once_with_its_output():
    main = toy_corpus()
    bins = list(translation.by_length(main, {"echo": list(main.test["source"])}))
    assert [words for words, *_ in bins] == sorted({words for words, *_ in bins}) and len(bins) > 2
    assert sorted(id_ for _, part, _ in bins for id_ in part.test["id"]) == sorted(main.test["id"])
    assert all(own["echo"] == list(part.test["source"]) for _, part, own in bins)


@pytest.mark.real_data
def test_the_harder_tests_of_a_bible():
    way = related.turned(verses.load("gof"))
    books = related.books(way)
    assert (books.name, len(books.test)) == ("ebible-eng-gof-books", 195)
    assert books.test["source"][0].startswith("Paul") and keys(books.test).isdisjoint(keys(way.train))
    assert len(related.novel(way, [way])) == 1000 - 117
