"""Security groups."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Final, Literal

from nodes.drivers.kinds import SELF, Rule, SecurityGroup
from stacks.language.schema import Schema
from stacks.language.values import LATER
from stacks.resources.base import MAIN, Answer, Instance, Parts, Type
from stacks.resources.declare import SHOW, flag, id_of, integer, only, records, text, unsupported
from stacks.resources.rules import (
    ICMP,
    LAST_PORT,
    BadRule,
    distinct,
    protocol_of,
    read_rules,
    rule,
)
from stacks.resources.tags import AWS_TAGS, aws_tags

_REMARK: Final = text(harmless="A rule's description stays in the template.")
_AWS_GROUPS: Final = (
    "SourceSecurityGroupId",
    "SourceSecurityGroupName",
    "DestinationSecurityGroupId",
)
_AWS_RULE: Final = {
    "IpProtocol": text("tcp, udp, icmp, icmpv6, a number, or -1 for all.", required=True),
    "FromPort": integer("The first port, or the ICMP type."),
    "ToPort": integer("The last port, or the ICMP code."),
    "CidrIp": text("The other end, as an IPv4 range."),
    "CidrIpv6": text("The other end, as an IPv6 range."),
    # Heat spells the other end of an outbound rule with these too.
    "SourceSecurityGroupId": text("The other end, as a group."),
    "SourceSecurityGroupName": text("The other end, as a group's name."),
    "SourceSecurityGroupOwnerId": text(unsupported="Another account's groups are out of reach."),
    "Description": _REMARK,
}
_NO_PREFIX_LISTS: Final = "There are no prefix lists. Give address ranges."
AWS_INBOUND: Final = _AWS_RULE | unsupported(_NO_PREFIX_LISTS, SourcePrefixListId="string")
AWS_OUTBOUND: Final = {
    **_AWS_RULE,
    "DestinationSecurityGroupId": text("The other end, as a group."),
    **unsupported(_NO_PREFIX_LISTS, DestinationPrefixListId="string"),
}
NEUTRON_RULE: Final = {
    "direction": text(default="ingress", choices=("ingress", "egress")),
    "ethertype": text(default="IPv4", choices=("IPv4", "IPv6")),
    "protocol": text("A name or a number. Without one, every protocol."),
    "port_range_min": integer("The first port, or the ICMP type.", minimum=0, maximum=LAST_PORT),
    "port_range_max": integer("The last port, or the ICMP code.", minimum=0, maximum=LAST_PORT),
    "remote_ip_prefix": text("An address range. Without one, anywhere."),
    "description": _REMARK,
}


def group_ids(it: Instance, references: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(id_of(it, each, SecurityGroup) for each in references))


def _other_group(it: Instance, reference: str, own_name: str) -> str:
    is_own = reference == own_name != LATER
    return SELF if is_own else id_of(it, reference, SecurityGroup)


class AwsSecurityGroup(Type):
    kind = SecurityGroup
    schema = Schema(
        "A firewall for instances. A reference gives its id if it has a VpcId, else its name.",
        {
            "GroupDescription": text("What it is for.", required=True, replaces=True),
            "GroupName": text("A name that no other group has.", replaces=True),
            "VpcId": text("Its virtual network.", replaces=True, names="network"),
            "SecurityGroupIngress": records("What may come in.", AWS_INBOUND),
            "SecurityGroupEgress": records(
                "What may go out. With no rule, all IPv4 traffic may.", AWS_OUTBOUND
            ),
            "Tags": AWS_TAGS,
        },
        {
            "GroupId": "Its id.",
            "Id": "The same as a reference.",
            "GroupName": "Its name.",
            "GroupDescription": "Its description.",
            "VpcId": "Its virtual network, or `default`.",
        },
        frozenset({"SecurityGroupIngress", "SecurityGroupEgress", "Tags"}),
    )
    sources = {
        "name": "GroupName",
        "unique_name": "GroupName",
        "description": "GroupDescription",
        "network": "VpcId",
        "rules": "SecurityGroupIngress",
        "tags": "Tags",
    }

    def parts(self, it: Instance) -> Parts:
        name = it.properties.get("GroupName") or it.name
        inbound = read_rules(it, "SecurityGroupIngress", partial(aws_rule, it, name, "ingress"))
        outbound = read_rules(it, "SecurityGroupEgress", partial(aws_rule, it, name, "egress"))
        group = SecurityGroup(
            name=name,
            unique_name=True,
            description=it.properties["GroupDescription"],
            network=it.properties.get("VpcId") or None,
            rules=distinct(inbound + (outbound or [Rule(direction="egress")])),
            tags=aws_tags(it),
        )
        yield MAIN, group

    def answer(self, it: Instance) -> Answer:
        group_id, spec, facts = it.main
        reference = group_id if spec.get("network") else spec.get("name", group_id)
        return reference, {
            "GroupId": group_id,
            "Id": reference,
            "GroupName": spec.get("name"),
            "GroupDescription": spec.get("description"),
            "VpcId": spec.get("network") or facts.get("network", "default"),
        }


def aws_rule(
    it: Instance, own_name: str, direction: Literal["ingress", "egress"], given: Mapping[str, Any]
) -> Rule:
    ranges = [given[key] for key in ("CidrIp", "CidrIpv6") if given.get(key)]
    groups = [given[key] for key in _AWS_GROUPS if given.get(key)]
    if len(ranges) + len(groups[:1]) != 1:
        raise BadRule("Name the other end once: by CidrIp, by CidrIpv6 or by a security group.")
    protocol = protocol_of(given["IpProtocol"])
    ports = given.get("FromPort"), given.get("ToPort")
    if protocol in ("tcp", "udp") and None in ports:
        raise BadRule(f"{protocol} needs FromPort and ToPort.")
    if protocol not in ("tcp", "udp", *ICMP, LATER):
        ports = None, None  # EC2 opens all of any other protocol, whatever ports are given.
    return rule(
        direction,
        6 if given.get("CidrIpv6") else 4,
        protocol,
        ports,
        ranges[0] if ranges else None,
        _other_group(it, groups[0], own_name) if groups else None,
    )


class NeutronSecurityGroup(Type):
    kind = SecurityGroup
    schema = Schema(
        "A firewall for servers. A reference gives its id.",
        {
            "name": text("Its name, which need not be unique."),
            "description": text("What it is for."),
            "rules": records(
                "What is allowed. With no outbound rule, everything may go out.",
                {
                    **NEUTRON_RULE,
                    "remote_mode": text(
                        "Which property names the other end.",
                        default="remote_ip_prefix",
                        choices=("remote_ip_prefix", "remote_group_id"),
                    ),
                    "remote_group_id": text("A group. Without one, this group."),
                },
            ),
            "stateful": flag("Answers to allowed traffic pass. Only true is supported."),
        },
        unsupported_attributes=SHOW,
    )
    sources = {"name": "name", "description": "description", "rules": "rules"}

    def check(self, it: Instance) -> None:
        only(it, "stateful", True, "Every security group is stateful.")

    def parts(self, it: Instance) -> Parts:
        name = it.properties.get("name") or it.name
        rules = read_rules(it, "rules", partial(_inline_rule, it, name))
        if not any(each.direction == "egress" for each in rules):
            rules += [Rule(direction="egress"), Rule(direction="egress", ip_version=6)]
        description = it.properties.get("description", "")
        yield MAIN, SecurityGroup(name=name, description=description, rules=distinct(rules))


def _inline_rule(it: Instance, own_name: str, given: Mapping[str, Any]) -> Rule:
    cidr, group = given.get("remote_ip_prefix"), given.get("remote_group_id")
    if given["remote_mode"] == "remote_group_id":
        cidr, group = None, _other_group(it, group, own_name) if group else SELF
    elif group and not cidr:
        raise BadRule(
            "Heat would ignore remote_group_id here, and let in everyone. "
            "Add `remote_mode: remote_group_id`, or remove remote_group_id.",
            unsupported=True,
        )
    else:
        group = None
    return neutron_rule(given, cidr, group)


def neutron_rule(given: Mapping[str, Any], cidr: str | None, group: str | None) -> Rule:
    protocol = protocol_of(given.get("protocol"))
    return rule(
        given["direction"],
        6 if given["ethertype"] == "IPv6" else 4,
        None if protocol == "0" else protocol,
        (given.get("port_range_min"), given.get("port_range_max")),
        cidr,
        group,
    )
