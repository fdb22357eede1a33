"""The floating IP that a server gets as its own public address.

As on EC2, it works only while the network has a way out and no other public address points at the
port. At other times it waits, with a note of the port that it is for.
"""

from collections.abc import Sequence

from nodes.drivers.contract import DriverError
from nodes.drivers.openstack import labels, places
from nodes.drivers.openstack.api import Api, Row
from nodes.drivers.openstack.errors import Refusal


def give(api: Api, port: Row, description: str) -> None:
    """Does nothing where no floating IP could ever reach the port."""
    is_routed = bool(places.router_of(api, port["network_id"]))
    external = places.way_out(api, port["network_id"])
    try:
        external = external or (places.default_external(api) if is_routed else None)
    except DriverError as error:
        if error.passing:
            raise
    if external:
        row = api.addresses.create({"floating_network_id": external, "description": description})
        labels.add_notes(api.addresses, row, port=port["id"])
        resume(api, [port["id"]])


def _for(api: Api, ports: Sequence[str]) -> list[Row]:
    return [row for row in api.addresses.own() if labels.notes_of(row).get("port") in ports]


def waiting(api: Api, ports: Sequence[str]) -> list[Row]:
    idle = [row for row in _for(api, ports) if not row["port_id"]]
    served = api.addresses.where("port_id", (labels.notes_of(row)["port"] for row in idle))
    taken = {row["port_id"] for row in served}
    return [row for row in idle if labels.notes_of(row)["port"] not in taken]


def resume(api: Api, ports: Sequence[str]) -> None:
    for row in waiting(api, ports):
        try:
            api.addresses.change(row, {"port_id": labels.notes_of(row)["port"]})
        except Refusal as refusal:
            # 404: there is no way out yet, or the server is going. 409: another address came first.
            if refusal.status not in (404, 409):
                raise


def suspend(api: Api, ports: Sequence[str]) -> None:
    for row in _for(api, ports):
        api.addresses.change(row, {"port_id": None})
