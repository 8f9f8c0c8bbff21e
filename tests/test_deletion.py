import json
from dataclasses import asdict

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from plainlab.deletion import Deleter

FINDING, METHOD = "The drug eased pain in group {}.", "We searched databases until year {}."


def aligned(documents):
    rows = []
    for number in range(documents):
        texts = [FINDING, METHOD] if number % 2 else [METHOD, FINDING]
        rows += [(text.format(number), ["kept"] * (text == FINDING), n, 2) for n, text in enumerate(texts)]
    return pd.DataFrame(rows, columns=["source", "references", "place", "count"])


DELETER = Deleter.fit(aligned(30))


def test_it_learns_which_sentences_go_also_after_saving():
    document = [METHOD.format(99), FINDING.format(98), FINDING.format(97)]
    again = Deleter(**json.loads(json.dumps(asdict(DELETER))))
    assert DELETER.kept(document, 0.5) == again.kept(document, 0.5) == document[1:]
    assert DELETER.kept(document, 1.0) == document


def test_too_few_examples_give_no_model():
    assert Deleter.fit(aligned(5)) is None and Deleter.fit(aligned(0)) is None


@given(st.lists(st.text() | st.just(METHOD), max_size=9), st.floats(0, 1))
def test_a_third_always_stays_and_in_order(document, threshold):
    kept, rest = DELETER.kept(document, threshold), iter(document)
    assert 3 * len(kept) >= len(document) and all(text in rest for text in kept)
