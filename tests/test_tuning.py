import pandas as pd

from plainlab.tuning import best_value

SOURCE = "The physician quickly administered the medication to the small child today."
VALID = pd.DataFrame(
    {"source": [SOURCE], "references": [["The doctor gave the medication to the small child."]]}
)
WRITTEN = {0.0: [SOURCE], 1.0: ["The doctor gave the medication"], 2.0: ["Today."]}


def test_the_best_sari_must_also_keep_its_bleu():
    value, trials = best_value(VALID, WRITTEN, 1.0)
    assert value == 0.0 and trials["sari"].idxmax() == 1.0 and list(trials["chosen"]) == [True, False, False]
    assert best_value(VALID, WRITTEN, 0.1)[0] == 1.0


def test_no_value_is_chosen_where_none_keeps_enough():
    assert best_value(VALID, WRITTEN, 1.1)[0] is None
