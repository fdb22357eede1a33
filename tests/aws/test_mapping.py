"""Heat's ways in a VPC, drift, and other people's things, on moto."""

from contextlib import suppress

import pytest

from nodes.assets.compare import drift
from nodes.drivers import kinds
from nodes.drivers.aws import ec2 as sorts
from nodes.drivers.aws.api import Service
from nodes.drivers.aws.rules import Permission
from nodes.drivers.contract import DriverError, State
from nodes.drivers.kinds import SELF, GroupRule, Rule, SecurityGroup
from nodes.names import Names
from tests.aws.samples import samples_for
from tests.drivers.samples import READ, TRUST, document, unique
from tests.drivers.yard import ALL_OUT, Yard, marker, tcp

pytestmark = pytest.mark.slow


@pytest.fixture
def yard(new_driver):
    with Yard(new_driver()) as made:
        yield made


@pytest.fixture
def samples(yard):
    return samples_for(yard)


@pytest.fixture
def ec2(yard):
    return yard.driver.aws.ec2


def drifted(yard, thing, spec):
    return set(drift(yard.read(spec.kind, thing.id).actual, spec))


def allowed(ec2, group_id):
    rules = map(Permission.described, ec2.where(sorts.RULE, {"group-id": group_id}))
    return {(each.direction, each.from_port, each.other_end) for each in rules}


def ways_out(ec2, subnet):
    tables = ec2.where(sorts.TABLE, {"association.subnet-id": subnet})
    return [r["GatewayId"] for t in tables for r in t["Routes"] if r["GatewayId"] != "local"]


def test_a_flavor_becomes_the_smallest_general_purpose_type_and_keeps_its_disk(yard):
    names = Names(yard.driver.offers())
    small = names.smallest_for(kinds.Size(ram=2048, vcpus=1, disk=20))
    assert (small.name, small.size.disk) == ("t3.small", 20)
    assert names.smallest_for(kinds.Size(ram=2048, vcpus=12, disk=0)).name == "m6i.4xlarge"
    assert names.find("flavor", "c6g.large").size is None


def test_a_network_with_no_range_takes_what_its_subnets_need(yard, ec2):
    network = yard.make(kinds.Network(name="lan", subnets_to_come=("10.7.1.0/24",))).id
    made = [
        yard.make(kinds.Subnet(name="a", network=network, cidr=cidr))
        for cidr in ("10.7.1.0/24", "10.7.2.0/24", "10.9.0.0/24")
    ]
    blocks = ec2.need(sorts.VPC, network)["CidrBlockAssociationSet"]
    assert [each["CidrBlock"] for each in blocks] == ["10.7.0.0/16", "10.9.0.0/16"]
    made.append(yard.make(kinds.Volume(name="data", size=1, zone="nova")))
    assert {each.facts["zone"] for each in made} == {"us-east-1a"}


def test_a_subnet_leads_out_for_as_long_as_its_router_does(yard, samples, ec2):
    router, subnet = samples.id("router", way_out=False), samples.id("subnet")
    interface = yard.make(spec := kinds.RouterInterface(router=router, subnet=subnet))
    assert ways_out(ec2, subnet) == []
    gateway = yard.make(kinds.RouterGateway(router=router, external="amazon"))
    assert ways_out(ec2, subnet) == [router]
    ec2("delete_route", RouteTableId=interface.id, DestinationCidrBlock="0.0.0.0/0")
    assert drifted(yard, interface, spec) == {"router"}
    yard.delete("router_interface", interface.id)
    yard.make(spec)
    assert ways_out(ec2, subnet) == [router]
    yard.delete("router_gateway", gateway.id)
    assert ways_out(ec2, subnet) == []


def test_a_router_joins_no_two_networks_and_a_network_has_no_two_routers(yard, samples):
    yard.make(first := samples.router_interface())
    with pytest.raises(DriverError, match="cannot join two networks"):
        yard.make(kinds.RouterInterface(router=first.router, subnet=samples.id("subnet")))
    with pytest.raises(DriverError, match="a network has one router"):
        yard.make(samples.router_interface(subnet=first.subnet))


def test_groups_with_no_network_serve_in_any_and_their_copies_follow_them(yard, samples, ec2):
    web = yard.group("web")
    db = yard.make(spec := SecurityGroup(name="db", rules=(tcp(5432, group=web.id),)))
    link = yard.make(GroupRule(group=web.id, rule=tcp(80, group=db.id)))
    subnet = yard.make(samples.subnet())
    machine = samples.server(
        interfaces=(kinds.Interface(subnet=subnet.id),), security_groups=("db",)
    )
    node = yard.make(machine)
    assert drifted(yard, node, machine) == set()
    here = ec2.where(sorts.GROUP, {"vpc-id": subnet.facts["network"]})
    copies = {each["GroupName"].split()[-1]: each["GroupId"] for each in here}
    assert allowed(ec2, copies["db"]) == {("ingress", 5432, copies["web"])}
    assert allowed(ec2, copies["web"]) == {("ingress", 80, copies["db"])}

    opened = [Permission.of(tcp(22)).as_request()]
    ec2("authorize_security_group_ingress", GroupId=copies["db"], IpPermissions=opened)
    assert drifted(yard, db, spec) == {"rules"}
    yard.update(db, SecurityGroup(name="db", rules=(tcp(1, group=SELF),)))
    yard.delete("group_rule", link.id)
    assert allowed(ec2, copies["db"]) == {("ingress", 1, copies["db"])}
    assert allowed(ec2, copies["web"]) == set()

    machine = machine.model_copy(update={"security_groups": (web.id,)})
    assert drifted(yard, yard.update(node, machine), machine) == set()
    yard.delete("security_group", db.id)
    assert not ec2.get(sorts.GROUP, copies["db"])
    for kind, thing_id in [("server", node.id), ("subnet", subnet.id)]:
        yard.delete(kind, thing_id)
    yard.delete("network", subnet.facts["network"])
    assert not ec2.get(sorts.GROUP, copies["web"])
    assert yard.read("security_group", web.id)


def test_no_spelling_of_a_rule_is_drift(yard):
    rules = (
        *(tcp(80), tcp(80, cidr="0.0.0.0/0"), tcp(81, cidr="10.0.0.7/24")),
        *(Rule(group=SELF), Rule(group=SELF, ip_version=6), tcp(82, group="default")),
        *(Rule(protocol="udp"), Rule(protocol="1"), Rule(protocol="icmp", ip_version=6)),
        *(Rule(protocol="112"), ALL_OUT, Rule(direction="egress", ip_version=6)),
    )
    spec = SecurityGroup(name="Any name, “even” this", description="It's <fine>.", rules=rules)
    assert drifted(yard, yard.make(spec), spec) == set()


def test_a_rule_stays_while_its_group_or_a_rule_of_its_own_wants_it(yard, ec2):
    group = yard.group("web", tcp(80))
    link = yard.make(GroupRule(group=group.id, rule=tcp(80)))
    spec = SecurityGroup(name="web")
    assert drifted(yard, yard.update(group, spec), spec) == set()
    assert allowed(ec2, group.id) == {("ingress", 80, "0.0.0.0/0")}
    yard.delete("group_rule", link.id)
    assert allowed(ec2, group.id) == set()


def test_a_rule_replaces_the_one_that_lets_all_out_while_it_exists(yard, ec2):
    group = yard.make(spec := SecurityGroup(name="web", rules=(ALL_OUT,)))
    out = tcp(443, direction="egress")
    link = yard.make(GroupRule(group=group.id, rule=out, replaces_default_egress=True))
    assert drifted(yard, yard.update(group, spec), spec) == set()
    assert allowed(ec2, group.id) == {("egress", 443, "0.0.0.0/0")}
    yard.delete("group_rule", link.id)
    assert allowed(ec2, group.id) == {("egress", -1, "0.0.0.0/0")}


def test_the_rules_that_somebody_else_made_are_neither_adopted_nor_removed(yard, samples, ec2):
    group = yard.make(samples.network()).facts["default_group"]
    before = allowed(ec2, group)
    with pytest.raises(DriverError, match="has this rule already"):
        yard.make(GroupRule(group=group, rule=ALL_OUT))
    yard.delete("group_rule", yard.make(GroupRule(group=group, rule=tcp(22))).id)
    assert allowed(ec2, group) == before


def test_a_server_has_its_ports_volumes_and_profile_and_changes_in_place(yard, samples, ec2):
    port, volume = samples.id("port"), samples.id("volume")
    spec = samples.server(
        interfaces=(kinds.Interface(port=port),),
        disks=(kinds.Disk(volume=volume, device="/dev/vdc", goes_with_server=False),),
        instance_profile=samples.id("instance_profile"),
        size=kinds.Size(ram=1, vcpus=1, disk=20),
    )
    node = yard.make(spec)
    address = yard.make(samples.public_address())
    yard.make(kinds.Association(address=address.facts["address"], port=port))
    changes = {"flavor": "t3.large", "metadata_options": {"HttpTokens": "required"}}
    changes["size"] = kinds.Size(ram=1, vcpus=1, disk=30)
    node = yard.update(node, spec.model_copy(update=changes))
    assert (node.facts["address"], node.facts["running"]) == ("10.0.1.20", True)
    assert node.facts["floating_address"] == address.facts["address"]
    assert ec2.need(sorts.INSTANCE, node.id)["MetadataOptions"]["HttpTokens"] == "required"
    disks = ec2.where(sorts.VOLUME, {"attachment.instance-id": node.id})
    assert sorted(each["Size"] for each in disks) == [1, 30]
    assert ec2.need(sorts.VOLUME, volume)["Attachments"][0]["Device"] == "/dev/xvdc"


@pytest.mark.parametrize("kind", ["user", "role", "instance_profile", "key_pair"])
def test_a_name_that_is_somebody_elses_is_never_adopted(yard, samples, new_driver, kind):
    thing, mark = yard.make(spec := getattr(samples, kind)()), marker()
    other = new_driver().handlers[kind]
    with pytest.raises(DriverError, match="exists already"):
        other.create(spec, mark)
    assert other.find(spec, mark) is None
    if kind != "key_pair":  # Its id is not its name.
        other.delete(thing.id)
    assert yard.read(kind, thing.id)


def test_a_policy_and_those_of_its_role_leave_each_other_alone(yard, samples):
    role = yard.make(
        spec := samples.role().model_copy(update={"policies": {"own": document(READ)}})
    )
    clash = kinds.Policy(name="own", document=document(READ), role=role.id)
    with pytest.raises(DriverError, match='has a policy "own" already'):
        yard.make(clash)
    assert yard.driver.handlers["policy"].find(clash, marker()) is None
    policy = yard.make(clash.model_copy(update={"name": "apart"}))
    assert drifted(yard, yard.update(role, spec), spec) == set()
    assert yard.read("policy", policy.id)
    anyone = document(TRUST | {"Principal": {"AWS": "*"}})
    yard.driver.aws.iam("update_assume_role_policy", RoleName=role.id, PolicyDocument=anyone)
    assert drifted(yard, role, spec) == {"trust"}


def test_a_user_with_everything_is_made_and_removed(yard):
    iam, team = yard.driver.aws.iam, unique("team")
    iam("create_group", GroupName=team)
    managed = iam("create_policy", PolicyName=team, PolicyDocument=document(READ))["Policy"]["Arn"]
    spec = kinds.User(
        name=unique("user"), groups=(team,), managed_policies=(managed,), password="Example12345"
    )
    user = yard.make(spec)
    yard.make(kinds.Policy(name="read", document=document(READ), group=team))
    assert drifted(yard, user, spec) == set()
    assert yard.start(kinds.AccessKey(user=user.id)).facts["secret"]


class Cut(BaseException):
    pass


@pytest.mark.parametrize(
    "kind",
    ["security_group", "router_interface", "role", "instance_profile", "policy", "access_key"],
)
def test_a_create_that_is_cut_after_any_call_leaves_nothing_that_is_not_found(
    yard, samples, ec2, monkeypatch, kind
):
    handler, spec, call = yard.driver.handlers[kind], getattr(samples, kind)(), Service.__call__
    iam = yard.driver.aws.iam

    def everything():
        users = iam.every("list_users", "Users")
        keys = [iam("list_access_keys", UserName=u["UserName"])["AccessKeyMetadata"] for u in users]
        named = iam.every("list_roles", "Roles") + iam("list_instance_profiles")["InstanceProfiles"]
        return keys, named, ec2.where(sorts.GROUP, {}), ec2.where(sorts.TABLE, {})

    def cutting(self, operation, **fields):
        answer = call(self, operation, **fields)
        if not operation.startswith("get_"):
            made.append(operation)
            if len(made) == cut_after:
                raise Cut
        return answer

    before = everything()
    for cut_after in range(1, 20):  # noqa: B007
        made, mark, whole = [], marker(), None
        with monkeypatch.context() as patch, suppress(Cut):
            patch.setattr(Service, "__call__", cutting)
            whole = handler.create(spec, mark)
        if found := handler.find(spec, mark):
            assert found.state == State.PARTIAL or drift(found.actual, spec) == {}
            yard.delete(kind, found.id)
        assert everything() == before, made
        if whole:
            break
    assert cut_after > 2
