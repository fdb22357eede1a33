"""Security groups."""

from collections.abc import Iterable, Mapping, Sequence

from nodes.drivers.containers import rules
from nodes.drivers.containers.handler import RecordHandler
from nodes.drivers.containers.records import DEFAULT, GroupRecord, ServerRecord, Snapshot
from nodes.drivers.contract import DriverError, Marker, Objection, Thing
from nodes.drivers.kinds import SELF, Rule, SecurityGroup

MOST_RULES = 500


def group_id(reference: str, owner: str, snapshot: Snapshot) -> str:
    """For an id or a name. Of several groups with one name, the owner's own is meant."""
    groups = snapshot.of(GroupRecord)
    if reference in groups or reference == DEFAULT:
        return reference
    named = [group for group in groups.values() if group.spec.name == reference]
    match [group for group in named if group.owner == owner] or named:
        case [group]:
            return group.id
        case []:
            raise DriverError(f'There is no security group "{reference}".')
    raise DriverError(f'Several security groups are named "{reference}". Give the id of one.')


def network_objections(field: str, names: Iterable[str | None]) -> Iterable[Objection]:
    for name in names:
        if name not in (None, DEFAULT):
            yield Objection(field, f'This provider has only the network "{DEFAULT}", not "{name}".')


def _resolved(spec: SecurityGroup, own_id: str, owner: str, snapshot: Snapshot) -> tuple[Rule, ...]:
    named = {rule.group for rule in spec.rules if rule.group} - {SELF, spec.name}
    ids: dict[str | None, str] = {name: group_id(name, owner, snapshot) for name in named}
    ids |= {SELF: own_id, spec.name: own_id}
    return tuple(
        rule.model_copy(update={"group": ids[rule.group]}) if rule.group else rule
        for rule in spec.rules
    )


def _refuse_taken_name(spec: SecurityGroup, own_id: str, snapshot: Snapshot) -> None:
    others = (one.spec.name for one in snapshot.of(GroupRecord).values() if one.id != own_id)
    if spec.unique_name and spec.name in (DEFAULT, *others):
        raise DriverError(f'There is already a security group "{spec.name}".')


def _thing(record: GroupRecord) -> Thing:
    return Thing(record.id, actual=record.spec.model_dump(mode="json"))


class Groups(RecordHandler[SecurityGroup]):
    record_class = GroupRecord
    honours = frozenset({"name", "unique_name", "description", "network", "rules", "tags"})
    updatable = frozenset({"name", "description", "rules", "tags"})

    def objections(self, spec: SecurityGroup) -> Iterable[Objection]:
        yield from network_objections("network", [spec.network])
        if len(spec.rules) > MOST_RULES:
            yield Objection("rules", f"A group can have {MOST_RULES} rules at most.")
        for rule in spec.rules:
            yield from (Objection("rules", fault) for fault in rules.faults(rule))

    def create(self, spec: SecurityGroup, marker: Marker) -> Thing:
        self.check(spec)
        own_id = self.id_for(marker)
        with self.engine.lock():
            snapshot = self.records.load()
            _refuse_taken_name(spec, own_id, snapshot)
            resolved = _resolved(spec, own_id, marker.owner, snapshot)
            record = GroupRecord(
                id=own_id, account=self.account, owner=marker.owner, spec=spec, rules=resolved
            )
            self.records.save(record)
        return _thing(record)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        groups = self.records.load().of(GroupRecord)
        return {one: _thing(groups[one]) for one in ids if one in groups}

    def update(self, thing_id: str, spec: SecurityGroup) -> Thing:
        self.check(spec)
        fence = self.sidecars.fence()
        with self.engine.lock():
            snapshot = self.records.load()
            old = snapshot.get(GroupRecord, thing_id)
            _refuse_taken_name(spec, thing_id, snapshot)
            record = old.changed(spec=spec, rules=_resolved(spec, thing_id, old.owner, snapshot))
            self.records.save(record)
            self.sidecars.enforce(fence)
        return _thing(record)

    def delete(self, thing_id: str) -> None:
        with self.engine.lock():
            servers = self.records.load().of(ServerRecord).values()
            if users := sorted(one.spec.name for one in servers if thing_id in one.groups):
                raise DriverError(f"The security group is still used by {', '.join(users)}.")
            self.records.remove(thing_id)
