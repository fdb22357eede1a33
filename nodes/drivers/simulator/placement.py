"""Finds a new thing its place among the others, or refuses it as a real cloud would."""

import secrets
from collections.abc import Iterable
from ipaddress import ip_network

from nodes.drivers import kinds
from nodes.drivers.contract import DriverError, Facts
from nodes.drivers.simulator.addresses import DEFAULT, Addresses, Lease
from nodes.drivers.simulator.store import PREFIX, Store


class Placement:
    def __init__(self, store: Store, thing_id: str, region: str) -> None:
        self.addresses = Addresses(store, thing_id)
        self.uses: set[str] = set()
        """What it rests on, though its spec may not say so."""
        self._store = store
        self._id = thing_id
        self._region = region

    def place(self, spec: kinds.Spec) -> Facts:
        """What the cloud chooses once, and never changes."""
        match spec:
            case kinds.Server():
                return self._server(spec)
            case kinds.Port():
                return self._port(spec)
            case kinds.PublicAddress():
                return Facts(address=spec.address or self.addresses.public())
            case kinds.Association():
                return self._association(spec)
            case kinds.AccessKey():
                return Facts(secret=secrets.token_urlsafe(30))
            case kinds.Network(routed=True):
                return Facts(default_group=f"default-{self._id[-12:]}")
            case kinds.Subnet():
                self._check_range(spec)
            case kinds.RouterInterface():
                self._join_router(spec)
            case kinds.NatGateway():
                self._need_way_out(spec.subnet)
            case kinds.Route(via="internet_gateway"):
                if table := self._store.get(kinds.RouteTable, spec.table):
                    self._check_attached(spec.target, table.spec.network)
        return self._size(spec)

    def _size(self, spec: kinds.Spec) -> Facts:
        """A copy is as large as its source, unless its spec says otherwise."""
        match spec:
            case kinds.Volume(snapshot=source) | kinds.Snapshot(volume=source):
                row = self._store.staying(id=source).first() if source else None
                return Facts(size=row.facts.get("size", 1) if row else 1)
        return Facts()

    def _server(self, spec: kinds.Server) -> Facts:
        interfaces = spec.interfaces or (kinds.Interface(),)
        leases = [lease for each in interfaces for lease in self._leases(each)]
        by_name: dict[str, list[str]] = {}
        for lease in leases:
            network = self._store.get(kinds.Network, lease.network)
            name = network.spec.name if network else lease.network
            by_name.setdefault(name, []).append(lease.address)
        subnet = self._store.get(kinds.Subnet, leases[0].subnet)
        facts = self._on(leases) | {
            "addresses": by_name,
            "hostname": f"{self._id}.invalid",
            "zone": spec.zone or (subnet and subnet.spec.zone) or f"{self._region}a",
            "running": True,
        }
        usually = subnet.spec.public if subnet else True
        if usually if spec.public is None else spec.public:
            facts["public_address"] = self.addresses.public()
        return facts

    def _leases(self, interface: kinds.Interface) -> list[Lease]:
        if port := self._store.get(kinds.Port, interface.port):
            leases = [Lease(port.facts["network"], **f) for f in port.facts["fixed_addresses"]]
        else:
            lease = self.addresses.private(interface.network, interface.subnet, interface.address)
            leases = [lease] if lease else []
        if not leases:
            raise DriverError(f"{interface.port or interface.network} is without a subnet.")
        return leases

    def _port(self, spec: kinds.Port) -> Facts:
        wanted = spec.addresses or (kinds.FixedAddress(),)
        leases = (self.addresses.private(spec.network, w.subnet, w.address) for w in wanted)
        mac = spec.mac or f"02:{bytes.fromhex(self._id[-10:]).hex(':')}"
        empty = Facts(network=spec.network or DEFAULT, fixed_addresses=[], mac=mac)
        return empty | self._on(list(filter(None, leases)))

    def _on(self, leases: list[Lease]) -> Facts:
        if not leases:
            return Facts()
        self.uses.update(lease.subnet for lease in leases)
        fixed = [{"subnet": lease.subnet, "address": lease.address} for lease in leases]
        return Facts(address=leases[0].address, network=leases[0].network, fixed_addresses=fixed)

    def _association(self, spec: kinds.Association) -> Facts:
        get = self._store.get
        port, server = get(kinds.Port, spec.port), get(kinds.Server, spec.server)
        if target := port or server:
            fixed = target.facts["fixed_addresses"]
            chosen = [each for each in fixed if spec.private_address in (None, each["address"])]
            if not chosen:
                raise DriverError(f"{target.id} has no address {spec.private_address or 'yet'}.")
            self._need_way_out(chosen[0]["subnet"])
        address = get(kinds.PublicAddress, spec.address)
        return Facts(address=address.facts["address"] if address else spec.address)

    def _check_range(self, spec: kinds.Subnet) -> None:
        if (network := self._store.get(kinds.Network, spec.network)) is None:
            return
        own = ip_network(spec.cidr)
        whole = ip_network(network.spec.cidr or spec.cidr)
        if own[0] not in whole or own[-1] not in whole:
            raise DriverError(f"{own} is not within its network's range, {whole}.")
        for other in self._store.using(kinds.Subnet, network.id):
            if own.overlaps(ip_network(other.spec.cidr)):
                raise DriverError(f"{own} overlaps {other.spec.cidr}, the range of {other.id}.")

    def _join_router(self, spec: kinds.RouterInterface) -> None:
        if port := self._store.get(kinds.Port, spec.port):
            self.uses.update(each["subnet"] for each in port.facts["fixed_addresses"])
        elif (subnet := self._store.get(kinds.Subnet, spec.subnet)) and not subnet.spec.has_gateway:
            raise DriverError(f"{subnet.id} has no gateway address for a router to take.")

    def _check_attached(self, gateway: str, network: str) -> None:
        if gateway.startswith(PREFIX):
            attachments = self._store.using(kinds.GatewayAttachment, gateway)
            if network not in (each.spec.network for each in attachments):
                raise DriverError(f"{gateway} is not attached to {network}.")

    def _need_way_out(self, subnet_id: str) -> None:
        subnet = self._store.get(kinds.Subnet, subnet_id)
        network = self._store.get(kinds.Network, subnet.spec.network if subnet else None)
        if network is None:
            return
        if network.spec.routed:
            links = [each.id for each in self._store.using(kinds.GatewayAttachment, network.id)]
            lack = f"{network.id} has no internet gateway attached."
        else:
            links = list(self._links_through_router(subnet_id))
            lack = f"No router joins {subnet_id} to an external network."
        if not links:
            raise DriverError(lack)
        self.uses.update(links)

    def _links_through_router(self, subnet_id: str) -> Iterable[str]:
        for interface in self._store.using(kinds.RouterInterface, subnet_id):
            router = self._store.get(kinds.Router, interface.spec.router)
            if router is None or router.spec.external:
                return [interface.id]
            for gateway in self._store.using(kinds.RouterGateway, router.id):
                return [interface.id, gateway.id]
        return []
