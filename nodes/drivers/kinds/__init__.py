"""The things that drivers make, in terms that belong to no dialect and no cloud.

A spec says what is wanted. A field at its default asks for nothing, so a driver only has to know
the fields that it declares. One thing names another by its outside id.
"""

from collections.abc import Mapping
from typing import Final

from nodes.drivers.kinds.base import Offering, Record, Spec
from nodes.drivers.kinds.compute import Disk, Flavor, Interface, KeyPair, Server, ServerGroup, Size
from nodes.drivers.kinds.identity import AccessKey, InstanceProfile, Policy, Role, User
from nodes.drivers.kinds.network import (
    Association,
    FixedAddress,
    GatewayAttachment,
    HostRoute,
    InternetGateway,
    NatGateway,
    Network,
    Pool,
    Port,
    PublicAddress,
    Route,
    Router,
    RouterGateway,
    RouterInterface,
    RouteTable,
    RouteTableAssociation,
    Subnet,
)
from nodes.drivers.kinds.security import SELF, GroupRule, Rule, SecurityGroup
from nodes.drivers.kinds.storage import Attachment, Snapshot, Volume

__all__ = [
    "KINDS", "SELF", "AccessKey", "Association", "Attachment", "Disk", "FixedAddress", "Flavor",
    "GatewayAttachment", "GroupRule", "HostRoute", "InstanceProfile", "Interface",
    "InternetGateway", "KeyPair", "NatGateway", "Network", "Offering", "Policy", "Pool", "Port",
    "PublicAddress", "Record", "Role", "Route", "RouteTable", "RouteTableAssociation", "Router",
    "RouterGateway", "RouterInterface", "Rule", "SecurityGroup", "Server", "ServerGroup",
    "Size", "Snapshot", "Spec", "Subnet", "User", "Volume",
]  # fmt: skip

KINDS: Final[Mapping[str, type[Spec]]] = {spec.kind: spec for spec in Spec.__subclasses__()}
