"""What a batch does to each of its nodes, and what it has to do that with."""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, Final, Literal, TypeAlias

from django.utils.module_loading import import_string
from pydantic import BaseModel, ConfigDict

from nodes.assets.lifecycle import Lifecycle
from nodes.batches.output import Output
from nodes.models import Asset, Node
from nodes.reach.doors import Door, NoWayIn
from project.jobs.run import Cancelled, Failure, Run
from project.networks.models import Role

Stream: TypeAlias = Literal["stdout", "stderr"]
STREAMS: Final[tuple[Stream, Stream]] = ("stdout", "stderr")

ERRANDS: Final = {
    "command": "nodes.batches.commands.Command",
    "script": "nodes.batches.commands.Script",
    "upload": "nodes.batches.files.Upload",
    "download": "nodes.batches.files.Download",
    "authorize": "nodes.batches.keys.Authorize",
    "revoke": "nodes.batches.keys.Revoke",
    "facts": "nodes.batches.facts.GatherFacts",
    "provision": "nodes.provisioning.errands.Provision",
    "start": "nodes.control.errands.Start",
    "stop": "nodes.control.errands.Stop",
    "reboot": "nodes.control.errands.Reboot",
    "image": "nodes.control.errands.MakeImage",
    "destroy": "nodes.control.errands.Destroy",
}


class Skipped(Exception):
    """The errand does not apply to this node, for this reason. That is no success."""


@dataclass
class Stop:
    """One node of a batch."""

    run: Run
    node: Node
    asset: Asset
    lifecycle: Lifecycle
    door: Door
    state: dict[str, Any]
    """The errand's own notes, which are stored encrypted and outlive a turn."""
    save: Callable[[], None]
    """Stores `state` with the job's next commit."""
    write: Callable[[Stream, str], None]
    """Adds whole lines to the node's live output. They are masked, and capped in size."""
    outputs: dict[Stream, Output]
    """For bytes as they come. `save` stores them."""
    settings: dict[str, Any]
    """The node's, merged."""
    is_at_the_door: bool = False
    """It is waiting to be let in over SSH."""
    dialled: list[socket.socket] = field(default_factory=list)
    is_over: bool = False
    """Tells the errand's threads of a cancel or a time-out."""

    def __post_init__(self) -> None:
        dial = self.door.dial

        def noting() -> socket.socket:
            self.dialled.append(connection := dial())
            return connection

        self.door.dial = noting

    def give_up(self) -> None:
        """Also frees a thread that a silent node holds at its door."""
        self.is_over = True
        for connection in self.dialled if self.is_at_the_door else ():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Errand(BaseModel):
    """Its fields are the job's payload. A new turn of the job calls `do` again on each node that
    has no result yet, so it must go by `state`."""

    model_config = ConfigDict(extra="forbid")

    kind: ClassVar[str]
    needs_ssh: ClassVar[bool] = True
    """Then a node that is stopped or simulated is skipped."""
    role: ClassVar[Role] = Role.OPERATOR
    usual_timeout: ClassVar[float] = 3600

    @property
    def title(self) -> str:
        """Such as "Reboot". The batch adds its nodes. It must hold no secret."""
        return self.kind.capitalize()

    @property
    def detail(self) -> str:
        """What it runs, for operators to read. It is masked first."""
        return ""

    def check(self, node: Node) -> None:
        """Raises Refused, before any job exists, for a node that it must not be tried on."""

    async def do(self, stop: Stop) -> int | None:
        """Gives an exit status, if it has one: any but 0 fails the node, as Failure does."""
        raise NotImplementedError

    async def interrupt(self, stop: Stop) -> None:
        """After a cancel or a time-out: ends whatever `state` says is under way on the node."""

    async def end_its_work(self, stop: Stop) -> str:
        """Interrupts, and gives a warning if that did not work."""
        try:
            await self.interrupt(stop)
        except (NoWayIn, Failure, Cancelled) as error:
            return f"It may still be running on the node. {error}"
        return ""


def errand_class(kind: str) -> type[Errand]:
    found: type[Errand] = import_string(ERRANDS[kind])
    return found
