"""A security group's rules, as EC2 has them.

EC2 has one spelling for what a template can say in several, and holds each rule once. So a rule's
tags say who wants it, and in which words. Each such tag is a claim, and a rule goes with its last.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from ipaddress import ip_network
from typing import NamedTuple, Self, TypeAlias

from nodes.drivers.aws.api import Item
from nodes.drivers.aws.ec2 import RULE, Ec2
from nodes.drivers.aws.errors import unless, unless_absent
from nodes.drivers.aws.tags import PREFIX, UNFINISHED, digest, specified, tags_of
from nodes.drivers.kinds import Rule

Claims: TypeAlias = dict[str, Rule]
"""By a key that starts with one of the next three."""
OWN, LINK, SOLE_LINK = "own-", "link-", "sole-"
"""The group's, a `GroupRule`'s, and that of one which replaces the rule that lets all out."""
CLAIM = f"{PREFIX}rule:"
PROTOCOLS = {"6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6", "sctp": "132"}
ALL = -1


def _protocol(name: str | None) -> str:
    return PROTOCOLS.get(name, name) if name else str(ALL)


class Permission(NamedTuple):
    """A rule in EC2's one spelling."""

    direction: str
    protocol: str
    from_port: int
    to_port: int
    other_end: str

    @classmethod
    def of(cls, rule: Rule, group_id: str | None = None) -> Self:
        protocol = _protocol(rule.protocol)
        first, last = rule.from_port, rule.to_port
        if protocol in ("tcp", "udp"):
            ports = first or 0, 65535 if last is None else last
        elif protocol in ("icmp", "icmpv6"):
            protocol = "icmpv6" if rule.ip_version == 6 else protocol
            ports = ALL if first is None else first, ALL if last is None else last
        else:
            ports = ALL, ALL
        anywhere = "::/0" if rule.ip_version == 6 else "0.0.0.0/0"
        other_end = group_id or str(ip_network(rule.cidr or anywhere, strict=False))
        return cls(rule.direction, protocol, *ports, other_end)

    @classmethod
    def described(cls, item: Item) -> Self:
        ranges = item.get("CidrIpv4") or item.get("CidrIpv6") or item.get("PrefixListId")
        return cls(
            "egress" if item["IsEgress"] else "ingress",
            _protocol(item["IpProtocol"]),
            item.get("FromPort", ALL),
            item.get("ToPort", ALL),
            ranges or item["ReferencedGroupInfo"]["GroupId"],
        )

    def as_rule(self) -> Rule:
        return Rule.model_validate(
            {
                "direction": self.direction,
                "ip_version": 6 if ":" in self.other_end else 4,
                "protocol": None if self.protocol == str(ALL) else self.protocol,
                "from_port": None if self.from_port == ALL else self.from_port,
                "to_port": None if self.to_port == ALL else self.to_port,
                "cidr" if "/" in self.other_end else "group": self.other_end,
            }
        )

    def as_request(self) -> Item:
        request = {"IpProtocol": self.protocol, "FromPort": self.from_port, "ToPort": self.to_port}
        if ":" in self.other_end:
            return request | {"Ipv6Ranges": [{"CidrIpv6": self.other_end}]}
        if "/" in self.other_end:
            return request | {"IpRanges": [{"CidrIp": self.other_end}]}
        return request | {"UserIdGroupPairs": [{"GroupId": self.other_end}]}


ALL_OUT = Permission.of(Rule(direction="egress"))


def faults(rule: Rule, beside: Iterable[Rule] = ()) -> Iterator[str]:
    if rule.group and rule.ip_version == 6 and rule.protocol not in ("icmp", "icmpv6", "58"):
        twin = rule.model_copy(update={"ip_version": 4})
        if {twin, Rule(direction=rule.direction, group=rule.group)}.isdisjoint(beside):
            yield "AWS would apply an IPv6 rule that names a group to IPv4 too. Make it IPv4."
    if _protocol(rule.protocol).isdigit() and (rule.from_port, rule.to_port) != (None, None):
        yield f"AWS would open every port of the protocol {rule.protocol}, not only those given."


def own_claims(rules: Iterable[Rule]) -> Claims:
    return {OWN + digest(rule.model_dump()): rule for rule in rules}


def _claim_tags(claims: Claims, permission: Permission) -> dict[str, str]:
    # With the permission in its key, a claim lapses when somebody edits the rule in place.
    return {
        f"{CLAIM}{key}:{digest(permission)}": rule.model_dump_json(exclude_defaults=True)
        for key, rule in claims.items()
    }


def _claims_on(item: Item, permission: Permission) -> Claims:
    return {
        key.split(":")[2]: Rule.model_validate_json(value)
        for key, value in tags_of(item).items()
        if key.startswith(CLAIM) and key.endswith(f":{digest(permission)}")
    }


class Rulebook:
    """One group's rules, as they were when it was read."""

    def __init__(self, ec2: Ec2, group: Item, rules: Iterable[Item]) -> None:
        self._ec2, self.group = ec2, group
        self._items = {Permission.described(item): item for item in rules}
        self._claims = {each: _claims_on(item, each) for each, item in self._items.items()}
        # While the rule that lets all out is replaced, the claims on it wait in the group's tags.
        self._waiting = _claims_on(group, ALL_OUT)

    @classmethod
    def read(cls, ec2: Ec2, groups: Iterable[Item]) -> list[Self]:
        by_id, rules = {group["GroupId"]: group for group in groups}, defaultdict(list)
        for item in ec2.among(RULE, "group-id", by_id):
            rules[item["GroupId"]].append(item)
        return [cls(ec2, group, rules[group_id]) for group_id, group in by_id.items()]

    @property
    def claims(self) -> Claims:
        held = [self._waiting, *self._claims.values()]
        return {key: rule for claims in held for key, rule in claims.items()}

    @property
    def strays(self) -> list[Permission]:
        """The rules that Stackyard did not make."""
        return [permission for permission, claims in self._claims.items() if not claims]

    def write(self, claims: Claims, spell: Callable[[Rule], Permission], *, only: bool) -> None:
        """Makes these the claims. With `only`, the strays go too."""
        known = {key: each for each, held in self._claims.items() for key in held}
        wanted: dict[Permission, Claims] = defaultdict(dict)
        waiting: Claims = {}
        replaced = any(key.startswith(SOLE_LINK) for key in claims)
        for key, rule in claims.items():
            permission = known.get(key) or spell(rule)
            waits = replaced and permission == ALL_OUT and key.startswith(OWN)
            (waiting if waits else wanted[permission])[key] = rule
        # In this order, no claim is lost wherever the work is cut.
        self._retag(self.group["GroupId"], ALL_OUT, self._waiting, self._waiting | waiting)
        for permission, held in wanted.items():
            self._allow(permission, held)
        for permission in self._items.keys() - wanted.keys():
            if only or self._claims[permission]:
                self._revoke(permission)
        if UNFINISHED in tags_of(self.group) and ALL_OUT not in {*wanted, *self._items}:
            self._revoke_unseen()
        self._retag(self.group["GroupId"], ALL_OUT, self._waiting | waiting, waiting)

    def _allow(self, permission: Permission, claims: Claims) -> None:
        if item := self._items.get(permission):
            self._retag(item[RULE.id], permission, self._claims[permission], claims)
            return
        self._ec2(
            f"authorize_security_group_{permission.direction}",
            GroupId=self.group["GroupId"],
            IpPermissions=[permission.as_request()],
            TagSpecifications=specified(RULE.type, _claim_tags(claims, permission)),
        )

    def _revoke(self, permission: Permission) -> None:
        with unless_absent():
            self._ec2(
                f"revoke_security_group_{permission.direction}",
                GroupId=self.group["GroupId"],
                SecurityGroupRuleIds=[self._items[permission][RULE.id]],
            )

    def _revoke_unseen(self) -> None:
        """A new group lets everything out, even while no listing shows that rule."""
        with unless("InvalidPermission.NotFound"):
            self._ec2(
                "revoke_security_group_egress",
                GroupId=self.group["GroupId"],
                IpPermissions=[ALL_OUT.as_request()],
            )

    def _retag(self, thing_id: str, permission: Permission, old: Claims, new: Claims) -> None:
        self._ec2.retag(thing_id, _claim_tags(old, permission), _claim_tags(new, permission))
