from collections.abc import Iterable, Mapping
from typing import Final, Literal

from nodes.drivers.kinds.base import Record, Spec

SELF: Final = "self"
"""In a rule's `group`: the group that holds the rule."""


class Rule(Record):
    """Traffic to allow. With neither `cidr` nor `group`, the other end may be anywhere."""

    direction: Literal["ingress", "egress"] = "ingress"
    ip_version: Literal[4, 6] = 4
    protocol: str | None = None
    """"tcp", "udp", "icmp" or a protocol number. None is every protocol."""
    from_port: int | None = None
    to_port: int | None = None
    """For ICMP, the two ports are the type and the code. None is all."""
    cidr: str | None = None
    group: str | None = None
    """The id or name of a security group, or SELF."""

    def uses(self) -> Mapping[str, str]:
        return {self.group: "group"} if self.group and self.group != SELF else {}


class SecurityGroup(Spec):
    kind = "security_group"
    names = {"network": "network"}
    refers = ("rules", "network")
    hints = frozenset({"unique_name"})

    name: str
    unique_name: bool = False
    """The dialect promises that no other group has this name."""
    description: str = ""
    network: str | None = None
    """None for a group that serves on any network."""
    rules: tuple[Rule, ...] = ()
    """All that is allowed, outbound too, but for each `GroupRule`. A driver adds none."""
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        where = f" in {self.network}" if self.network else ""
        return [f"the group name {self.name}{where}"] if self.unique_name else []


class GroupRule(Spec):
    """A rule that is a thing of its own. Its group's `read` and `update` leave it alone."""

    kind = "group_rule"
    refers = ("group", "rule")
    is_link = True

    group: str
    """An id or a name."""
    rule: Rule
    replaces_default_egress: bool = False
    """While it exists, its group's own rule that lets everything out does not apply."""

    def claims(self) -> Iterable[str]:
        terms = " ".join(str(term) for _, term in self.rule if term is not None)
        return [f"the rule {terms} in {self.group}"]
