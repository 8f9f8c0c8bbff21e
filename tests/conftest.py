import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """No test reads or writes the user's downloads and cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAINLAB_HOME", str(tmp_path_factory.mktemp("home")))
        yield


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not os.environ.get("PLAINLAB_MIRROR"):
        pytest.skip("set PLAINLAB_MIRROR to run the tests on real data")
