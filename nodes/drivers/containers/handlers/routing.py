"""Routers, gateways and route tables. `network.routes` says what they amount to."""

from collections.abc import Iterable
from typing import Any

from nodes.drivers import kinds
from nodes.drivers.containers import records as kept
from nodes.drivers.containers.handlers.base import RecordHandler
from nodes.drivers.containers.handlers.networks import default_objections, refuse_overlap
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError, Facts, Marker, Objection

NAME_AND_TAGS = frozenset({"name", "tags"})
GATEWAYS: dict[str, type[kept.Record]] = {
    "internet_gateway": kept.InternetGatewayRecord,
    "nat_gateway": kept.NatGatewayRecord,
}


class Routers(RecordHandler[kinds.Router, kept.RouterRecord]):
    record_class = kept.RouterRecord
    rewires = True
    honours = updatable = frozenset(kinds.Router.model_fields)


class RouterInterfaces(RecordHandler[kinds.RouterInterface, kept.RouterInterfaceRecord]):
    record_class = kept.RouterInterfaceRecord
    rewires = True
    ends = {"router": kept.RouterRecord}
    honours = frozenset(kinds.RouterInterface.model_fields)

    def objections(self, spec: kinds.RouterInterface) -> Iterable[Objection]:
        return default_objections(spec, "subnet")

    def details(
        self, spec: kinds.RouterInterface, marker: Marker, records: Records
    ) -> dict[str, Any]:
        named = records.get(kept.PortRecord, spec.port).places[0] if spec.port else spec
        subnet = records.get(kept.SubnetRecord, named.subnet or "")
        if not (spec.port or subnet.gateway):
            raise DriverError(f'The subnet "{subnet.name}" has no gateway address for a router.')
        links = (i for i in records.all(self.record_class) if i.spec.router == spec.router)
        refuse_overlap(subnet.range, (records.get(kept.SubnetRecord, i.subnet) for i in links))
        return {"subnet": subnet.id}


class RouterGateways(RecordHandler[kinds.RouterGateway, kept.RouterGatewayRecord]):
    record_class = kept.RouterGatewayRecord
    rewires = True
    ends = {"router": kept.RouterRecord}
    honours = frozenset(kinds.RouterGateway.model_fields)


class InternetGateways(RecordHandler[kinds.InternetGateway, kept.InternetGatewayRecord]):
    record_class = kept.InternetGatewayRecord
    note = "Here a node that is routed to it gets out even without a public address."
    honours = updatable = NAME_AND_TAGS


class GatewayAttachments(RecordHandler[kinds.GatewayAttachment, kept.GatewayAttachmentRecord]):
    record_class = kept.GatewayAttachmentRecord
    rewires = True
    ends = {"gateway": kept.InternetGatewayRecord, "network": kept.NetworkRecord}
    honours = frozenset(ends)

    def objections(self, spec: kinds.GatewayAttachment) -> Iterable[Objection]:
        return default_objections(spec, "network")


class NatGateways(RecordHandler[kinds.NatGateway, kept.NatGatewayRecord]):
    record_class = kept.NatGatewayRecord
    rewires = True
    ends = {"address": kept.PublicAddressRecord}
    updatable = NAME_AND_TAGS
    honours = updatable | {"subnet", "address"}
    note = "What goes out through it is seen to come from this machine, not from its address."

    def details(self, spec: kinds.NatGateway, marker: Marker, records: Records) -> dict[str, Any]:
        if spec.subnet != kept.DEFAULT:
            records.get(kept.SubnetRecord, spec.subnet)
        return {}


class RouteTables(RecordHandler[kinds.RouteTable, kept.RouteTableRecord]):
    record_class = kept.RouteTableRecord
    ends = {"network": kept.NetworkRecord}
    updatable = NAME_AND_TAGS
    honours = updatable | {"network"}

    def objections(self, spec: kinds.RouteTable) -> Iterable[Objection]:
        return default_objections(spec, "network")

    def facts(self, record: kept.RouteTableRecord, records: Records) -> Facts:
        return Facts(network=record.spec.network)


class DefaultRoutes(RecordHandler[kinds.Route, kept.RouteRecord]):
    record_class = kept.RouteRecord
    rewires = True
    ends = {"table": kept.RouteTableRecord}
    honours = frozenset(kinds.Route.model_fields)

    def objections(self, spec: kinds.Route) -> Iterable[Objection]:
        if spec.destination != "0.0.0.0/0":
            yield Objection("destination", "This provider has only routes to 0.0.0.0/0.")
        if spec.via not in GATEWAYS:
            yield Objection("via", "Nodes here cannot forward, so a route must lead to a gateway.")

    def details(self, spec: kinds.Route, marker: Marker, records: Records) -> dict[str, Any]:
        records.get(GATEWAYS[spec.via], spec.target)
        return {}


class RouteTableAssociations(
    RecordHandler[kinds.RouteTableAssociation, kept.RouteTableAssociationRecord]
):
    record_class = kept.RouteTableAssociationRecord
    rewires = True
    ends = {"table": kept.RouteTableRecord, "subnet": kept.SubnetRecord}
    honours = frozenset(ends)

    def objections(self, spec: kinds.RouteTableAssociation) -> Iterable[Objection]:
        return default_objections(spec, "subnet")
