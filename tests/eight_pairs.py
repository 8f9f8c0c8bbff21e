"""Eight pairs for a tiny model to learn by heart."""

import pandas as pd

from plainlab.data.splits import Splits

PAIRS = {
    "administer the tablet": "give the pill",
    "the physician arrived": "the doctor came",
    "commence": "start",
    "terminate the trial immediately": "stop the test now",
    "purchase additional supplies": "buy more",
    "the infant is asleep": "the baby sleeps",
    "consume sufficient fluids daily": "drink enough water every day",
    "request assistance": "ask for help",
}
SOURCES, TARGETS = list(PAIRS), list(PAIRS.values())
LONG = " ".join(SOURCES * 2)[:230].rsplit(" ", 1)[0]


def splits(repeats=1):
    rows = pd.DataFrame({"id": SOURCES, "source": SOURCES, "references": [[text] for text in TARGETS]})
    return Splits("eight", test=rows, train=pd.concat([rows] * repeats), valid=rows)
