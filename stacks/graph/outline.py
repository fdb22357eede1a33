"""What a template declares and how it hangs together, before any of it is made."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TypedDict
from uuid import UUID

from nodes.names import Names
from project.credentials import without_credentials
from project.documents.diagnostics import Refusal
from stacks.engine.exports import Exports
from stacks.engine.order import needs_of
from stacks.engine.plan import Plan
from stacks.engine.records import Records, Version
from stacks.engine.tooling import with_metadata_first
from stacks.inputs import catalogue_of, context_for
from stacks.language.program import load
from stacks.language.scope import Definition
from stacks.models import Revision
from stacks.resources import SCHEMAS


class Vertex(TypedDict):
    type: str
    needs: list[str]


def of_plan(plan: Plan, records: Records) -> dict[str, Vertex]:
    """By path, with what the plan takes away."""
    leaving = {
        path: Vertex(type=plan.changes[path].type, needs=last_needs(records.versions(path)))
        for path in sorted(plan.dropped)
    }
    return leaving | {path: each for level in plan.levels for path, each in _vertices(level)}


@lru_cache(maxsize=16)
def of_revision(stack_id: UUID, number: int) -> dict[str, Vertex]:
    """The main template's own resources. A page that follows a deploy asks twice a second."""
    revision = Revision.objects.get(stack_id=stack_id, number=number)
    stack = revision.stack
    importable = Exports(stack.network_id, stack.id).importable
    context = context_for(stack.provider, stack.name, stack.id, importable)
    if revision.dialect == "tosca":
        context = replace(context, catalogue=catalogue_of(Names.of(stack.provider), revision.picks))
    try:
        scope = load(revision.bundle.open(), SCHEMAS).start(revision.given, context)
    except Refusal:
        return {}  # Its provider has changed since. What was made still has its records.
    return dict(_vertices(with_metadata_first(scope.resources)))


def last_needs(versions: list[Version]) -> list[str]:
    return versions[-1]["needs"] if versions else []


def _vertices(level: Mapping[str, Definition]) -> Iterator[tuple[str, Vertex]]:
    needs = needs_of(level)
    for each in level.values():
        yield each.path, Vertex(type=without_credentials(each.type), needs=sorted(needs[each.path]))
