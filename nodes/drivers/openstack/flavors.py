"""Nova's list of flavors, for discovering and publishing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from nodes.drivers.contract import Definition, DriverError, Publisher
from nodes.drivers.openstack import compute, labels
from nodes.drivers.openstack.api import Api, Row
from nodes.drivers.openstack.compute import EPHEMERAL, PUBLIC

if TYPE_CHECKING:
    from nodes.drivers.openstack.driver import OpenStack

WITH_PROPERTIES: Final = "2.61"


def listing(api: Api) -> list[Definition]:
    rows = replace(api.flavors, version=WITH_PROPERTIES).list(is_public="none")
    return list(map(_definition, rows))


def _definition(row: Row) -> Definition:
    return Definition(
        name=row["name"],
        id=row["id"],
        **compute.size_of(row).model_dump(),
        ephemeral=row[EPHEMERAL],
        rxtx_factor=row["rxtx_factor"] or 1.0,
        is_public=row[PUBLIC],
        description=row["description"] or "",
        properties=row.get("extra_specs", {}),  # A policy may hide them.
        of_a_stack=labels.is_stackyards(row),
    )


class NovaPublisher(Publisher):
    def __init__(self, driver: "OpenStack") -> None:
        self._driver, self._api = driver, driver.api

    def obstacle(self) -> str:
        self._driver.privileges = self._driver.list_privileges()
        is_barred = self._driver.is_only_a_member
        return "Only an OpenStack administrator may change flavors." if is_barred else ""

    def put(self, flavor: Definition) -> None:
        rows, description = self._api.flavors, flavor.description or None
        plain = {"name", "id", "ram", "vcpus", "disk", "swap", "rxtx_factor"}
        more = {EPHEMERAL: flavor.ephemeral, PUBLIC: flavor.is_public, "description": description}
        row = rows.find(flavor.id) or rows.create(flavor.model_dump(include=plain) | more)
        if row["name"] != flavor.name:
            raise DriverError(f'The id "{flavor.id}" belongs to "{row["name"]}".')
        rows.change(row, {"description": description})
        if not flavor.is_public:
            compute.open_to_project(self._api, flavor.id)
        compute.set_properties(self._api, flavor.id, flavor.properties)

    def servers(self, flavor_id: str) -> Sequence[str]:
        everybodys = {} if self._driver.is_only_a_member else {"all_tenants": 1}
        return [row["name"] for row in self._api.servers.list(flavor=flavor_id, **everybodys)]

    def remove(self, flavor_id: str) -> None:
        self._api.flavors.delete(flavor_id)
