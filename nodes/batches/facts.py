"""Asks a node what it is."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, ClassVar, Final

from nodes.batches.errand import Errand, Stop
from nodes.batches.models import Facts
from nodes.batches.sessions import guest_call, run_script
from nodes.models import Node

MOST_LISTED: Final = 100


def read(answer: str) -> dict[str, Any]:
    """The node may say anything."""
    said = defaultdict(list)
    for line in answer.replace("\0", "").splitlines():
        what, _, value = line[:500].partition(" ")
        said[what].append(value.strip())
    last = defaultdict(str, {what: values[-1] for what, values in said.items()})
    disks = (words for line in said["disk"] if len(words := line.split(maxsplit=5)) == 6)
    return {what: last[what] for what in ("os", "kernel", "architecture", "hostname")} | {
        "cpus": _number(last["cpus"]),
        "memory_bytes": 1024 * _number(last["memory"]),
        "disks": [
            {
                "device": device,
                "mount": mount,
                "bytes": 1024 * _number(size),
                "free_bytes": 1024 * _number(free),
            }
            for device, size, _, free, _, mount in disks
        ][:MOST_LISTED],
        "addresses": list(filter(None, said["address"]))[:MOST_LISTED],
    }


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    yield f"{facts['os']}, kernel {facts['kernel']}, {facts['architecture']}"
    yield f"CPUs: {facts['cpus']}. Memory: {facts['memory_bytes'] / 2**30:.1f} GiB."
    for disk in facts["disks"]:
        yield f"Disk {disk['mount']}: {disk['bytes'] / 2**30:.1f} GiB"
    yield f"Addresses: {', '.join(facts['addresses']) or 'none'}"


class GatherFacts(Errand):
    kind: ClassVar[str] = "facts"
    usual_timeout: ClassVar[float] = 60

    @property
    def title(self) -> str:
        return "Gather facts"

    async def do(self, stop: Stop) -> None:
        answer = await run_script(stop, guest_call("facts.sh", "facts"), stop.run.read)
        facts = Facts(node_id=stop.node.id, values=read(stop.run.mask(answer)))
        still_there = Node.objects.filter(id=stop.node.id)
        stop.run.ledger.then(lambda: facts.save() if still_there.exists() else None)
        stop.write("stdout", "\n".join(_lines(facts.values)))
