"""Security groups, and the rules that are things of their own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from nodes.drivers.aws import rules
from nodes.drivers.aws.api import Item
from nodes.drivers.aws.ec2 import GROUP
from nodes.drivers.aws.groups import PORTABLE, plain
from nodes.drivers.aws.handlers import BETWEEN_ENDS, AwsHandler, Tagged
from nodes.drivers.aws.rules import LINK, OWN, SOLE_LINK, Claims
from nodes.drivers.aws.tags import digest
from nodes.drivers.contract import DriverError, Marker, Objection, State, Thing
from nodes.drivers.kinds import GroupRule, SecurityGroup


class SecurityGroups(Tagged[SecurityGroup]):
    sort = GROUP
    honours = frozenset({"name", "description", "network", "rules", "tags"})
    updatable = frozenset({"name", "rules", "tags"})

    def faults(self, spec: SecurityGroup) -> Iterable[Objection]:
        found = (fault for rule in spec.rules for fault in rules.faults(rule, spec.rules))
        return [Objection("rules", fault) for fault in found]

    def start(self, spec: SecurityGroup, marker: Marker) -> str:
        # In a VPC no two groups have one name, and none starts like an id.
        name = spec.name if spec.unique_name else plain(f"{marker.attempt[:8]} {spec.name}")
        made = self.ec2(
            "create_security_group",
            GroupName=name,
            Description=plain(spec.description) or name,
            VpcId=spec.network or self.account.default_network,
            TagSpecifications=self.marked(spec, marker, {} if spec.network else {PORTABLE: "true"}),
        )
        return str(made["GroupId"])

    def finisher(self, spec: SecurityGroup) -> Callable[[Item], object]:
        return partial(self.change, spec=spec)

    def change(self, item: Item, spec: SecurityGroup) -> None:
        def edit(claims: Claims) -> Claims:
            links = {key: rule for key, rule in claims.items() if not key.startswith(OWN)}
            return links | rules.own_claims(spec.rules)

        self.groups.edit(item["GroupId"], edit, only=True)

    def add_details(self, items: Sequence[Item]) -> None:
        families = self.groups.families(items)
        for item in items:
            item["Family"] = families[item["GroupId"]]

    def actual(self, item: Item) -> Mapping[str, Any]:
        """A rule that any copy lacks is missing, and one that any has gained is there."""
        claims = [book.claims for book in item["Family"]]
        kept = [
            rule
            for key, rule in claims[-1].items()
            if key.startswith(OWN) and all(key in each for each in claims)
        ]
        added = [stray.as_rule() for book in item["Family"] for stray in book.strays]
        return {"rules": [rule.model_dump(mode="json") for rule in kept + added]}

    def remove(self, thing_id: str) -> None:
        self.groups.remove([*self.groups.copies_of([thing_id]), {"GroupId": thing_id}])


class GroupRules(AwsHandler[GroupRule]):
    """Its id is its group's and the key of its claim."""

    honours = frozenset({"group", "rule", "replaces_default_egress"})

    def faults(self, spec: GroupRule) -> Iterable[Objection]:
        return [Objection("rule", fault) for fault in rules.faults(spec.rule)]

    def create(self, spec: GroupRule, marker: Marker) -> Thing:
        group, key = self.groups.need(spec.group), _key(spec, marker)
        group_id = group["GroupId"]
        if (
            self.groups.spell(group, spec.rule)
            in self.groups.families([group])[group_id][-1].strays
        ):
            raise DriverError(f"The group {spec.group} has this rule already, from somebody else.")
        self.groups.edit(group_id, lambda claims: claims | {key: spec.rule})
        return Thing(f"{group_id}{BETWEEN_ENDS}{key}", State.PENDING)

    def find(self, spec: GroupRule, marker: Marker) -> Thing | None:
        group, key = self.groups.look_up(spec.group), _key(spec, marker)
        if group is None:
            return None
        has = [key in book.claims for book in self.groups.families([group])[group["GroupId"]]]
        state = State.READY if all(has) else State.PARTIAL
        return Thing(f"{group['GroupId']}{BETWEEN_ENDS}{key}", state) if any(has) else None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        ends = {rule_id: rule_id.partition(BETWEEN_ENDS)[::2] for rule_id in ids}
        groups = self.ec2.by_id(GROUP, (group_id for group_id, _ in ends.values()))
        families = self.groups.families(list(groups.values()))
        return {
            rule_id: Thing(rule_id, actual={"rule": family[-1].claims[key].model_dump()})
            for rule_id, (group_id, key) in ends.items()
            if (family := families.get(group_id)) and all(key in book.claims for book in family)
        }

    def delete(self, thing_id: str) -> None:
        group_id, _, key = thing_id.partition(BETWEEN_ENDS)
        if self.ec2.get(GROUP, group_id):
            self.groups.edit(group_id, lambda claims: {k: v for k, v in claims.items() if k != key})


def _key(spec: GroupRule, marker: Marker) -> str:
    sort = SOLE_LINK if spec.replaces_default_egress else LINK
    return sort + digest([marker.owner, spec.rule.model_dump()])
