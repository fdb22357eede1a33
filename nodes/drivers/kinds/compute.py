from collections.abc import Iterable
from typing import Literal

from nodes.drivers.kinds.base import Record, Spec


class KeyPair(Spec):
    kind = "key_pair"

    name: str
    public_key: str

    def claims(self) -> Iterable[str]:
        return [f"the key name {self.name}"]


class Size(Record):
    ram: int
    """MiB."""
    vcpus: int
    disk: int
    """GiB."""
    swap: int = 0
    """MiB."""


class Flavor(Spec):
    kind = "flavor"

    name: str
    size: Size
    ephemeral: int = 0
    """GiB."""
    public: bool = True
    properties: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        return [f"the flavor name {self.name}"]


class ServerGroup(Spec):
    kind = "server_group"

    name: str
    policy: Literal["affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity"]


class Interface(Record):
    """A server's place on a virtual network. Empty, it is on the provider's default one."""

    names = {"network": "network", "subnet": "subnet"}
    refers = ("network", "subnet", "port")

    network: str | None = None
    subnet: str | None = None
    port: str | None = None
    address: str | None = None


class Disk(Record):
    """A disk that a server starts with: a `volume` that exists, or else one that is made for it."""

    names = {"image": "image"}
    refers = ("volume",)

    boot: bool = False
    device: str | None = None
    """On AWS, the image's own root device means the boot disk, whatever `boot` says."""
    volume: str | None = None
    image: str | None = None
    snapshot: str | None = None
    size: int | None = None
    """GiB."""
    volume_type: str | None = None
    iops: int | None = None
    encrypted: bool = False
    goes_with_server: bool = True
    """No dialect asks this for a `volume` that exists."""


class Server(Spec):
    kind = "server"
    names = {"image": "image", "flavor": "flavor", "key_name": "key"}
    refers = ("security_groups", "interfaces", "disks", "server_group", "instance_profile")
    hints = frozenset({"size", "management_key", "expects_public", "preparation"})

    name: str
    image: str | None
    """None where it starts from one of its `disks`."""
    flavor: str
    size: Size | None = None
    """What the flavor means, for a driver that has no such flavor of its own."""
    key_name: str | None = None
    """A key pair that the provider holds, for the image's login user."""
    authorized_keys: tuple[str, ...] = ()
    """More public keys for the image's login user."""
    management_key: str | None = None
    """The public key with which Stackyard signs in, as the user `stackyard` with sudo."""
    user_data: str = ""
    """As cloud-init reads it: a script, cloud-config or a MIME archive."""
    preparation: str = ""
    """A shell script that runs as root before the user data, and may run again at any start. It
    holds a secret. A server keeps the one that it was made with."""
    security_groups: tuple[str, ...] = ()
    """Ids or names. With none, the provider's `default` group applies. A port has its own."""
    interfaces: tuple[Interface, ...] = ()
    public: bool | None = None
    """Whether it gets a public address of its own. None leaves that to its subnet, and on the
    default network means "if the provider usually gives one", as a default VPC does."""
    expects_public: bool = False
    """Its dialect takes the default network to be one that gives public addresses."""
    disks: tuple[Disk, ...] = ()
    server_group: str | None = None
    instance_profile: str | None = None
    metadata_options: dict[str, str] = {}
    """For a metadata service such as EC2's, under the names that EC2 gives them."""
    monitoring: bool = False
    zone: str | None = None
    tags: dict[str, str] = {}

    @property
    def boot_image(self) -> str:
        """Its boot disk's image, or else its own. Nothing if it has neither."""
        images = (disk.image for disk in self.disks if disk.boot and disk.image)
        return next(images, self.image or "")

    @property
    def takes_data_with_it(self) -> bool:
        """A further disk is a volume, though no resource stands for it."""
        return any(disk.goes_with_server and not disk.boot for disk in self.disks)

    def claims(self) -> Iterable[str]:
        for interface in self.interfaces:
            if interface.port:
                yield f"the port {interface.port}"
            elif interface.address:
                yield f"the address {interface.address} on {interface.subnet or interface.network}"
        yield from (f"the volume {disk.volume}" for disk in self.disks if disk.volume)
