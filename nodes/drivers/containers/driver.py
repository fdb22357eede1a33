"""The `containers` driver."""

import socket
from collections.abc import Mapping, Sequence

from nodes.drivers.containers import host, image, node
from nodes.drivers.containers.engine import Engine
from nodes.drivers.containers.groups import Groups
from nodes.drivers.containers.key_pairs import KeyPairs
from nodes.drivers.containers.records import DEFAULT, KeyRecord, Records, ServerRecord
from nodes.drivers.containers.servers import Servers
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.contract import Boot, Driver, DriverError, Offer
from nodes.drivers.kinds import KeyPair, Offering, SecurityGroup, Server
from nodes.ssh.keys import fingerprint

DIAL_SECONDS = 10


class Containers(Driver):
    settings_class = ContainerSettings
    poll_interval = 0.2
    has_flavors = False

    def __init__(self, account: str, settings: ContainerSettings) -> None:
        self.settings = settings
        self.engine = Engine(host.socket_path(settings.engine))
        self.records = Records(self.engine, account)
        self.servers = Servers(self.records, settings)
        self.handlers = {
            KeyPair.kind: KeyPairs(self.records, settings),
            SecurityGroup.kind: Groups(self.records, settings),
            Server.kind: self.servers,
        }

    def offers(self) -> Mapping[Offering, Sequence[Offer]]:
        pairs = (record.spec for record in self.records.load().of(KeyRecord).values())
        return {
            "image": [Offer(image.NAME, "Debian 12 with sshd, Python and cloud-init")],
            "key": sorted(Offer(pair.name, fingerprint(pair.public_key)) for pair in pairs),
            "network": [Offer(DEFAULT, str(self.settings.subnet))],
        }

    def boot(self, server_id: str) -> Boot:
        return node.boot(self.engine, self.servers.container(server_id))

    def signal_host(self) -> str:
        return str(self.settings.gateway)

    def dial(self, server_id: str) -> socket.socket:
        server = self.records.load().get(ServerRecord, server_id)
        try:
            return node.dial(server, DIAL_SECONDS)
        except OSError as error:
            message = f"No answer from sshd at {server.address}: {error}"
            raise DriverError(message, passing=True) from error
