"""Elastic IP addresses."""

from collections.abc import Sequence

from nodes.drivers.aws.api import Item
from nodes.drivers.aws.ec2 import ADDRESS, INSTANCE, INTERFACE
from nodes.drivers.aws.errors import not_shown, unless_absent
from nodes.drivers.aws.handlers import Link, Tagged
from nodes.drivers.aws.servers import interfaces_of
from nodes.drivers.contract import Facts, Marker, Thing
from nodes.drivers.kinds import Association, PublicAddress


class PublicAddresses(Tagged[PublicAddress]):
    sort = ADDRESS
    honours = frozenset({"network", "address", "tags"})
    updatable = frozenset({"tags"})

    def start(self, spec: PublicAddress, marker: Marker) -> str:
        tags = self.marked(spec, marker)
        made = self.ec2(
            "allocate_address", Domain="vpc", Address=spec.address, TagSpecifications=tags
        )
        return str(made[ADDRESS.id])

    def facts(self, item: Item) -> Facts:
        return Facts(address=item["PublicIp"])

    def remove(self, thing_id: str) -> None:
        # Asked to release an address that is no longer the account's, EC2 blames the credentials.
        if self.ec2.get(ADDRESS, thing_id):
            self.ec2("release_address", AllocationId=thing_id)


class Associations(Link[Association]):
    sort = ADDRESS
    honours = frozenset({"address", "server", "port", "private_address"})

    def ends(self, spec: Association) -> Sequence[str]:
        return self._allocation(spec.address), str(spec.port or spec.server)

    def find(self, spec: Association, marker: Marker) -> Thing | None:
        with unless_absent():
            return super().find(spec, marker)
        return None

    def join(self, spec: Association) -> None:
        server, port = None if spec.port else spec.server, spec.port
        if server and len(cards := interfaces_of(self.ec2.need(INSTANCE, server))) > 1:
            server, port = None, cards[0][INTERFACE.id]  # EC2 does not choose among several.
        self.ec2(
            "associate_address",
            AllocationId=self._allocation(spec.address),
            InstanceId=server,
            NetworkInterfaceId=port,
            PrivateIpAddress=spec.private_address,
            AllowReassociation=False,
        )

    def shown(self, item: Item, ends: Sequence[str]) -> Thing | None:
        for field, name in (("port", INTERFACE.id), ("server", INSTANCE.id)):
            if item.get(name) == ends[1]:
                return Thing("", facts=Facts(address=item["PublicIp"]), actual={field: ends[1]})
        return None

    def part(self, item: Item, ends: Sequence[str]) -> None:
        self.ec2("disassociate_address", AssociationId=item["AssociationId"])

    def _allocation(self, address: str) -> str:
        if address.startswith("eipalloc-"):
            return address
        for item in self.ec2.where(ADDRESS, {"public-ip": address}):
            if item["PublicIp"] == address:
                return str(item[ADDRESS.id])
        raise not_shown(f"the public address {address}")
