"""The `containers` driver."""

import logging
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from nodes.drivers import kinds
from nodes.drivers.containers import host, image, node, power, revival
from nodes.drivers.containers.copies import Copies
from nodes.drivers.containers.engine import Engine
from nodes.drivers.containers.handlers import groups, networks, notional, public, routing, storage
from nodes.drivers.containers.handlers.key_pairs import KeyPairs
from nodes.drivers.containers.handlers.servers import Servers
from nodes.drivers.containers.records import (
    DEFAULT,
    EXTERNAL,
    KeyRecord,
    NetworkRecord,
    Record,
    ServerRecord,
    SubnetRecord,
)
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.containers.store import Store
from nodes.drivers.contract import (
    Boot,
    Driver,
    DriverError,
    Handler,
    Machine,
    Marker,
    Offer,
    Power,
    Thing,
)
from nodes.ssh.keys import fingerprint

log = logging.getLogger(__name__)

DIAL_SECONDS = 10
HANDLERS: Mapping[type[kinds.Spec], Callable[[Store, ContainerSettings], Handler[Any]]] = {
    kinds.KeyPair: KeyPairs,
    kinds.SecurityGroup: groups.Groups,
    kinds.GroupRule: groups.GroupRules,
    kinds.Network: networks.Networks,
    kinds.Subnet: networks.Subnets,
    kinds.Port: networks.Ports,
    kinds.Router: routing.Routers,
    kinds.RouterInterface: routing.RouterInterfaces,
    kinds.RouterGateway: routing.RouterGateways,
    kinds.InternetGateway: routing.InternetGateways,
    kinds.GatewayAttachment: routing.GatewayAttachments,
    kinds.NatGateway: routing.NatGateways,
    kinds.RouteTable: routing.RouteTables,
    kinds.Route: routing.DefaultRoutes,
    kinds.RouteTableAssociation: routing.RouteTableAssociations,
    kinds.PublicAddress: public.PublicAddresses,
    kinds.Association: public.Associations,
    kinds.Volume: storage.Volumes,
    kinds.Snapshot: storage.Snapshots,
    kinds.Attachment: storage.Attachments,
}


def _offer(record: Record, cidr: str | None) -> Offer:
    """No stack can take the name `default` from the others."""
    return Offer(record.id if record.name == DEFAULT else record.name, cidr or "", record.id)


class Containers(Driver):
    settings_class = ContainerSettings
    poll_interval = 0.2
    has_flavors = False

    def __init__(self, account: str, settings: ContainerSettings) -> None:
        self.settings = settings
        self.engine = Engine(host.socket_of(settings))
        self.store = Store(self.engine, account)
        self.servers = Servers(self.store, settings)
        self.copies = Copies(self.engine, account)
        self.handlers = {
            **{spec.kind: handler(self.store, settings) for spec, handler in HANDLERS.items()},
            **notional.handlers(),
            kinds.Server.kind: self.servers,
        }

    def offers(self) -> Mapping[kinds.Offering, Sequence[Offer]]:
        records = self.store.load()
        if records.all(ServerRecord):
            self.servers.sidecars.refresh()  # This call follows every change of the settings.
        pairs = (record.spec for record in records.all(KeyRecord))
        default = Offer(DEFAULT, str(self.settings.subnet))
        return {
            "image": [image.offer()],
            "key": sorted(Offer(pair.name, fingerprint(pair.public_key)) for pair in pairs),
            "network": [default, *(_offer(n, n.spec.cidr) for n in records.all(NetworkRecord))],
            "subnet": [default, *(_offer(s, s.spec.cidr) for s in records.all(SubnetRecord))],
            "external": [Offer(EXTERNAL, "Addresses that this machine reaches")],
        }

    def revive(self) -> list[str]:
        """Starts the nodes that stopped with the machine or the engine, and gives their names."""
        return revival.revive(self.servers.sidecars)

    @contextmanager
    def standing_in(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                if self.settings.engine == "private":
                    stack.enter_context(host.engine_running())
                self.revive()
            except DriverError as error:
                log.warning("%s", error)  # The job may be the one that removes what is broken.
            yield

    def boot(self, server_id: str) -> Boot:
        return node.boot(self.engine, self.servers.container(server_id))

    def signal_host(self) -> str:
        return str(self.settings.gateway)

    def dial(self, server_id: str) -> socket.socket:
        server = self.store.load().get(ServerRecord, server_id)
        try:
            return node.dial(server, DIAL_SECONDS)
        except OSError as error:
            message = f"No answer from sshd at {server.address}: {error}"
            raise DriverError(message, passing=True) from error

    def power(self, server_id: str, action: Power) -> None:
        power.switch(self.servers.sidecars, self.servers.container(server_id), action)

    def make_image(self, server_id: str, name: str, marker: Marker) -> Thing:
        runs = self.store.load().get(ServerRecord, server_id).spec.boot_image
        return self.copies.make(self.servers.container(server_id), runs, marker)

    def find_image(self, name: str, marker: Marker) -> Thing | None:
        return self.copies.find(marker)

    def delete_image(self, name: str, marker: Marker) -> None:
        self.copies.delete(marker)

    def discover(self) -> Sequence[Machine]:
        return self.servers.machines()
