"""The things that drivers make, in terms that belong to no dialect and no cloud.

A spec says what is wanted. A field at its default asks for nothing, so a driver only has to know
the fields that it declares. One thing names another by its outside id.
"""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Final, Literal

from pydantic import BaseModel, ConfigDict

SELF: Final = "self"
"""In a rule's `group`: the group that holds the rule."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Spec(Record):
    kind: ClassVar[str]
    holds_data: ClassVar[bool] = False
    """Removing one destroys what a user stored."""
    is_link: ClassVar[bool] = False
    """It only joins other things, so it can be removed and made again without loss."""

    def claims(self) -> Iterable[str]:
        """What only one thing at a time can have. A replacement must wait for it to be free."""
        return ()

    def uses(self) -> Mapping[str, str]:
        """The things that cannot go while this one exists: outside id to the field that names it."""
        return {}

    def irreversible(self, present: Mapping[str, Any]) -> Mapping[str, str]:
        """The fields that cannot go from their present value to this spec's, each with why."""
        return {}


class KeyPair(Spec):
    kind = "key_pair"

    name: str
    public_key: str

    def claims(self) -> Iterable[str]:
        return [f"the key name {self.name}"]


class Rule(Record):
    """Traffic to allow. With neither `cidr` nor `group`, the other end may be anywhere."""

    direction: Literal["ingress", "egress"] = "ingress"
    ip_version: Literal[4, 6] = 4
    protocol: str | None = None
    """"tcp", "udp", "icmp" or a protocol number. None is every protocol."""
    from_port: int | None = None
    to_port: int | None = None
    """For ICMP, the two ports are the type and the code. None is all."""
    cidr: str | None = None
    group: str | None = None
    """The id or name of a security group, or SELF."""


class SecurityGroup(Spec):
    kind = "security_group"

    name: str
    unique_name: bool = False
    """The dialect promises that no other group has this name."""
    description: str = ""
    network: str | None = None
    rules: tuple[Rule, ...] = ()
    """All that is allowed, outbound too: a driver adds no rule of its own."""
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        return [f"the group name {self.name}"] if self.unique_name else []

    def uses(self) -> Mapping[str, str]:
        groups = {rule.group: "rules" for rule in self.rules if rule.group and rule.group != SELF}
        return groups | ({self.network: "network"} if self.network else {})


class Size(Record):
    ram: int
    """MiB."""
    vcpus: int
    disk: int
    """GiB."""
    swap: int = 0
    """MiB."""


class Interface(Record):
    """A server's place on a virtual network. Empty, it is on the provider's default one."""

    network: str | None = None
    subnet: str | None = None
    port: str | None = None
    address: str | None = None


class Server(Spec):
    kind = "server"

    name: str
    image: str
    flavor: str
    size: Size | None = None
    """What the flavor means, for a driver that has no flavors of its own."""
    key_name: str | None = None
    """A key pair that the provider holds, for the image's login user."""
    authorized_keys: tuple[str, ...] = ()
    """More public keys for the image's login user."""
    management_key: str | None = None
    """The public key with which Stackyard signs in, as the user `stackyard` with sudo."""
    user_data: str = ""
    """As cloud-init reads it: a script, cloud-config or a MIME archive."""
    security_groups: tuple[str, ...] = ()
    """Ids or names. With none, the provider's `default` group applies."""
    interfaces: tuple[Interface, ...] = ()
    public: bool | None = None
    """Whether it gets a public address of its own. None leaves that to the provider."""
    zone: str | None = None
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        for interface in self.interfaces:
            if interface.port:
                yield f"the port {interface.port}"
            elif interface.address:
                yield f"the address {interface.address} on {interface.subnet or interface.network}"

    def uses(self) -> Mapping[str, str]:
        ends = (end for i in self.interfaces for end in (i.network, i.subnet, i.port) if end)
        groups = dict.fromkeys(self.security_groups, "security_groups")
        return groups | dict.fromkeys(ends, "interfaces")


class Volume(Spec):
    kind = "volume"
    holds_data = True

    name: str
    size: int | None = None
    """GiB. None takes the snapshot's size."""
    snapshot: str | None = None
    description: str = ""
    volume_type: str | None = None
    encrypted: bool = False
    zone: str | None = None
    tags: dict[str, str] = {}

    def irreversible(self, present: Mapping[str, Any]) -> Mapping[str, str]:
        if self.size and self.size < (present["size"] or 0):
            return {"size": f"A volume cannot shrink, and this one has {present['size']} GiB."}
        return {}


class Snapshot(Spec):
    kind = "snapshot"
    holds_data = True

    name: str
    volume: str


class Attachment(Spec):
    kind = "attachment"
    is_link = True

    volume: str
    server: str
    device: str | None = None

    def claims(self) -> Iterable[str]:
        yield f"the volume {self.volume}"
        if self.device:
            yield f"the device {self.device} of {self.server}"

    def uses(self) -> Mapping[str, str]:
        return {self.volume: "volume", self.server: "server"}


class PublicAddress(Spec):
    kind = "public_address"

    network: str | None = None
    """The external network to take it from. None is the provider's default."""
    address: str | None = None
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        return [f"the address {self.address}"] if self.address else []


class Association(Spec):
    """Points a public address at a server, or at one port."""

    kind = "association"
    is_link = True

    address: str
    """The id of the public address, or the address itself."""
    server: str | None = None
    port: str | None = None

    def claims(self) -> Iterable[str]:
        return [f"the use of the address {self.address}"]

    def uses(self) -> Mapping[str, str]:
        ends = {"address": self.address, "server": self.server, "port": self.port}
        return {end: name for name, end in ends.items() if end}


KINDS: Final[Mapping[str, type[Spec]]] = {
    spec.kind: spec
    for spec in (
        KeyPair,
        SecurityGroup,
        Server,
        Volume,
        Snapshot,
        Attachment,
        PublicAddress,
        Association,
    )
}
