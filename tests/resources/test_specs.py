"""Given these properties, a type asks for these things, or refuses."""

from base64 import b64encode

import pytest

from nodes.ssh import keys
from stacks.language.values import LATER
from stacks.resources.base import Invalid
from stacks.resources.servers import NOT_RUN
from tests.resources.cases import aws, heat, instance, specs

PUBLIC_KEY = keys.generate().public
SCRIPT = "#!/bin/sh\necho grüß\n"
CLOUD_CONFIG = "#cloud-config\nhostname: a\n"
NAMED = {"name": "own-name"}
MACHINE = NAMED | {"image": "i", "flavor": "m1.small"}
WORLD = {"CidrIp": "0.0.0.0/0"}
SSH = {"protocol": "tcp", "from_port": 22, "to_port": 22}
OUT = {"direction": "egress"}
ALL_OUT = [OUT, OUT | {"ip_version": 6}]


def ec2(**properties):
    return aws("Instance", ImageId="i", **properties)


def nova(**properties):
    return heat("Nova::Server", image="i", flavor="m1.small", **properties)


def ingress(*rules, **more):
    return aws("SecurityGroup", GroupDescription="d", SecurityGroupIngress=rules, **more)


def neutron(*rules):
    return heat("Neutron::SecurityGroup", name="g", rules=rules)


def ports(protocol, first, last, **more):
    return {"IpProtocol": protocol, "FromPort": first, "ToPort": last, **more}


def span(protocol, first, last, **more):
    return {"protocol": protocol, "port_range_min": first, "port_range_max": last, **more}


def card(index, **more):
    return {"DeviceIndex": index, **more}


# fmt: off
MAIN_SPECS = [
    (ec2(KeyName="", SubnetId=""), MACHINE),
    (ec2(UserData={"Fn::Base64": SCRIPT}), MACHINE | {"user_data": SCRIPT}),
    (ec2(UserData=SCRIPT), MACHINE | {"user_data": SCRIPT}),
    (ec2(Tags=[{"Key": "Name", "Value": "web"}]),
     MACHINE | {"name": "web", "tags": {"Name": "web"}}),
    (ec2(SecurityGroups=["a"], SecurityGroupIds=["b", "a"]),
     MACHINE | {"security_groups": ["b", "a"]}),
    (ec2(SubnetId="s", PrivateIpAddress="10.0.0.4", Tenancy="default", SourceDestCheck=True),
     MACHINE | {"interfaces": [{"subnet": "s", "address": "10.0.0.4"}]}),
    (ec2(NetworkInterfaces=[card(10, NetworkInterfaceId="p"),
                            card(2, SubnetId="s", GroupSet=["g"], AssociatePublicIpAddress=False)]),
     MACHINE | {"interfaces": [{"subnet": "s"}, {"port": "p"}], "security_groups": ["g"],
                "public": False}),
    (nova(user_data=SCRIPT), MACHINE | {"user_data": SCRIPT}),
    (nova(user_data=CLOUD_CONFIG), MACHINE | {"user_data": NOT_RUN}),
    (nova(user_data=CLOUD_CONFIG, user_data_format="RAW"), MACHINE | {"user_data": CLOUD_CONFIG}),
    (nova(metadata={"a": "b", "c": [1]}), MACHINE | {"tags": {"a": "b", "c": "[1]"}}),
    (nova(networks=[{"allocate_network": "auto"}]), MACHINE),
    (nova(networks=[{"uuid": "n", "fixed_ip": "10.0.0.4"}, {"port": "p"}]),
     MACHINE | {"interfaces": [{"network": "n", "address": "10.0.0.4"}, {"port": "p"}]}),
    (aws("KeyPair", KeyName="k"), {"name": "k", "public_key": LATER}),
    (heat("Nova::KeyPair", name="k", public_key=PUBLIC_KEY + "\n"),
     {"name": "k", "public_key": PUBLIC_KEY}),
    (aws("Volume", Size="5", Encrypted="true", AvailabilityZone="z"),
     NAMED | {"size": 5, "encrypted": True, "zone": "z"}),
    (heat("Cinder::Volume", snapshot_id="s", name="v"), {"name": "v", "snapshot": "s"}),
    (aws("VolumeAttachment", VolumeId="v", InstanceId="s"), {"volume": "v", "server": "s"}),
    (heat("Cinder::VolumeAttachment", volume_id="v", instance_uuid="s", mountpoint="/dev/vdc"),
     {"volume": "v", "server": "s", "device": "/dev/vdc"}),
    (heat("Neutron::FloatingIP", floating_network_id="n"), {"network": "n"}),
    (aws("EIPAssociation", AllocationId="a", InstanceId="s", NetworkInterfaceId="p"),
     {"address": "a", "port": "p"}),
]

RULES = [
    (ingress(), [OUT]),
    (ingress(ports("TCP", "22", 22, **WORLD), ports(6, 22, 22, **WORLD)), [SSH, OUT]),
    (ingress(ports("tcp", 0, 65535, CidrIp="10.1.2.3/8")),
     [{"protocol": "tcp", "cidr": "10.0.0.0/8"}, OUT]),
    (ingress(ports(-1, 80, 80, CidrIpv6="::/0")), [{"ip_version": 6}, OUT]),
    (ingress(ports("icmp", 8, -1, **WORLD)), [{"protocol": "icmp", "from_port": 8}, OUT]),
    (ingress(ports("tcp", 22, 22, SourceSecurityGroupName="g"), GroupName="g"),
     [SSH | {"group": "self"}, OUT]),
    (ingress(SecurityGroupEgress=[ports("tcp", 22, 22, DestinationSecurityGroupId="o")]),
     [SSH | OUT | {"group": "o"}]),
    (neutron(), ALL_OUT),
    (neutron(span("tcp", 22, 22), span(6, 22, 22, remote_ip_prefix="0.0.0.0/0")), [SSH, *ALL_OUT]),
    (neutron({"remote_mode": "remote_group_id", "remote_ip_prefix": "10.0.0.0/8"}),
     [{"group": "self"}, *ALL_OUT]),
    (neutron({"protocol": "vrrp", "remote_ip_prefix": "10.0.0.1"}),
     [{"protocol": "112", "cidr": "10.0.0.1/32"}, *ALL_OUT]),
    (neutron({"protocol": "icmp", "ethertype": "IPv6"}),
     [{"protocol": "58", "ip_version": 6}, *ALL_OUT]),
    (neutron(span("tcp", 22, 22, direction="egress")), [SSH | OUT]),
]

MORE_PARTS = [
    (ec2(Volumes=[{"VolumeId": "v", "Device": "/dev/sdf"}]),
     {"volume /dev/sdf": {"volume": "v", "server": "main-id", "device": "/dev/sdf"}}),
    (aws("EIP", InstanceId="s"), {"association": {"address": "main-id", "server": "s"}}),
    (heat("Neutron::FloatingIP", floating_network="n", port_id="p"),
     {"association": {"address": "main-id", "port": "p"}}),
    (nova(networks=[{"network": "n", "floating_ip": "a"}]),
     {"address 0": {"address": "a", "server": "main-id"}}),
]

WRONG = [
    (aws("Instance"), "ImageId", "needs an ImageId"),
    (ec2(SubnetId="s", NetworkInterfaces=[card(0)]), "SubnetId", "in one of them"),
    (ec2(Volumes=[{"VolumeId": v, "Device": "/dev/sdf"} for v in "ab"]), "Volumes", "of its own"),
    (heat("Nova::Server", flavor="f"), "image", "needs an image"),
    (nova(networks=[{"port": "p"}], security_groups=["g"]), "security_groups", "A port has"),
    (nova(networks=[{"network": "n", "uuid": "n"}]), "networks", "not both"),
    (nova(networks=[{"fixed_ip": "10.0.0.4"}]), "networks", "needs a network"),
    (nova(networks=[{"port": "p", "fixed_ip": "10.0.0.4"}]), "networks", "its own address"),
    (ingress(ports("tcp", 90, 80, **WORLD)), "SecurityGroupIngress", "90 to 80"),
    (ingress(ports("tcp", 1, 65536, **WORLD)), "SecurityGroupIngress", "1 to 65536"),
    (ingress(ports("tcp", 22, 22)), "SecurityGroupIngress", "the other end"),
    (ingress({"IpProtocol": "tcp", **WORLD}), "SecurityGroupIngress", "needs FromPort"),
    (ingress(ports("tpc", 22, 22, **WORLD)), "SecurityGroupIngress", '"tpc"'),
    (ingress(SecurityGroupEgress=[ports("tcp", 1, 1, **WORLD), ports("tcp", 1, 1, CidrIp="1/33")]),
     "SecurityGroupEgress", 'Rule 2 .* "1/33"'),
    (neutron(span(None, 22, 22)), "rules", "need a protocol"),
    (neutron(span("tcp", 22, None)), "rules", "both"),
    (neutron(span("icmp", 256, None)), "rules", "ICMP"),
    (neutron({"remote_ip_prefix": "::/0"}), "rules", "not an IPv4"),
    (heat("Nova::KeyPair", name="k", public_key="ssh-rsa x"), "public_key", "not an SSH public"),
    (aws("KeyPair", KeyName="k" * 256), "KeyName", "255"),
    (aws("Volume"), "Size", "SnapshotId"),
    (aws("EIPAssociation", InstanceId="s"), "AllocationId", "Name the public address"),
    (aws("EIPAssociation", EIP="a"), "InstanceId", "NetworkInterfaceId"),
    (heat("Neutron::FloatingIP"), "floating_network", "needs a"),
    (heat("Heat::RandomString", length=3, character_sequences=[{"sequence": "!", "min": 3}]),
     "length", "at least 4"),
    (heat("Heat::RandomString", character_classes=[]), "character_sequences", "no characters"),
    (heat("Heat::Value", type="comma_delimited_list", value="a,b"), "value", "must be a list"),
    (heat("Heat::Value", type="boolean", value="yes"), "value", "true or false"),
]

UNSUPPORTED = [
    (ec2(UserData=b64encode(b"\x1f\x8b").decode()), "UserData"),
    (ec2(DisableApiTermination=True), "DisableApiTermination"),
    (ec2(NetworkInterfaces=[card(0, GroupSet=["a"]), card(1)]), "NetworkInterfaces"),
    (ec2(NetworkInterfaces=[card(0, DeleteOnTermination=False)]), "NetworkInterfaces"),
    (nova(networks=[{"allocate_network": "none"}]), "networks"),
    (nova(networks=[{"network": "a"}, {"network": "b", "floating_ip": "c"}]), "networks"),
    (neutron({"remote_group_id": "other"}), "rules"),
    (heat("Neutron::SecurityGroup", stateful=False), "stateful"),
    (heat("Cinder::Volume", size=1, read_only=True), "read_only"),
    (aws("KeyPair", KeyName="k", KeyFormat="ppk"), "KeyFormat"),
]
# fmt: on


@pytest.mark.parametrize(("resource", "expected"), MAIN_SPECS)
def test_properties_become_a_spec(resource, expected):
    assert specs(resource) == {"main": expected}


@pytest.mark.parametrize(("resource", "expected"), RULES)
def test_rules_are_spelled_one_way_and_say_what_may_go_out(resource, expected):
    assert specs(resource)["main"]["rules"] == expected


@pytest.mark.parametrize(("resource", "expected"), MORE_PARTS)
def test_a_link_written_inside_a_resource_is_a_part_of_its_own(resource, expected):
    found = specs(resource)
    assert found == {"main": found["main"], **expected}


@pytest.mark.parametrize(("resource", "name", "words"), WRONG)
def test_a_mistake_is_refused_at_its_property(resource, name, words):
    with pytest.raises(Invalid, match=words) as caught:
        specs(resource)
    assert (caught.value.property, caught.value.unsupported) == (name, False)


@pytest.mark.parametrize(("resource", "name"), UNSUPPORTED)
def test_a_valid_value_that_cannot_be_honoured_is_unsupported(resource, name):
    with pytest.raises(Invalid) as caught:
        specs(resource)
    assert (caught.value.property, caught.value.unsupported) == (name, True)


@pytest.mark.parametrize("resource", [case[0] for case in MAIN_SPECS + RULES + MORE_PARTS])
def test_every_field_that_is_set_has_a_property_to_blame(resource):
    it = instance(resource)
    for field in it.main.spec:
        assert it.type.sources[field] in it.type.schema.properties
