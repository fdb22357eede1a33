"""The engine's network, which exists while it has nodes. Providers with one range share it."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network

from docker.errors import NotFound
from docker.types import IPAMConfig, IPAMPool

from nodes.drivers.containers import errands, surroundings
from nodes.drivers.containers.engine import Engine
from nodes.drivers.containers.records import ServerRecord
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError


def network_name(subnet: IPv4Network) -> str:
    return f"stackyard-{subnet.network_address}-{subnet.prefixlen}"


def hardware_address(address: IPv4Address) -> str:
    """An address keeps it from node to node, so that no ARP cache goes stale."""
    return f"02:53:{address.packed.hex(':')}"


def device_name(subnet: IPv4Network) -> str:
    """Left to themselves, the Podman services of two homes would both take "podman1"."""
    return f"sy{subnet.network_address.packed.hex()}-{subnet.prefixlen}"


class Bridge:
    def __init__(self, engine: Engine, settings: ContainerSettings) -> None:
        self.engine = engine
        self.settings = settings

    def ensure(self) -> None:
        """Under the lock, and after the first record, by which a half-made network is found."""
        subnet = self.settings.subnet
        with self.engine.calling() as api, suppress(NotFound):
            api.inspect_network(network_name(subnet))
            return
        if clash := next(filter(subnet.overlaps, surroundings.in_use()), None):
            raise DriverError(
                f"The nodes' range {subnet} overlaps {clash}, which this machine uses. "
                "Choose another subnet in the provider's settings."
            )
        self._create(subnet)

    def _create(self, subnet: IPv4Network) -> None:
        name, cidr, gateway = network_name(subnet), str(subnet), str(subnet[1])
        if self.engine.is_podman:
            subnets = [{"subnet": cidr, "gateway": gateway}]
            body = {"name": name, "network_interface": device_name(subnet), "subnets": subnets}
            self.engine.libpod("networks/create", body)
        else:
            ipam = IPAMConfig(pool_configs=[IPAMPool(cidr, gateway=gateway)])
            with self.engine.calling() as api:
                api.create_network(name, "bridge", ipam=ipam)

    def steady(self, server: ServerRecord) -> None:
        """Fixes the bridge's hardware address, once the server's sidecar has brought it up.

        Podman's bridge borrows the lowest address among its ports. Whenever that changed, running
        nodes would be cut off until their ARP entry for the gateway expired.
        """
        device, wanted = device_name(server.subnet), hardware_address(server.subnet[1])
        if not self.engine.is_podman or surroundings.hardware_address(device) == wanted:
            return
        command = ["ip", "link", "set", device, "address", wanted]
        self._on_host(server, command, f"The bridge {device} could not be set up.")

    def release(self, leaving: ServerRecord | None, records: Records) -> None:
        """Under the lock. Removes the network unless another server is on it."""
        subnet = leaving.subnet if leaving else self.settings.subnet
        if all(
            one == leaving or one.subnet != subnet for one in records.of_all_accounts(ServerRecord)
        ):
            with self.engine.calling() as api, suppress(NotFound):
                api.inspect_network(network_name(subnet))  # Else the device is another engine's.
                if leaving:
                    self._remove_stranded_device(leaving)
                api.remove_network(network_name(subnet))

    def _remove_stranded_device(self, last: ServerRecord) -> None:
        """Podman removes the bridge with its last port, and loses track of a port if it is killed
        while it adds one."""
        device = device_name(last.subnet)
        if self.engine.is_podman and surroundings.hardware_address(device):
            command = ["sh", "-c", 'ip link delete "$0" || ! ip link show "$0"', device]
            self._on_host(last, command, f"The bridge {device} could not be removed.")

    def _on_host(self, server: ServerRecord, command: list[str], failure: str) -> None:
        errands.clear(self.engine, server.account, server.id)
        errands.run(
            self.engine, server, command, failure, network_mode="host", cap_add=["NET_ADMIN"]
        )
