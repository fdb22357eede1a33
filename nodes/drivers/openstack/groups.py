"""Security groups, and the rules that are things of their own.

One of a group's own rules may have to stand back for a GroupRule: because that replaces it, or is
the same, which Neutron refuses. The group then keeps it in a note, and gets it back afterwards.
"""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, Final

from nodes.drivers.contract import DriverError, Facts, Marker, Thing
from nodes.drivers.kinds import SELF, GroupRule, Rule, SecurityGroup
from nodes.drivers.links import FindsByMarker
from nodes.drivers.openstack import labels, rules
from nodes.drivers.openstack.api import Api, Collection, Row, given
from nodes.drivers.openstack.base import Base, Described
from nodes.drivers.openstack.ports import group_ids

RULES: Final = "security_group_rules"
_HELD: Final = "held:"


def _other_groups(api: Api, wanted: Sequence[Rule]) -> dict[str, str]:
    return group_ids(api, {rule.group for rule in wanted if rule.group and rule.group != SELF})


def _held(group: Row) -> list[Rule]:
    return [rules.from_text(v) for k, v in labels.notes_of(group).items() if k.startswith(_HELD)]


def _own_rules(group: Row) -> list[Rule]:
    present = [rules.as_asked(row) for row in group[RULES] if not rules.is_apart(row)]
    return list(dict.fromkeys(present + _held(group)))


def _is_accounted_for(rule: Rule, group: Row) -> bool:
    """The group has the rule, or one that it stands back for. Other groups are not told apart."""
    for row in group[RULES]:
        ids = {rule.group or "": row["remote_group_id"] or "none"}
        meant = rules.meaning(rules.fields(rule, group["id"], ids))
        if meant == rules.meaning(row) or (meant == rules.ALL_OUT and rules.replaces_egress(row)):
            return True
    return False


def _set_rules(api: Api, group: Row, wanted: Sequence[Rule], coming: Sequence[Row] = ()) -> None:
    """`coming` are GroupRules that are about to be made."""
    apart = [*filter(rules.is_apart, group[RULES]), *coming]
    taken = set(map(rules.meaning, apart))
    if any(map(rules.replaces_egress, apart)):
        taken.add(rules.ALL_OUT)
    ids, held, missing = _other_groups(api, wanted), [], {}
    for rule in wanted:
        fields = rules.fields(rule, group["id"], ids)
        if rules.meaning(fields) in taken:
            held.append(rule)
        else:
            taken.add(rules.meaning(fields))
            missing[rule] = fields | {"description": rules.OWN + rules.as_text(rule)}
    _hold(api, group, [*dict.fromkeys(_held(group) + held)])  # So a cut loses no rule.
    for row in group[RULES]:
        if not rules.is_apart(row) and not missing.pop(rules.as_asked(row), None):
            api.rules.delete(row["id"])
    if missing:
        api.rules.call("POST", body={RULES: list(map(given, missing.values()))})
    _hold(api, group, held)


def _hold(api: Api, group: Row, held: Sequence[Rule]) -> None:
    notes = {f"{_HELD}{number}": rules.as_text(rule) for number, rule in enumerate(held)}
    labels.label(api.groups, group, labels.tags_of(group), notes)


class SecurityGroups(Described[SecurityGroup]):
    updatable = frozenset({"name", "description", "rules", "tags"})
    honours = updatable | {"network"}

    @property
    def rows(self) -> Collection:
        return self.api.groups

    def fields(self, spec: SecurityGroup, row: Row | None) -> Row:
        return {"name": spec.name}

    def has_more(self, spec: SecurityGroup) -> bool:
        return True

    def notes(self, spec: SecurityGroup, row: Row) -> Mapping[str, str]:
        return labels.notes_of(row)

    def furnish(self, spec: SecurityGroup, row: Row) -> None:
        _set_rules(self.api, row, spec.rules)

    def update(self, thing_id: str, spec: SecurityGroup) -> Thing:
        self.furnish(spec, self.rows.get(thing_id))
        return super().update(thing_id, spec)

    def tell(self, row: Row) -> tuple[Facts, dict[str, Any]]:
        lost = [rule for rule in _held(row) if not _is_accounted_for(rule, row)]
        own = [rule.model_dump(mode="json") for rule in _own_rules(row) if rule not in lost]
        return Facts(), {"name": row["name"], "rules": own}


class GroupRules(Base[GroupRule], FindsByMarker):
    honours = frozenset(GroupRule.model_fields)
    _rearranging: Final = threading.Lock()
    """Rules of one group are made side by side, and each may move the group's own."""

    def create(self, spec: GroupRule, marker: Marker) -> Thing:
        group_id = group_ids(self.api, [spec.group])[spec.group]
        text = rules.REPLACES_EGRESS if spec.replaces_default_egress else ""
        fields = rules.fields(spec.rule, group_id, _other_groups(self.api, [spec.rule]))
        fields["description"] = labels.stamped(text, marker.attempt)
        group = self.api.groups.get(group_id)
        is_twin = rules.meaning(fields) in map(rules.meaning, group[RULES])
        if not (labels.is_stackyards(group) and (is_twin or spec.replaces_default_egress)):
            return _thing(self.api.rules.create(fields))
        with self._rearranging:
            try:
                self._rearrange(group_id, [fields])
                return _thing(self.api.rules.create(fields))
            except DriverError:
                self._rearrange(group_id)
                raise

    def find(self, spec: GroupRule, marker: Marker) -> Thing | None:
        row = labels.marked(self.api.rules, marker)
        return _thing(row) if row else None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {row["id"]: _thing(row) for row in self.api.rules.several(ids)}

    def delete(self, thing_id: str) -> None:
        if row := self.api.rules.find(thing_id):
            self.api.rules.delete(thing_id)
            groups = self.api.groups.several([row["security_group_id"]])
        else:  # An earlier delete may have got no further, and nothing tells its group any more.
            groups = self.api.groups.own()
        for group in filter(_held, groups):
            try:
                with self._rearranging:
                    self._rearrange(group["id"])
            except DriverError as error:
                if row or error.passing:  # Another group's trouble must not block this for good.
                    raise

    def _rearrange(self, group_id: str, coming: Sequence[Row] = ()) -> None:
        group = self.api.groups.get(group_id)
        _set_rules(self.api, group, _own_rules(group), coming)


def _thing(row: Row) -> Thing:
    return Thing(row["id"], actual={"replaces_default_egress": rules.replaces_egress(row)})
