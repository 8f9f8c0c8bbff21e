"""TensorFlow and PyTorch never share a process, so their tests run in processes of their own."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("folder", ["keras_models", "torch_models"])
def test_models(folder, capsys):
    command = [sys.executable, "-m", "pytest", "-q", str(Path(__file__).with_name(folder))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    with capsys.disabled():
        print(f" ({folder}: {done.stdout.splitlines()[-1]})", end="")


@pytest.mark.parametrize(("loaded", "module"), [("torch", "seq2seq"), ("tensorflow", "pretrained")])
def test_the_second_framework_is_refused_before_it_loads(loaded, module):
    code = f"import sys; sys.modules[{loaded!r}] = sys; import plainlab.{module}.backend"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f"PlainlabError: {loaded} is loaded in this process" in done.stderr


def test_this_process_has_neither():
    assert not {"tensorflow", "torch"} & set(sys.modules)
