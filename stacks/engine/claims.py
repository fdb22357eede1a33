"""Where the old and the new cannot both exist, the old must go first. This checks that it can."""

from collections.abc import Iterable
from typing import NamedTuple

from nodes.models import Asset
from project.documents.diagnostics import Diagnostic, Severity
from stacks.engine.leftovers import Fate
from stacks.engine.plan import Plan
from stacks.engine.records import Records
from stacks.language.scope import Definition


class Claim(NamedTuple):
    what: str
    by: Definition
    asset: Asset | None
    """The asset that is to have it, if that exists already."""


def check_claims(claims: Iterable[Claim], records: Records, plan: Plan) -> None:
    seen: dict[str, Definition] = {}
    for what, definition, asset in claims:
        other = seen.setdefault(what, definition)
        problems = [] if other is definition or other.uncertain else [f"{other.path} wants it too"]
        holders = [holder for holder in records.claimants(what) if holder is not asset]
        for holder in () if problems else holders:
            problems += _in_the_way(holder, records, plan)
        if problems:
            message = f"{definition.path} needs {what}, but {problems[0]}."
            plan.diagnostics.append(Diagnostic(Severity.ERROR, definition.position, message))
        elif any(holder.was_ready for holder in holders) and definition.path in plan.changes:
            plan.changes[definition.path].notes += (f"The old one goes first, as it has {what}.",)


def _in_the_way(holder: Asset, records: Records, plan: Plan) -> list[str]:
    fate = plan.fates.get(str(holder.id))
    if fate is None:
        return [f"{holder.label} stands in the way and is to stay. Choose another"]
    if fate is Fate.RETAIN:
        return [f"the old {holder.label} stands in the way and is to be retained. Choose another"]
    return [each for user in records.users_of(holder) for each in _in_the_way(user, records, plan)]
