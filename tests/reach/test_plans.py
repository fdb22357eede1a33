"""What a plan says of the way in."""

import json
import re

import pytest
import yaml

from nodes.reach import kept
from nodes.ssh import keys
from tests.fixtures.templates import attr, outputs, param, ref, resource, waiting
from tests.fixtures.yard import hot
from tests.reach.clouds import configure
from tests.reach.templates import firewall, node, signalling, ssh_from

JUMP = {
    "jump_host": "10.0.0.4",
    "jump_user": "debian",
    "jump_private_key": keys.generate().private,
    "jump_host_key": keys.generate().public,
    "ssh_source": "",
}
SCRIPT = signalling("#!/bin/sh\nSIGNAL")
WORKER = "203.0.113.7/32"


def stack(*rules, public=True, **more):
    resources = waiting() | {
        "firewall": firewall(*rules),
        "net": resource("OS::Neutron::Net", {}),
        "subnet": resource("OS::Neutron::Subnet", {"network": ref("net"), "cidr": "10.0.0.0/24"}),
        "port": resource(
            "OS::Neutron::Port", {"network": ref("net"), "security_groups": [ref("firewall")]}
        ),
        "web": node(SCRIPT, None, networks=[{"port": ref("port")}]),
    }
    if public:
        properties = {"floating_network": "public", "port_id": ref("port")}
        resources["address"] = resource("OS::Neutron::FloatingIP", properties)
    return hot(resources | more)


def verdict(cloud, template, **more):
    """What stops the plan, and what it notes about SSH."""
    plan = cloud.plan(template, **more)
    notes = [each["note"] for each in plan["notes"] if "SSH" in each["note"]]
    return " ".join(each["message"] for each in plan["diagnostics"]), " ".join(notes)


def offered(message):
    return yaml.safe_load(re.search(r"\{.*\}", message)[0])


@pytest.mark.parametrize(
    ("rule", "admits"),
    [
        (ssh_from(WORKER), True),
        (ssh_from("203.0.113.0/24"), True),
        (ssh_from(None), True),
        ({}, True),
        (ssh_from(WORKER, port_range_min=1, port_range_max=1024), True),
        (ssh_from("198.51.100.0/24"), False),
        (ssh_from(WORKER, protocol="udp"), False),
        (ssh_from(WORKER, direction="egress"), False),
        (ssh_from(WORKER, port_range_min=80, port_range_max=80), False),
        (ssh_from(None, ethertype="IPv6"), False),
        (ssh_from(None, remote_mode="remote_group_id"), False),
    ],
)
def test_only_a_rule_for_port_22_from_the_worker_is_a_way_in(cloud, rule, admits):
    stops, notes = verdict(cloud, stack(rule))
    assert ("admits port 22" in stops, bool(stops), notes) == (not admits, not admits, "")


def test_the_rule_that_heat_is_offered_is_the_narrowest_and_gives_a_way_in(cloud):
    stops, _ = verdict(cloud, stack())
    assert 'the rules of "firewall"' in stops
    assert offered(stops) == ssh_from(WORKER)
    assert verdict(cloud, stack(offered(stops))) == ("", "")


def test_cloudformation_is_offered_a_rule_in_its_own_words(cloud):
    def template(*rules):
        card = {"DeviceIndex": "0", "AssociatePublicIpAddress": True, "GroupSet": [{"Ref": "G"}]}
        instance = {
            "ImageId": "debian",
            "NetworkInterfaces": [card],
            "UserData": {"Fn::Base64": {"Fn::Sub": "#!/bin/sh\ncurl -X PUT ${H.Id}"}},
        }
        group = {"GroupDescription": "web", "SecurityGroupIngress": list(rules)}
        wait = {"Handle": {"Ref": "H"}}
        return {
            "Resources": {
                "H": {"Type": "AWS::CloudFormation::WaitConditionHandle"},
                "W": {"Type": "AWS::CloudFormation::WaitCondition", "Properties": wait},
                "G": {"Type": "AWS::EC2::SecurityGroup", "Properties": group},
                "I": {"Type": "AWS::EC2::Instance", "Properties": instance},
            }
        }

    rule = offered(verdict(cloud, template())[0])
    assert rule == {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": WORKER}
    assert verdict(cloud, template(rule)) == ("", "")


def test_a_rule_that_is_a_resource_counts_for_its_own_group_alone(cloud):
    def with_rule(group):
        rule = resource(
            "OS::Neutron::SecurityGroupRule", ssh_from(WORKER, security_group=ref(group))
        )
        return stack(other=firewall(), rule=rule)

    assert verdict(cloud, with_rule("firewall")) == ("", "")
    assert "admits port 22" in verdict(cloud, with_rule("other"))[0]


def test_a_node_without_a_public_address_needs_a_jump_host(cloud):
    assert "no public address" in verdict(cloud, stack(ssh_from(None), public=False))[0]
    configure(cloud, **JUMP)
    assert verdict(cloud, stack(ssh_from("10.0.0.0/24"), public=False)) == ("", "")
    assert offered(verdict(cloud, stack(public=False))[0]) == ssh_from("10.0.0.4/32")


def test_what_lies_outside_the_stack_is_noted_and_stops_nothing(cloud):
    web = node(SCRIPT, None, security_groups=["shared"], networks=[{"network": "default"}])
    stops, notes = verdict(cloud, hot(waiting() | {"web": web}))
    assert stops == ""
    assert "cannot tell whether it gets a public address and its groups admit port 22" in notes


def test_with_no_known_source_the_world_is_never_offered(cloud):
    configure(cloud, ssh_source="")
    assert offered(verdict(cloud, stack())[0]) == ssh_from("ADDRESS/32")
    assert "cannot tell" in verdict(cloud, stack(ssh_from(WORKER)))[1]


def test_a_node_that_holds_no_handle_needs_no_way_in(cloud):
    db = node(attr("web", "first_address"), "closed", networks=[{"network": ref("net")}])
    assert verdict(cloud, stack(ssh_from(WORKER), closed=firewall(), db=db)) == ("", "")


def test_a_handle_is_followed_through_a_config_and_into_a_nested_stack(cloud):
    inner = hot(
        {"firewall": firewall(), "web": node(param("script"))},
        parameters={"script": {"type": "string"}},
    )
    resources = waiting() | {
        "config": resource("OS::Heat::SoftwareConfig", {"config": SCRIPT}),
        "tier": resource("tier.yaml", {"script": attr("config", "config")}),
    }
    stops, _ = verdict(cloud, hot(resources), files={"tier.yaml": inner})
    assert 'No security group of "tier/web"' in stops


def test_where_neither_way_exists_the_plan_stops(cloud):
    assert "no user data holds its handle" in verdict(cloud, hot(waiting()))[0]
    configure(cloud, management_user=False)
    assert "management user is off" in verdict(cloud, stack(ssh_from(WORKER)))[0]


def test_with_a_signal_url_nothing_needs_ssh(cloud):
    configure(cloud, management_user=False, signal_url="https://signals.test/")
    assert verdict(cloud, stack(public=False)) == ("", "")
    handle = {"handle": waiting()["handle"]}
    template = hot(handle, outputs=outputs(url=attr("handle", "endpoint")))
    assert cloud.deploy(template) == {"url": "https://signals.test/signals"}


def test_a_handle_keeps_its_way_when_the_setting_changes(cloud):
    resources = stack(public=False)["resources"]
    del resources["wait"]
    assert cloud.deploy(hot(resources, outputs=outputs(url=attr("handle", "endpoint")))) == {
        "url": f"{kept.URL}/signals"
    }
    configure(cloud, signal_url="https://signals.test")
    assert offered(verdict(cloud, stack())[0]) == ssh_from(WORKER)


def test_a_wait_that_is_over_needs_no_way_in(cloud):
    configure(cloud, answer_signals=True, private_route=True)
    cloud.deploy(stack(ssh_from(WORKER), public=False))
    assert verdict(cloud, stack(public=False)) == ("", "")


def test_the_id_of_a_wait_and_of_its_handle_is_what_a_reference_gives(yard):
    wait = {"Type": "AWS::CloudFormation::WaitCondition", "Properties": {"Handle": {"Ref": "H"}}}
    both = {"Fn::ToJsonString": [[{"Ref": x}, {"Fn::GetAtt": [x, "Id"]}] for x in "HW"]}
    template = {
        "Transform": "AWS::LanguageExtensions",
        "Resources": {"H": {"Type": "AWS::CloudFormation::WaitConditionHandle"}, "W": wait},
        "Outputs": {"both": {"Value": both}},
    }
    assert [reference == id_ for reference, id_ in json.loads(yard.deploy(template)["both"])] == [
        True,
        True,
    ]
