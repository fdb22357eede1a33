"""Starts a task on a node, follows it, and stops it.

The run is detached from SSH and has an id, which is stored before the start. Starting that id again
does nothing on the node, so any worker may simply repeat the whole of `perform`.
"""

import re
import shlex
import time
import uuid
from base64 import b64decode
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Final, TypedDict

from nodes.assets.lifecycle import Lifecycle
from nodes.models import Asset
from nodes.reach.doors import NoWayIn, WrongHostKey
from nodes.reach.visits import run_as_root
from nodes.software import tools
from nodes.software.task import Outcome, Task
from project.jobs.models import Level
from project.jobs.run import Failure

RUNS: Final = "/var/lib/stackyard/runs"
CHUNK_BYTES: Final = 64 * 1024
MOST_SHOWN_BYTES: Final = 512 * 1024
"""Of each stream, in the job's events."""
MOST_KEPT_BYTES: Final = 64 * 1024
"""Of the end of each stream, and of each output."""
PATIENCE_SECONDS: Final = 600
"""How long a node may go without answering, as while it boots."""


class Ticket(TypedDict):
    """All that a later turn needs to take a run up again. Its owner stores it."""

    id: str
    shown: list[int]
    """How many bytes of stdout and of stderr have become events."""


class RunLost(Failure):
    """It is known to be over, with no result."""


def new_ticket() -> Ticket:
    return Ticket(id=uuid.uuid4().hex, shown=[0, 0])


class Follower:
    def __init__(
        self,
        lifecycle: Lifecycle,
        server: Asset,
        about: str,
        ticket: Ticket,
        save: Callable[[], None],
    ) -> None:
        """`save` stores the ticket with the job's next commit."""
        self._lifecycle = lifecycle
        self._run = lifecycle.run
        self._server = server
        self._about = about
        self._ticket = ticket
        self._save = save

    async def perform(self, task: Task, patience: float = PATIENCE_SECONDS) -> Outcome:
        start, began = "\n".join(_start(task, self._ticket)), time.monotonic()
        await self._run.committed()
        while True:
            look = shlex.join(["follow", str(CHUNK_BYTES), *map(str, self._ticket["shown"])])
            gather = shlex.join(["results", str(MOST_KEPT_BYTES), *task.outputs])
            state, sizes, *lines = await self._ask(f"{start}\n{look}\n{gather}", patience)
            start, ended = "", state != "running"
            if not task.awaited:
                return Outcome(0, "", "", {})
            is_behind = [
                self.show(stream, b64decode(lines[stream]), ended, int(sizes.split()[stream]))
                for stream in (0, 1)
            ]
            if any(is_behind):
                continue
            if state == "lost":
                raise RunLost("The run was cut short on the node, as by a restart or a full disk.")
            if ended:
                return _outcome(task, int(state), lines[2:])
            await self._run.sleep(min((time.monotonic() - began) / 20, 1))

    async def _ask(self, calls: str, patience: float) -> list[str]:
        """Once a node has worn out the job's patience, each run that waited behind gets one try."""
        since, told = time.monotonic(), False
        silent = f"silent {self._server.id}"
        while True:
            try:
                answer = await run_as_root(
                    self._lifecycle, self._server, _script(self._ticket, calls), self._run.call
                )
                if self._run.job.result.get(silent):
                    self._run.remember(**{silent: False})
                return answer.split("\n")[:-1]
            except WrongHostKey as error:
                raise Failure(f"{self._server.label}: {error}") from None
            except NoWayIn as error:
                waited = time.monotonic() - since
                if waited > patience or self._run.job.result.get(silent):
                    self._run.remember(**{silent: True})
                    words = f"{self._server.label} gave no answer over SSH for {patience:g} s."
                    raise Failure(f"{words} {error}") from None
                if waited > 5 and not told:
                    self._run.event(self._about, "", f"Waiting for {self._server.label}. {error}")
                    told = True
                await self._run.sleep(min(0.2 + waited / 4, 4))

    def show(self, stream: int, chunk: bytes, ended: bool, size: int) -> bool:
        """Makes events of the next chunk of a stream of that size. Says whether more is waiting."""
        shown, is_full = self._ticket["shown"], len(chunk) == CHUNK_BYTES
        if shown[stream] >= MOST_SHOWN_BYTES or not chunk:
            return False
        whole = whole_lines(chunk, ended)
        for text in _pieces(self._run.mask(whole.decode(errors="replace"))):
            self._run.event(self._about, "", text, Level.OUTPUT)
        shown[stream] += len(whole)
        if shown[stream] >= MOST_SHOWN_BYTES or (is_full and not whole):
            shown[stream] = 2**50
            file = f"{_folder(self._ticket)}/{('stdout', 'stderr')[stream]}"
            self._run.event(self._about, "", f"The rest is too long to show. The node has {file}.")
        self._save()
        return is_full


def whole_lines(chunk: bytes, ended: bool) -> bytes:
    """Half a secret would not be masked."""
    return chunk if ended and len(chunk) < CHUNK_BYTES else chunk[: chunk.rfind(b"\n") + 1]


async def stop(lifecycle: Lifecycle, server: Asset, ticket: Ticket) -> None:
    """Works in a job that is cancelled. Raises NoWayIn."""
    await run_as_root(lifecycle, server, _script(ticket, "stop"), lifecycle.run.wind_up)


def _folder(ticket: Ticket) -> str:
    return f"{RUNS}/{ticket['id']}"


@cache
def guest_script(module: str, name: str) -> str:
    """From the folder `guest` beside a module's file."""
    return (Path(module).with_name("guest") / name).read_text()


def with_installer(script: str) -> str:
    """Lets a shell script call `install_package`."""
    return guest_script(__file__, "install.sh") + script


def _script(ticket: Ticket, calls: str) -> str:
    return f"run={_folder(ticket)}\n{guest_script(__file__, 'control.sh')}\n{calls}\n"


def _start(task: Task, ticket: Ticket) -> Iterator[str]:
    yield "if prepare; then"
    launcher = with_installer(guest_script(__file__, "run.sh"))
    files = tools.files(task, _folder(ticket)) | {"run.sh": launcher}
    for name, text in files.items():
        if "\0" in text:
            raise Failure("A script or an input cannot hold a NUL character.")
        yield f"printf %s {shlex.quote(text)} >{name} || exit"  # A builtin, so `ps` shows nothing.
    yield "launch\nelif [ ! -L claimed ]; then exit 1\nfi"


def _pieces(text: str) -> Iterator[str]:
    """Each fits in an event, and ends with a line where it can."""
    pieces = re.findall(r"(?s).{1,7000}(?:\n|\Z)|.{7000}", text)
    return (piece.strip("\n") for piece in pieces if piece.strip())


def _outcome(task: Task, exit_code: int, lines: list[str]) -> Outcome:
    written = {
        name: b64decode(line)
        for name, line in zip(task.outputs, lines[2:], strict=True)
        if line != "-"
    }
    for name in (name for name, data in written.items() if len(data) > MOST_KEPT_BYTES):
        raise RunLost(f'The output "{name}" is larger than {MOST_KEPT_BYTES:,} bytes.')
    stdout, stderr = (_end_of(b64decode(line)) for line in lines[:2])
    outputs = {name: data.decode(errors="replace") for name, data in written.items()}
    return Outcome(exit_code, stdout, stderr, outputs)


def _end_of(tail: bytes) -> str:
    """Without a first line that was cut, in which half a secret would not be recognized."""
    is_cut = len(tail) == MOST_KEPT_BYTES
    return (tail.partition(b"\n")[2] if is_cut else tail).decode(errors="replace")
