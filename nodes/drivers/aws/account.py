"""One provider's services, and where things go that do not say where."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from ipaddress import IPv4Network

from nodes.drivers.aws.api import Clients, Item, Service
from nodes.drivers.aws.ec2 import SUBNET, VPC, Ec2
from nodes.drivers.aws.errors import not_shown
from nodes.drivers.aws.settings import AwsSettings
from nodes.drivers.aws.tags import MARKER, OWNER, PROVIDER, digest, tags_of
from nodes.drivers.contract import DriverError, Marker, Objection

ANY_ZONE = (None, "nova")
"""OpenStack calls its default zone "nova"."""


def network_name(vpc: Item) -> str:
    return "default" if vpc.get("IsDefault") else tags_of(vpc).get("Name") or str(vpc["VpcId"])


class Account:
    def __init__(
        self, provider: str, settings: AwsSettings, allowed: Callable[[str], bool]
    ) -> None:
        self.provider, self.settings = provider, settings
        self.clients = Clients(provider, settings, allowed)
        self.ec2 = Ec2(self.clients, "ec2")
        self.iam = Service(self.clients, "iam")
        self.ssm = Service(self.clients, "ssm")
        self._locks: dict[str, threading.RLock] = {}

    def lock(self, name: str) -> "threading.RLock":
        """Keeps one job's threads apart. Between jobs, AWS refuses the second and it is retried."""
        return self._locks.setdefault(name, threading.RLock())

    def marks(self, marker: Marker) -> dict[str, str]:
        return {MARKER: marker.attempt, PROVIDER: self.provider, OWNER: digest(marker.owner)}

    def made(self, item: Item) -> bool:
        return tags_of(item).get(PROVIDER) == self.provider

    def zone(self, asked: str | None) -> str:
        return self._default_zone if asked in ANY_ZONE else str(asked)

    def zone_faults(self, asked: str | None) -> Iterator[Objection]:
        region = self.settings.region
        if asked not in ANY_ZONE and not str(asked).startswith(region):
            yield Objection("zone", f'"{asked}" is not a zone of {region}, such as {region}a.')

    @cached_property
    def _chosen_subnet(self) -> Item | None:
        chosen = self.settings.default_subnet
        return self.ec2.need(SUBNET, chosen) if chosen else None

    @cached_property
    def _default_zone(self) -> str:
        if self._chosen_subnet:
            return str(self._chosen_subnet["AvailabilityZone"])
        # A zone that is impaired counts too, so that the answer is the same on every day.
        zones = self.ec2.every("describe_availability_zones", "AvailabilityZones")
        return str(min(z["ZoneName"] for z in zones if z["ZoneType"] == "availability-zone"))

    @cached_property
    def default_network(self) -> str:
        found = self._chosen_subnet or next(iter(self.ec2.where(VPC, {"is-default": "true"})), None)
        if found is None:
            raise DriverError(
                f"The account has no default VPC in {self.settings.region}. "
                "Give the provider a default subnet."
            )
        return str(found["VpcId"])

    def subnet(
        self, subnet: str | None, network: str | None, address: str | None, zone: str | None = None
    ) -> Item:
        """The one that is named, or else the network's that suits the address and the zone best."""
        if subnet:
            return self.ec2.need(SUBNET, subnet)
        network = network or self.default_network
        subnets = self.ec2.where(SUBNET, {"vpc-id": network})
        if address:
            subnets = [s for s in subnets if _holds(s.get("CidrBlock"), address)]
        if zone not in ANY_ZONE:
            subnets = [each for each in subnets if each["AvailabilityZone"] == zone]
        if not subnets:
            raise not_shown(f"a subnet of {network} for {address or zone or 'it'}")
        return min(subnets, key=self._rank)

    def _rank(self, subnet: Item) -> tuple[bool, bool, bool, str]:
        return (
            subnet["SubnetId"] != self.settings.default_subnet,
            subnet["AvailabilityZone"] != self._default_zone,
            not subnet.get("DefaultForAz"),
            subnet.get("CidrBlock", "~"),
        )


def _holds(cidr: str | None, address: str) -> bool:
    block, one = ipv4_range(cidr), ipv4_range(address)
    return bool(block and one and one.subnet_of(block))


def ipv4_range(text: str | None) -> IPv4Network | None:
    try:
        return IPv4Network(text, strict=False)
    except ValueError:
        return None
