"""The connection's guard and its errors, against a mock of a cloud on loopback."""

import datetime
import ipaddress
import json
import ssl
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from nodes.drivers.contract import DriverError
from nodes.drivers.openstack.api import Api
from nodes.drivers.openstack.driver import OpenStack
from nodes.drivers.openstack.errors import Refusal
from nodes.drivers.openstack.settings import OpenStackSettings
from tests.labs.openstack import QUIET

pytestmark = QUIET


class Answering(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(self.path)
        status, headers, body = self.server.answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


def token(neutron="http://unused.test"):
    catalog = [{"type": "network", "endpoints": [{"interface": "public", "url": neutron}]}]
    body = {"expires_at": "2999-01-01T00:00:00Z", "project": {"id": "p"}, "catalog": catalog}
    return 201, {"X-Subject-Token": "t"}, json.dumps({"token": body | {"methods": []}})


@pytest.fixture
def mock():
    with ExitStack() as stack:

        def start(answer, host="127.0.0.1", tls=None):
            server = stack.enter_context(ThreadingHTTPServer((host, 0), Answering))
            server.answer, server.asked = answer, []
            server.url = f"{'https' if tls else 'http'}://{host}:{server.server_port}"
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


def settings_for(server, **more):
    credential = {"application_credential_id": "id", "application_credential_secret": "hunter2"}
    return OpenStackSettings(auth_url=server.url, **credential, **more)


def api_for(server, **more):
    return Api(settings_for(server, **more), lambda address: address == "127.0.0.1")


def test_the_hosts_own_address_is_refused_unless_allowed(mock):
    keystone = mock(token())
    with pytest.raises(DriverError, match="only a site administrator") as refused:
        OpenStack("", settings_for(keystone)).offers()
    assert not refused.value.passing
    assert keystone.asked == []
    assert OpenStack("", settings_for(keystone, allow_host=True)).api.project == "p"


def test_the_hosts_environment_is_not_used(mock, monkeypatch):
    keystone, other = mock(token()), mock(token())
    for name in ("http_proxy", "OS_AUTH_URL", "OS_NETWORK_ENDPOINT_OVERRIDE"):
        monkeypatch.setenv(name, other.url)
    monkeypatch.setenv("no_proxy", "")
    assert api_for(keystone).project == "p"
    assert (keystone.asked, other.asked) == (["/v3/auth/tokens"], [])


def test_a_pasted_authority_is_trusted(mock, tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    certificate = builder.add_extension(address, False).sign(key, hashes.SHA256()).public_bytes(pem)
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (both := tmp_path / "server.pem").write_bytes(certificate + private)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(both)
    keystone = mock(token(), tls=tls)
    with pytest.raises(DriverError, match="certificate could not be verified"):
        api_for(keystone).session.token()
    assert api_for(keystone, ca_certificate=certificate.decode()).project == "p"


@pytest.mark.parametrize("status", [200, 404, 503])
def test_a_page_that_is_not_openstacks_is_never_repeated(mock, status):
    with pytest.raises(DriverError) as refused:
        api_for(mock((status, {}, "<p>A private page</p>"))).networks.list()
    assert "private" not in str(refused.value)
    assert refused.value.passing == (status == 503)


def test_a_cloud_that_is_down_is_worth_another_try(mock):
    keystone = mock(token())
    keystone.shutdown()
    keystone.server_close()
    with pytest.raises(DriverError, match="cannot be reached") as refused:
        api_for(keystone).networks.list()
    assert refused.value.passing


@pytest.mark.parametrize(
    ("status", "fault", "words", "passing"),
    [
        (413, {"message": "VolumeLimitExceeded"}, "quota is used up", False),
        (409, {"type": "OverQuota", "message": "Quota exceeded"}, "quota is used up", False),
        (403, {"message": "Policy does not allow it"}, "does not allow this user", False),
        (409, {"type": "SubnetInUse", "message": "A port has an address"}, "still in use", True),
        (409, {"message": "Cannot 'resize' while it is in task_state x"}, "Cannot 'resize'", True),
        (409, {"message": "Key pair 'a' already exists."}, "already exists", False),
        (429, {}, "too many requests", True),
    ],
)
def test_a_refusal_is_put_in_plain_words(status, fault, words, passing):
    refusal = Refusal("Nova", status, {"fault": fault})
    assert words in str(refusal)
    assert refusal.passing == passing
