"""The simulated cloud: it keeps things, takes time, and refuses what a real one would."""

import secrets
import time
from collections.abc import Collection, Iterable, Sequence

from django.db import IntegrityError, transaction

from nodes.drivers.contract import DriverError, Machine, Power, State, Thing
from nodes.drivers.kinds import Association, Attachment, Server, Spec, Volume
from nodes.drivers.listing import ListedVolume
from nodes.drivers.simulator.facts import facts_of
from nodes.drivers.simulator.models import SimulatedFaultCount, SimulatedHold, SimulatedThing
from nodes.drivers.simulator.placement import Placement
from nodes.drivers.simulator.settings import Fault, SimulatorSettings
from nodes.drivers.simulator.store import PREFIX, Store
from project.rows import upsert

IMAGE = "image"


class Cloud(Store):
    def __init__(self, account: str, settings: SimulatorSettings) -> None:
        super().__init__(account)
        self._settings = settings
        self.has_faults = bool(settings.faults)

    def create(self, spec: Spec, marker: str, failure: str) -> Thing:
        thing_id = f"{PREFIX}{spec.kind.replace('_', '-')}-{secrets.token_hex(6)}"
        row = SimulatedThing(
            id=thing_id, account=self.account, kind=spec.kind, marker=marker, failure=failure
        )
        placement = Placement(self, thing_id, self._settings.region)
        row.facts = placement.place(spec)
        self._store(row, spec, placement.uses)
        self._claim(row, placement.addresses.claims.difference(spec.claims()))
        return _as_thing(row)

    def update(self, thing_id: str, spec: Spec) -> Thing:
        row = self.staying(id=thing_id).first()
        if row is None:
            raise DriverError(f"There is no {spec.kind} {thing_id}.")
        for reason in spec.irreversible(row.spec).values():
            raise DriverError(reason)
        # What it was given when it was placed, it keeps.
        before = spec.model_validate(row.spec)
        held = (text for each in (before, spec) for text in (*each.uses(), *each.claims()))
        row.holds.filter(digest__in=map(self.digest, held)).delete()
        self._store(row, spec)
        return self._things([row])[thing_id]

    def delete(self, thing_id: str) -> None:
        row = self.staying(id=thing_id).first()
        if row is None:
            return
        for user in self.things.filter(holds__digest=self.digest(thing_id)):
            raise DriverError(f"{thing_id} is in use by {user}.")
        row.deleting, row.failure = True, ""
        if delay := self._delay(row):
            row.busy_until = time.time() + delay
            row.save(update_fields=["deleting", "failure", "busy_until"])
        else:
            row.delete()

    def find(self, kind: str, marker: str) -> Thing | None:
        rows = list(self.things.filter(kind=kind, marker=marker))
        return next(iter(self._things(rows).values()), None)

    def read(self, kind: str, ids: Sequence[str]) -> dict[str, Thing]:
        return self._things(list(self.things.filter(kind=kind, id__in=ids)))

    def power(self, server_id: str, action: Power) -> None:
        row = self._server(server_id)
        row.facts["running"], row.busy_until = action != "stop", time.time() + self._delay(row)
        row.save()

    def make_image(self, server_id: str, name: str, marker: str, failure: str) -> Thing:
        row = SimulatedThing(
            id=f"{PREFIX}{IMAGE}-{secrets.token_hex(6)}",
            account=self.account,
            kind=IMAGE,
            marker=marker,
            spec={"name": name},
            busy_until=time.time() + self._delay(self._server(server_id)),
            failure=failure,
        )
        row.save()
        return _as_thing(row)

    def machines(self) -> list[Machine]:
        rows = list(self.staying(kind=Server.kind))
        things = self._things(rows)
        return [
            Machine(
                row.id,
                row.spec["name"],
                things[row.id].facts,
                row.spec["image"] or "",
                row.spec["flavor"],
                row.marker,
            )
            for row in rows
        ]

    def volumes(self) -> list[ListedVolume]:
        attachments = self.things.filter(kind=Attachment.kind)
        links = {row.spec["volume"]: {row.id: row.spec["server"]} for row in attachments}
        return [
            ListedVolume(row.id, row.spec["name"], row.spec["size"], links.get(row.id, {}))
            for row in self.staying(kind=Volume.kind)
        ]

    def _server(self, server_id: str) -> SimulatedThing:
        for row in self.staying(id=server_id, kind=Server.kind):
            return row
        raise DriverError(f"There is no server {server_id}.")

    def name_of(self, thing_id: str) -> str:
        row = self.things.filter(id=thing_id).first()
        return str(row.spec.get("name", "")) if row else ""

    def fault_for(self, call: str, kind: str, name: str) -> Fault | None:
        for fault in self._settings.faults:
            if fault.matches(call, kind, name) and (fault.times is None or self._count(fault)):
                return fault
        return None

    def _count(self, fault: Fault) -> bool:
        seen, _ = SimulatedFaultCount.objects.get_or_create(key=self.digest(repr(fault)))
        seen.count += 1
        seen.save()
        return seen.count <= (fault.times or 0)

    def _things(self, rows: Collection[SimulatedThing]) -> dict[str, Thing]:
        things = {row.id: _as_thing(row) for row in rows}
        servers = {
            end: things[row.id]
            for row in rows
            if row.kind == Server.kind
            for end in (row.id, *(each["port"] for each in row.spec["interfaces"]))
            if end
        }
        for link in self.using(Association, *servers) if servers else ():
            server = servers.get(link.spec.port or "") or servers[link.spec.server or ""]
            server.facts["floating_address"] = link.facts["address"]
        return things

    def _store(self, row: SimulatedThing, spec: Spec, also_uses: Iterable[str] = ()) -> None:
        used = {*spec.uses(), *also_uses}
        own = {other for other in used if other.startswith(PREFIX)}
        there = self.staying(id__in=own).values_list("id", flat=True) if own else ()
        for absent in own.difference(there):
            raise DriverError(f"There is no {absent}.")
        row.spec = spec.model_dump(mode="json")
        row.facts |= facts_of(spec, self.account, self._settings.region)
        row.busy_until = time.time() + self._delay(row)
        upsert(SimulatedThing, [row])
        if used:
            holds = [
                SimulatedHold(holder=row, digest=self.digest(each), exclusive=False)
                for each in used
            ]
            upsert(SimulatedHold, holds)
        self._claim(row, spec.claims())

    def _claim(self, row: SimulatedThing, claims: Iterable[str]) -> None:
        for claim in claims:
            try:
                with transaction.atomic():
                    row.holds.create(digest=self.digest(claim), exclusive=True)
            except IntegrityError:
                raise DriverError(f"Something else already has {claim}.") from None

    def _delay(self, row: SimulatedThing) -> float:
        return self._settings.delay_of(row.spec.get("name", row.kind))


def let_go() -> None:
    """Frees what is still held by things whose removal has ended."""
    SimulatedThing.objects.filter(deleting=True, busy_until__lte=time.time()).delete()


def _as_thing(row: SimulatedThing) -> Thing:
    state = State.FAILED if row.failure else State.READY
    if row.deleting or row.busy_until > time.time():
        state = State.PENDING
    return Thing(row.id, state, row.facts, {} if row.kind == IMAGE else row.spec, row.failure)
