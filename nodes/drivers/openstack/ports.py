"""Ports, and the security groups on them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final

from nodes.drivers.contract import DriverError, Facts, Objection
from nodes.drivers.kinds import FixedAddress, Port
from nodes.drivers.openstack import labels
from nodes.drivers.openstack.api import Api, Collection, Row, given, the_one
from nodes.drivers.openstack.base import Described

_GROUP: Final = "group:"


def group_ids(api: Api, words: Iterable[str]) -> dict[str, str]:
    """The id for each id or name."""
    if not (wanted := list(words)):
        return {}
    rows = [*api.groups.own(fields=["id", "name"])]
    shared = set(wanted) - {row[key] for row in rows for key in ("id", "name")}
    rows += api.groups.several(shared)
    return {word: the_one(rows, "security group", word)["id"] for word in wanted}


def default_groups(api: Api, network_id: str) -> list[str]:
    """For a port that names none."""
    network = api.networks.get(network_id)
    if not network.get("port_security_enabled", True):
        return []
    return [labels.notes_of(network).get("group") or group_ids(api, ["default"])["default"]]


def spelling(ids: Mapping[str, str]) -> dict[str, str]:
    """Notes of the groups that a spec gave by name, so that they are read back by name."""
    return {_GROUP + group: word for word, group in ids.items() if word != group}


def as_spelled(groups: Iterable[str], notes: Mapping[str, str]) -> list[str]:
    return [notes.get(_GROUP + group, group) for group in groups]


def placed(api: Api, network: str | None, addresses: Sequence[FixedAddress]) -> Row:
    """A new port's fields for where it is."""
    subnet = next((each.subnet for each in addresses if each.subnet), None)
    if not network and subnet:
        network = api.subnets.get(subnet)["network_id"]
    if not network:
        raise DriverError("A port needs a network or a subnet.")
    fixed = [given({"subnet_id": each.subnet, "ip_address": each.address}) for each in addresses]
    return {"network_id": network, "fixed_ips": list(filter(None, fixed)) or None}


def first_address(port: Row) -> str:
    """IPv4 if it has any."""
    addresses = [str(each["ip_address"]) for each in port["fixed_ips"]]
    return min(addresses, key=lambda address: ":" in address, default="")


class Ports(Described[Port]):
    updatable = frozenset(
        {"name", "description", "security_groups", "port_security", "other_addresses", "tags"}
    )
    honours = frozenset(Port.model_fields)

    @property
    def rows(self) -> Collection:
        return self.api.ports

    def objections(self, spec: Port) -> Iterable[Objection]:
        yield from super().objections(spec)
        if not spec.checks_source:
            reason = "In Neutron, that would make every address a member of the port's groups."
            yield Objection("checks_source", f"A port cannot send from any address. {reason}")

    def fields(self, spec: Port, row: Row | None) -> Row:
        place = {} if row else placed(self.api, spec.network, spec.addresses)
        if spec.security_groups is not None:
            groups = list(set(group_ids(self.api, spec.security_groups).values()))
        elif spec.port_security is False or (row and row["device_owner"].startswith("network:")):
            groups = []
        else:
            groups = default_groups(self.api, (row or place)["network_id"])
        pairs = [{"ip_address": each} for each in spec.other_addresses]
        fields = {
            "name": spec.name,
            "security_groups": groups,
            "port_security_enabled": spec.port_security,
            "allowed_address_pairs": pairs,
        }
        if sorted(spec.other_addresses) == sorted(_other_addresses(row or {})):
            del fields["allowed_address_pairs"]  # Only a network's owner may send the field.
        return given(fields | place | ({} if row else {"mac_address": spec.mac}))

    def has_more(self, spec: Port) -> bool:
        return bool(spec.security_groups)

    def notes(self, spec: Port, row: Row) -> Mapping[str, str]:
        names = set(spec.security_groups or ()) - set(row["security_groups"])
        others = {k: v for k, v in labels.notes_of(row).items() if not k.startswith(_GROUP)}
        return others | spelling(group_ids(self.api, names))

    def delete(self, thing_id: str) -> None:
        row = self.rows.find(thing_id)
        if row and row["device_owner"].startswith("compute:"):
            raise DriverError(f"The server {row['device_id']} still uses the port.", passing=True)
        super().delete(thing_id)

    def tell(self, row: Row) -> tuple[Facts, dict[str, Any]]:
        fixed = [
            {"subnet": ip["subnet_id"], "address": ip["ip_address"]} for ip in row["fixed_ips"]
        ]
        facts = Facts(
            network=row["network_id"],
            address=first_address(row),
            fixed_addresses=fixed,
            mac=row["mac_address"],
        )
        actual = {"name": row["name"], "other_addresses": _other_addresses(row)}
        if not row["device_owner"].startswith("network:"):  # A router strips its ports of both.
            actual["security_groups"] = as_spelled(row["security_groups"], labels.notes_of(row))
            actual["port_security"] = row.get("port_security_enabled", True)
        return facts, actual


def _other_addresses(row: Row) -> list[str]:
    return [pair["ip_address"] for pair in row.get("allowed_address_pairs") or ()]
