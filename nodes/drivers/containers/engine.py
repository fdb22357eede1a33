"""The connection to Podman or Docker."""

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from docker import APIClient
from docker.errors import APIError, NotFound
from requests import RequestException

from nodes.drivers.contract import DriverError

API_VERSION = "1.41"  # Docker 20.10 and Podman 4. Docker 29 wants a later one, which it tells.
TIMEOUT = 120
LABEL = "stackyard."


class Container(NamedTuple):
    id: str
    name: str
    state: str
    created: int
    labels: Mapping[str, str]

    @property
    def running(self) -> bool:
        return self.state == "running"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Excludes other threads and processes. It leaves no file, and a killed holder lets go."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def labels(**values: str) -> dict[str, str]:
    return {LABEL + name: value for name, value in values.items()}


def label_filter(**values: str) -> dict[str, Any]:
    return {"label": [f"{name}={value}" for name, value in labels(**values).items()]}


class Engine:
    def __init__(self, socket: Path) -> None:
        self.socket = socket

    def _client(self, version: str) -> APIClient:
        client = APIClient(f"unix://{self.socket}", version=version, timeout=TIMEOUT)
        client.trust_env = False
        return client

    @cached_property
    def _version(self) -> dict[str, Any]:
        with self._client(API_VERSION) as client:
            return client.version(api_version=False)

    @cached_property
    def _api(self) -> APIClient:
        return self._client(self._version["ApiVersion"])

    @property
    def is_podman(self) -> bool:
        with self.calling():
            return any("Podman" in part["Name"] for part in self._version.get("Components", ()))

    @contextmanager
    def calling(self) -> Iterator[APIClient]:
        """The API, with its errors put as a driver's."""
        try:
            yield self._api
        except APIError as error:
            message = f"The container engine says: {error.explanation}"
            raise DriverError(message, passing=error.is_server_error()) from error
        except RequestException as error:
            message = f"The container engine does not answer at {self.socket}."
            raise DriverError(message, passing=True) from error

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held by one user of this engine at a time, whatever its provider or home."""
        with self.calling() as api:
            api.ping()  # Without an engine there may be no folder to lock.
        with locked(self.socket.resolve().parent):
            yield

    def containers(self, **wanted: str) -> list[Container]:
        with self.calling() as api:
            rows = api.containers(all=True, filters=label_filter(**wanted))
        return [
            Container(
                row["Id"], row["Names"][0].lstrip("/"), row["State"], row["Created"], row["Labels"]
            )
            for row in rows
        ]

    def has_image(self, reference: str) -> bool:
        with self.calling() as api:
            try:
                api.inspect_image(reference)
            except NotFound:
                return False
        return True
