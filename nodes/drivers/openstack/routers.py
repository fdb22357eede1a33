"""Routers and their links, and what stands in for AWS's gateways and routes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final

from nodes.drivers import kinds
from nodes.drivers.contract import DriverError, Facts, Handler, Marker, Objection, State, Thing
from nodes.drivers.kinds import GatewayAttachment, Route, Router, RouterGateway, RouterInterface
from nodes.drivers.links import FindsByMarker
from nodes.drivers.notional import Notional
from nodes.drivers.openstack import labels, own_addresses, places
from nodes.drivers.openstack.api import Api, Collection, Row, unless_gone
from nodes.drivers.openstack.base import Base, Described
from nodes.drivers.openstack.ports import placed

GATEWAY: Final = "external_gateway_info"


class Routers(Described[Router]):
    honours = updatable = frozenset(Router.model_fields)

    @property
    def rows(self) -> Collection:
        return self.api.routers

    def objections(self, spec: Router) -> Iterable[Objection]:
        yield from super().objections(spec)
        if not spec.translates:
            yield from self.for_administrators("turn off a router's SNAT", "translates")

    def fields(self, spec: Router, row: Row | None) -> Row:
        present = (row or {}).get(GATEWAY) or {}
        wanted: Row = {"network_id": spec.external}
        if spec.translates != present.get("enable_snat", True) or not spec.translates:
            wanted["enable_snat"] = spec.translates
        if spec.external and not wanted.items() <= present.items():
            return {"name": spec.name, GATEWAY: wanted}
        # Without the note, a way out belongs to a RouterGateway.
        if not spec.external and row and "gateway" in labels.notes_of(row):
            return {"name": spec.name, GATEWAY: {}}
        return {"name": spec.name}

    def has_more(self, spec: Router) -> bool:
        return bool(spec.external)

    def notes(self, spec: Router, row: Row) -> Mapping[str, str]:
        return {"gateway": "own"} if spec.external else {}

    def tell(self, row: Row) -> tuple[Facts, dict[str, Any]]:
        actual = {"name": row["name"], "external": places.gateway_of(row)}
        if row.get(GATEWAY) and "gateway" in labels.notes_of(row):
            actual["translates"] = row[GATEWAY].get("enable_snat", True)
        return Facts(), actual


class RouterInterfaces(Base[RouterInterface], FindsByMarker):
    """Its id is its port's. For a subnet, the port is made first, so as to carry the marker."""

    honours = frozenset(RouterInterface.model_fields)

    def create(self, spec: RouterInterface, marker: Marker) -> Thing:
        if spec.port:
            port = self.api.ports.get(spec.port)
            if port["device_id"]:
                raise DriverError(f"The port {spec.port} is in use.")
            labels.add_notes(self.api.ports, port, link=marker.attempt)
        else:
            subnet = self.api.subnets.get(spec.subnet or "")
            if not subnet["gateway_ip"]:
                raise DriverError("The subnet has no gateway address for a router to take.")
            address = kinds.FixedAddress(subnet=subnet["id"], address=subnet["gateway_ip"])
            fields = placed(self.api, subnet["network_id"], [address])
            fields |= {"description": labels.stamped("", marker.attempt), "security_groups": []}
            port = self.api.ports.create(fields)
        link = {"port_id": port["id"]}
        self.api.routers.call("PUT", spec.router, "add_router_interface", body=link)
        return Thing(port["id"], actual={"router": spec.router})

    def find(self, spec: RouterInterface, marker: Marker) -> Thing | None:
        if not spec.port:
            port = labels.marked(self.api.ports, marker)
            return self._thing(port) if port else None
        port = self.api.ports.find(spec.port)
        is_mine = port and labels.notes_of(port).get("link") == marker.attempt
        return self._thing(port) if port and is_mine else None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        things = map(self._thing, self.api.ports.several(ids))
        return {thing.id: thing for thing in things if thing}

    def _thing(self, port: Row) -> Thing | None:
        if port["device_owner"] in places.ROUTER_PORTS:
            return Thing(port["id"], actual={"router": port["device_id"]})
        return None if "link" in labels.notes_of(port) else Thing(port["id"], State.PARTIAL)

    def delete(self, thing_id: str) -> None:
        port = self.api.ports.find(thing_id)
        if port and port["device_owner"] in places.ROUTER_PORTS:
            with unless_gone():  # Neutron deletes the port too.
                link = {"port_id": thing_id}
                self.api.routers.call(
                    "PUT", port["device_id"], "remove_router_interface", body=link
                )
        elif port and self._thing(port):
            self.api.ports.delete(thing_id)


def _lead_out(api: Api, router: Row, external: str) -> None:
    present = places.gateway_of(router)
    if present not in (None, external):
        raise DriverError("The router already leads to another external network.")
    if not present:
        api.routers.change(router, {GATEWAY: {"network_id": external}})


def _close(api: Api, router: Row | None) -> None:
    if router and places.gateway_of(router):
        api.routers.change(router, {GATEWAY: {}})


class RouterGateways(Base[RouterGateway]):
    """Its id is its router's."""

    honours = frozenset(RouterGateway.model_fields)

    def create(self, spec: RouterGateway, marker: Marker) -> Thing:
        _lead_out(self.api, self.api.routers.get(spec.router), spec.external)
        return Thing(spec.router, actual={"external": spec.external})

    def find(self, spec: RouterGateway, marker: Marker) -> Thing | None:
        thing = self.read([spec.router]).get(spec.router)
        return thing if thing and thing.actual["external"] == spec.external else None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {
            row["id"]: Thing(row["id"], actual={"external": external})
            for row in self.api.routers.several(ids)
            if (external := places.gateway_of(row))
        }

    def delete(self, thing_id: str) -> None:
        _close(self.api, self.api.routers.find(thing_id))


class GatewayAttachments(Base[GatewayAttachment]):
    """The way out of a routed network's own router. Its id is the network's."""

    honours = frozenset(GatewayAttachment.model_fields)
    note = "It lets every subnet of the virtual network out, whatever its route table says."

    def create(self, spec: GatewayAttachment, marker: Marker) -> Thing:
        router = places.router_of(self.api, spec.network)
        if not router:
            raise DriverError("A gateway can be attached only to a VPC that Stackyard made.")
        _lead_out(self.api, router, places.default_external(self.api))
        own_addresses.resume(self.api, self._ports(spec.network))
        return Thing(spec.network, actual={"network": spec.network})

    def find(self, spec: GatewayAttachment, marker: Marker) -> Thing | None:
        thing = self.read([spec.network]).get(spec.network)
        if thing and own_addresses.waiting(self.api, self._ports(spec.network)):
            return Thing(thing.id, State.PARTIAL)
        return thing

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        networks = {labels.part_of(each): each for each in ids}
        routers = self.api.routers.where("description", networks)
        led_out = [networks[row["description"]] for row in routers if places.gateway_of(row)]
        return {each: Thing(each, actual={"network": each}) for each in led_out}

    def delete(self, thing_id: str) -> None:
        own_addresses.suspend(self.api, self._ports(thing_id))
        _close(self.api, places.router_of(self.api, thing_id))

    def _ports(self, network_id: str) -> list[str]:
        return [row["id"] for row in self.api.ports.own(network_id=network_id, fields="id")]


class Routes(Notional[Route]):
    def objections(self, spec: Route) -> Iterable[Objection]:
        limit = "On OpenStack, the only route is 0.0.0.0/0 to an internet or NAT gateway."
        if spec.via not in ("internet_gateway", "nat_gateway"):
            yield Objection("via", limit)
        elif spec.destination != "0.0.0.0/0":
            yield Objection("destination", limit)


def stand_ins() -> dict[str, Handler[Any]]:
    one_router = "One Neutron router serves the whole virtual network, so nothing is made for it."
    plain: list[type[kinds.Spec]] = [
        kinds.InternetGateway,
        kinds.RouteTable,
        kinds.RouteTableAssociation,
    ]
    translation = "Traffic leaves from the router's own address, not from this gateway's."
    return {kind.kind: Notional(kind, one_router) for kind in plain} | {
        Route.kind: Routes(Route, one_router),
        kinds.NatGateway.kind: Notional(kinds.NatGateway, translation),
    }
