"""What moto cannot show: tokens, paging, throttling, late visibility and things in use."""

import base64
import gzip
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from botocore.exceptions import ReadTimeoutError
from botocore.stub import ANY, Stubber

from nodes.drivers import kinds
from nodes.drivers.aws import launch
from nodes.drivers.aws.driver import Aws
from nodes.drivers.aws.rules import ALL_OUT, Permission, Rulebook
from nodes.drivers.contract import DriverError, State
from tests.drivers.yard import marker, server
from tests.labs.moto import KEYS

AMI = "ami-0123456789abcdef0"
IMAGE = {
    "ImageId": AMI,
    "Name": "debian-12-amd64",
    "RootDeviceName": "/dev/xvda",
    "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 8}}],
}
VOLUME = kinds.Volume(name="data", size=1, zone="us-east-1b")


@pytest.fixture
def driver():
    return Aws("0" * 32, Aws.settings_class(**KEYS, endpoint="http://127.0.0.1:9"))


@pytest.fixture
def stub(driver):
    """Makes a service's stubber, all of whose answers must be asked for."""
    with ExitStack() as stack:

        def make(service):
            stubber = stack.enter_context(Stubber(driver.aws.clients.get(service)))
            stack.callback(stubber.assert_no_pending_responses)
            return stubber

        yield make


@pytest.fixture
def ec2(stub):
    return stub("ec2")


def requests_to(stubber, operation):
    sent = []
    event = f"provide-client-params.*.{operation}"
    stubber.client.meta.events.register(event, lambda params, **_: sent.append(dict(params)))
    return sent


def refused(call, *arguments):
    with pytest.raises(DriverError) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize(
    ("spec", "operation", "answer"),
    [
        (VOLUME, "create_volume", {"VolumeId": "new"}),
        (
            kinds.RouteTable(name="routes", network="vpc-1"),
            "create_route_table",
            {"RouteTable": {"RouteTableId": "new"}},
        ),
        (
            kinds.NatGateway(name="nat", subnet="subnet-1", address="eipalloc-1"),
            "create_nat_gateway",
            {"NatGateway": {"NatGatewayId": "new"}},
        ),
    ],
)
def test_a_lost_answer_is_asked_for_again_under_the_marker(driver, ec2, spec, operation, answer):
    mark, sent = marker(), requests_to(ec2, "*")

    def lose_the_first(**_):
        if len(sent) == 1:
            raise ReadTimeoutError(endpoint_url="http://127.0.0.1:9")

    ec2.client.meta.events.register("provide-client-params.*.*", lose_the_first)
    ec2.add_response(operation, answer)
    thing = driver.handlers[spec.kind].create(spec, mark)
    assert (thing.id, thing.state) == ("new", State.PENDING)
    assert sent[0] == sent[1]
    assert sent[0]["ClientToken"] == mark.attempt
    marked = {"Key": "stackyard:marker", "Value": mark.attempt}
    assert marked in sent[0]["TagSpecifications"][0]["Tags"]


def test_a_server_is_launched_under_its_marker_with_its_disks_and_packed_user_data(driver, ec2):
    mark, sent = marker(), requests_to(ec2, "RunInstances")
    spec = server(
        image=AMI,
        size=kinds.Size(ram=1, vcpus=1, disk=20),
        interfaces=(kinds.Interface(port="eni-1"),),
        disks=(kinds.Disk(device="vdb", size=5), kinds.Disk(size=6, goes_with_server=False)),
        user_data="#!/bin/sh\n" + "echo hello\n" * 4000,
    ).model_copy(update={"management_key": None})
    ec2.add_response("describe_images", {"Images": [IMAGE]})
    ec2.add_response("run_instances", {"Instances": [{"InstanceId": "i-1"}]})
    driver.handlers["server"].create(spec, mark)
    (request,) = sent
    assert request["ClientToken"] == mark.attempt
    assert gzip.decompress(request["UserData"]).decode() == spec.user_data
    assert {each["DeviceName"]: each["Ebs"] for each in request["BlockDeviceMappings"]} == {
        "/dev/xvda": {"VolumeSize": 20, "DeleteOnTermination": True},
        "/dev/xvdb": {"VolumeSize": 5, "DeleteOnTermination": True},
        "/dev/sdf": {"VolumeSize": 6, "DeleteOnTermination": False},
    }


def test_a_flavor_never_shrinks_the_root_disk():
    assert launch.mappings(server(size=kinds.Size(ram=1, vcpus=1, disk=1)), IMAGE) == []


def test_a_read_follows_every_page_and_asks_for_200_ids_at_a_time(driver, ec2):
    def page(number, **more):
        return {"InternetGateways": [{"InternetGatewayId": f"igw-{number:03}"}], **more}

    sent = requests_to(ec2, "DescribeInternetGateways")
    ec2.add_response("describe_internet_gateways", page(1, NextToken="more"))
    ec2.add_response("describe_internet_gateways", page(2), {"Filters": ANY, "NextToken": "more"})
    ec2.add_response("describe_internet_gateways", page(200))
    things = driver.handlers["internet_gateway"].read([f"igw-{n:03}" for n in range(201)])
    assert list(things) == ["igw-001", "igw-002", "igw-200"]
    assert [len(each["Filters"][0]["Values"]) for each in sent] == [200, 200, 1]


@pytest.mark.parametrize(
    ("code", "status", "words", "passing"),
    [
        ("RequestLimitExceeded", 503, "fewer requests", True),
        ("InternalError", 500, "has a fault", True),
        ("InvalidSnapshot.NotFound", 400, "does not show", True),
        ("VolumeLimitExceeded", 400, "quota", False),
        ("AuthFailure", 401, "does not accept the credentials", False),
        ("UnauthorizedOperation", 403, "do not allow", False),
        ("InvalidParameterValue", 400, "AWS refused", False),
    ],
)
def test_a_refusal_is_put_in_plain_words(driver, ec2, code, status, words, passing):
    ec2.add_client_error("create_volume", code, "The reason.", status)
    error = refused(driver.handlers["volume"].create, VOLUME, marker())
    assert words in str(error)
    assert f"The reason ({code}, from CreateVolume)." in str(error)
    assert error.passing == passing


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        ("subnet", "DependencyViolation"),
        ("volume", "VolumeInUse"),
        ("port", "InvalidNetworkInterface.InUse"),
    ],
)
def test_a_thing_in_use_is_not_taken_for_deleted(driver, ec2, kind, code):
    ec2.add_client_error(f"delete_{kind.replace('port', 'network_interface')}", code)
    error = refused(driver.handlers[kind].delete, "thing-1")
    assert error.passing
    assert "still in use" in str(error)


def test_a_port_that_its_server_has_not_let_go_yet_is_tried_again(driver, ec2):
    said = "Network interface 'eni-1' is currently in use."
    ec2.add_client_error("delete_network_interface", "InvalidParameterValue", said)
    assert refused(driver.handlers["port"].delete, "eni-1").passing


def test_a_network_with_subnets_keeps_its_groups_and_its_gateway(driver, ec2):
    ec2.add_response("describe_subnets", {"Subnets": [{"SubnetId": "subnet-1"}]})
    ec2.add_client_error("delete_vpc", "DependencyViolation")
    assert "still in use" in str(refused(driver.handlers["network"].delete, "vpc-1"))


def test_a_create_of_several_calls_waits_for_what_it_has_just_made(driver, ec2):
    subnet = {"SubnetId": "subnet-1", "VpcId": "vpc-1", "CidrBlock": "10.0.1.0/24"}
    subnet |= {"AvailabilityZone": "us-east-1b", "MapPublicIpOnLaunch": True}
    stale = subnet | {"Tags": [{"Key": "stackyard:unfinished", "Value": "true"}]}
    ec2.add_response("describe_vpcs", {"Vpcs": [{"VpcId": "vpc-1", "CidrBlockAssociationSet": []}]})
    ec2.add_response("create_subnet", {"Subnet": stale})
    ec2.add_response("describe_subnets", {"Subnets": []})
    ec2.add_response("describe_subnets", {"Subnets": [stale]})
    ec2.add_client_error("modify_subnet_attribute", "InvalidSubnetID.NotFound")
    ec2.add_response("describe_subnets", {"Subnets": [stale]})
    ec2.add_response("modify_subnet_attribute", {})
    ec2.add_response("delete_tags", {})
    for shown in ([], [stale], [subnet]):
        ec2.add_response("describe_subnets", {"Subnets": shown})
    spec = kinds.Subnet(
        name="a", network="vpc-1", cidr="10.0.1.0/24", public=True, zone="us-east-1b"
    )
    assert driver.handlers["subnet"].create(spec, marker()).state == State.READY


def test_a_new_group_loses_the_rule_that_lets_all_out_even_before_it_shows(driver, ec2):
    group = {"GroupId": "sg-1", "Tags": [{"Key": "stackyard:unfinished", "Value": "true"}]}
    ec2.add_response("describe_security_group_rules", {"SecurityGroupRules": []})
    revoked = {"GroupId": "sg-1", "IpPermissions": [ALL_OUT.as_request()]}
    ec2.add_response("revoke_security_group_egress", {}, revoked)
    (book,) = Rulebook.read(driver.aws.ec2, [group])
    book.write({}, Permission.of, only=True)


def test_a_volume_that_its_server_will_not_let_go_says_so(driver, ec2):
    volume = {"VolumeId": "vol-1", "Attachments": [{"InstanceId": "i-1", "State": "busy"}]}
    ec2.add_response("describe_volumes", {"Volumes": [volume]})
    (thing,) = driver.handlers["attachment"].read(["vol-1|i-1"]).values()
    assert thing.state == State.FAILED
    assert "Unmount" in thing.message


def test_a_terminated_server_and_a_deleted_nat_gateway_are_gone(driver, ec2):
    instance = {"InstanceId": "i-1", "State": {"Name": "terminated"}}
    ec2.add_response("describe_instances", {"Reservations": [{"Instances": [instance]}]})
    deleted = {"NatGatewayId": "nat-1", "State": "deleted"}
    failed = {"NatGatewayId": "nat-2", "State": "failed", "FailureMessage": "No gateway."}
    ec2.add_response("describe_nat_gateways", {"NatGateways": [deleted, failed]})
    assert driver.handlers["server"].read(["i-1"]) == {}
    (thing,) = driver.handlers["nat_gateway"].read(["nat-1", "nat-2"]).values()
    assert (thing.id, thing.state, thing.message) == ("nat-2", State.FAILED, "No gateway.")


def test_a_volume_that_is_growing_is_pending_and_is_not_grown_again(driver, ec2):
    volume = {"VolumeId": "vol-1", "Size": 1, "AvailabilityZone": "us-east-1b", "State": "in-use"}
    change = {"VolumeId": "vol-1", "ModificationState": "modifying", "TargetSize": 2}
    for _ in range(2):
        ec2.add_response("describe_volumes", {"Volumes": [dict(volume)]})
        ec2.add_response("describe_volumes_modifications", {"VolumesModifications": [change]})
    ec2.add_response("create_tags", {})
    assert driver.handlers["volume"].read(["vol-1"])["vol-1"].state == State.PENDING
    driver.handlers["volume"].update("vol-1", VOLUME.model_copy(update={"size": 2}))


def test_an_unknown_image_is_not_found_and_starts_no_server(driver, ec2):
    for _ in range(2):
        ec2.add_client_error("describe_images", "InvalidAMIID.NotFound")
    assert driver.look_up("image", AMI) is None
    error = refused(driver.handlers["server"].create, server(image=AMI), marker())
    assert (str(error), error.passing) == (f'AWS has no image "{AMI}" in us-east-1.', False)


@pytest.mark.parametrize(
    "name", ["/team/web", "resolve:ssm:/team/web", "{{resolve:ssm:/team/web}}"]
)
def test_an_ssm_parameter_gives_an_image_and_never_any_other_value(driver, stub, ec2, name):
    ssm = stub("ssm")
    for value in (AMI, "hunter2"):
        ssm.add_response("get_parameter", {"Parameter": {"Value": value}}, {"Name": "/team/web"})
    ssm.add_client_error("get_parameter", "ParameterNotFound")
    ec2.add_response("describe_images", {"Images": [IMAGE]}, {"ImageIds": [AMI]})
    assert [driver.look_up("image", name) for _ in range(3)] == [AMI, None, None]


def test_the_console_is_text(driver, ec2):
    ec2.add_response("get_console_output", {"Output": base64.b64encode(b"Booted.").decode()})
    assert driver.console("i-1") == "Booted."


def test_a_key_that_iam_will_not_speak_of_is_sought_among_all_users(driver, stub):
    iam = stub("iam")
    iam.add_client_error("get_access_key_last_used", "AccessDenied", http_status_code=403)
    iam.add_response("list_users", {"Users": []})
    assert driver.handlers["access_key"].read(["AKIA" + "A" * 16]) == {}


def test_a_role_is_assumed_with_its_external_id_and_again_before_it_expires():
    role = "arn:aws:iam::123456789012:role/stackyard"
    settings = Aws.settings_class(
        **KEYS, role_arn=role, external_id="ours", endpoint="http://127.0.0.1:9"
    )
    connector = Aws("0" * 32, settings).aws.clients.connector
    asked = {"RoleArn": role, "RoleSessionName": ANY, "ExternalId": "ours"}
    with Stubber(connector.sts) as sts:
        for token, minutes in (("first", 5), ("second", 60)):
            given = {"AccessKeyId": "A" * 16, "SecretAccessKey": "s", "SessionToken": token}
            given["Expiration"] = datetime.now(UTC) + timedelta(minutes=minutes)
            sts.add_response("assume_role", {"Credentials": given}, asked)
        tokens = [connector.credentials.get_frozen_credentials().token for _ in range(3)]
    assert tokens == ["first", "second", "second"]


def test_an_image_takes_only_the_root_disk_and_reboots_nothing(driver, ec2):
    disks = [{"DeviceName": name} for name in ("/dev/xvda", "/dev/sdf")]
    instance = {"InstanceId": "i-1", "RootDeviceName": "/dev/xvda", "BlockDeviceMappings": disks}
    ec2.add_response("describe_instances", {"Reservations": [{"Instances": [instance]}]})
    asked = {"InstanceId": "i-1", "Name": "golden", "NoReboot": True, "TagSpecifications": ANY}
    left_out = {"BlockDeviceMappings": [{"DeviceName": "/dev/sdf", "NoDevice": ""}]}
    ec2.add_response("create_image", {"ImageId": AMI}, asked | left_out)
    failed = IMAGE | {"State": "failed", "StateReason": {"Message": "No room."}}
    ec2.add_response("describe_images", {"Images": [failed]})
    mark = marker()
    assert driver.make_image("i-1", "golden", mark).state is State.PENDING
    found = driver.find_image("golden", mark)
    assert (found.state, found.message) == (State.FAILED, "No room.")


def test_an_images_snapshot_is_marked_before_the_image_goes_and_then_deleted(driver, ec2):
    disk = {"DeviceName": "/dev/xvda", "Ebs": {"SnapshotId": "snap-1"}}
    ec2.add_response("describe_images", {"Images": [IMAGE | {"BlockDeviceMappings": [disk]}]})
    ec2.add_response("create_tags", {}, {"Resources": ["snap-1"], "Tags": ANY})
    ec2.add_response("deregister_image", {}, {"ImageId": AMI})
    ec2.add_response("describe_snapshots", {"Snapshots": [{"SnapshotId": "snap-1"}]})
    ec2.add_response("delete_snapshot", {}, {"SnapshotId": "snap-1"})
    driver.delete_image("golden", marker())
