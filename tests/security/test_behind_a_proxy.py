"""A real `web`, set up as for a proxy that ends TLS."""

import re
import subprocess
from http.client import HTTPConnection

import pytest

from project.networks.throttle import dead_links
from tests.labs.site import STACKYARD, Installation

PROXY, ELSEWHERE = "127.0.0.1", "127.0.0.2"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("tls"), {"STACKYARD_URL": "https://yard.example"})


@pytest.fixture(scope="module")
def get(site):
    def get(path, visitor="203.0.113.9", peer=PROXY):
        headers = {"Host": "yard.example", "X-Forwarded-For": visitor, "X-Forwarded-Proto": "https"}
        connection = HTTPConnection("127.0.0.1", site.port, 60, (peer, 0))
        connection.request("GET", path, headers=headers)
        answer = connection.getresponse()
        answer.read()
        connection.close()
        return answer

    command = [*STACKYARD, "web", "--port", str(site.port)]
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.PIPE) as web:
        assert any(b"Listening" in line for line in web.stdout)
        yield get
        web.terminate()


def test_the_deployment_checks_are_clean(site):
    said = site.command("check", "--deploy", "--fail-level", "DEBUG").stdout
    assert said.strip() == "System check identified no issues (3 silenced)."


def test_cookies_and_headers_hold_the_browser_to_tls(get):
    page = get("/sign-in/")
    assert re.fullmatch(r"__Host-stackyard_csrf=.*; Path=/;.*; Secure", page.headers["Set-Cookie"])
    assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert page.headers["Referrer-Policy"] == "same-origin"


def test_the_session_cookie_is_bound_to_the_host_name(site):
    told = site.python("from django.conf import settings\nprint(settings.SESSION_COOKIE_NAME)")
    assert told.strip() == "__Host-stackyard_session"


def test_visitors_are_told_apart_by_the_proxys_word_alone(get):
    tries = range(dead_links.most + 1)
    assert [get("/join/x/", f"192.0.2.{n}, 203.0.113.9").status for n in tries][-2:] == [410, 429]
    assert get("/join/x/", "198.51.100.7").status == 410
    assert [get("/join/x/", f"192.0.2.{n}", ELSEWHERE).status for n in tries][-2:] == [410, 429]
