"""Keeps each resource's row, and the job's events, in step with the work."""

from types import TracebackType
from typing import Self

from project.documents.diagnostics import Refusal
from project.jobs.graph import as_failure
from project.jobs.models import Level
from project.jobs.run import Cancelled, Failure, Run
from stacks.engine.records import Records
from stacks.models import Resource, Stack


class ResourceFailure(Failure):
    """Its message already names the resource."""


def row_for(path: str, type_name: str, stack: Stack, records: Records) -> Resource:
    if path not in records.resources:
        records.resources[path] = Resource(
            stack_id=stack.id, path=path, type=type_name, status="PENDING"
        )
    return records.resources[path]


def report(
    run: Run, resource: Resource, status: str, reason: str = "", level: str = Level.INFO
) -> None:
    resource.status, resource.reason = status, reason and run.clean(reason)
    run.ledger.save(resource)
    run.event(resource.path, status, reason, level)


class Progress:
    """Wraps the work on one resource, and records how it fails."""

    def __init__(self, run: Run, resource: Resource, verb: str) -> None:
        self._run = run
        self.resource = resource
        self.verb = verb
        self.begun = False

    def begin(self, reason: str = "") -> None:
        """Called before anything slow. Work that ends at once reports only its end."""
        status = f"{self.verb}_IN_PROGRESS"
        if self.resource.status != status:
            report(self._run, self.resource, status, reason)
        self.begun = True

    def complete(self) -> None:
        report(self._run, self.resource, f"{self.verb}_COMPLETE")

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if not isinstance(error, Exception):
            return
        if not isinstance(error, Cancelled | Refusal):
            error = as_failure(error)
        level = Level.WARNING if isinstance(error, Cancelled) else Level.ERROR
        report(self._run, self.resource, f"{self.verb}_FAILED", str(error), level)
        if not isinstance(error, Cancelled | ResourceFailure):
            raise ResourceFailure(f"{self.resource.path}: {error}") from None
