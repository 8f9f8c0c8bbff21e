import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainlab import mbr, pools, voting
from plainlab.data import sample
from plainlab.metrics.sari import sari, sari_formula

PAIRS = sample.sentences()
text = st.lists(st.sampled_from(["take", "it", "every", "day", "2", "."]), unique=True).map(" ".join)


def outvoted(pairs):
    """One good prompt, and three that agree with each other on something else."""
    bad = [f"It is all very nice and {source.split()[-1]}" for source in pairs["source"]]
    columns = {"bad1": bad, "bad2": bad, "bad3": bad, "good": list(pairs["references"].str[0])}
    return pd.DataFrame(columns, pairs["source"])


def test_learned_votes_find_the_good_prompt_that_plain_mbr_outvotes():
    valid, test = PAIRS[:30], PAIRS[30:50]
    votes, written = voting.fit(outvoted(valid), valid["references"].str[1:]), outvoted(test)
    assert list(votes.weights().idxmax()) == ["good", "good"]
    assert list(pools.by_mbr(written, "sari")) == list(written["bad1"])
    assert {mbr.order(votes.expected(source, list(pool)))[0] for source, pool in written.iterrows()} == {3}


@given(text, text, text)
def test_with_a_certain_reference_the_expected_sari_is_sari(source, output, reference):
    ballot = voting._ballot(source, [output, reference])
    value = sari_formula(voting._statistics(ballot, ballot.held[1]))[0, 0]
    assert value == pytest.approx(sari([source], [output], [[reference]]).sari)


def test_copies_and_empty_candidates_are_no_trouble():
    votes = voting.fit(pd.DataFrame({"copy": ["Take it."], "cut": [""]}, ["Take it."]), [["Take it."]])
    assert np.isnan(votes.expected("Stop it.", ["Stop.", ""])).tolist() == [False, True]


def test_pools_join_a_documents_sentences_and_share_a_pick_among_equals():
    written = pd.DataFrame({"a": ["One.", "Two."], "b": ["One.", "Deux."]}, ["It is one.", "It is two."])
    texts = pd.DataFrame({"source": ["It is one.  It is two.", " "]})
    assert pools.sources_of([texts], "documents") == list(written.index)
    assert pools.outputs(written, texts, "documents") == {"a": ["One. Two.", ""], "b": ["One. Deux.", ""]}
    assert pools.outputs(written.assign(b=["", "Deux."]), texts, "documents")["b"][0] == "It is one. Deux."
    chosen = pools.oracle(
        written, pd.DataFrame({"source": written.index, "references": [["One."], ["Deux."]]})
    )
    assert pools.shares(written, chosen).to_numpy().tolist() == [[50, 50], [0, 100]]
