"""What a member may type, and what it can reach."""

import random
import string
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydantic import ValidationError

from nodes.drivers import kinds
from nodes.drivers.aws.driver import Aws
from nodes.drivers.contract import DriverError
from tests.drivers.yard import server
from tests.labs.moto import KEYS
from tests.labs.processes import free_port


def driver(**settings):
    return Aws("0" * 32, Aws.settings_class(**settings))


@pytest.fixture
def mock():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            site.heard.append(self.headers["Authorization"])
            self.send_response(site.status)
            self.send_header("Location", f"{site.url}/elsewhere")
            self.end_headers()
            self.wfile.write(b"<Response/>")

    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.heard, site.status, site.url = [], 200, f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        yield site
        site.shutdown()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "Give an access key"),
        ({"role_arn": "arn:aws:iam::123456789012:role/a"}, "Give an access key"),
        (KEYS | {"host_credentials": True}, "not both"),
        ({"host_credentials": True, "endpoint": "http://127.0.0.1:9"}, "only to AWS"),
        (KEYS | {"external_id": "ours"}, "needs a role"),
        (KEYS | {"region": "example.org/"}, "Give a region"),
        (KEYS | {"endpoint": "file:///tmp/x"}, "Give a plain URL"),
        (KEYS | {"endpoint": "https://aws..test"}, "Give a plain URL"),
        (KEYS | {"endpoint": "https://aws.test:99999"}, "Give a plain URL"),
        (KEYS | {"jump_host": "admin@jump.test:22"}, "only its name or address"),
        (KEYS | {"jump_host": "jump..test"}, "only its name or address"),
    ],
)
def test_settings_that_make_no_sense_are_refused(settings, words):
    with pytest.raises(ValidationError, match=words):
        Aws.settings_class(**settings)


def test_an_endpoint_that_is_down_is_worth_another_try():
    with pytest.raises(DriverError, match=r"cannot be reached at 127\.0\.0\.1") as caught:
        driver(**KEYS, endpoint=f"http://127.0.0.1:{free_port()}", allow_host=True).offers()
    assert caught.value.passing


@pytest.mark.parametrize("status", [307, 503])
def test_a_request_is_neither_redirected_nor_repeated(mock, status):
    mock.status = status
    with pytest.raises(DriverError):
        driver(**KEYS, endpoint=mock.url, allow_host=True).console("i-1")
    assert len(mock.heard) == 1


def test_the_environment_and_the_files_of_the_host_change_nothing(mock, monkeypatch, tmp_path):
    (tmp_path / ".aws").mkdir()
    for name in ("config", "credentials"):
        (tmp_path / ".aws" / name).write_text("This would not parse.")
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "PROFILE", "DEFAULTS_MODE", "RETRY_MODE"):
        monkeypatch.setenv(f"AWS_{name}", "of-the-host")
    for name in ("AWS_ENDPOINT_URL", "http_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    driver(**KEYS, endpoint=mock.url, allow_host=True).console("i-1")
    assert "Credential=testing/" in mock.heard[0]
    client = driver(**KEYS, region="eu-west-1").aws.clients.get("ec2")
    assert client.meta.endpoint_url == "https://ec2.eu-west-1.amazonaws.com"


def test_the_credentials_of_the_host_are_used_where_that_is_turned_on(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"):
        monkeypatch.setenv(f"AWS_{name}", "of-the-host")
    credentials = driver(host_credentials=True).aws.clients.connector.credentials
    assert credentials.access_key == "of-the-host"
    assert Aws.settings_class.model_fields["host_credentials"].json_schema_extra["site_admin"]


def test_a_driver_that_makes_no_call_imports_no_sdk():
    program = f"""
import sys
from nodes.drivers.aws.driver import Aws
Aws("0", Aws.settings_class(**{KEYS}))
print("botocore" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


OWN_IPV6 = kinds.Rule(group=kinds.SELF, ip_version=6)


def noise(length):
    return "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=length))


def subnet(**fields):
    return kinds.Subnet(**{"name": "a", "network": "vpc-1", "cidr": "10.0.1.0/24"} | fields)


@pytest.mark.parametrize(
    ("spec", "fields"),
    [
        (subnet(dns_servers=("8.8.8.8",), zone="nova"), []),
        (subnet(dns_servers=("10.0.0.53",)), ["dns_servers"]),
        (subnet(cidr="10.0.0.0/8"), ["cidr"]),
        (subnet(cidr="2001:db8::/64"), ["cidr"]),
        (subnet(zone="eu-west-1a"), ["zone"]),
        (subnet(tags={"stackyard:marker": "mine"}), ["tags"]),
        (kinds.Port(name="a", port_security=False), ["port_security"]),
        (kinds.Port(name="a", security_groups=()), ["security_groups"]),
        (kinds.Volume(name="a", image="debian", volume_type="lvm"), ["volume_type", "image"]),
        (server(disks=(kinds.Disk(boot=True, volume="vol-1"),)), ["disks"]),
        (server(public=True, interfaces=(kinds.Interface(port="eni-1"),)), ["public"]),
        (kinds.GroupRule(group="a", rule=kinds.Rule(protocol="132", from_port=80)), ["rule"]),
        (kinds.GroupRule(group="a", rule=OWN_IPV6), ["rule"]),
        (kinds.SecurityGroup(name="a", rules=(OWN_IPV6,)), ["rules"]),
        (kinds.SecurityGroup(name="a", rules=(OWN_IPV6, kinds.Rule(group=kinds.SELF))), []),
        (server(user_data=noise(21_000)).model_copy(update={"management_key": None}), []),
        (server(user_data=noise(21_000)), ["user_data"]),
    ],
)
def test_what_aws_cannot_do_stops_the_plan(spec, fields):
    assert [each.field for each in driver(**KEYS).handlers[spec.kind].objections(spec)] == fields
