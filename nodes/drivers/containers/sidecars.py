"""The sidecars that join nodes to the management network.

A sidecar owns a node's network namespace and holds its firewall. The node shares the namespace
but lacks the capabilities to change it or to forge packets.
"""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Network

from django.conf import settings as site

from nodes.drivers.containers import bridge, disk, firewall, image, rules, surroundings
from nodes.drivers.containers.engine import Container, labels
from nodes.drivers.containers.firewall import Fence
from nodes.drivers.containers.records import GroupRecord, Records, ServerRecord
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.contract import DriverError

# The rules are saved, so that a sidecar that is started again does not come up open.
SIDECAR = """
set -e
ip link set eth0 mtu "$1" address "$2"
[ ! -e /etc/rules ] || nft -f /etc/rules
exec sleep infinity
"""
# The node shares the sidecar's resolv.conf and hosts. An argument holds 128 KiB, hence the pieces.
LOAD = """
set -e
[ -e /etc/rules ] || { printf %s "$1" >/etc/resolv.conf; printf %s "$2" >/etc/hosts; }
shift 2
printf %s "$@" >/etc/rules.new
nft -f /etc/rules.new
mv /etc/rules.new /etc/rules
echo loaded
"""
PIECE = 100_000
LEAVING = "-leaving"


def _bare_name(server_id: str) -> str:
    return f"stackyard-{server_id}-net"


class Sidecars:
    def __init__(self, records: Records, settings: ContainerSettings) -> None:
        self.records = records
        self.engine = records.engine
        self.settings = settings

    def start(self, server: ServerRecord) -> str:
        network = bridge.network_name(server.subnet)
        link = [str(surroundings.mtu()), bridge.hardware_address(server.address)]
        with self.engine.calling() as api:
            endpoint = api.create_endpoint_config(ipv4_address=str(server.address))
            created = api.create_container(
                image.REFERENCE,
                ["sh", "-c", SIDECAR, "sh", *link],
                name=_bare_name(server.id),
                hostname=server.hostname,
                labels=labels(account=server.account, server=server.id, role="sidecar"),
                stop_signal="SIGKILL",
                networking_config={"EndpointsConfig": {network: endpoint}},
                host_config=api.create_host_config(
                    network_mode=network,
                    cap_drop=["ALL"],
                    cap_add=["NET_ADMIN"],
                    sysctls={"net.ipv4.ping_group_range": "0 65535"},
                ),
            )
            api.start(created["Id"])
        return str(created["Id"])

    def fence(self) -> Fence:
        """It may wait for the resolver, so it is found before the lock is taken."""
        if self.settings.offline:
            return Fence(site.SIGNAL_PORT, [IPv4Network("0.0.0.0/0")])
        attached = (route.network for route in surroundings.routes() if route.attached)
        closed = [*firewall.NEVER_OUTSIDE, *attached]
        mirrors = [m for m in surroundings.mirrors() if any(m.address in one for one in closed)]
        return Fence(site.SIGNAL_PORT, closed, surroundings.resolvers(), mirrors)

    def enforce(self, fence: Fence) -> None:
        """Under the lock. Brings each of the provider's firewalls into line with the records."""
        snapshot = self.records.load()
        servers, groups = snapshot.of(ServerRecord), snapshot.of(GroupRecord)
        sidecars = self._by_server()
        peers = [server for server in servers.values() if server.id in sidecars]

        def enforce_on(server: ServerRecord) -> None:
            text = firewall.ruleset(server, rules.applying_to(server, groups), peers, fence)
            self._load(sidecars[server.id], server, text, fence)

        with ThreadPoolExecutor(max_workers=4) as pool:
            list(pool.map(enforce_on, [one for one in peers if sidecars[one.id].running]))

    def dismiss(self, server_id: str) -> None:
        """Before a sidecar is removed, so that nobody is loading rules into it meanwhile."""
        with self.engine.lock(), self.engine.calling() as api:
            if sidecar := self._by_server().get(server_id):
                api.rename(sidecar.id, _bare_name(server_id) + LEAVING)

    def guards(self, server_id: str) -> bool:
        sidecar = self._by_server().get(server_id)
        return sidecar is not None and sidecar.running and sidecar.name != _bare_name(server_id)

    def _by_server(self) -> dict[str, Container]:
        found = self.engine.containers(account=self.records.account, role="sidecar")
        return {sidecar.server: sidecar for sidecar in found if not sidecar.name.endswith(LEAVING)}

    def _load(self, sidecar: Container, server: ServerRecord, text: str, fence: Fence) -> None:
        """A sidecar's name ends in the digest of its rules, or in none while they change."""
        bare = _bare_name(server.id)
        name = f"{bare}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
        if sidecar.name == name:
            return
        resolv = disk.lines(f"nameserver {resolver}" for resolver in fence.resolvers)
        hosts = [
            ("127.0.0.1", "localhost"),
            ("::1", "localhost"),
            (server.address, server.hostname),
        ]
        hosts += [(mirror.address, mirror.host) for mirror in fence.mirrors]
        files = [resolv, disk.lines(f"{address} {host}" for address, host in hosts)]
        pieces = [text[start : start + PIECE] for start in range(0, len(text), PIECE)]
        with self.engine.calling() as api:
            if sidecar.name != bare:
                api.rename(sidecar.id, bare)
            said = self.engine.execute(sidecar.id, ["sh", "-c", LOAD, "sh", *files, *pieces])
            if "loaded" not in said.splitlines():
                raise DriverError(f"The firewall of {server.spec.name} was not loaded. {said}")
            api.rename(sidecar.id, name)
