"""Where a wait finds its signals."""

import uuid
from collections.abc import Iterator, Mapping

from nodes.models import BootLog
from nodes.reach import kept
from stacks.engine.records import Version
from stacks.language.values import Value, revealed
from stacks.models import Signal, SignalHandle
from stacks.resources.base import Instance, Work
from stacks.signals.collecting import Collector
from stacks.signals.inbox import direct_handle


class AtHandle:
    def __init__(self, work: Work, handle_id: str, drawn: Mapping[str, Value]) -> None:
        self._id = uuid.UUID(handle_id)
        self._collector = Collector(work, handle_id, revealed(drawn["token"]))
        self.is_collected = drawn["listener"] == kept.URL

    @property
    def path(self) -> str:
        return SignalHandle.objects.filter(id=self._id).values_list("path", flat=True).first() or ""

    async def signals(self) -> list[Signal]:
        if self.is_collected:
            await self._collector.collect()
        return list(Signal.objects.filter(handle=self._id))

    def why_none_came(self) -> str:
        return self._collector.why_none_came() if self.is_collected else ""


class ForResource:
    """What `cfn-signal --resource` sent. Each server sends to its own handle, which is there before
    the server is, so a signal may come before the resource's turn."""

    def __init__(self, work: Work, it: Instance, also: AtHandle | None = None) -> None:
        assert it.definition
        self.path = work.path
        self._work = work
        self._it = it
        self._name = it.definition.name
        self._siblings = it.definition.scope.resources
        self._also = [also] if also else []
        self._handles: dict[str, AtHandle] = {}

    @property
    def is_collected(self) -> bool:
        handles = (*self._also, *self._handles.values())
        return self._it.around.signal_url == kept.URL or any(x.is_collected for x in handles)

    async def signals(self) -> list[Signal]:
        self._handles = {
            each["id"]: self._handles.get(each["id"])
            or AtHandle(self._work, each["id"], each["drawn"])
            for each in self._senders()
        }
        rounds = [self._work.run.loop.spawn(each.signals()) for each in self._handles.values()]
        rows = [row for each in self._also for row in await each.signals()]
        rows += Signal.objects.filter(handle=direct_handle(self._it.id))
        for each in rounds:
            rows += [row for row in await each if row.body.get("resource") == self._name]
        return sorted(rows, key=lambda row: row.id)

    def why_none_came(self) -> str:
        if not (self._handles or self._also):
            return " No server's user data calls cfn-signal."
        servers = {a.id: a for key in self._handles for a in self._work.records.assets_of(key)}
        failed = BootLog.objects.filter(node_id__in=servers, status=BootLog.Status.FAILED)[:1]
        causes = [each.why_none_came() for each in (*self._also, *self._handles.values())]
        return "".join(dict.fromkeys(causes)) + "".join(
            f" The user data of {servers[log.node_id].label} failed:\n{log.last_lines}"
            for log in failed
        )

    def _senders(self) -> Iterator[Version]:
        """The current servers of its template. For a server, only those that name it."""
        for sibling in self._siblings.values():
            for version in self._work.records.versions(sibling.path)[-1:]:
                view = version["drawn"].get("view")
                if view and (not self._it.type.kind or self._name in view["metadata"]):
                    yield version
