import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import plainlab
from plainlab.errors import PlainlabError

MODEL = Path(__file__).parent / "keras_models/format-1/transformer"
SCRIPT = """
import sys
import plainlab
print(sorted({"numpy", "pandas", "keras", "tensorflow", "torch"} & set(sys.modules)))
import torch
print(plainlab.translate(iter(["commence", "", "  ", "request assistance"]), sys.argv[1], beam=3))
torch.optim.Adam([torch.zeros(1, requires_grad=True)])
print("tensorflow" in sys.modules)
"""


def test_a_script_with_pytorch_and_no_main_guard_gets_one_output_for_each_text(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py", MODEL], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["[]", "['start', '', '', 'ask for help']", "False"], done.stderr


def test_the_workers_refusal_reaches_the_caller(tmp_path):
    with pytest.raises(PlainlabError, match="not a saved plainlab model"):
        plainlab.translate(["commence"], tmp_path)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("commence", "not a str"),
        (pd.DataFrame({"source": ["commence"]}), "not a DataFrame"),
        (pd.Series(["commence", None]), "Text 2 is nan"),
    ],
)
def test_what_is_no_list_of_texts_is_refused(texts, message):
    with pytest.raises(PlainlabError, match=message):
        plainlab.translate(texts, MODEL)
