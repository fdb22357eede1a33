"""What a parameter's value must satisfy. No message here holds the value."""

import ipaddress
import json
import re
import zoneinfo
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Final, NamedTuple

from stacks.language.patterns import PatternClock, compile_java_pattern, compile_pattern
from stacks.language.scalars import to_number
from stacks.language.values import Value, shown


class Constraint(NamedTuple):
    holds: Callable[[Value], bool]
    demand: str
    """Ends the sentence "The value …"."""
    description: str = ""
    """The template's own words."""


def _bounds(low: Value, high: Value) -> tuple[Callable[[float], bool], str]:
    if low is None and high is None:
        raise ValueError("The constraint needs a minimum or a maximum.")
    try:
        low, high = (None if bound is None else to_number(bound) for bound in (low, high))
    except ValueError:
        raise ValueError("A minimum or maximum must be a number.") from None
    if low is None:
        return (lambda number: number <= high), f"at most {high}"
    if high is None:
        return (lambda number: number >= low), f"at least {low}"
    return (lambda number: low <= number <= high), f"from {low} to {high}"


def in_range(low: Value, high: Value) -> Constraint:
    within, words = _bounds(low, high)
    return Constraint(lambda value: within(to_number(value)), f"must be {words}")


def of_length(low: Value, high: Value) -> Constraint:
    within, words = _bounds(low, high)
    if any(bound is not None and to_number(bound) % 1 for bound in (low, high)):
        raise ValueError("A length must be a whole number.")
    return Constraint(
        lambda value: isinstance(value, str | list | dict) and within(len(value)),
        f"must have a length {words}"
        if words.startswith("from")
        else f"must have a length of {words}",
    )


def modulo(step: Value, offset: Value) -> Constraint:
    try:
        step, offset = to_number(step), to_number(offset)
    except ValueError:
        raise ValueError("A modulo constraint needs the numbers step and offset.") from None
    if step % 1 or offset % 1 or abs(offset) >= abs(step) or step * offset < 0:
        raise ValueError("Step and offset must be whole and of one sign, the offset the smaller.")
    demand = f"must be a multiple of {step}" + (f" plus {offset}" if offset else "")
    return Constraint(lambda value: value % step == offset, demand)


def one_of(choices: Sequence[Value], convert: Callable[[Value], Value]) -> Constraint:
    listed = ", ".join(map(shown, choices[:20])) + (", …" if len(choices) > 20 else "")
    try:
        allowed = {each for each in map(convert, choices) if not isinstance(each, dict | list)}
    except ValueError:
        raise ValueError("An allowed value does not fit the type of the parameter.") from None
    return Constraint(lambda value: convert(value) in allowed, f"must be one of {listed}")


def matching(pattern: Value, clock: PatternClock, *, java: bool) -> Constraint:
    """Heat takes the first match and asks whether it reached the end, so "a|ab" refuses "ab".
    AWS matches as Java does."""
    if not isinstance(pattern, str):
        raise ValueError("The pattern must be text.")
    with clock.running():
        compiled = compile_java_pattern(pattern) if java else compile_pattern(pattern)

    def holds(value: str) -> bool:
        with clock.running() as timeout:
            found = (compiled.fullmatch if java else compiled.match)(value, timeout=timeout)
        return found is not None and found.end() == len(value)

    return Constraint(holds, f"must match the pattern {pattern}")


def for_each_item(constraint: Constraint) -> Constraint:
    return Constraint(
        lambda items: all(map(constraint.holds, items)), f"{constraint.demand}, in each item"
    )


def _parsed_by(parse: Callable[[str], object], what: str, *, empty: bool = False) -> Constraint:
    def holds(value: Value) -> bool:
        try:
            return (empty and not value) or (isinstance(value, str) and parse(value) is not False)
        except (ValueError, LookupError, OSError, RecursionError, OverflowError):
            return False

    return Constraint(holds, f"must be {what}")


def _is_cidr(text: str) -> bool:
    return "/" in text and bool(ipaddress.ip_network(text, strict=False))


def _is_dns_name(text: str) -> bool:
    labels = text.removesuffix(".").split(".")
    valid = all(re.fullmatch(r"(?!-)[A-Za-z0-9-]{1,63}(?<!-)", label) for label in labels)
    return valid and len(text) <= 255 and not (len(labels) > 1 and labels[-1].isdigit())


def _is_cron(text: str) -> bool:
    fields = text.split()
    if len(fields) not in (5, 6, 7):
        return bool(re.fullmatch("@(yearly|annually|monthly|weekly|daily|midnight|hourly)", text))
    return all(
        re.fullmatch(_CRON_FIELD, field, re.IGNORECASE)
        and all(low <= int(number) <= high for number in re.findall(r"(?<![/#\d])\d+", field))
        for field, (low, high) in zip(fields, _CRON_RANGES, strict=False)
    )


def _is_future(text: str) -> bool:
    moment = datetime.fromisoformat(text.strip())
    return moment.replace(tzinfo=moment.tzinfo or UTC) > datetime.now(UTC)


def _is_mac(text: str) -> bool:
    return bool(re.fullmatch(_MAC, text, re.IGNORECASE))


_CRON_FIELD: Final = (
    r"(?:[\d*?/,#l-]|w(?!ed)|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec"
    r"|sun|mon|tue|wed|thu|fri|sat)+"
)
_CRON_RANGES: Final = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 7), (0, 59), (1970, 2099))
_MAC: Final = (
    r"[\da-f]{1,2}([:-])([\da-f]{1,2}\1){4}[\da-f]{1,2}|([\da-f]{1,4}[.:-]){2}[\da-f]{1,4}"
    r"|[\da-f]{6}[:-]?[\da-f]{6}"
)

CUSTOM: Final = {
    "ip_addr": _parsed_by(ipaddress.ip_address, "an IP address"),
    "net_cidr": _parsed_by(_is_cidr, "a network such as 10.0.0.0/24"),
    "ip_or_cidr": _parsed_by(ipaddress.ip_interface, "an IP address or a network"),
    "mac_addr": _parsed_by(_is_mac, "a MAC address"),
    "iso_8601": _parsed_by(datetime.fromisoformat, "a time such as 2030-01-31T12:00:00Z"),
    "expiration": _parsed_by(_is_future, "a time in the future", empty=True),
    "timezone": _parsed_by(zoneinfo.ZoneInfo, "a time zone such as Europe/Oslo", empty=True),
    "json_string": _parsed_by(json.loads, "JSON", empty=True),
    "dns_name": _parsed_by(_is_dns_name, "a DNS name", empty=True),
    "dns_domain": _parsed_by(
        lambda text: text.endswith(".") and _is_dns_name(text),
        "a DNS name with a final dot",
        empty=True,
    ),
    "rel_dns_name": _parsed_by(
        lambda text: not text.endswith(".") and _is_dns_name(text),
        "a DNS name without a final dot",
        empty=True,
    ),
    "cron_expression": _parsed_by(_is_cron, "a cron expression", empty=True),
}
"""Heat's custom constraints that need no cloud."""

_LOOKUPS: Final = {
    "barbican": "container secret",
    "blazar": "reservation",
    "cinder": "backup qos_specs snapshot volume vtype",
    "designate": "domain zone",
    "glance": "image",
    "ironic": "node portgroup",
    "keystone": "domain group project region role service user",
    "magnum": "baymodel cluster_template",
    "manila": "share_network share_snapshot share_type",
    "mistral": "workflow",
    "monasca": "notification",
    "neutron": "address_scope flow_classifier network port port_pair port_pair_group qos_policy "
    "router security_group segment subnet subnetpool",
    "neutron.lbaas": "listener loadbalancer pool provider",
    "neutron.taas": "tap_flow tap_service",
    "nova": "flavor host keypair network server",
    "octavia": "availabilityzone availabilityzoneprofile flavor flavorprofile l7policy listener "
    "loadbalancer pool",
    "sahara": "cluster cluster_template data_source image job_binary job_type plugin",
    "senlin": "cluster policy policy_type profile profile_type",
    "trove": "flavor",
    "zaqar": "queue",
}
OF_A_CLOUD: Final = frozenset(
    f"{service}.{thing}" for service, things in _LOOKUPS.items() for thing in things.split()
)
"""Those that look a name up in an OpenStack service."""
