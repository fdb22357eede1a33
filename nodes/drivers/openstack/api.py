"""OpenStack's collections, as JSON. The SDK's own models rename fields and drop some."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, TypeAlias
from urllib.parse import parse_qs, quote, urlsplit

from nodes.drivers.contract import DriverError
from nodes.drivers.openstack.errors import Refusal
from nodes.drivers.openstack.settings import OpenStackSettings

if TYPE_CHECKING:
    from nodes.drivers.openstack.session import Session

Row: TypeAlias = dict[str, Any]

NOVA: Final = "2.60"
"""The microversion of Queens, the oldest release that will do."""
IN_ONE_URL: Final = 50
FEW: Final = 4
"""Up to this many are quicker to fetch one by one than to list."""


@contextmanager
def unless_gone() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.status != 404:
            raise


@dataclass(frozen=True)
class Collection:
    api: "Api"
    service: str
    path: str
    one: str
    """The key around one row."""
    version: str | None = None
    detail: str = ""
    """What a listing's path needs for whole rows."""

    def call(self, method: str, *path: str, body: Row | None = None, **options: Any) -> Any:
        if {"", ".", ".."} & {*path}:  # As an id, it would name another URL.
            raise Refusal(self.service, 404, None)
        url = "/".join([f"/{self.path}", *(quote(word, safe="") for word in path)])
        options = {"json": body, "microversion": self.version} | options
        return self.api.session.request(self.service, method, url, **options)

    def list(self, **filters: Any) -> list[Row]:
        key, rows, path = f"{self.one}s", [], [self.detail] if self.detail else []
        while True:
            page = self.call("GET", *path, params=filters)
            rows += page[key]
            links = [link["href"] for link in page.get(f"{key}_links", ()) if link["rel"] == "next"]
            # Behind a proxy a link often names the wrong host, so only its marker is used.
            query = parse_qs(urlsplit(links[0] if links else page.get("next", "")).query)
            if not page[key] or query.get("marker") in (None, filters.get("marker")):
                return rows
            filters |= {name: query[name] for name in ("marker", "limit") if name in query}

    def own(self, **filters: Any) -> Sequence[Row]:
        """Neutron lists every project's rows to an administrator."""
        return self.list(project_id=self.api.project, **filters)

    def where(self, field: str, values: Iterable[str]) -> Sequence[Row]:
        """Neutron's rows whose field has any of the values."""
        wanted = sorted(set(values))
        batches = (wanted[at : at + IN_ONE_URL] for at in range(0, len(wanted), IN_ONE_URL))
        return [row for batch in batches for row in self.list(**{field: batch})]

    def several(self, ids: Iterable[str]) -> Sequence[Row]:
        """Without those that are gone."""
        wanted = set(ids)
        if self.service == "Neutron":
            return self.where("id", wanted)
        listed = {row["id"]: row for row in self.list()} if len(wanted) > FEW else {}
        return [row for each in wanted if (row := listed.get(each) or self.find(each))]

    def get(self, row_id: str) -> Row:
        row: Row = self.call("GET", row_id)[self.one]
        return row

    def find(self, row_id: str) -> Row | None:
        with unless_gone():
            return self.get(row_id)
        return None

    def create(self, fields: Row, **options: Any) -> Row:
        """A field that is None is left to the cloud."""
        row: Row = self.call("POST", body={self.one: given(fields)}, **options)[self.one]
        return row

    def change(self, row: Row, fields: Row) -> Row:
        """Sends only what differs, since a policy judges every field that is sent."""
        changes = {name: value for name, value in fields.items() if row.get(name) != value}
        if not changes:
            return row
        changed: Row = self.call("PUT", row["id"], body={self.one: changes})[self.one]
        return changed

    def delete(self, *path: str) -> None:
        with unless_gone():
            self.call("DELETE", *path)


def given(fields: Row) -> Row:
    return {name: value for name, value in fields.items() if value is not None}


def the_one(rows: Sequence[Row], what: str, word: str) -> Row:
    """The row that an id or a name means."""
    found = [row for row in rows if row["id"] == word] or [r for r in rows if r["name"] == word]
    if len(found) > 1:
        raise DriverError(f'The project has several {what}s called "{word}". Give an id.')
    if not found:
        raise DriverError(f'The project has no {what} "{word}".')
    return found[0]


class Api:
    def __init__(self, settings: OpenStackSettings, allowed: Callable[[str], bool]) -> None:
        self.settings, self._allowed = settings, allowed
        self._session: Session | None = None
        self._opening = threading.Lock()

        def neutron(path: str) -> Collection:
            return Collection(self, "Neutron", path, path.replace("-", "_").removesuffix("s"))

        self.networks, self.subnets = neutron("networks"), neutron("subnets")
        self.ports, self.routers = neutron("ports"), neutron("routers")
        self.groups, self.rules = neutron("security-groups"), neutron("security-group-rules")
        self.addresses = neutron("floatingips")
        self.servers = Collection(self, "Nova", "servers", "server", NOVA, "detail")
        self.flavors = Collection(self, "Nova", "flavors", "flavor", NOVA, "detail")
        self.keys = Collection(self, "Nova", "os-keypairs", "keypair", NOVA)
        self.server_groups = Collection(self, "Nova", "os-server-groups", "server_group", NOVA)
        self.volumes = Collection(self, "Cinder", "volumes", "volume", "3.42", "detail")
        self.snapshots = Collection(self, "Cinder", "snapshots", "snapshot")
        self.volume_types = Collection(self, "Cinder", "types", "volume_type")
        self.images = Collection(self, "Glance", "images", "image")
        self.users = Collection(self, "Keystone", "users", "user")
        self.credentials = Collection(self, "Keystone", "credentials", "credential")

    @property
    def session(self) -> "Session":
        from nodes.drivers.openstack.session import Session

        with self._opening:
            self._session = self._session or Session(self.settings.login(), self._allowed)
        return self._session

    @property
    def project(self) -> str:
        return str(self.session.token().project_id)
