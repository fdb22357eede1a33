"""How large a machine is, and whether that is enough for a flavor."""

import re
from typing import TYPE_CHECKING

from nodes.drivers.kinds import Size

if TYPE_CHECKING:
    from nodes.ssh.client import Session

COMMAND = "getconf _NPROCESSORS_ONLN; grep MemTotal /proc/meminfo; df -Pk / | tail -n 1"
ANSWER = re.compile(r"(\d{1,5})\nMemTotal: +(\d{1,12}) kB\n.*? +(\d{1,14}) ", re.ASCII)
SLACK = 1.15
"""The kernel and the file system keep some: a machine that is sold with 2 GiB shows less."""


def measure(session: "Session") -> dict[str, int]:
    """As the fields of a `Machine`. Empty where it is no Linux."""
    if not (found := ANSWER.search(session.run(COMMAND, 4096).stdout)):
        return {}
    vcpus, ram, disk = map(int, found.groups())
    return {"vcpus": vcpus, "ram": ram // 2**10, "disk": round(disk / 2**20)}


def fits(has: Size, wanted: Size) -> bool:
    roomy = has.ram * SLACK >= wanted.ram and has.disk * SLACK >= wanted.disk
    return roomy and has.vcpus >= wanted.vcpus


def in_words(size: Size) -> str:
    return f"{size.vcpus} vCPU, {size.ram / 1024:.3g} GiB RAM, {size.disk} GiB disk"
