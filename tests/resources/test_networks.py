"""Virtual networks through the engine, on a simulator that refuses what a cloud would."""

import pytest

from tests.fixtures.templates import attr, ref
from tests.resources.cases import aws, heat, only, settles_and_goes, template


def lan(**subnet):
    return {
        "net": heat("Neutron::Net", name="lan"),
        "subnet": heat(
            "Neutron::Subnet", **{"network": ref("net"), "cidr": "10.0.1.0/24"} | subnet
        ),
    }


def node(*networks):
    networks = networks or [{"network": ref("net")}]
    return heat("Nova::Server", image="i", flavor="f", networks=networks)


def port(**properties):
    return heat("Neutron::Port", network=ref("net"), **properties)


REACHABLE = {
    "ip": heat("Neutron::FloatingIP", floating_network="public", port_id=ref("port")),
    "web": node({"port": ref("port")}),
    "port": port(),
    **lan(),
}
WAY_OUT = {
    "interface": heat("Neutron::RouterInterface", router_id=ref("router"), subnet_id=ref("subnet")),
    "gateway": heat("Neutron::RouterGateway", router_id=ref("router"), network_id="public"),
    "router": heat("Neutron::Router"),
}


def test_what_a_template_leaves_unsaid_is_made_first_and_removed_last(yard):
    yard.simulate(least_delay=0.02, most_delay=0.02)
    stack = template(REACHABLE | WAY_OUT, {"ip": attr("ip"), "web": attr("web", "first_address")})
    outputs = yard.deploy(stack)
    assert outputs["ip"]["fixed_ip_address"] == outputs["web"]
    assert yard.stack().nodes.get().public_address == outputs["ip"]["floating_ip_address"]
    settles_and_goes(yard, stack)


@pytest.mark.parametrize("left_out", ["interface", "gateway"])
def test_a_floating_ip_needs_a_way_out_and_blocks_its_removal(yard, left_out):
    without = template({name: r for name, r in (REACHABLE | WAY_OUT).items() if name != left_out})
    assert "No router joins" in yard.attempt(without).error
    yard.deploy(template(REACHABLE | WAY_OUT))
    assert "is in use by sim-association" in yard.attempt(without).error


def test_a_vpcs_routes_and_nat_gateway_wait_for_its_internet_gateway(yard):
    vpc, table = {"Ref": "Vpc"}, {"Ref": "Table"}
    resources = {
        "Out": aws(
            "Route", RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId={"Ref": "Door"}
        ),
        "Nat": aws(
            "NatGateway", SubnetId={"Ref": "Subnet"}, AllocationId={"Fn::GetAtt": "Ip.AllocationId"}
        ),
        "Ip": aws("EIP"),
        "Table": aws("RouteTable", VpcId=vpc),
        "Subnet": aws("Subnet", VpcId=vpc, CidrBlock="10.0.1.0/24"),
        "Door": aws("InternetGateway"),
        "Vpc": aws("VPC", CidrBlock="10.0.0.0/16"),
    }
    error = yard.attempt(template(resources), name="shut").error
    assert "is not attached" in error or "no internet gateway" in error
    yard.delete("shut")
    resources["Link"] = aws("VPCGatewayAttachment", VpcId=vpc, InternetGatewayId={"Ref": "Door"})
    yard.deploy(template(resources))
    settles_and_goes(yard, template(resources))


@pytest.mark.parametrize(("public", "has_one"), [(True, True), (False, False), (None, True)])
def test_an_instance_has_a_public_address_where_its_subnet_or_the_default_gives_one(
    yard, public, has_one
):
    subnet = {"VpcId": {"Ref": "Vpc"}, "CidrBlock": "10.0.1.0/24"}
    resources = {
        "Vpc": aws("VPC", CidrBlock="10.0.0.0/16"),
        "Subnet": aws("Subnet", **subnet, MapPublicIpOnLaunch=bool(public)),
        "Web": aws("Instance", ImageId="i", SubnetId="" if public is None else {"Ref": "Subnet"}),
    }
    outputs = yard.deploy(template(resources, {"Ip": {"Fn::GetAtt": "Web.PublicIp"}}))
    assert outputs["Ip"].startswith("198.") == has_one


def test_each_address_of_a_pool_is_given_once_until_none_is_left(yard):
    pool = lan(allocation_pools=[{"start": "10.0.1.1", "end": "10.0.1.4"}])
    three = pool | {name: port() for name in "abc"}
    outputs = {name: attr(name, "fixed_ips", 0, "ip_address") for name in "abc"}
    given = yard.deploy(template(three, outputs))
    assert sorted(given.values()) == ["10.0.1.2", "10.0.1.3", "10.0.1.4"]
    assert yard.deploy(template(three | {"a": port(name="renamed")}, outputs)) == given
    assert "No address is left" in yard.attempt(template(three | {"d": port()})).error


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"a": port(fixed_ips=[{"ip_address": "10.9.0.1"}])}, "not in the subnet's range"),
        ({"b": lan(cidr="10.0.0.0/16")["subnet"]}, "overlaps"),
        ({"subnet": heat("Heat::None"), "web": node()}, "without a subnet"),
        (lan(gateway_ip=None) | WAY_OUT, "no gateway address"),
    ],
)
def test_the_simulator_refuses_what_neutron_would(yard, more, words):
    assert words in yard.attempt(template(lan() | more)).error
    assert yard.delete().error == ""


def test_a_network_is_told_of_the_subnets_that_will_be_on_it(yard):
    other = {"second": lan(cidr="10.0.2.9/24")["subnet"], "apart": lan(network="x")["subnet"]}
    yard.deploy(template(lan() | other))
    assert only(yard, "network")[1]["subnets_to_come"] == ["10.0.1.0/24", "10.0.2.0/24"]
    assert yard.actions(template(lan())) == {"second": "delete", "apart": "delete"}


def test_a_servers_addresses_are_under_its_networks_name_and_id(yard):
    resources = lan() | {"port": port(), "web": node({"network": "other"}, {"port": ref("port")})}
    outputs = {"net": attr("web", "addresses", ref("net"), 0)}
    outputs |= {"name": attr("web", "addresses", "lan", 0), "port": attr("port", "show")}
    found = yard.deploy(template(resources, outputs))
    assert found["net"] == found["name"]
    assert found["net"]["port"] == found["port"]["id"]
    assert found["net"]["addr"] == found["port"]["fixed_ips"][0]["ip_address"]
    (subnet,) = found["port"]["subnets"]
    assert subnet["gateway_ip"] == "10.0.1.1"
    assert subnet["allocation_pools"] == [{"start": "10.0.1.2", "end": "10.0.1.254"}]


def test_a_network_of_the_stack_may_be_named_by_its_name(yard):
    yard.deploy(template(lan() | {"web": node({"network": "lan"})}))
    assert only(yard, "server")[1]["interfaces"][0]["network"] == only(yard, "network")[0]


def test_a_new_spelling_keeps_a_subnet_and_a_new_range_replaces_what_is_on_it(yard):
    on_it = {"port": port(fixed_ips=[{"subnet": ref("subnet")}])}
    yard.deploy(template(lan() | on_it))
    respelled = lan(network=None, network_id=ref("net"), dns_nameservers=["10.0.0.53"])
    assert yard.actions(template(respelled | on_it)) == {"subnet": "update"}
    moved = template(lan(cidr="10.0.2.0/24") | on_it, {"ip": attr("port", "fixed_ips", 0)})
    assert yard.deploy(moved)["ip"]["ip_address"].startswith("10.0.2.")
    settles_and_goes(yard, moved)


def test_only_a_group_without_outbound_rules_loses_its_default_one(yard):
    out = {"IpProtocol": "-1", "CidrIp": "10.0.0.0/8"}
    resources = {
        "Plain": aws("SecurityGroup", GroupDescription="d"),
        "Strict": aws("SecurityGroup", GroupDescription="d", SecurityGroupEgress=[out]),
    }
    for name in list(resources):
        group = {"Fn::GetAtt": f"{name}.GroupId"}
        resources[f"{name}Rule"] = aws(
            "SecurityGroupEgress", GroupId=group, IpProtocol="-1", DestinationSecurityGroupId=group
        )
    yard.deploy(template(resources))
    rules = [yard.things()[yard.ids()[name]] for name in ("PlainRule", "StrictRule")]
    assert [each["replaces_default_egress"] for each in rules] == [True, False]
    assert {each["rule"]["group"] for each in rules} == {"self"}
    settles_and_goes(yard, template(resources))
