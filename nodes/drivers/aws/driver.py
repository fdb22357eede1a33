"""Amazon Web Services: EC2, its VPCs and volumes, and IAM."""

from collections.abc import Mapping, Sequence
from typing import Any

from nodes.drivers import kinds
from nodes.drivers.aws import (
    addresses,
    compute,
    copies,
    grants,
    holders,
    networks,
    routers,
    routing,
    security,
    volumes,
)
from nodes.drivers.aws.account import Account
from nodes.drivers.aws.api import Service
from nodes.drivers.aws.groups import Groups
from nodes.drivers.aws.handlers import AwsHandler
from nodes.drivers.aws.identities import InstanceProfiles
from nodes.drivers.aws.images import find_image
from nodes.drivers.aws.offers import definitions, offers
from nodes.drivers.aws.servers import Servers
from nodes.drivers.aws.settings import AwsSettings
from nodes.drivers.contract import Definition, Machine, Marker, Offer, Power, Thing
from nodes.drivers.notional import Notional
from nodes.reach.cloud import CloudDriver

HANDLERS: Mapping[type[kinds.Spec], type[AwsHandler[Any]]] = {
    kinds.KeyPair: compute.KeyPairs,
    kinds.ServerGroup: compute.ServerGroups,
    kinds.SecurityGroup: security.SecurityGroups,
    kinds.GroupRule: security.GroupRules,
    kinds.Volume: volumes.Volumes,
    kinds.Snapshot: volumes.Snapshots,
    kinds.Attachment: volumes.Attachments,
    kinds.Network: networks.Networks,
    kinds.Subnet: networks.Subnets,
    kinds.Port: networks.Ports,
    kinds.Router: routers.Routers,
    kinds.RouterInterface: routers.RouterInterfaces,
    kinds.RouterGateway: routers.RouterGateways,
    kinds.InternetGateway: routing.InternetGateways,
    kinds.GatewayAttachment: routing.GatewayAttachments,
    kinds.NatGateway: routing.NatGateways,
    kinds.RouteTable: routing.RouteTables,
    kinds.Route: routing.Routes,
    kinds.RouteTableAssociation: routing.RouteTableAssociations,
    kinds.PublicAddress: addresses.PublicAddresses,
    kinds.Association: addresses.Associations,
    kinds.User: holders.Users,
    kinds.Role: holders.Roles,
    kinds.InstanceProfile: InstanceProfiles,
    kinds.Policy: grants.Policies,
    kinds.AccessKey: grants.AccessKeys,
}
NO_FLAVORS = "AWS has only its own instance types, so servers get the smallest that fits."


class Aws(CloudDriver):
    settings_class = AwsSettings
    late_seconds = 300

    def __init__(self, account: str, settings: AwsSettings) -> None:
        super().__init__(account, settings)
        self.aws = Account(account, settings, self.allowed)
        groups = Groups(self.aws)
        self.servers = Servers(self.aws, groups, self.user_data)
        self.handlers = {
            **{kind.kind: handler(self.aws, groups) for kind, handler in HANDLERS.items()},
            kinds.Server.kind: self.servers,
            kinds.Flavor.kind: Notional(kinds.Flavor, NO_FLAVORS),
        }

    def offers(self) -> Mapping[kinds.Offering, Sequence[Offer]]:
        return offers(self.aws)

    def identity(self) -> str:
        return f"account {Service(self.aws.clients, 'sts')('get_caller_identity')['Account']}"

    def list_flavors(self) -> Sequence[Definition]:
        return definitions(self.aws)

    def look_up(self, what: kinds.Offering, name: str) -> str | None:
        image = find_image(self.aws, name) if what == "image" else None
        return str(image["ImageId"]) if image else None

    def console(self, server_id: str) -> str:
        return str(self.aws.ec2("get_console_output", InstanceId=server_id).get("Output", ""))

    def power(self, server_id: str, action: Power) -> None:
        self.aws.ec2(f"{action}_instances", InstanceIds=[server_id])

    def make_image(self, server_id: str, name: str, marker: Marker) -> Thing:
        return copies.make(self.aws, server_id, name, marker)

    def find_image(self, name: str, marker: Marker) -> Thing | None:
        return copies.find(self.aws, marker)

    def delete_image(self, name: str, marker: Marker) -> None:
        copies.delete(self.aws, marker)

    def discover(self) -> Sequence[Machine]:
        return self.servers.machines()
