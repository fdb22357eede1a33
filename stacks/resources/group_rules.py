"""Firewall rules that are resources of their own, so that two groups can name each other."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import ClassVar, Literal

from nodes.drivers.kinds import SELF, GroupRule, Rule, SecurityGroup
from stacks.language.schema import Property, Schema
from stacks.language.values import LATER
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import SHOW, either, needed, text
from stacks.resources.rules import BadRule
from stacks.resources.security_groups import (
    AWS_INBOUND,
    AWS_OUTBOUND,
    NEUTRON_RULE,
    aws_rule,
    neutron_rule,
)


def _replacing(properties: Mapping[str, Property]) -> dict[str, Property]:
    return {
        name: replace(each, replaces=not (each.harmless or each.unsupported))
        for name, each in properties.items()
    }


def _rule_in(group: str, source: str, read: Callable[[], Rule]) -> Rule:
    try:
        rule = read()
    except BadRule as bad:
        raise Invalid(source, str(bad), unsupported=bad.unsupported) from None
    return rule.model_copy(update={"group": SELF}) if rule.group == group != LATER else rule


class AwsRule(Type):
    kind = GroupRule
    direction: ClassVar[Literal["ingress", "egress"]]
    sources = {"group": "GroupId", "rule": "IpProtocol", "replaces_default_egress": "GroupId"}

    def parts(self, it: Instance) -> Parts:
        # Templates give both at times, and EC2 then goes by the id.
        reference = it.properties.get("GroupId") or needed(it, "GroupId", "GroupName")
        own = it.around.find(reference, SecurityGroup)
        group = own.main.id if own else reference
        rule = _rule_in(
            group, "IpProtocol", lambda: aws_rule(it, LATER, self.direction, it.properties)
        )
        has_default = not (own and own.marked.get("SecurityGroupEgress"))
        replaces = self.direction == "egress" and has_default
        yield MAIN, GroupRule(group=group, rule=rule, replaces_default_egress=replaces)

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"Id": it.main.id}


class AwsIngress(AwsRule):
    direction = "ingress"
    schema = Schema(
        "Lets more into a security group.",
        _replacing(
            {"GroupId": text("The group."), "GroupName": text("The group, by name."), **AWS_INBOUND}
        ),
        {"Id": "Its id."},
    )


class AwsEgress(AwsRule):
    direction = "egress"
    schema = Schema(
        "Lets traffic out of a security group. One with no outbound rule of its own then stops "
        "letting everything out.",
        _replacing({"GroupId": text("The group.", required=True), **AWS_OUTBOUND}),
        {"Id": "Its id."},
    )


class NeutronRule(Type):
    kind = GroupRule
    schema = Schema(
        "Allows more in a security group.",
        _replacing(
            {
                "security_group": text("The group, by id or name.", required=True),
                **NEUTRON_RULE,
                "protocol": text("A name or a number.", default="tcp"),
                "remote_group": text("The other end, as a group."),
            }
        ),
        unsupported_attributes=SHOW,
    )
    sources = {"group": "security_group", "rule": "protocol"}

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        either(given, "remote_group", "remote_ip_prefix")
        group, other = given["security_group"], given.get("remote_group") or None
        cidr = given.get("remote_ip_prefix")
        rule = _rule_in(group, "protocol", lambda: neutron_rule(given, cidr, other))
        yield MAIN, GroupRule(group=group, rule=rule)
