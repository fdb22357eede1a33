"""Where a thing goes when its spec does not say, or says it in AWS's words."""

import re
from collections.abc import Sequence
from typing import Final

from nodes.drivers.contract import DriverError
from nodes.drivers.kinds.storage import AWS_VOLUME_TYPES
from nodes.drivers.openstack import labels
from nodes.drivers.openstack.api import Api, Row, the_one

AWS_ZONE: Final = re.compile(r"[a-z]{2}(-[a-z]+)+-\d[a-z]")
ROUTER_PORTS: Final = (
    "network:router_interface",
    "network:router_interface_distributed",
    "network:ha_router_replicated_interface",
)


def networks(api: Api) -> list[Row]:
    """Those that the project may use."""
    rows = [*api.networks.own(), *api.networks.list(shared=True), *externals(api)]
    return list({row["id"]: row for row in rows}.values())


def externals(api: Api) -> list[Row]:
    return api.networks.list(**{"router:external": True})


def default_network(api: Api) -> str:
    """Stacks' own networks do not count, so the answer stays the same as they come and go."""
    rows = networks(api)
    if api.settings.default_network:
        return str(the_one(rows, "network", api.settings.default_network)["id"])
    usable = [row for row in rows if row["subnets"] and not labels.is_stackyards(row)]
    inner = [row for row in usable if not row.get("router:external")]
    own = [row for row in inner if row["project_id"] == api.project]
    choices = own or inner or [row for row in usable if row["shared"]]
    return _only(choices, "The server names no network", "default network")


def default_external(api: Api) -> str:
    rows = externals(api)
    if api.settings.external_network:
        return str(the_one(rows, "external network", api.settings.external_network)["id"])
    choices = [row for row in rows if row.get("is_default")] or rows
    return _only(choices, "It needs an external network", "external network")


def _only(choices: Sequence[Row], need: str, setting: str) -> str:
    if len(choices) == 1:
        return str(choices[0]["id"])
    if not choices:
        raise DriverError(f"{need}, and the project has none to use.")
    names = ", ".join(sorted(row["name"] or row["id"] for row in choices))
    raise DriverError(
        f'{need}, and the project has several: {names}. Set the provider\'s "{setting}".'
    )


def router_of(api: Api, network_id: str) -> Row | None:
    """The router that a routed network owns."""
    return next(iter(api.routers.own(description=labels.part_of(network_id))), None)


def gateway_of(router: Row) -> str | None:
    return (router.get("external_gateway_info") or {}).get("network_id")


def way_out(api: Api, network_id: str) -> str | None:
    """The external network that a router joins this one to."""
    ports = api.ports.list(network_id=network_id, device_owner=ROUTER_PORTS)
    routers = api.routers.several(port["device_id"] for port in ports)
    return next(filter(None, map(gateway_of, routers)), None)


def _zones(api: Api, service: str) -> list[str]:
    listed = api.session.request(service, "GET", "/os-availability-zone")["availabilityZoneInfo"]
    return sorted(zone["zoneName"] for zone in listed if zone["zoneState"]["available"])


def server_zone(api: Api, asked: str | None) -> str | None:
    """AWS's zones a, b, c… are dealt over Nova's, so that what is meant to be apart is."""
    if not asked or not (AWS_ZONE.fullmatch(asked) or asked[:-1] == api.settings.region):
        return asked
    zones = _zones(api, "Nova")
    return asked if asked in zones or not zones else zones[(ord(asked[-1]) - ord("a")) % len(zones)]


def volume_zone(api: Api, asked: str | None) -> str | None:
    """Many clouds have one zone of storage that serves every zone of servers."""
    zone = server_zone(api, asked)
    if not zone or zone in _zones(api, "Cinder"):
        return zone
    return None if zone in _zones(api, "Nova") else zone


def volume_type(api: Api, asked: str | None, encrypted: bool) -> str | None:
    if encrypted:
        return api.settings.encrypted_volume_type
    if asked in AWS_VOLUME_TYPES and all(row["name"] != asked for row in api.volume_types.list()):
        return None
    return asked
