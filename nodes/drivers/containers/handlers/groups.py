"""Security groups, and the rules that are things of their own."""

from collections.abc import Iterable, Sequence
from typing import Any

from nodes.drivers.containers.handlers.base import RecordHandler
from nodes.drivers.containers.network import rules
from nodes.drivers.containers.records import DEFAULT, GroupRecord, GroupRuleRecord
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError, Facts, Marker, Objection
from nodes.drivers.kinds import SELF, GroupRule, Rule, SecurityGroup

MOST_RULES = 500
TOO_MANY = f"A group can have {MOST_RULES} rules at most."


def group_id(reference: str, owner: str, records: Records) -> str:
    """For an id or a name. Of several groups with one name, the owner's own is meant."""
    if reference == DEFAULT or records.find(GroupRecord, reference):
        return reference
    named = [group for group in records.all(GroupRecord) if group.name == reference]
    match [group for group in named if group.owner == owner] or named:
        case [group]:
            return group.id
        case []:
            raise DriverError(f'There is no security group "{reference}".')
    raise DriverError(f'Several security groups are named "{reference}". Give the id of one.')


def group_ids(references: Sequence[str], owner: str, records: Records) -> tuple[str, ...]:
    return tuple(group_id(reference, owner, records) for reference in references)


def _resolved(rule: Rule, own_id: str, own_name: str, owner: str, records: Records) -> Rule:
    if not rule.group:
        return rule
    group = own_id if rule.group in (SELF, own_name) else group_id(rule.group, owner, records)
    return rule.model_copy(update={"group": group})


class Groups(RecordHandler[SecurityGroup, GroupRecord]):
    record_class = GroupRecord
    rewires = True
    updatable = frozenset({"name", "description", "rules", "tags"})
    honours = updatable | {"unique_name", "network"}

    def objections(self, spec: SecurityGroup) -> Iterable[Objection]:
        if len(spec.rules) > MOST_RULES:
            yield Objection("rules", TOO_MANY)
        for rule in spec.rules:
            yield from (Objection("rules", fault) for fault in rules.faults(rule))

    def details(self, spec: SecurityGroup, marker: Marker, records: Records) -> dict[str, Any]:
        return self._details(spec, self.id_for(marker), marker.owner, records)

    def revised(self, old: GroupRecord, spec: SecurityGroup, records: Records) -> dict[str, Any]:
        return self._details(spec, old.id, old.owner, records)

    def _details(
        self, spec: SecurityGroup, own_id: str, owner: str, records: Records
    ) -> dict[str, Any]:
        if spec.unique_name and spec.name == DEFAULT:
            raise DriverError(f'There is already a security group "{DEFAULT}".')
        return {"rules": tuple(_resolved(r, own_id, spec.name, owner, records) for r in spec.rules)}

    def facts(self, record: GroupRecord, records: Records) -> Facts:
        return Facts(network=record.spec.network or DEFAULT)


class GroupRules(RecordHandler[GroupRule, GroupRuleRecord]):
    record_class = GroupRuleRecord
    rewires = True
    honours = frozenset(GroupRule.model_fields)

    def objections(self, spec: GroupRule) -> Iterable[Objection]:
        return (Objection("rule", fault) for fault in rules.faults(spec.rule))

    def claims(self, spec: GroupRule) -> Iterable[str]:
        return ()  # One name may mean another group to each owner, and a twin does no harm.

    def details(self, spec: GroupRule, marker: Marker, records: Records) -> dict[str, Any]:
        group = group_id(spec.group, marker.owner, records)
        if len(rules.Rulebook(records).of([group], marker.owner)) >= MOST_RULES:
            raise DriverError(TOO_MANY)
        return {"group": group, "rule": _resolved(spec.rule, group, group, marker.owner, records)}
