"""The sidecars that join nodes to the bridge.

A sidecar owns a node's network namespace and holds its firewall. The node shares the namespace
but lacks the capabilities to change it or to forge packets.
"""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Network

from django.conf import settings as site

from nodes.drivers.containers import image, surroundings
from nodes.drivers.containers.engine import Container, labels
from nodes.drivers.containers.network import wiring
from nodes.drivers.containers.network.bridge import Bridge, hardware_address, network_name
from nodes.drivers.containers.network.firewall import NEVER_OUTSIDE, Fence
from nodes.drivers.containers.network.layout import Layout
from nodes.drivers.containers.records import ServerRecord
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.containers.store import Store
from nodes.drivers.contract import DriverError

# The rules are saved, so that a sidecar that is started again does not come up open.
SIDECAR = f"""
set -e
ip link set eth0 mtu "$1" address "$2"
[ ! -e {wiring.RULES} ] || nft -f {wiring.RULES}
: >/dev/started
exec sleep infinity
"""
# An argument holds 128 KiB, hence the pieces.
LOAD = """
set -e
until [ -e /dev/started ]; do sleep 0.01; done
printf %s "$@" >/etc/wiring
sh -e /etc/wiring
echo loaded
"""
PIECE = 100_000
LEAVING = "-leaving"
SYSCTLS = {"net.ipv4.ping_group_range": "0 65535", "net.ipv4.conf.all.arp_notify": "1"}


def _bare_name(server_id: str) -> str:
    return f"stackyard-{server_id}-net"


class Sidecars:
    def __init__(self, store: Store, settings: ContainerSettings) -> None:
        self.store = store
        self.engine = store.engine
        self.settings = settings
        self.bridge = Bridge(store.engine, settings)

    def start(self, server: ServerRecord) -> str:
        network = network_name(server.subnet)
        link = [str(surroundings.mtu()), hardware_address(server.address)]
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
                    cap_add=["NET_ADMIN", "NET_BIND_SERVICE"],
                    sysctls=SYSCTLS,
                ),
            )
            api.start(created["Id"])
        self.bridge.steady(server)
        return str(created["Id"])

    def restart(self, server: ServerRecord) -> None:
        """If it has stopped. Its wiring has gone with it, so its name loses the digest."""
        with self.engine.lock(), self.engine.calling() as api:
            sidecar = self._by_server().get(server.id)
            if sidecar and not sidecar.running:
                self._unname(sidecar)
                api.start(sidecar.id)
                self.bridge.steady(server)

    def start_behind_firewall(self, server: ServerRecord, node: str) -> None:
        # Podman would start a stopped sidecar along with the node, and it might have no rules.
        with self.engine.lock():
            sidecar = self._by_server().get(server.id)
        if sidecar is None or not sidecar.running or sidecar.name == _bare_name(server.id):
            raise DriverError("The node's firewall did not start.")
        with self.engine.calling() as api:
            api.start(node)

    def refresh(self) -> None:
        """Brings each of the provider's sidecars into line with the records."""
        fence = self._fence()
        with self.engine.lock():
            records, sidecars = self.store.load(), self._by_server()
            servers = [server for server in records.all(ServerRecord) if server.id in sidecars]
            layout = Layout(records, servers)

            def wire(server: ServerRecord) -> None:
                self._load(sidecars[server.id], server, wiring.script(server, layout, fence))

            with ThreadPoolExecutor(max_workers=4) as pool:
                list(pool.map(wire, [one for one in servers if sidecars[one.id].running]))

    def dismiss(self, server_id: str) -> None:
        """Before a sidecar is removed, so that nobody is loading rules into it meanwhile."""
        with self.engine.lock(), self.engine.calling() as api:
            if sidecar := self._by_server().get(server_id):
                api.rename(sidecar.id, _bare_name(server_id) + LEAVING)

    def _fence(self) -> Fence:
        """It may wait for the resolver, so it is found before the lock is taken."""
        if self.settings.offline:
            return Fence(site.SIGNAL_PORT, [IPv4Network("0.0.0.0/0")])
        attached = (route.network for route in surroundings.routes() if route.attached)
        closed = [*NEVER_OUTSIDE, *attached]
        mirrors = [m for m in surroundings.mirrors() if any(m.address in one for one in closed)]
        return Fence(site.SIGNAL_PORT, closed, surroundings.resolvers(), mirrors)

    def _by_server(self) -> dict[str, Container]:
        found = self.engine.containers(account=self.store.account, role="sidecar")
        return {sidecar.server: sidecar for sidecar in found if not sidecar.name.endswith(LEAVING)}

    def _unname(self, sidecar: Container) -> None:
        if sidecar.name != _bare_name(sidecar.server):
            with self.engine.calling() as api:
                api.rename(sidecar.id, _bare_name(sidecar.server))

    def _load(self, sidecar: Container, server: ServerRecord, script: str) -> None:
        """A sidecar's name ends in the digest of its wiring, or in none while that changes."""
        name = f"{_bare_name(server.id)}-{hashlib.sha256(script.encode()).hexdigest()[:16]}"
        if sidecar.name == name:
            return
        self._unname(sidecar)
        pieces = [script[start : start + PIECE] for start in range(0, len(script), PIECE)]
        said = self.engine.execute(sidecar.id, ["sh", "-c", LOAD, "sh", *pieces])
        if "loaded" not in said.splitlines():
            raise DriverError(f"The network of {server.name} could not be set up. {said}")
        with self.engine.calling() as api:
            api.rename(sidecar.id, name)
