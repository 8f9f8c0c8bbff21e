import base64
import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from plainlab.cli import main
from plainlab.data import catalog
from plainlab.errors import PlainlabError

TEXT, PATH = b"hello\n", "owner/repo/commit/some text.txt"
SHA256 = f"sha256:{hashlib.sha256(TEXT).hexdigest()}"
BLOB = "git:ce013625030ba8dba906f756967f9e9ca394464a"  # echo hello | git hash-object --stdin


@pytest.fixture(params=[SHA256, BLOB], ids=["sha256", "git"])
def home(request, tmp_path, monkeypatch):
    """An empty home, under a catalog of one file."""
    entry = {"what": "A greeting", "credit": "Us", "licence": "MIT", "files": {PATH: request.param}}
    monkeypatch.setattr(catalog, "datasets", lambda: {"tiny": entry})
    monkeypatch.setattr(catalog, "used", {})
    monkeypatch.setenv("PLAINLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def server(home, monkeypatch):
    """A mirror on loopback, with a login in its address."""
    state = SimpleNamespace(status=200, body=TEXT, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append((self.path, self.headers["Authorization"]))
            self.send_response(state.status)
            self.send_header("Content-Length", str(len(TEXT)))
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("PLAINLAB_MIRROR", f"http://me:s3cret@127.0.0.1:{http.server_port}/data/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        http.shutdown()


def test_a_file_is_downloaded_once_and_its_hash_recorded(server):
    assert [catalog.file("tiny", "*.txt").read_bytes() for _ in range(2)] == [TEXT, TEXT]
    login = f"Basic {base64.b64encode(b'me:s3cret').decode()}"
    assert server.requests == [("/data/owner/repo/commit/some%20text.txt", login)]
    assert list(catalog.used.values()) == [catalog.datasets()["tiny"]["files"][PATH]]


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, TEXT[:3], "Could not get .* Check the network"),
        (200, b"jello\n", "does not have the catalog's checksum"),
        (404, TEXT, "from PLAINLAB_MIRROR: HTTP 404"),
    ],
    ids=["cut", "wrong", "absent"],
)
def test_a_bad_download_leaves_nothing_and_the_next_try_works(server, home, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(PlainlabError, match=message) as caught:
        catalog.files("tiny")
    assert "s3cret" not in str(caught.value) and caught.value.__context__ is None
    assert not any(path.is_file() for path in home.rglob("*")) and not catalog.used
    server.status, server.body = 200, TEXT
    assert catalog.file("tiny", "*").read_bytes() == TEXT


def test_a_corrupt_local_copy_is_fetched_again(server):
    catalog.file("tiny", "*").write_bytes(b"jello\n")
    assert catalog.file("tiny", "*").read_bytes() == TEXT and len(server.requests) == 2


@pytest.mark.parametrize("address", ["http://me:s3cret@127.0.0.1:port", "http://me:s3cret@[", "http://"])
def test_a_malformed_address_is_a_message_without_its_login(home, monkeypatch, address):
    monkeypatch.setenv("PLAINLAB_MIRROR", address)
    with pytest.raises(PlainlabError, match="from PLAINLAB_MIRROR") as caught:
        catalog.files("tiny")
    assert "s3cret" not in str(caught.value)


def test_the_data_command_lists_and_fetches_from_a_folder(home, tmp_path, monkeypatch, capsys):
    source = tmp_path / "mirror" / PATH
    monkeypatch.setenv("PLAINLAB_MIRROR", str(tmp_path / "mirror"))
    assert main(["data", "tiny"]) == 1 and "No such file" in capsys.readouterr().err
    source.parent.mkdir(parents=True)
    source.write_bytes(TEXT)
    assert main(["data", "tiny", "tinny"]) == 1 and "Did you mean 'tiny'?" in capsys.readouterr().err
    assert main(["data"]) == 0 and capsys.readouterr().out.split()[:3] == ["tiny", "A", "greeting"]
    assert main(["data", "tiny"]) == 0 and (home / "downloads" / PATH).read_bytes() == TEXT
    assert main(["data"]) == 0 and "here  A greeting" in capsys.readouterr().out


def test_every_real_file_is_pinned_to_a_commit_and_a_hash():
    for entry in catalog.datasets().values():
        assert entry["what"] and entry["credit"] and entry["licence"] and entry["files"]
        for path, checksum in entry["files"].items():
            assert re.fullmatch(r"[^/]+/[^/]+/[0-9a-f]{40}/[^?#%]+", path)
            assert re.fullmatch(r"sha256:[0-9a-f]{64}|git:[0-9a-f]{40}", checksum)
