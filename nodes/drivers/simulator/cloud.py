"""The simulated cloud: it keeps things, takes time, and refuses what a real one would."""

import hashlib
import secrets
import time
import zlib
from collections.abc import Sequence

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from nodes.drivers.contract import DriverError, State, Thing
from nodes.drivers.kinds import KINDS, Spec
from nodes.drivers.simulator.facts import facts_of
from nodes.drivers.simulator.models import SimulatedFaultCount, SimulatedThing
from nodes.drivers.simulator.settings import Fault, SimulatorSettings

PREFIX = "sim-"


class Cloud:
    def __init__(self, account: str, settings: SimulatorSettings) -> None:
        self._account = account
        self._settings = settings

    @property
    def things(self) -> QuerySet[SimulatedThing]:
        everything = SimulatedThing.objects.filter(account=self._account)
        return everything.exclude(deleting=True, busy_until__lte=time.time())

    def create(self, spec: Spec, marker: str, failure: str) -> Thing:
        thing_id = f"{PREFIX}{spec.kind.replace('_', '-')}-{secrets.token_hex(6)}"
        row = SimulatedThing(
            id=thing_id, account=self._account, kind=spec.kind, marker=marker, failure=failure
        )
        return self._store(row, spec)

    def update(self, thing_id: str, spec: Spec) -> Thing:
        row = self.things.filter(id=thing_id, deleting=False).first()
        if row is None:
            raise DriverError(f"There is no {spec.kind} {thing_id}.")
        for reason in spec.irreversible(row.spec).values():
            raise DriverError(reason)
        row.holds.all().delete()
        return self._store(row, spec)

    def delete(self, thing_id: str) -> None:
        row = self.things.filter(id=thing_id, deleting=False).first()
        if row is None:
            return
        for user in self.things.filter(holds__digest=self._digest(thing_id)):
            raise DriverError(f"{thing_id} is in use by {user}.")
        row.deleting, row.failure = True, ""
        if delay := self._delay(row):
            row.busy_until = time.time() + delay
            row.save()
        else:
            row.delete()

    def find(self, kind: str, marker: str) -> Thing | None:
        row = self.things.filter(kind=kind, marker=marker).first()
        return _as_thing(row) if row else None

    def read(self, kind: str, ids: Sequence[str]) -> dict[str, Thing]:
        return {row.id: _as_thing(row) for row in self.things.filter(kind=kind, id__in=ids)}

    def name_of(self, thing_id: str) -> str:
        row = self.things.filter(id=thing_id).first()
        return str(row.spec.get("name", "")) if row else ""

    def fault_for(self, call: str, kind: str, name: str) -> Fault | None:
        for fault in self._settings.faults:
            if fault.matches(call, kind, name) and (fault.times is None or self._count(fault)):
                return fault
        return None

    def _count(self, fault: Fault) -> bool:
        seen, _ = SimulatedFaultCount.objects.get_or_create(key=self._digest(repr(fault)))
        seen.count += 1
        seen.save()
        return seen.count <= (fault.times or 0)

    def _store(self, row: SimulatedThing, spec: Spec) -> Thing:
        SimulatedThing.objects.filter(
            account=self._account, deleting=True, busy_until__lte=time.time()
        ).delete()
        # Any other name is taken on trust, as one that was made elsewhere.
        used = {other for other in spec.uses() if other.startswith(PREFIX)}
        there = self.things.filter(id__in=used, deleting=False).values_list("id", flat=True)
        for absent in used.difference(there):
            raise DriverError(f"There is no {absent}.")
        row.spec = spec.model_dump(mode="json")
        row.facts = facts_of(row.id, spec, self._settings.region)
        row.busy_until = time.time() + self._delay(row)
        row.save()
        for other in used:
            row.holds.create(digest=self._digest(other), exclusive=False)
        for claim in spec.claims():
            try:
                with transaction.atomic():
                    row.holds.create(digest=self._digest(claim), exclusive=True)
            except IntegrityError:
                raise DriverError(f"Something else already has {claim}.") from None
        return _as_thing(row)

    def _delay(self, row: SimulatedThing) -> float:
        least = self._settings.least_delay
        share = zlib.crc32(ascii(row.spec.get("name", row.kind)).encode()) / 2**32
        return least + max(self._settings.most_delay - least, 0) * share

    def _digest(self, text: str) -> str:
        return hashlib.sha256(ascii((self._account, text)).encode()).hexdigest()


def _as_thing(row: SimulatedThing) -> Thing:
    state = State.FAILED if row.failure else State.READY
    if row.deleting or row.busy_until > time.time():
        state = State.PENDING
    actual = KINDS[row.kind].model_validate(row.spec).model_dump(mode="json")
    return Thing(row.id, state, row.facts, actual, row.failure)
