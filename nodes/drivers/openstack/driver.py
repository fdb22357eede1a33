"""A project on an OpenStack cloud."""

import re
from collections.abc import Mapping, Sequence
from typing import Final

from nodes.drivers import notional
from nodes.drivers.contract import Definition, Machine, Marker, Offer, Power, Thing
from nodes.drivers.kinds import Offering
from nodes.drivers.openstack import (
    addresses,
    compute,
    copies,
    flavors,
    groups,
    identity,
    networks,
    places,
    ports,
    routers,
    servers,
    volumes,
)
from nodes.drivers.openstack.api import Api, Row, unless_gone
from nodes.drivers.openstack.errors import Refusal
from nodes.drivers.openstack.settings import OpenStackSettings
from nodes.reach.cloud import CloudDriver
from nodes.systems import system_of

ADMIN: Final = "admin"
UUID: Final = re.compile(r"[0-9a-f-]{36}")
CONSOLE_LINES: Final = 3000


class OpenStack(CloudDriver):
    settings_class = OpenStackSettings

    def __init__(self, account: str, settings: OpenStackSettings) -> None:
        super().__init__(account, settings)
        self.api = Api(settings, self.allowed)
        self.servers = servers.Servers(self)
        self.publisher = flavors.NovaPublisher(self)
        self.handlers = {
            "key_pair": compute.KeyPairs(self),
            "flavor": compute.Flavors(self),
            "server_group": compute.ServerGroups(self),
            "server": self.servers,
            "security_group": groups.SecurityGroups(self),
            "group_rule": groups.GroupRules(self),
            "volume": volumes.Volumes(self),
            "snapshot": volumes.Snapshots(self),
            "attachment": volumes.Attachments(self),
            "network": networks.Networks(self),
            "subnet": networks.Subnets(self),
            "port": ports.Ports(self),
            "router": routers.Routers(self),
            "router_interface": routers.RouterInterfaces(self),
            "router_gateway": routers.RouterGateways(self),
            "gateway_attachment": routers.GatewayAttachments(self),
            "public_address": addresses.PublicAddresses(self),
            "association": addresses.Associations(self),
            "user": identity.Users(self),
            "access_key": identity.AccessKeys(self),
            **routers.stand_ins(),
            **notional.grants_nothing(),
        }

    @property
    def is_only_a_member(self) -> bool:
        known = self.privileges is not None and ADMIN not in self.privileges
        return known and not self.api.settings.privileged

    def list_privileges(self) -> Sequence[str]:
        return [role.lower() for role in self.api.session.token().role_names]

    def identity(self) -> str:
        return f"project {self.api.session.token().project_id}"

    def offers(self) -> Mapping[Offering, Sequence[Offer]]:
        api = self.api
        usable = places.networks(api)
        subnets = api.subnets.where("network_id", (row["id"] for row in usable))
        return {
            "image": [_image(row) for row in api.images.list(status="active", limit=200)],
            "flavor": list(map(_flavor, api.flavors.list())),
            "key": [Offer(row["name"], row["fingerprint"]) for row in compute.key_pairs(api)],
            "network": list(map(_offer, usable)),
            "subnet": [_offer(row, row["cidr"]) for row in subnets],
            "external": [_offer(row) for row in usable if row.get("router:external")],
        }

    def list_flavors(self) -> Sequence[Definition]:
        return flavors.listing(self.api)

    def look_up(self, what: Offering, name: str) -> str | None:
        """Glance's listing leaves out community images and hidden ones. Anyone may publish one
        under any name, so only an id will do."""
        if what == "image" and UUID.fullmatch(name):
            with unless_gone():
                return str(self.api.images.call("GET", name)["id"])
        return None

    def power(self, server_id: str, action: Power) -> None:
        self.servers.power(server_id, action)

    def make_image(self, server_id: str, name: str, marker: Marker) -> Thing:
        return copies.make(self.api, server_id, name, marker)

    def find_image(self, name: str, marker: Marker) -> Thing | None:
        return copies.find(self.api, name, marker)

    def delete_image(self, name: str, marker: Marker) -> None:
        copies.delete(self.api, name, marker)

    def discover(self) -> Sequence[Machine]:
        return self.servers.machines()

    def console(self, server_id: str) -> str:
        action = {"os-getConsoleOutput": {"length": CONSOLE_LINES}}
        try:
            return self.api.servers.call("POST", server_id, "action", body=action)["output"] or ""
        except Refusal as refusal:
            if refusal.status in (404, 409, 501):  # Not yet, or not on this hypervisor.
                return ""
            raise


def _offer(row: Row, description: str = "") -> Offer:
    return Offer(row["name"] or row["id"], description, row["id"])


def _image(row: Row) -> Offer:
    system = system_of(
        row["name"] or "",
        architecture=row.get("architecture") or row.get("hw_architecture"),
        type=row.get("os_type"),
        distribution=row.get("os_distro"),
        version=row.get("os_version"),
    )
    return _offer(row)._replace(system=system or None)


def _flavor(row: Row) -> Offer:
    size = compute.size_of(row)
    summary = f"{size.vcpus} vCPU, {size.ram} MiB, {size.disk} GiB"
    return Offer(row["name"], summary, row["id"], size)
