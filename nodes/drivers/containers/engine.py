"""The connection to Podman or Docker."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from docker import APIClient
from docker.constants import DEFAULT_DOCKER_API_VERSION
from docker.errors import APIError, NotFound
from requests import RequestException

from nodes.drivers.containers.locks import locked
from nodes.drivers.contract import DriverError

TIMEOUT = 120
LISTING_TRIES = 5
LIBPOD = "v4.3.0/libpod"
LABEL = "stackyard."
ROLES = ("node", "sidecar", "errand")
"""Of a server's containers, in the order in which they can be removed."""
T = TypeVar("T")


class Container(NamedTuple):
    id: str
    name: str
    state: str
    created: int
    server: str
    role: str

    @property
    def running(self) -> bool:
        return self.state == "running"


def labels(**values: str) -> dict[str, str]:
    return {LABEL + name: value for name, value in values.items()}


def _container(row: Mapping[str, Any]) -> Container:
    server, role = (row["Labels"][LABEL + name] for name in ("server", "role"))
    name = row["Names"][0].lstrip("/")
    return Container(row["Id"], name, row["State"], row["Created"], server, role)


class Engine:
    def __init__(self, socket: Path) -> None:
        self.socket = socket

    def _client(self, version: str) -> APIClient:
        client = APIClient(f"unix://{self.socket}", version=version, timeout=TIMEOUT)
        client.trust_env = False
        return client

    @cached_property
    def _greeting(self) -> Mapping[str, str]:
        """A ping's headers tell as much as /version, on which Podman spends 0.3 s."""
        with self._client(DEFAULT_DOCKER_API_VERSION) as client:
            return client.get(f"{client.base_url}/_ping", timeout=TIMEOUT).headers

    @cached_property
    def _api(self) -> APIClient:
        return self._client(self._greeting["Api-Version"])

    @property
    def is_podman(self) -> bool:
        with self.calling():
            return "Libpod-Api-Version" in self._greeting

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

    def _listing(self, call: Callable[[APIClient], T]) -> T:
        """Podman fails a whole listing if one entry is removed meanwhile."""
        with self.calling() as api:
            for _ in range(LISTING_TRIES - 1):
                with suppress(APIError):
                    return call(api)
            return call(api)

    def containers(self, **wanted: str) -> list[Container]:
        filters = {"label": [f"{name}={value}" for name, value in labels(**wanted).items()]}
        rows = self._listing(lambda api: api.containers(all=True, filters=filters))
        return [_container(row) for row in rows]

    def volumes(self, label: str) -> list[dict[str, Any]]:
        return self._listing(lambda api: api.volumes({"label": label}))["Volumes"] or []

    def libpod(self, path: str, body: Mapping[str, Any]) -> None:
        """Posts to Podman's own API, for what its Docker API lacks."""
        self._post(f"{LIBPOD}/{path}", json=body, timeout=TIMEOUT)

    def commit(self, container_id: str, name: str, tag: str) -> None:
        """The SDK's own `commit` would give up on a large disk after two minutes."""
        asked = {"container": container_id, "repo": name, "tag": tag, "pause": "true"}
        self._post("commit", params=asked, json={}, timeout=None)

    def import_image(self, tarball: IO[bytes], reference: str) -> None:
        if self.is_podman:
            # Its Docker API would leave a copy of the tarball in /var/tmp, as of Podman 4.3.
            asked = {"reference": reference}
            self._post(f"{LIBPOD}/images/import", params=asked, data=tarball, timeout=None)
        else:
            with self.calling() as api:
                api.import_image_from_data(tarball, repository=reference)

    def _post(self, path: str, **request: Any) -> None:
        with self.calling() as api:
            answer = api.post(f"{api.base_url}/{path}", **request)
            if not answer.ok:
                raise APIError(path, answer, answer.json()["message"])

    def execute(self, container_id: str, command: list[str]) -> str:
        """Its output. Podman may have forgotten the exit status by the time that it is asked."""
        with self.calling() as api:
            output: bytes = api.exec_start(api.exec_create(container_id, command)["Id"])
        return output.decode(errors="replace")

    def remove(self, container: Container) -> None:
        with self.calling() as api:
            if container.running:
                with suppress(APIError):  # Podman would first wait for a clean stop.
                    api.kill(container.id)
            with suppress(NotFound):
                api.remove_container(container.id, v=True, force=True)

    def has_image(self, reference: str) -> bool:
        with self.calling() as api:
            return api.get(f"{api.base_url}/images/{reference}/json", timeout=TIMEOUT).ok
