"""The guard is tried against a server of the test's own, and by reading its rule."""

import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from project.errors import Refused
from stacks import fetching


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        port = self.server.server_port
        moved = {"/moved": "/file", "/loop": "/loop", "/away": f"http://127.0.0.2:{port}/file"}
        moved["/garbled"] = "http://[bad"
        self.send_response(302 if self.path in moved else 404 if self.path == "/absent" else 200)
        self.send_header("Location", moved.get(self.path, ""))
        if self.path == "/short":
            self.send_header("Content-Length", "99")
        self.end_headers()
        with contextlib.suppress(OSError):
            for _ in range(40 if self.path == "/drip" else 1):
                self.wfile.write(b"x" * 2000 if self.path == "/big" else b"content")
                time.sleep(0.05 if self.path == "/drip" else 0)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetch_from_own(url):
    return fetching.fetch(url, allowed="127.0.0.1".__eq__)


def test_a_redirect_is_followed(server):
    assert fetch_from_own(f"{server.url}/moved") == b"content"


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/away", "not public"),
        ("/loop", "too many redirects"),
        ("/garbled", "could not be fetched"),
        ("/absent", "answered 404"),
        ("/big", "larger than"),
        ("/short", "cut short"),
        ("/drip", "took more than"),
    ],
)
def test_what_cannot_be_fetched_says_why(server, monkeypatch, path, words):
    monkeypatch.setattr(fetching, "MOST_BYTES", 1000)
    monkeypatch.setattr(fetching, "MOST_SECONDS", 0.3 if path == "/drip" else 20)
    with pytest.raises(Refused, match=words):
        fetch_from_own(server.url + path)


def test_only_http_is_fetched(tmp_path):
    with pytest.raises(Refused, match="only http and https"):
        fetching.fetch(tmp_path.as_uri())


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "224.0.0.1",
        "::1",
        "fe80::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_the_rule_refuses_what_is_not_public(address):
    assert not fetching.is_public(address)
