"""Which subnets reach each other, and which lead out. No router exists but in these answers."""

from collections import defaultdict

from nodes.drivers.containers.records import (
    DEFAULT,
    GatewayAttachmentRecord,
    NatGatewayRecord,
    NetworkRecord,
    RouteRecord,
    RouterGatewayRecord,
    RouterInterfaceRecord,
    RouterRecord,
    RouteTableAssociationRecord,
    SubnetRecord,
)
from nodes.drivers.containers.store import Records


class Routes:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._joiners: dict[str, set[str]] = defaultdict(set)
        """By subnet: its routers, and its network if that is routed."""
        for interface in records.all(RouterInterfaceRecord):
            self._joiners[interface.subnet].add(interface.spec.router)
        for subnet in records.all(SubnetRecord):
            if records.get(NetworkRecord, subnet.spec.network).spec.routed:
                self._joiners[subnet.id].add(subnet.spec.network)
        targets = {route.spec.table: route.spec.target for route in records.all(RouteRecord)}
        self._default_route = {
            link.spec.subnet: targets.get(link.spec.table)
            for link in records.all(RouteTableAssociationRecord)
        }

    def joined(self, one: str, other: str) -> bool:
        return one == other or not self._joiners[one].isdisjoint(self._joiners[other])

    def leads_out(self, subnet: str, *, has_public_address: bool) -> bool:
        nat = self._records.find(NatGatewayRecord, self._default_route.get(subnet))
        if self._has_internet_gateway(nat.spec.subnet if nat else subnet):
            return True
        with_gateway = {link.spec.router for link in self._records.all(RouterGatewayRecord)}
        return any(
            (router.spec.external or router.id in with_gateway)
            and (router.spec.translates or has_public_address)
            for router in self._records.all(RouterRecord)
            if router.id in self._joiners[subnet]
        )

    def _has_internet_gateway(self, subnet: str) -> bool:
        attached = {link.spec.gateway for link in self._records.all(GatewayAttachmentRecord)}
        return subnet == DEFAULT or self._default_route.get(subnet) in attached
