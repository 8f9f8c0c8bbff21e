import os
import re
from pathlib import Path

import local_opensearch
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """No test reads or writes the user's downloads and cache, or sends their login."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAINLAB_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("PLAINLAB_SEARCH_USER", raising=False)
        patch.delenv("PLAINLAB_SEARCH_PASSWORD", raising=False)
        patch.delenv("PLAINLAB_API_KEY", raising=False)
        yield


@pytest.fixture(scope="session")
def opensearch_url():
    """A real server, started once. Tests that use it are marked real_server, and name their own indexes."""
    if not (prefix := os.environ.get(local_opensearch.PREFIX)):
        pytest.skip(f"set {local_opensearch.PREFIX} to run the tests on a real search server")
    with local_opensearch.running(Path(prefix).resolve()) as url:
        yield url


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a notebook's run, a server or a file's fixtures go to the same worker."""
    for item in items:
        number = re.search(r"/notebooks/.*?(?:test_|\[)(\d\d)", item.nodeid)
        group = "server" if item.get_closest_marker("real_server") else item.path.stem
        item.add_marker(pytest.mark.xdist_group(number[1] if number else group))


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not os.environ.get("PLAINLAB_MIRROR"):
        pytest.skip("set PLAINLAB_MIRROR to run the tests on real data")
