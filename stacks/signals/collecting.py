"""Fetches, over SSH, the signals that nodes keep because they cannot reach the listener."""

import uuid

from nodes.drivers.kinds import Server
from nodes.models import Asset
from nodes.reach import kept, user_data
from nodes.reach.doors import NoWayIn, WrongHostKey
from nodes.reach.visits import run_on
from project.errors import Refused
from project.jobs.models import Level
from project.jobs.run import Failure
from stacks.resources.base import Work
from stacks.signals import inbox

AT_ONCE = 8
"""A node that does not answer holds a thread for seconds, and the deploy needs those too."""
TAKEN = "signal_lines"
"""In a server's memo: for each handle, how many lines of its file on the node are dealt with."""


class Collector:
    def __init__(self, work: Work, handle_id: str, token: str) -> None:
        self._work = work
        self._run = work.run
        self._handle_id = handle_id
        self._token = token
        self._faults: dict[str, str] = {}

    async def collect(self) -> None:
        """One round of the nodes. What it finds is stored when it ends."""
        servers = self._holders()
        for start in range(0, len(servers), AT_ONCE):
            batch = servers[start : start + AT_ONCE]
            for visit in [self._run.loop.spawn(self._visit(each)) for each in batch]:
                await visit

    def why_none_came(self) -> str:
        """Sentences to append to a message, or nothing."""
        if not self._holders():
            return " No server's user data holds the handle."
        return "".join(f" {label}: {fault}" for label, fault in sorted(self._faults.items())[:3])

    def _holders(self) -> list[Asset]:
        """A server's own handle is its alone. Any other may be in metadata that the tools read."""
        own = self._work.records.assets_of(self._handle_id)
        return [
            asset
            for asset in own or self._work.assets.values()
            if isinstance(asset.spec, Server) and asset.state == Asset.State.READY
            if asset.spec.preparation or user_data.holds(asset.spec.user_data, self._token)
        ]

    def _taken(self, server: Asset) -> int:
        return int(server.memo.get(TAKEN, {}).get(self._handle_id, 0))

    async def _visit(self, server: Asset) -> None:
        taken = self._taken(server)
        command = kept.read_command(inbox.digest(self._token), taken)
        try:
            lines = kept.whole_lines(await run_on(self._work.lifecycle, server, command))
        except WrongHostKey as error:
            raise Failure(f"The signals of {server.label} cannot be collected. {error}") from None
        except NoWayIn as error:
            self._faults[server.label] = str(error)
            return
        self._faults.pop(server.label, None)
        # Meanwhile, another wait at this handle may have taken them, or the server may have gone.
        if lines and self._taken(server) == taken and str(server.id) in self._work.assets:
            self._store(server, lines)
            await self._run.committed()

    def _store(self, server: Asset, lines: list[str]) -> None:
        """The signals and the count of lines share a commit, so each signal is taken once."""
        bodies, refusal = [], None
        for line in filter(str.strip, lines):
            try:
                bodies.append(inbox.parse(line.encode()))
            except Refused as error:
                refusal = error
        if refusal and not server.memo.get("sent_nonsense"):
            server.memo["sent_nonsense"] = True
            self._run.event(server.label, "", f"A signal was dropped. {refusal}", Level.WARNING)
        server.memo.setdefault(TAKEN, {})[self._handle_id] = self._taken(server) + len(lines)
        self._run.ledger.save(server)
        self._run.ledger.then(lambda: inbox.keep(uuid.UUID(self._handle_id), bodies))
