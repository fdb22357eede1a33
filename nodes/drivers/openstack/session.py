"""The only module that imports the SDK. It signs in, finds endpoints and sends requests."""

import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Final

import requests
from keystoneauth1 import exceptions as keystone
from keystoneauth1 import identity, session
from openstack.config import cloud_region
from openstack.connection import Connection
from openstack.exceptions import SDKException, ServiceDisabledException
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool

from nodes.drivers.contract import DriverError
from nodes.drivers.openstack.clouds_file import Login
from nodes.drivers.openstack.errors import Refusal
from project import outbound

CONNECT_SECONDS: Final = 10
ANSWER_SECONDS: Final = 120
THREADS: Final = 32
SERVICES: Final = {
    "Keystone": "identity",
    "Nova": "compute",
    "Neutron": "network",
    "Glance": "image",
    "Cinder": "block_storage",
}


class _Barred(BaseException):
    """Passes through the libraries, which would take an Exception for a fault worth retrying."""


def _guarded(pool: Any, allowed: Callable[[str], bool]) -> type:
    def open_socket(host: str, port: int) -> socket.socket:
        try:
            return outbound.connect(host, port, CONNECT_SECONDS, allowed)
        except outbound.Forbidden as error:
            raise _Barred(f"{error}.") from None

    return outbound.pool_through(pool, open_socket)


def _transport(login: Login, allowed: Callable[[str], bool]) -> requests.Session:
    adapter = HTTPAdapter()
    own_ca = login.ca and login.verify
    context = ssl.create_default_context(cadata=login.ca) if own_ca else None
    adapter.init_poolmanager(len(SERVICES), THREADS, ssl_context=context)
    adapter.poolmanager.pool_classes_by_scheme = {
        "http": _guarded(HTTPConnectionPool, allowed),
        "https": _guarded(HTTPSConnectionPool, allowed),
    }
    transport = requests.Session()
    transport.trust_env = False  # Neither the host's proxies nor its .netrc.
    transport.mount("http://", adapter)
    transport.mount("https://", adapter)
    return transport


class Session:
    def __init__(self, login: Login, allowed: Callable[[str], bool]) -> None:
        url, given = login.auth_url.rstrip("/"), dict[str, Any](login.auth)
        url = url if url.endswith("/v3") else f"{url}/v3"
        plugin = identity.V3Password if "password" in given else identity.V3ApplicationCredential
        self._auth = plugin(auth_url=url, **given)
        self._session = session.Session(
            self._auth, _transport(login, allowed), verify=login.verify, timeout=ANSWER_SECONDS
        )
        options: dict[str, Any] = {"image_status_code_retries": 0, **login.options}
        region = cloud_region.from_session(
            self._session, "stackyard", login.region or None, app_name="stackyard", **options
        )
        self._connection = Connection(config=region)
        self._discovery = threading.Lock()

    def token(self) -> Any:
        with _in_plain_words("Keystone"):
            return self._auth.get_access(self._session)

    def request(self, service: str, method: str, path: str, **options: Any) -> Any:
        with _in_plain_words(service):
            with self._discovery:
                proxy = getattr(self._connection, SERVICES[service])
            response = proxy.request(path, method, **options)
        body = _json(response)
        if not response.ok:
            raise Refusal(service, response.status_code, body)
        if response.content and body is None and method == "GET":
            raise DriverError(f"{service}'s address answers, but not as OpenStack does.")
        return body


def _json(response: requests.Response | None) -> Any:
    try:
        return None if response is None else response.json()
    except ValueError:
        return None


@contextmanager
def _in_plain_words(service: str) -> Iterator[None]:
    try:
        yield
    except _Barred as error:
        raise DriverError(str(error)) from None
    except keystone.SSLError:
        advice = "If a private authority signed it, paste that as the provider's CA certificate."
        raise DriverError(f"The cloud's certificate could not be verified. {advice}") from None
    except (keystone.ConnectionError, keystone.DiscoveryFailure) as error:
        where = str(error).partition(": ")[0]
        raise DriverError(f"OpenStack cannot be reached. {where}.", passing=True) from None
    except keystone.HttpError as error:
        raise Refusal("Keystone", error.http_status, _json(error.response)) from None
    except (keystone.CatalogException, ServiceDisabledException):
        raise DriverError(f"The cloud lists no {service} for this region and interface.") from None
    except keystone.InvalidResponse:
        raise DriverError("The auth URL answers, but not as Keystone does.") from None
    except (keystone.ClientException, SDKException) as error:
        raise DriverError(f"{service} cannot be used: {error}") from None
