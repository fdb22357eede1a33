"""What an update or a delete must leave alone, through the engine and on moto."""

import pytest

from nodes.drivers.aws import ec2
from nodes.drivers.aws.routing import route_to
from tests.fixtures.yard import hot

pytestmark = pytest.mark.slow


def resource(sort, **properties):
    return {"type": f"OS::{sort}", "properties": properties}


def server(**more):
    return resource("Nova::Server", **{"image": "amazon-linux", "flavor": "m1.small"} | more)


def test_a_replaced_server_does_not_take_a_volume_that_it_names_with_it(yard, cloud):
    def template(**more):
        disk = {"volume_id": {"get_resource": "data"}, "boot_index": -1}
        disks = [disk | {"delete_on_termination": True}]
        machine = server(block_device_mapping_v2=disks, **more)
        return hot({"data": resource("Cinder::Volume", size=1), "web": machine})

    yard.deploy(template())
    volume = yard.ids()["data"]
    yard.deploy(template(user_data="#!/bin/sh"))
    assert cloud.need(ec2.VOLUME, volume)["Attachments"][0]["InstanceId"] == yard.ids()["web"]


def test_a_route_that_is_somebody_elses_is_neither_adopted_nor_removed(yard, cloud):
    network = cloud("create_vpc", CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    table = cloud("create_route_table", VpcId=network)["RouteTable"]["RouteTableId"]
    gateway = cloud("create_internet_gateway")["InternetGateway"]["InternetGatewayId"]
    route = {"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0", "GatewayId": gateway}
    template = {"Resources": {"Out": {"Type": "AWS::EC2::Route", "Properties": route}}}
    yard.deploy(template, name="first")
    assert "not this stack's" in yard.attempt(template).error
    assert yard.delete().status == "succeeded"
    assert route_to(cloud.need(ec2.TABLE, table), "0.0.0.0/0")
    assert yard.delete("first").status == "succeeded"
    left = cloud.need(ec2.TABLE, table)
    assert not (route_to(left, "0.0.0.0/0") or left["Tags"])


def test_a_stacks_tags_are_put_on_its_things_and_taken_off_in_place(yard, cloud):
    template = hot({"data": resource("Cinder::Volume", size=1), "web": server()})
    yard.deploy(template)
    ids = yard.ids()
    for tags in ({"team": "web"}, {}):
        assert yard.run(yard.request(template), tags=tags).status == "succeeded"
        found = cloud("describe_tags", Filters=[{"Name": "key", "Values": ["team"]}])["Tags"]
        assert {each["ResourceId"] for each in found} == set(ids.values() if tags else ())
        assert yard.ids() == ids


def in_a_group_called(name):
    group = resource("Neutron::SecurityGroup", name=name)
    return hot({"group": group, "web": server(security_groups=[name])})


def test_somebody_elses_group_is_not_taken_for_the_stacks_own_of_that_name(yard, cloud):
    cloud("create_security_group", GroupName="web", Description="Open to all")
    assert "Several security groups" in yard.attempt(in_a_group_called("web")).error


def test_the_name_of_a_group_may_start_like_an_id(yard, cloud):
    yard.deploy(in_a_group_called("sg-db"))
    (group,) = cloud.need(ec2.INSTANCE, yard.ids()["web"])["NetworkInterfaces"][0]["Groups"]
    assert group["GroupId"] == yard.ids()["group"]


def test_a_server_is_not_put_in_another_zone_than_it_asks_for(yard, cloud):
    zone = {"availability-zone": "us-east-1a"}
    places = [{"subnet": cloud.where(ec2.SUBNET, zone)[0]["SubnetId"]}]
    job = yard.attempt(hot({"web": server(networks=places, availability_zone="us-east-1b")}))
    assert "is in us-east-1a" in job.error
