"""Addresses, logins, TLS and faults, against a stand-in."""

import base64
import shutil
import subprocess
import traceback
from types import SimpleNamespace

import pytest
from server_stand_in import HANG_UP, SILENCE, Reply, found, hit, queries, serving
from urllib3.util import retry

from plainlab import web
from plainlab.errors import PlainlabError
from plainlab.retrieval import connection
from plainlab.retrieval.connection import PASSWORD, USER
from plainlab.retrieval.server import Server, search

GOOD = found(hit(1))
SECRET = "sésame:密"
HEADER = "Basic " + base64.b64encode(f"ada:{SECRET}".encode()).decode()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds between retries, which are recorded and not waited for."""
    asked = []
    monkeypatch.setattr(retry, "time", SimpleNamespace(sleep=asked.append))
    return asked


@pytest.fixture
def login(monkeypatch):
    monkeypatch.setenv(USER, "ada")
    monkeypatch.setenv(PASSWORD, SECRET)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Self-signed, for 127.0.0.1 only."""
    if not shutil.which("openssl"):
        pytest.skip("needs the openssl command")
    path = tmp_path_factory.mktemp("tls") / "own.pem"
    options = "-x509 -newkey rsa:2048 -nodes -subj /CN=own -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", "req", *options.split(), "-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run(command, check=True, capture_output=True)
    return path


def ids(url):
    return search(Server(url, "dblp"), queries("a"), 5)["doc_id"].tolist()


def fails(url, message):
    with pytest.raises(PlainlabError, match=message) as caught:
        ids(url)
    shown = "".join(traceback.format_exception(caught.value))
    assert SECRET not in shown and HEADER not in shown


@pytest.mark.parametrize(
    "url",
    [
        "https://ada:hunter2@host.invalid",
        "https://ada:12/hunter2@host.invalid",
        "ada:hunter2@host.invalid",
        "https://host.invalid?key=hunter2",
        "https://host.invalid:hunter2",
        "host.invalid:9200",
        "ftp://host.invalid",
        "https://",
        None,
    ],
)
def test_only_a_bare_address_is_taken_and_no_other_is_repeated(url):
    with pytest.raises(PlainlabError, match=f"search_url .*{PASSWORD}") as caught:
        Server(url, "dblp")
    assert "hunter2" not in str(caught.value) and caught.value.__context__ is None


@pytest.mark.parametrize("index", ["", None, "_all", "*", "a,b", "..", "a/_doc", "a?b", "a b", "a\n"])
def test_the_index_is_one_name(index):
    with pytest.raises(PlainlabError, match="search_index must name one index"):
        Server("https://host.invalid", index)


def test_the_login_comes_from_the_environment(login):
    with serving(GOOD) as lab:
        assert ids(lab.url) == ["1"]
    assert lab.seen[0].login == HEADER


def test_a_login_in_netrc_is_not_used(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ada password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with serving(GOOD) as lab:
        assert ids(lab.url) == ["1"]
    assert lab.seen[0].login is None


@pytest.mark.parametrize("missing", [USER, PASSWORD])
def test_half_a_login_is_refused(login, monkeypatch, missing):
    monkeypatch.delenv(missing)
    with serving(GOOD) as lab:
        fails(lab.url, "Set both")
    assert lab.seen == []


@pytest.mark.parametrize("status", [401, 403])
def test_a_wrong_login_is_tried_once_and_not_repeated(login, status):
    with serving(Reply({"error": {"reason": f"not ada:{SECRET}"}}, status)) as lab:
        fails(lab.url, f"HTTP {status}. Set {USER}")
    assert len(lab.seen) == 1


def test_only_this_machine_counts_as_loopback():
    hosts = ["localhost", "127.0.0.1", "::1", "localhost.invalid", "127.0.0.1.invalid", "192.0.2.1"]
    assert [web._is_loopback(host) for host in hosts] == [True] * 3 + [False] * 3


def test_a_login_reaches_another_machine_only_over_tls(login, certificate, monkeypatch):
    monkeypatch.setattr(web, "_is_loopback", lambda host: False)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    monkeypatch.setenv("no_proxy", "*")
    with serving(GOOD) as clear, serving(GOOD, certificate=certificate) as encrypted:
        fails(clear.url, "unencrypted")
        assert ids(encrypted.url) == ["1"]
    assert clear.seen == [] and encrypted.seen[0].login == HEADER


def test_a_login_for_this_machine_does_not_pass_through_a_proxy(login, monkeypatch):
    with serving(GOOD) as lab, serving(GOOD) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert ids(lab.url) == ["1"]
    assert proxy.seen == [] and lab.seen[0].login == HEADER


@pytest.mark.parametrize("status", [301, 307])
def test_a_redirect_is_not_followed(login, status):
    with serving(GOOD) as other, serving(Reply(b"", status, {"Location": other.url})) as lab:
        fails(lab.url, "a redirect")
    assert other.seen == []


def test_a_certificate_must_be_trusted_and_bear_the_servers_name(login, certificate, monkeypatch, pauses):
    with serving(GOOD, certificate=certificate) as lab:
        fails(lab.url, "TLS.*REQUESTS_CA_BUNDLE")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate.with_name("absent.pem")))
        fails(lab.url, "absent.pem. Check REQUESTS_CA_BUNDLE")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        fails(lab.url.replace("127.0.0.1", "localhost"), "TLS")
        assert lab.seen == [] and pauses == []
        assert ids(lab.url) == ["1"]


def test_passing_faults_are_retried_and_no_pause_is_long(pauses):
    with serving(HANG_UP, Reply(b"", 503), Reply(b"", 429, {"Retry-After": 86400}), GOOD) as lab:
        assert ids(lab.url) == ["1"]
    assert pauses == [2, 30]


@pytest.mark.parametrize(
    ("reply", "tries", "message"),
    [
        (Reply(b"<html>", 502), 4, "HTTP 502: it is busy or down"),
        (HANG_UP, 4, "cannot be reached"),
        (Reply(b'{"hits"', headers={"Content-Length": 99}), 1, "no whole answer"),
        (
            Reply({"error": {"caused_by": {"reason": "too\nmany"}, "reason": "failed"}}, 400),
            1,
            "too many",
        ),
        (Reply({"error": "no handler"}, 500), 1, "HTTP 500: no handler"),
    ],
)
def test_lasting_faults_end_in_an_error(login, reply, tries, message):
    with serving(reply) as lab:
        fails(lab.url, f"Query q1: {lab.url}/dblp .*{message}")
    assert len(lab.seen) == tries


def test_a_silent_server_is_given_up(monkeypatch):
    monkeypatch.setattr(connection.Connection, "timeout", (10, 0.02))
    with serving(SILENCE) as lab:
        fails(lab.url, "no whole answer in 0.02 seconds")


def test_the_first_fault_cancels_the_queries_that_wait():
    with serving(Reply(b"", 401)) as lab, pytest.raises(PlainlabError, match="Query q1:"):
        search(Server(lab.url, "dblp"), queries(*["a"] * 1000), 5)
    assert len(lab.seen) < 1000
