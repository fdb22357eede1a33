"""Networks and subnets. A routed network, which stands for a VPC, owns a router and a group."""

from collections.abc import Iterable, Mapping
from ipaddress import ip_address, ip_network
from typing import Any

from nodes.drivers.contract import Facts, Objection
from nodes.drivers.kinds import Network, Subnet
from nodes.drivers.openstack import labels, places
from nodes.drivers.openstack.api import Collection, Row, unless_gone
from nodes.drivers.openstack.base import Described


class Networks(Described[Network]):
    updatable = frozenset({"name", "shared", "port_security", "tags"})
    honours = updatable | {"cidr", "routed"}
    harmless = dict.fromkeys(("dns", "dns_hostnames"), "Names are resolved as the cloud is set up.")
    usual = {"shared": False, "port_security_enabled": True}

    @property
    def rows(self) -> Collection:
        return self.api.networks

    def objections(self, spec: Network) -> Iterable[Objection]:
        yield from super().objections(spec)
        if spec.shared:
            yield from self.for_administrators("share a network with all projects", "shared")

    def fields(self, spec: Network, row: Row | None) -> Row:
        fields = {"name": spec.name, "shared": spec.shared}
        if row is None or "port_security_enabled" in row:
            fields["port_security_enabled"] = spec.port_security
        return fields

    def has_more(self, spec: Network) -> bool:
        return spec.routed

    def furnish(self, spec: Network, row: Row) -> None:
        if not spec.routed:
            return
        part = {"name": spec.name, "description": labels.part_of(row["id"])}
        self.api.routers.create(part)
        # With the project's default group, a rule for this VPC would open every other one too.
        group = self.api.groups.create(part | {"name": f"{spec.name[:240]}-default"})["id"]
        rule = {"security_group_id": group, "direction": "ingress", "remote_group_id": group}
        self.api.rules.create(rule)
        labels.add_notes(self.rows, row, group=group)

    def notes(self, spec: Network, row: Row) -> Mapping[str, str]:
        return labels.notes_of(row)

    def tell(self, row: Row) -> tuple[Facts, dict[str, Any]]:
        group = labels.notes_of(row).get("group")
        return Facts(default_group=group) if group else Facts(), {
            "name": row["name"],
            "shared": row["shared"],
            "port_security": row.get("port_security_enabled", True),
        }

    def delete(self, thing_id: str) -> None:
        if router := places.router_of(self.api, thing_id):
            self.api.routers.delete(router["id"])
        for group in self.api.groups.own(description=labels.part_of(thing_id)):
            self.api.groups.delete(group["id"])
        super().delete(thing_id)


class Subnets(Described[Subnet]):
    updatable = frozenset(Subnet.model_fields) - {"network", "cidr", "zone"}
    honours = updatable | {"network", "cidr"}
    harmless = {"zone": "A Neutron subnet spans every zone."}

    @property
    def rows(self) -> Collection:
        return self.api.subnets

    def fields(self, spec: Subnet, row: Row | None) -> Row:
        cidr = ip_network(spec.cidr, strict=False)
        gateway = (spec.gateway or str(cidr.network_address + 1)) if spec.has_gateway else None
        routes = [{"destination": r.destination, "nexthop": r.next_hop} for r in spec.host_routes]
        fields: Row = {
            "name": spec.name,
            "gateway_ip": gateway,
            "allocation_pools": [pool.model_dump() for pool in spec.pools] or _all(spec, gateway),
            "enable_dhcp": spec.dhcp,
            "dns_nameservers": list(spec.dns_servers),
            "host_routes": routes,
        }
        if row:
            return fields
        # No gateway is asked for with null, which `create` would leave out. So `furnish` does it.
        place = {"network_id": spec.network, "cidr": str(cidr), "ip_version": cidr.version}
        return fields | place | ({} if gateway else {"allocation_pools": None})

    def notes(self, spec: Subnet, row: Row) -> Mapping[str, str]:
        asked = {"public": spec.public, "pools": spec.pools, "respelled": spec.cidr != row["cidr"]}
        return {name: "yes" for name, value in asked.items() if value}

    def has_more(self, spec: Subnet) -> bool:
        return True

    def furnish(self, spec: Subnet, row: Row) -> None:
        if not spec.has_gateway:
            self.rows.change(row, self.fields(spec, row))
        elif router := places.router_of(self.api, spec.network):
            link = {"subnet_id": row["id"]}
            self.api.routers.call("PUT", router["id"], "add_router_interface", body=link)

    def tell(self, row: Row) -> tuple[Facts, dict[str, Any]]:
        notes = labels.notes_of(row)
        routes = row["host_routes"]
        actual = {
            "name": row["name"],
            "network": row["network_id"],
            "gateway": row["gateway_ip"],
            "has_gateway": bool(row["gateway_ip"]),
            "dhcp": row["enable_dhcp"],
            "dns_servers": row["dns_nameservers"],
            "host_routes": [
                {"destination": r["destination"], "next_hop": r["nexthop"]} for r in routes
            ],
            "public": "public" in notes,
        }
        if "pools" in notes:
            actual["pools"] = row["allocation_pools"]
        if "respelled" not in notes:
            actual["cidr"] = row["cidr"]
        return Facts(network=row["network_id"], gateway=row["gateway_ip"] or ""), actual

    def delete(self, thing_id: str) -> None:
        row = self.rows.find(thing_id)
        router = places.router_of(self.api, row["network_id"]) if row else None
        # One that is in use will be refused, and must then still be on its router.
        if router and not self._is_in_use(thing_id):
            with unless_gone():
                link = {"subnet_id": thing_id}
                self.api.routers.call("PUT", router["id"], "remove_router_interface", body=link)
        super().delete(thing_id)

    def _is_in_use(self, subnet_id: str) -> bool:
        ports = self.api.ports.list(fixed_ips=f"subnet_id={subnet_id}")
        return any(not port["device_owner"].startswith("network:") for port in ports)


def _all(spec: Subnet, gateway: str | None) -> list[dict[str, str]]:
    """The pools that hold every address but the gateway's."""
    cidr = ip_network(spec.cidr, strict=False)
    first, last = 1, cidr.num_addresses - (2 if cidr.version == 4 else 1)
    taken = int(ip_address(gateway)) - int(cidr.network_address) if gateway else 0
    ranges = [(first, min(taken - 1, last)), (max(taken + 1, first), last)]
    return [{"start": str(cidr[a]), "end": str(cidr[b])} for a, b in ranges if a <= b]
