from collections.abc import Iterable, Mapping
from typing import Any, Final

from nodes.drivers.kinds.base import Spec

AWS_VOLUME_TYPES: Final = ("gp2", "gp3", "io1", "io2", "sc1", "st1", "standard")


class Volume(Spec):
    kind = "volume"
    names = {"image": "image"}
    holds_data = True

    name: str
    size: int | None = None
    """GiB. None takes the snapshot's size."""
    snapshot: str | None = None
    image: str | None = None
    """It starts as a copy of this, so that a server can boot from it."""
    description: str = ""
    volume_type: str | None = None
    iops: int | None = None
    throughput: int | None = None
    encrypted: bool = False
    zone: str | None = None
    tags: dict[str, str] = {}

    def irreversible(self, present: Mapping[str, Any]) -> Mapping[str, str]:
        if self.size and self.size < (present["size"] or 0):
            return {"size": f"A volume cannot shrink, and this one has {present['size']} GiB."}
        return {}


class Snapshot(Spec):
    """It outlives its volume."""

    kind = "snapshot"
    holds_data = True

    name: str
    volume: str


class Attachment(Spec):
    kind = "attachment"
    refers = ("volume", "server")
    is_link = True

    volume: str
    server: str
    device: str | None = None

    def claims(self) -> Iterable[str]:
        yield f"the volume {self.volume}"
        if self.device:
            yield f"the device {self.device} of {self.server}"
