from functools import cache

import pytest

from plainlab.runs import notebooks
from plainlab.runs.execute import execute


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory, private_home):
    """The folder of a notebook's run on the sample, by number. Each is run once, with no data to download."""
    out = tmp_path_factory.mktemp("sample")

    @cache
    def run(number):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PLAINLAB_MIRROR", str(out / "no-mirror"))
            return execute(*notebooks.find([number]), {"out": out})

    return run


@pytest.fixture
def run_with(tmp_path):
    """Run a notebook with parameters, and return its folder."""
    return lambda number, **values: execute(*notebooks.find([number]), values | {"out": tmp_path / "runs"})
