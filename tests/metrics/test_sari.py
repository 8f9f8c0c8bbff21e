from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from plainlab.errors import PlainlabError
from plainlab.metrics import ngrams
from plainlab.metrics.sari import VARIANTS, sari, sentence_sari

SPECIES = "About 95 species are currently accepted ."
SPECIES_REFERENCES = [
    "About 95 species are currently known .",
    "About 95 species are now accepted .",
    "95 species are now accepted .",
]
DOCTOR = "The physician administered the medication twice daily."
DOCTOR_REFERENCES = [
    "The doctor gave the medicine twice a day.",
    "The doctor gave the medication two times a day.",
]

text = st.lists(st.sampled_from(["a", "A", "b", "c,", "d.", "(e)", "1.5"]), max_size=9).map(" ".join)
corpora = st.lists(st.tuples(text, text, st.lists(text, min_size=1, max_size=3)), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("source", "output", "references", "expected"),
    [
        (SPECIES, "About 95 you now get in .", SPECIES_REFERENCES, (31.3502, 26.8278, 26.9536)),
        (SPECIES, "About 95 species are now agreed .", SPECIES_REFERENCES, (63.2374, 58.9000, 61.7097)),
        (SPECIES, "About 95 species are currently agreed .", SPECIES_REFERENCES, (46.7293, 50.7161, 50.8868)),
        (DOCTOR, DOCTOR, DOCTOR_REFERENCES, (6.6667, 6.1111, 39.4444)),
        (DOCTOR, "", DOCTOR_REFERENCES, (30.2469, 29.1667, 45.8333)),
        (DOCTOR, DOCTOR_REFERENCES[0], DOCTOR_REFERENCES, (64.9326, 63.9333, 81.1348)),
    ],
)
def test_each_variant_gives_its_own_tools_value(source, output, references, expected):
    values = [sari([source], [output], [references], variant).sari for variant in VARIANTS]
    assert values == pytest.approx(expected, abs=1e-4)


def plain_sari(corpus):
    """The standard variant from its definition, with Counters."""

    def grams(text, n):
        words = Tokenizer13a()(text.lower()).split()
        return [tuple(words[start : start + n]) for start in range(len(words) - n + 1)]

    totals = np.zeros((3, 4, 2))
    for source, output, references in corpus:
        for n in range(1, 5):
            s, c = (Counter(grams(each, n) * len(references)) for each in (source, output))
            r = Counter(gram for reference in references for gram in grams(reference, n))
            added = Counter(c.keys() - s.keys()), Counter(r.keys() - s.keys())
            for part, (chosen, wanted) in enumerate([added, (s & c, s & r), (s - c, s - r)]):
                totals[part, n - 1] += 2 * (chosen & wanted).total(), chosen.total() + wanted.total()
    parts = 100 * (totals[..., 0] / totals[..., 1].clip(1)).mean(axis=1)
    return parts.mean(), *parts


@given(corpora)
def test_the_fast_count_equals_the_definition(corpus):
    assert sari(*zip(*corpus, strict=True)) == pytest.approx(plain_sari(corpus))


@given(corpora, st.sampled_from(VARIANTS), st.booleans())
def test_an_example_scores_the_same_alone_together_and_in_chunks(corpus, variant, tokenise):
    alone = [sari([source], [output], [own], variant, tokenise).sari for source, output, own in corpus]
    assert sentence_sari(*zip(*corpus, strict=True), variant, tokenise) == pytest.approx(alone)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ngrams, "CHUNK_CHARACTERS", 30)
        assert sentence_sari(*zip(*corpus, strict=True), variant, tokenise) == pytest.approx(alone)


def test_ids_too_large_to_pack_give_the_same_counts():
    def counts(scale):
        tokens = ngrams.Tokens(np.array([1, 0, 1, 0, 1, 1, 1, 0]) * scale, np.array([5, 3]))
        return [each.counts.tolist() for each in ngrams.ngrams([["", ""]], lambda _: tokens, 2)]

    assert counts(2**61) == counts(1) == [[[2, 3], [1, 2]], [[2, 2, 0], [0, 1, 1]]]


@pytest.mark.parametrize("signs", ["aé9٣_ .,-\n\t\u00a0'(&;", "aZ '.,;:!?()\"-"])
@given(data=st.data())
def test_tokens_are_sacrebleus(signs, data):
    texts = data.draw(st.lists(st.text(signs, max_size=25), min_size=1, max_size=4))
    ours = ngrams.tokens_13a(texts)
    theirs = [Tokenizer13a()(text).split() for text in texts]
    assert ours.lengths.tolist() == list(map(len, theirs))
    pairs = set(zip(ours.ids, (token for tokens in theirs for token in tokens), strict=True))
    assert len(pairs) == len(dict(pairs)) == len({token for _, token in pairs})


def test_the_score_does_not_depend_on_who_tokenised():
    source, references = ["Ingest it daily."], [["Take it daily."]]
    assert sari(source, ["Take it daily."], references) == sari(source, ["Take it daily ."], references)


def test_splitting_on_spaces_rewards_rejoining_a_comma():
    texts = ["big , old dogs sleep"], ["big, old dogs sleep"], [["big dogs sleep"]]
    assert sari(*texts, "xu").delete == 0
    assert sari(*texts, "xu", tokenise=False).delete > 50


@pytest.mark.parametrize(
    ("sources", "outputs", "references", "message"),
    [
        (["a", "b"], ["a"], [["a"], ["b"]], "1 outputs for 2 examples"),
        (["a", "b"], ["a", "b"], [["a", "b"]], "1 lists of references for 2 examples"),
        (["a"], ["a"], "", "a list of texts for each example"),
        (["a"], ["a"], "a", "a list of texts for each example"),
        (["a"], ["a"], ["a"], "references of example 1 must be a list"),
        (["a"], ["a"], [""], "references of example 1 must be a list"),
        (["a", "b"], ["a", "b"], [["a"], []], "no references of example 2"),
        ("a", ["a"], [["a"]], "sources must be a list"),
        (["a"], [float("nan")], [["a"]], "Item 1 of the outputs is nan"),
        ([], [], [], "no sources"),
    ],
)
def test_a_wrong_layout_is_refused(sources, outputs, references, message):
    with pytest.raises(PlainlabError, match=message):
        sari(sources, outputs, references)


def test_an_unknown_variant_is_refused():
    with pytest.raises(PlainlabError, match="Did you mean 'easse'"):
        sari(["a"], ["a"], [["a"]], "ease")
