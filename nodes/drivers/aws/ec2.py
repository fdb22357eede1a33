"""Looks up and tags EC2's things."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nodes.drivers.aws.api import Item, Service
from nodes.drivers.aws.errors import not_shown
from nodes.drivers.aws.tags import listed

MOST_FILTER_VALUES = 200


class Sort(NamedTuple):
    """What EC2 calls one sort of thing, in each place."""

    type: str
    describe: str
    key: str
    id: str
    id_filter: str


def _sort(resource_type: str) -> Sort:
    """Most follow one pattern."""
    word = resource_type.title().replace("-", "")
    describe = f"describe_{resource_type.replace('-', '_')}s"
    return Sort(resource_type, describe, f"{word}s", f"{word}Id", f"{resource_type}-id")


ADDRESS = Sort("elastic-ip", "describe_addresses", "Addresses", "AllocationId", "allocation-id")
CHANGE = Sort("", "describe_volumes_modifications", "VolumesModifications", "VolumeId", "volume-id")
GATEWAY = _sort("internet-gateway")
GROUP = _sort("security-group")._replace(id="GroupId", id_filter="group-id")
IMAGE = _sort("image")
INSTANCE = _sort("instance")._replace(key="Reservations")
INTERFACE = _sort("network-interface")
KEY_PAIR = _sort("key-pair")
NAT = _sort("nat-gateway")._replace(type="natgateway")
PLACEMENT = _sort("placement-group")._replace(id="GroupName", id_filter="group-name")
RULE = _sort("security-group-rule")
SNAPSHOT = _sort("snapshot")
SUBNET = _sort("subnet")
TABLE = _sort("route-table")
VOLUME = _sort("volume")
VPC = _sort("vpc")


def state_of(item: Item) -> str:
    state = item.get("State", "")
    return str(state["Name"] if isinstance(state, dict) else state)


class Ec2(Service):
    """Asks by filter, since asking by id fails for all if one is missing."""

    def where(self, sort: Sort, filters: Mapping[str, str | list[str]]) -> list[Item]:
        """Without those that are gone, which EC2 goes on listing for an hour."""
        asked = [
            {"Name": name, "Values": [values] if isinstance(values, str) else values}
            for name, values in filters.items()
        ]
        name = "Filter" if sort is NAT else "Filters"
        items = self.every(sort.describe, sort.key, **{name: asked})
        if sort is INSTANCE:
            items = [each for reservation in items for each in reservation["Instances"]]
        return [each for each in items if state_of(each) not in ("terminated", "deleted")]

    def among(self, sort: Sort, name: str, values: Iterable[str]) -> list[Item]:
        """Those for which the filter has any of the values, however many or few there are."""
        distinct = sorted(set(values))
        return [
            item
            for start in range(0, len(distinct), MOST_FILTER_VALUES)
            for item in self.where(sort, {name: distinct[start : start + MOST_FILTER_VALUES]})
        ]

    def by_id(self, sort: Sort, ids: Iterable[str]) -> dict[str, Item]:
        wanted = set(ids)  # Checked again, as a filter reads * as a wildcard.
        found = self.among(sort, sort.id_filter, wanted)
        return {item[sort.id]: item for item in found if item[sort.id] in wanted}

    def get(self, sort: Sort, thing_id: str) -> Item | None:
        return self.by_id(sort, [thing_id]).get(thing_id)

    def need(self, sort: Sort, thing_id: str) -> Item:
        if item := self.get(sort, thing_id):
            return item
        raise not_shown(f"the {sort.type.replace('-', ' ')} {thing_id}")

    def retag(self, thing_id: str, old: Mapping[str, str], new: Mapping[str, str]) -> None:
        """Leaves the tags that are in neither."""
        if changed := {key: value for key, value in new.items() if old.get(key) != value}:
            self("create_tags", Resources=[thing_id], Tags=listed(changed))
        if dropped := old.keys() - new.keys():
            self("delete_tags", Resources=[thing_id], Tags=[{"Key": key} for key in dropped])
