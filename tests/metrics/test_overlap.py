from itertools import zip_longest

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import BLEU, CHRF

from plainlab.metrics.overlap import (
    bleu_formula,
    bleu_statistics,
    chrf_formula,
    chrf_statistics,
    pairwise_bleu,
    pairwise_chrf,
)

text = st.lists(st.sampled_from(["a", "A", "bc", "d,", "é😀", "1.5", "x-\n"]), max_size=9).map(" ".join)


@settings(max_examples=150)
@given(st.lists(st.tuples(text, text, st.lists(text, min_size=1, max_size=3)), min_size=1, max_size=5))
def test_corpus_scores_equal_sacrebleus(corpus):
    *systems, references = zip(*corpus, strict=True)
    streams = list(zip_longest(*references))
    bleu, chrf = (count(systems, references).sum(axis=1) for count in (bleu_statistics, chrf_statistics))
    scores = [(BLEU(), bleu_formula(bleu)), (BLEU(max_ngram_order=1), bleu_formula(bleu, orders=1))]
    for metric, ours in [*scores, (CHRF(), chrf_formula(chrf))]:
        assert ours == pytest.approx([metric.corpus_score(outputs, streams).score for outputs in systems])


@given(st.lists(text, min_size=1, max_size=4))
def test_pairwise_scores_equal_sacrebleus(texts):
    for metric, ours in [(BLEU(effective_order=True), pairwise_bleu), (CHRF(), pairwise_chrf)]:
        theirs = [[metric.sentence_score(one, [other]).score for other in texts] for one in texts]
        assert ours(texts) == pytest.approx(np.array(theirs))


def test_a_short_sentence_matches_itself():
    assert pairwise_bleu(["good morning"]).item() == pytest.approx(100)
