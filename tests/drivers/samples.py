"""A spec of each kind, with whatever it needs made first."""

import json
import uuid

from nodes.drivers import kinds
from nodes.ssh import keys
from tests.drivers.yard import ALL_OUT, server, tcp

TRUST = {
    "Effect": "Allow",
    "Principal": {"Service": "ec2.amazonaws.com"},
    "Action": "sts:AssumeRole",
}
READ = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}


def unique(word):
    return f"{word}-{uuid.uuid4().hex[:8]}"


def document(statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [statement]}, sort_keys=True)


class Samples:
    """Each method is named for its kind. A driver's suite may override one that does not suit."""

    def __init__(self, yard, *, machine=None, larger=None, external=None):
        """`machine` has a server's image, flavor and size there, and `larger` another flavor."""
        self.yard, self.machine, self.external = yard, machine or {}, external
        self.larger = larger or {"flavor": "larger", "size": kinds.Size(ram=512, vcpus=1, disk=1)}

    def id(self, kind, **fields):
        return self.yard.make(getattr(self, kind)(**fields)).id

    def changes(self, kind):
        own = {
            "security_group": {"rules": (tcp(443), tcp(22, group=kinds.SELF))},
            "server": self.larger,
            "volume": {"size": 2},
            "subnet": {"dns_servers": ("10.0.0.53",)},
            "role": {"policies": {"read": document(READ)}},
            "access_key": {"active": False},
        }
        usual = {"name": unique("renamed"), "description": "Changed", "tags": {"team": "a b"}}
        return usual | own.get(kind, {})

    def key_pair(self):
        return kinds.KeyPair(name=unique("key"), public_key=keys.generate().public)

    def flavor(self):
        return kinds.Flavor(name=unique("flavor"), size=kinds.Size(ram=512, vcpus=1, disk=1))

    def server_group(self):
        return kinds.ServerGroup(name=unique("together"), policy="soft-affinity")

    def server(self, **fields):
        return server(unique("node"), **self.machine | fields)

    def security_group(self):
        return kinds.SecurityGroup(name=unique("web"), description="Web", rules=(tcp(80), ALL_OUT))

    def group_rule(self):
        return kinds.GroupRule(group=self.id("security_group"), rule=tcp(443, cidr="10.0.0.0/8"))

    def volume(self):
        return kinds.Volume(name=unique("data"), size=1)

    def snapshot(self):
        return kinds.Snapshot(name=unique("copy"), volume=self.id("volume"))

    def attachment(self):
        return kinds.Attachment(volume=self.id("volume"), server=self.id("server"))

    def network(self, routed=False):
        if routed:
            return kinds.Network(name=unique("vpc"), cidr="10.0.0.0/16", routed=True)
        return kinds.Network(name=unique("net"), subnets_to_come=("10.0.1.0/24",))

    def subnet(self, network=None):
        return kinds.Subnet(
            name=unique("subnet"), network=network or self.id("network"), cidr="10.0.1.0/24"
        )

    def port(self, subnet=None):
        address = kinds.FixedAddress(subnet=subnet or self.id("subnet"), address="10.0.1.20")
        return kinds.Port(name=unique("port"), addresses=(address,))

    def router(self, way_out=True):
        return kinds.Router(name=unique("router"), external=self.external if way_out else None)

    def router_interface(self, subnet=None):
        return kinds.RouterInterface(router=self.id("router"), subnet=subnet or self.id("subnet"))

    def router_gateway(self):
        return kinds.RouterGateway(router=self.id("router", way_out=False), external=self.external)

    def internet_gateway(self):
        return kinds.InternetGateway(name=unique("gateway"))

    def gateway_attachment(self):
        return kinds.GatewayAttachment(
            gateway=self.id("internet_gateway"), network=self.id("network", routed=True)
        )

    def nat_gateway(self):
        self.yard.make(attached := self.gateway_attachment())
        subnet = self.id("subnet", network=attached.network)
        return kinds.NatGateway(
            name=unique("nat"), subnet=subnet, address=self.id("public_address")
        )

    def route_table(self, network=None):
        return kinds.RouteTable(
            name=unique("routes"), network=network or self.id("network", routed=True)
        )

    def route(self):
        self.yard.make(attached := self.gateway_attachment())
        table = self.id("route_table", network=attached.network)
        return kinds.Route(
            table=table, destination="0.0.0.0/0", via="internet_gateway", target=attached.gateway
        )

    def route_table_association(self):
        network = self.id("network", routed=True)
        return kinds.RouteTableAssociation(
            table=self.id("route_table", network=network), subnet=self.id("subnet", network=network)
        )

    def public_address(self):
        return kinds.PublicAddress(network=self.external)

    def association(self):
        self.id("router_interface", subnet=(subnet := self.id("subnet")))
        machine = self.id("server", interfaces=(kinds.Interface(subnet=subnet),))
        return kinds.Association(address=self.id("public_address"), server=machine)

    def user(self):
        return kinds.User(name=unique("user"))

    def access_key(self):
        return kinds.AccessKey(user=self.id("user"))

    def role(self):
        return kinds.Role(name=unique("role"), trust=document(TRUST))

    def policy(self):
        return kinds.Policy(name=unique("policy"), document=document(READ), role=self.id("role"))

    def instance_profile(self):
        return kinds.InstanceProfile(name=unique("profile"), role=self.id("role"))
