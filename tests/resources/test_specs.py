"""Given these properties, a type asks for these things, or refuses."""

from base64 import b64encode

import pytest

from nodes.ssh import keys
from stacks.language.values import LATER
from stacks.resources.base import Invalid
from stacks.resources.servers import NOT_RUN
from tests.resources.cases import aws, heat, iam, instance, specs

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


def subnet(**properties):
    return heat("Neutron::Subnet", **{"network": "n", "cidr": "10.0.1.0/24"} | properties)


def route(**target):
    return aws("Route", RouteTableId="t", DestinationCidrBlock="0.0.0.0/0", **target)


def role(**properties):
    return iam("Role", **{"AssumeRolePolicyDocument": {"b": 1, "a": 2}} | properties)


def listed(address, primary):
    return {"PrivateIpAddress": address, "Primary": primary}


SUBNET = NAMED | {"network": "n", "cidr": "10.0.1.0/24"}
DOCUMENT = '{"a": 2, "b": 1}'
INLINE = {"PolicyName": "p", "PolicyDocument": '{"b":1,"a":2}'}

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
    (heat("Neutron::FloatingIPAssociation", floatingip_id="a", port_id="p",
          fixed_ip_address="10.0.0.4"),
     {"address": "a", "port": "p", "private_address": "10.0.0.4"}),
    (ec2(IamInstanceProfile="p", Monitoring=True, MetadataOptions={"HttpPutResponseHopLimit": 2}),
     MACHINE | {"instance_profile": "p", "monitoring": True,
                "metadata_options": {"HttpPutResponseHopLimit": "2"}}),
    (ec2(BlockDeviceMappings=[{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": "20"}},
                              {"DeviceName": "/dev/sdc", "VirtualName": "ephemeral0"},
                              {"DeviceName": "/dev/sdf", "Ebs": {"DeleteOnTermination": False}}]),
     MACHINE | {"disks": [{"boot": True, "device": "/dev/xvda", "size": 20},
                          {"device": "/dev/sdf", "goes_with_server": False}]}),
    (heat("Nova::Server", flavor="f", block_device_mapping_v2=[
        {"image_id": "i", "volume_size": 9, "delete_on_termination": True},
        {"volume_id": "v", "boot_index": -1}]),
     NAMED | {"image": None, "flavor": "f", "disks": [
         {"boot": True, "image": "i", "size": 9}, {"volume": "v", "goes_with_server": False}]}),
    (nova(block_device_mapping=[{"device_name": "vda", "volume_id": "v"}]),
     MACHINE | {"image": None, "disks": [
         {"boot": True, "device": "vda", "volume": "v", "goes_with_server": False}]}),
    (aws("Volume", Size=1, Iops=3000, Throughput=125),
     NAMED | {"size": 1, "iops": 3000, "throughput": 125}),
    (heat("Nova::Flavor", ram=512, vcpus=1, is_public=False, extra_specs={"a": 1}),
     NAMED | {"size": {"ram": 512, "vcpus": 1, "disk": 0}, "public": False,
              "properties": {"a": "1"}}),
    (heat("Nova::ServerGroup"), NAMED | {"policy": "anti-affinity"}),
    (heat("Neutron::Net", shared=True, port_security_enabled=False, tags=["a"]),
     NAMED | {"shared": True, "port_security": False, "tags": {"a": ""}}),
    (subnet(cidr="10.0.1.7/24", gateway_ip="10.0.1.9"), SUBNET | {"gateway": "10.0.1.9"}),
    (subnet(gateway_ip=None, enable_dhcp=False), SUBNET | {"has_gateway": False, "dhcp": False}),
    (subnet(host_routes=[{"destination": "10.9.0.0/16", "nexthop": "10.0.1.2"}]),
     SUBNET | {"host_routes": [{"destination": "10.9.0.0/16", "next_hop": "10.0.1.2"}]}),
    (heat("Neutron::Port", network_id="n", security_groups=[], fixed_ips=[{}, {"subnet_id": "s"}],
          allowed_address_pairs=[{"ip_address": "10.0.0.1/8"}, {"ip_address": "10.0.0.1"}]),
     NAMED | {"network": "n", "addresses": [{"subnet": "s"}], "security_groups": [],
              "other_addresses": ["10.0.0.0/8", "10.0.0.1"]}),
    (heat("Neutron::Router", external_gateway_info={"network": "e", "enable_snat": False}),
     NAMED | {"external": "e", "translates": False}),
    (heat("Neutron::RouterInterface", router="r", port_id="p"), {"router": "r", "port": "p"}),
    (heat("Neutron::SecurityGroupRule", security_group="g", remote_group="g"),
     {"group": "g", "rule": {"protocol": "tcp", "group": "self"}}),
    (aws("SecurityGroupIngress", GroupName="g", **ports("tcp", 22, 22, **WORLD)),
     {"group": "g", "rule": SSH}),
    (aws("VPC", CidrBlock="10.0.0.0/16", EnableDnsHostnames="true", InstanceTenancy="default"),
     NAMED | {"cidr": "10.0.0.0/16", "routed": True, "dns_hostnames": True}),
    (aws("NetworkInterface", SubnetId="s", SourceDestCheck=False, SecondaryPrivateIpAddressCount=1,
         PrivateIpAddresses=[listed("10.0.0.5", False), listed("10.0.0.4", True)]),
     NAMED | {"checks_source": False, "addresses": [
         {"subnet": "s", "address": "10.0.0.4"}, {"subnet": "s", "address": "10.0.0.5"},
         {"subnet": "s"}]}),
    (route(InstanceId="s"),
     {"table": "t", "destination": "0.0.0.0/0", "via": "server", "target": "s"}),
    (role(Path="/web/", Policies=[INLINE], ManagedPolicyArns=["m", "m"]),
     NAMED | {"path": "/web/", "trust": DOCUMENT, "policies": {"p": DOCUMENT},
              "managed_policies": ["m"]}),
    (iam("User", UserName="u", Groups=["g"], LoginProfile={"Password": "x"}),
     {"name": "u", "groups": ["g"], "password": "x"}),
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
    (iam("Policy", **INLINE, Roles=["r"], Groups=["g"]),
     {"group g": {"name": "p", "document": DOCUMENT, "group": "g"}}),
    (ec2(Volumes=[{"VolumeId": "v", "Device": "/dev/sdf"}]),
     {"volume /dev/sdf": {"volume": "v", "server": "main-id", "device": "/dev/sdf"}}),
    (aws("EIP", InstanceId="s"), {"association": {"address": "main-id", "server": "s"}}),
    (heat("Neutron::FloatingIP", floating_network="n", port_id="p"),
     {"association": {"address": "main-id", "port": "p"}}),
    (nova(networks=[{"network": "n", "floating_ip": "a"}]),
     {"address 0": {"address": "a", "server": "main-id"}}),
]

WRONG = [
    (nova(block_device_mapping_v2=[{"volume_id": "v"}]), "block_device_mapping_v2", "one image"),
    (nova(block_device_mapping=[{"device_name": "vdb"}]), "block_device_mapping", "made from"),
    (nova(networks=[{"network": "n", "fixed_ip": "10.0.0"}]), "networks", "not an IP address"),
    (subnet(cidr="10.0.0.1"), "cidr", "not an address range"),
    (subnet(cidr="fd00::/64"), "cidr", "not an IPv4"),
    (subnet(network=None), "network", "network or network_id"),
    (subnet(network_id="n"), "network_id", "not both"),
    (subnet(allocation_pools=[{"start": "10.0.1.2", "end": "10.0.2.2"}]),
     "allocation_pools", "not in 10.0.1.0/24"),
    (subnet(allocation_pools=[{"start": "10.0.1.9", "end": "10.0.1.2"}]),
     "allocation_pools", "backwards"),
    (heat("Neutron::Port", network="n", port_security_enabled=False, security_groups=["g"]),
     "security_groups", "without port security"),
    (heat("Neutron::RouterInterface", router="r"), "subnet", "a subnet or a port"),
    (aws("NetworkInterface", SubnetId="s", PrivateIpAddress="10.0.0.4",
         PrivateIpAddresses=[listed("10.0.0.5", True)]), "PrivateIpAddresses", "one primary"),
    (aws("SecurityGroupIngress", **ports("tcp", 1, 1, **WORLD)), "GroupId", "GroupName"),
    (route(), "GatewayId", "NatGatewayId"),
    (route(GatewayId="g", InstanceId="s"), "InstanceId", "not both"),
    (role(AssumeRolePolicyDocument="{"), "AssumeRolePolicyDocument", "JSON"),
    (role(RoleName="a b"), "RoleName", "only letters"),
    (role(Path="web"), "Path", "starts and ends"),
    (role(Policies=[INLINE, INLINE]), "Policies", "Two policies"),
    (iam("Policy", **INLINE), "Roles", "Users or Groups"),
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
    (heat("Neutron::FloatingIP"), "floating_network", "Give floating_network"),
    (heat("Heat::RandomString", length=3, character_sequences=[{"sequence": "!", "min": 3}]),
     "length", "at least 4"),
    (heat("Heat::RandomString", character_classes=[]), "character_sequences", "no characters"),
    (heat("Heat::Value", type="comma_delimited_list", value="a,b"), "value", "must be a list"),
    (heat("Heat::Value", type="boolean", value="yes"), "value", "true or false"),
]

UNSUPPORTED = [
    (ec2(BlockDeviceMappings=[{"DeviceName": "/dev/sdb", "NoDevice": {}}]), "BlockDeviceMappings"),
    (nova(scheduler_hints={"reservation": "r"}), "scheduler_hints"),
    (heat("Neutron::Net", admin_state_up=False), "admin_state_up"),
    (aws("VPC", CidrBlock="10.0.0.0/16", InstanceTenancy="dedicated"), "InstanceTenancy"),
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


@pytest.mark.parametrize(("resource", "expected"), [(ec2(), True), (nova(), False)])
def test_only_an_ec2_instance_expects_a_public_address_unasked(resource, expected):
    it = instance(resource)
    assert next(it.type.parts(it))[1].expects_public is expected
