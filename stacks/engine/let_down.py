"""Finds the handles whose signals will not come, because their sender failed or was skipped.

Waiting for those would keep a stack that has already failed in progress for up to twelve hours.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from stacks.engine.order import reachable
from stacks.language.scope import Definition
from stacks.resources import TYPES
from stacks.resources.machines import Machine
from stacks.resources.metadata import as_written, words_in
from stacks.resources.waits import Handle, WaitCondition


class Level:
    """The resources of one template, by path."""

    def __init__(
        self, definitions: Mapping[str, Definition], needs: Mapping[str, Iterable[str]]
    ) -> None:
        self._definitions = definitions
        self._needs = needs

    def handles_let_down_by(self, failed: str) -> set[str]:
        """A wait condition with a CreationPolicy is its own handle."""
        if not (self._handles or self._waits):
            return set()
        doomed = reachable({failed}, self._dependents) - self._waits
        servers = (self._definitions[path] for path in doomed & self._of_type(Machine))
        named = {word for server in servers for word in words_in(as_written(server))}
        waits = {path for path in self._waits if self._definitions[path].name in named}
        return waits | {handle for handle in self._handles if self._senders(handle) & doomed}

    def _senders(self, handle: str) -> set[str]:
        """What is given the handle: directly, or through the configs and values that hold it."""
        passing_on = {path: self._dependents.get(path, ()) for path in (handle, *self._carriers)}
        return reachable({handle}, passing_on) - {handle}

    @cached_property
    def _carriers(self) -> set[str]:
        types = ((path, TYPES.get(each.type)) for path, each in self._definitions.items())
        return {path for path, kind in types if kind and not (kind.kind or kind.finishes)}

    @cached_property
    def _handles(self) -> set[str]:
        return self._of_type(Handle)

    @cached_property
    def _waits(self) -> set[str]:
        return self._of_type(WaitCondition)

    @cached_property
    def _dependents(self) -> Mapping[str, list[str]]:
        dependents = defaultdict(list)
        for path, needs in self._needs.items():
            for need in needs:
                dependents[need].append(path)
        return dependents

    def _of_type(self, kind: type) -> set[str]:
        return {
            p for p, each in self._definitions.items() if isinstance(TYPES.get(each.type), kind)
        }
