"""What the driver knows of each kind of thing."""

import hashlib
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network
from typing import Any, ClassVar, Self

from pydantic import BaseModel

from nodes.drivers import kinds
from nodes.drivers.contract import Marker

DEFAULT = "default"
"""The network, the subnet and the security group that every provider has."""
EXTERNAL = "public"
"""The network that public addresses come from."""


class Record(BaseModel):
    prefix: ClassVar[str]

    id: str
    account: str
    owner: str
    generation: int = 0
    spec: kinds.Spec

    @classmethod
    def id_for(cls, account: str, marker: Marker) -> str:
        """The marker decides the id, so every piece of a half-made thing can be found."""
        digest = hashlib.sha256(f"{account}{marker.attempt}".encode()).hexdigest()
        return f"{cls.prefix}-{digest[:17]}"

    @classmethod
    def noun(cls) -> str:
        spec: Any = cls.model_fields["spec"].annotation
        return str(spec.kind).replace("_", " ")

    @property
    def name(self) -> str:
        return getattr(self.spec, "name", self.id)

    def needs(self) -> Iterable[str]:
        """The ids of the things that cannot be deleted before this one."""
        return self.spec.uses()

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update={**fields, "generation": self.generation + 1})


class Place(BaseModel):
    """An address on a subnet."""

    network: str
    subnet: str
    address: IPv4Address
    port: str | None = None
    """In a server's record: the port that it comes from."""


class KeyRecord(Record):
    prefix = "key"
    spec: kinds.KeyPair


class GroupRecord(Record):
    prefix = "sg"
    spec: kinds.SecurityGroup
    rules: tuple[kinds.Rule, ...]
    """The spec's, with every group named by its id."""

    def needs(self) -> Iterable[str]:
        return ()


class GroupRuleRecord(Record):
    prefix = "sgr"
    spec: kinds.GroupRule
    group: str
    rule: kinds.Rule

    def needs(self) -> Iterable[str]:
        return ()


class ServerRecord(Record):
    prefix = "i"
    spec: kinds.Server
    """Without user data and keys."""
    groups: tuple[str, ...]
    subnet: IPv4Network
    address: IPv4Address
    """On the bridge. If its first place is on the default subnet, this is that place's."""
    places: tuple[Place, ...]
    public: bool
    """The host may reach its first place at `address`."""
    hostname: str
    user: str
    host_key: str
    stopped: bool = False
    """On purpose, so it is not revived."""

    def needs(self) -> Iterable[str]:
        return [*self.spec.uses(), *self.groups, *(place.subnet for place in self.places)]


class NetworkRecord(Record):
    prefix = "net"
    spec: kinds.Network


class SubnetRecord(Record):
    prefix = "subnet"
    spec: kinds.Subnet

    @property
    def range(self) -> IPv4Network:
        return IPv4Network(self.spec.cidr, strict=False)

    @property
    def gateway(self) -> IPv4Address | None:
        return IPv4Address(self.spec.gateway or self.range[1]) if self.spec.has_gateway else None


class PortRecord(Record):
    prefix = "port"
    spec: kinds.Port
    places: tuple[Place, ...]
    groups: tuple[str, ...]

    def needs(self) -> Iterable[str]:
        return [*self.groups, *(place.subnet for place in self.places)]


class RouterRecord(Record):
    prefix = "router"
    spec: kinds.Router


class RouterInterfaceRecord(Record):
    prefix = "rif"
    spec: kinds.RouterInterface
    subnet: str


class RouterGatewayRecord(Record):
    prefix = "rgw"
    spec: kinds.RouterGateway


class InternetGatewayRecord(Record):
    prefix = "igw"
    spec: kinds.InternetGateway


class GatewayAttachmentRecord(Record):
    prefix = "igwa"
    spec: kinds.GatewayAttachment


class NatGatewayRecord(Record):
    prefix = "nat"
    spec: kinds.NatGateway


class RouteTableRecord(Record):
    prefix = "rtb"
    spec: kinds.RouteTable


class RouteRecord(Record):
    prefix = "route"
    spec: kinds.Route

    def needs(self) -> Iterable[str]:
        return [self.spec.table]


class RouteTableAssociationRecord(Record):
    prefix = "rtba"
    spec: kinds.RouteTableAssociation


class PublicAddressRecord(Record):
    prefix = "ip"
    spec: kinds.PublicAddress
    address: IPv4Address


class AssociationRecord(Record):
    prefix = "ipa"
    spec: kinds.Association
    address_id: str
    public: IPv4Address
    holder: str
    """A port, or the server if the place has none."""
    private: IPv4Address

    def needs(self) -> Iterable[str]:
        return [self.address_id]


class FolderRecord(Record):
    """Its thing has content, which takes a while to copy or move."""

    whole: bool = False


class VolumeRecord(FolderRecord):
    prefix = "vol"
    spec: kinds.Volume
    size: int
    last_server: str | None = None
    goes_with: str | None = None
    """The server that it was made for, as one of its disks."""


class SnapshotRecord(FolderRecord):
    prefix = "snap"
    spec: kinds.Snapshot
    size: int


class AttachmentRecord(FolderRecord):
    prefix = "vola"
    spec: kinds.Attachment
    folder: str
