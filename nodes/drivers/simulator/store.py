"""One account's things, and what each holds: the things that it uses, and its claims."""

import hashlib
import time
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from django.db.models import QuerySet

from nodes.drivers.contract import DriverError, Facts
from nodes.drivers.kinds import Spec
from nodes.drivers.simulator.models import SimulatedHold, SimulatedThing

S = TypeVar("S", bound=Spec)

PREFIX = "sim-"
"""Starts the id of all that was made here. Any other is taken on trust, as made elsewhere."""


class Found(NamedTuple, Generic[S]):
    id: str
    spec: S
    facts: Facts


class Store:
    def __init__(self, account: str) -> None:
        self.account = account

    @property
    def things(self) -> QuerySet[SimulatedThing]:
        everything = SimulatedThing.objects.filter(account=self.account)
        return everything.exclude(deleting=True, busy_until__lte=time.time())

    def staying(self, **conditions: object) -> QuerySet[SimulatedThing]:
        """The things whose removal has not begun."""
        return SimulatedThing.objects.filter(account=self.account, deleting=False, **conditions)

    def get(self, kind: type[S], thing_id: str | None) -> Found[S] | None:
        """None for what was made elsewhere."""
        if not (thing_id and thing_id.startswith(PREFIX)):
            return None
        for row in self.staying(id=thing_id, kind=kind.kind):
            return Found(row.id, kind.model_validate(row.spec), row.facts)
        raise DriverError(f"There is no {kind.kind.replace('_', ' ')} {thing_id}.")

    def using(self, kind: type[S], *thing_ids: str) -> list[Found[S]]:
        digests = map(self.digest, thing_ids)
        rows = self.staying(kind=kind.kind, holds__digest__in=digests)
        return [Found(row.id, kind.model_validate(row.spec), row.facts) for row in rows]

    def unclaimed(self, claims: Iterable[str]) -> list[str]:
        by_digest = {self.digest(claim): claim for claim in claims}
        held = SimulatedHold.objects.filter(digest__in=by_digest)
        taken = set(held.values_list("digest", flat=True))
        return [claim for digest, claim in by_digest.items() if digest not in taken]

    def digest(self, text: str) -> str:
        return hashlib.sha256(ascii((self.account, text)).encode()).hexdigest()
