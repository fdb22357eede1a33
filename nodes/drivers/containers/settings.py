"""A provider's settings. They concern this machine, so they are for a site administrator."""

from ipaddress import IPv4Address, IPv4Network
from typing import Literal, TypeAlias

from pydantic import Field, field_validator

from nodes.drivers.contract import Settings

EngineName: TypeAlias = Literal["private", "system"]
SYSTEM_SOCKETS = ("/var/run/docker.sock", "/run/podman/podman.sock")
PRIVATE_RANGES = tuple(map(IPv4Network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")))


class ContainerSettings(Settings):
    engine: EngineName = Field(
        default="private",
        description="Stackyard's own Podman service, or the engine that runs on this machine.",
    )
    socket: str = Field(
        default=SYSTEM_SOCKETS[0],
        pattern=r"^/[^\x00]{1,106}$",
        description="The path at which the system's engine listens.",
    )
    subnet: IPv4Network = Field(
        default=IPv4Network("10.213.0.0/22"),
        description="The nodes' addresses: a private range that this machine does not use.",
    )
    offline: bool = Field(
        default=False,
        description="Cut nodes off from the internet, the resolver and the package mirror.",
    )

    @field_validator("subnet")
    @classmethod
    def _is_private_and_roomy(cls, subnet: IPv4Network) -> IPv4Network:
        if not (16 <= subnet.prefixlen <= 29 and any(map(subnet.subnet_of, PRIVATE_RANGES))):
            raise ValueError("Use a private range between /16 and /29, such as 10.213.0.0/22.")
        return subnet

    def place(self) -> dict[str, object]:
        socket = self.socket if self.engine == "system" else None
        return {"engine": self.engine, "socket": socket, "subnet": self.subnet}

    @property
    def gateway(self) -> IPv4Address:
        """This machine's address among the nodes."""
        return self.subnet[1]
