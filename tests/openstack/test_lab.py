"""The driver against the real services. One file, so that one lab serves every test."""

import time
import uuid

import pytest

from nodes.assets.compare import drift
from nodes.drivers import kinds
from nodes.drivers.contract import DriverError, State
from nodes.drivers.openstack.driver import OpenStack
from nodes.drivers.openstack.session import Session
from tests.drivers.contract import Contract, assert_matches
from tests.drivers.samples import Samples, unique
from tests.drivers.yard import ALL_OUT, MANAGEMENT_KEY, Yard, marker, tcp
from tests.fixtures import two_tier
from tests.fixtures.yard import hot
from tests.labs import openstack
from tests.labs.processes import wait_until

pytestmark = [pytest.mark.longest, openstack.QUIET]


@pytest.fixture(scope="module")
def lab():
    with openstack.running() as running:
        yield running


@pytest.fixture(scope="module")
def member(lab):
    return lab.project()


@pytest.fixture(scope="module")
def administrator(lab):
    return lab.project("admin")


def driver_for(settings):
    return OpenStack(uuid.uuid4().hex, OpenStack.settings_class(**settings))


class Patient(Yard):
    """Polls no faster than the lab can bear."""

    def read(self, kind, thing_id):
        thing = super().read(kind, thing_id)
        if thing and thing.state is State.PENDING:
            time.sleep(0.4)
        return thing


@pytest.fixture(scope="module")
def names(lab):
    machine = {"image": lab.admin.image.find_image(openstack.IMAGE).id, "flavor": "m1.tiny"}
    external = lab.admin.network.find_network("public", is_router_external=True).id
    return {"machine": machine, "larger": {"flavor": "m1.small"}, "external": external}


@pytest.fixture
def cloud(member):
    """A member's samples. Afterwards the project must hold what it held before."""
    before = member.holdings()
    with Patient(driver_for(member.settings)) as made:
        yield made
    assert member.holdings() == before


@pytest.fixture
def sample(cloud, names):
    return Samples(cloud, **names)


@pytest.fixture
def engine(yard, member, settings):
    settings.FIRST_RETRY_SECONDS = 0.5
    yard.provider = yard.network.providers.create(
        name="cloud", driver="openstack", settings=member.settings
    )
    return yard


class TestOpenStack(Contract):
    @pytest.fixture
    def new_yard(self, request, member, administrator):
        kind = getattr(request.node, "callspec", None) and request.node.callspec.params["kind"]
        project = administrator if kind in ("flavor", "user", "access_key") else member
        return lambda: Patient(driver_for(project.settings))

    @pytest.fixture
    def samples(self, yard, names):
        return Samples(yard, **names)

    @pytest.fixture
    def upload(self, member):
        def upload(image_id):
            glance, path = member.sdk.image, f"/images/{image_id}"
            glance.update_image(image_id, disk_format="raw", container_format="bare")
            binary = {"Content-Type": "application/octet-stream"}
            assert glance.put(f"{path}/file", data=bytes(4096), headers=binary).ok

        return upload


def test_credentials_tell_their_project(member, administrator):
    for each in (member, administrator):
        assert driver_for(each.settings).identity() == f"project {each.sdk.current_project_id}"


class Cut(BaseException):
    pass


def cut_after(monkeypatch, writes):
    """The worker dies once the cloud has taken this many writes, before it hears of the last."""
    send, left = Session.request, [writes]

    def request(self, service, method, path, **options):
        answer = send(self, service, method, path, **options)
        left[0] -= method != "GET"
        if not left[0]:
            raise Cut
        return answer

    monkeypatch.setattr(Session, "request", request)


@pytest.mark.parametrize("kind", ["network", "security_group", "router_interface", "server"])
def test_a_create_that_is_cut_anywhere_is_found_and_removed(cloud, sample, monkeypatch, kind):
    fields = {"network": {"routed": True}, "server": {"expects_public": True}}.get(kind, {})
    spec, handler = getattr(sample, kind)(**fields), cloud.driver.handlers[kind]
    states = []
    while State.READY not in states and State.PENDING not in states:
        with monkeypatch.context() as patch, pytest.raises(Cut):
            cut_after(patch, len(states) + 1)
            handler.create(spec, mark := marker())
        found = handler.find(spec, mark)
        states.append(found.state)
        assert (cloud.read(kind, found.id).state is State.PARTIAL) == (found.state is State.PARTIAL)
        cloud.delete(kind, found.id)
        assert handler.find(spec, mark) is None
    assert states[0] is State.PARTIAL


def test_a_servers_own_address_waits_for_the_gateway_and_yields_to_another(cloud, sample, member):
    network = cloud.make(sample.network(routed=True))
    subnet = cloud.make(sample.subnet(network.id).model_copy(update={"public": True}))
    node = cloud.make(spec := sample.server(interfaces=(kinds.Interface(subnet=subnet.id),)))
    assert_matches(node, spec)
    own = node.facts["public_address"]

    def points_at():
        return member.sdk.network.find_ip(own).fixed_ip_address

    assert points_at() is None
    (port,) = member.sdk.network.ports(device_id=node.id)
    assert port.security_group_ids == [network.facts["default_group"]]
    cloud.make(kinds.GatewayAttachment(gateway="any", network=network.id))
    assert points_at() == node.facts["address"]

    other = cloud.make(kinds.PublicAddress())
    link = cloud.make(kinds.Association(address=other.facts["address"], server=node.id))
    assert cloud.read("server", node.id).facts["floating_address"] == other.facts["address"]
    assert points_at() is None
    cloud.delete("association", link.id)
    assert points_at() == node.facts["address"]


def test_changes_behind_its_back_are_drift_and_leave_nothing(cloud, sample, member):
    group = sample.security_group()
    made = cloud.make(group)
    spec = sample.server(security_groups=(group.name,), tags={"team": "a"}, zone="us-east-1b")
    node = cloud.make(spec.model_copy(update={"public": True}))
    assert_matches(node, spec)
    assert node.facts["zone"] == "nova"
    assert list(node.facts["addresses"]) == ["private"]

    member.sdk.compute.set_server_metadata(node.id, team="b")
    member.sdk.compute.add_security_group_to_server(node.id, {"name": "default"})
    member.sdk.network.create_security_group_rule(security_group_id=made.id, direction="ingress")
    assert drift(cloud.read("server", node.id).actual, spec).keys() == {"tags", "security_groups"}
    assert drift(cloud.read("security_group", made.id).actual, group).keys() == {"rules"}
    assert_matches(cloud.update(node, spec), spec)
    assert_matches(cloud.update(made, group), group)

    member.sdk.compute.delete_server(node.id)
    wait_until(lambda: not cloud.read("server", node.id), "the server to go")


def test_a_groups_own_rules_stand_back_for_rules_apart_and_return(cloud, member):
    everything = kinds.Rule(protocol="tcp", from_port=0, to_port=99)
    spec = kinds.SecurityGroup(name="held", rules=(tcp(22), ALL_OUT, everything))
    group = cloud.make(spec)

    def real():
        rules = member.sdk.network.security_group_rules(security_group_id=group.id)
        return {(rule.direction, rule.port_range_max) for rule in rules}

    out = tcp(443, direction="egress")
    apart = [
        cloud.make(kinds.GroupRule(group="held", rule=out, replaces_default_egress=True)),
        cloud.make(kinds.GroupRule(group=group.id, rule=tcp(22))),
    ]
    assert_matches(cloud.update(group, spec), spec)
    assert real() == {("ingress", 22), ("ingress", 99), ("egress", 443)}
    for rule in apart:
        cloud.delete("group_rule", rule.id)
    assert real() == {("ingress", 22), ("ingress", 99), ("egress", None)}
    assert_matches(cloud.read("security_group", group.id), spec)


def test_a_server_boots_from_a_volume_in_a_group(cloud, sample, member):
    disks = (kinds.Disk(boot=True, size=2, volume_type="gp3"), kinds.Disk(size=1))
    together = sample.id("server_group")
    node = cloud.make(sample.server(disks=disks, server_group=together))
    volumes = member.sdk.block_storage.volumes()
    assert {(each.size, each.is_bootable) for each in volumes} == {(2, True), (1, False)}
    assert member.sdk.compute.get_server_group(together).member_ids == [node.id]
    assert "FAKE CONSOLE" in cloud.driver.console(node.id)
    cloud.delete("server", node.id)
    wait_until(lambda: not list(member.sdk.block_storage.volumes()), "its volumes to go")


def test_a_server_that_no_host_has_room_for_fails_and_says_so(cloud, sample, lab):
    flavor = lab.admin.compute.create_flavor(name=unique("vast"), ram=512, vcpus=1, disk=10**8)
    failed = cloud.settled("server", cloud.start(sample.server(flavor=flavor.name)).id)
    assert failed.state is State.FAILED
    assert "No valid host" in failed.message

    node = cloud.make(spec := sample.server(expects_public=True))
    assert node.facts["public_address"].startswith("203.0.113.")
    stuck = cloud.update(node, spec.model_copy(update={"flavor": flavor.name}))
    assert stuck.state is State.FAILED
    assert "could not resize" in stuck.message
    assert_matches(cloud.update(node, spec), spec)


def test_a_snapshot_outlives_its_volume_and_makes_another(cloud, sample):
    snapshot = cloud.make(spec := sample.snapshot())
    cloud.delete("volume", spec.volume)
    assert cloud.make(kinds.Volume(name="again", snapshot=snapshot.id)).facts["size"] == 1


def test_the_details_of_subnets_and_ports_are_kept_and_changed(cloud, sample):
    plain = sample.subnet()
    pools = (kinds.Pool(start="10.0.1.1", end="10.0.1.9"),)
    routes = (kinds.HostRoute(destination="10.9.0.0/16", next_hop="10.0.1.7"),)
    details = {"has_gateway": False, "pools": pools, "host_routes": routes, "dhcp": False}
    subnet = cloud.make(detailed := plain.model_copy(update=details))
    assert_matches(subnet, detailed)
    assert_matches(subnet := cloud.update(subnet, plain), plain)
    assert subnet.facts["gateway"] == "10.0.1.1"

    usual = sample.port(subnet.id)
    details = {"security_groups": ("default",), "other_addresses": ("10.0.1.99",)}
    port = cloud.make(detailed := usual.model_copy(update=details))
    assert_matches(port, detailed)
    unguarded = usual.model_copy(update={"port_security": False})
    assert_matches(cloud.update(port, unguarded), unguarded)
    cloud.make(kinds.RouterInterface(router=sample.id("router"), port=port.id))


def test_every_page_of_a_listing_is_read(cloud):
    api = cloud.driver.api
    for rows in (api.flavors, api.networks, api.images):
        assert {row["id"] for row in rows.list(limit=1)} == {row["id"] for row in rows.list()}


def test_the_default_network_is_the_only_one_or_the_chosen_one(lab, names):
    project = lab.project(network=None)
    spec = Samples(None, **names).server()

    def create(**settings):
        return driver_for(project.settings | settings).handlers["server"].create(spec, marker())

    with pytest.raises(DriverError, match="names no network, and the project has none"):
        create()
    for name in ("red", "blue"):
        network = project.sdk.network.create_network(name=name)
        project.sdk.network.create_subnet(network_id=network.id, ip_version=4, cidr="10.1.0.0/24")
    with pytest.raises(DriverError, match=r"several: blue, red\. Set the provider's"):
        create()
    lab.admin.compute.update_quota_set(project.id, instances=0)
    with pytest.raises(DriverError, match=r"quota is used up.*instances") as refused:
        create(default_network="blue")
    assert not refused.value.passing
    assert [port.network_id for port in project.sdk.network.ports()] == [network.id]


def test_an_application_credential_signs_in_and_a_wrong_password_does_not(member, names):
    made = member.sdk.identity.create_application_credential(member.sdk.current_user_id, "yard")
    settings = {
        "auth_url": member.sdk.auth["auth_url"].removesuffix("/v3"),
        "application_credential_id": made.id,
        "application_credential_secret": made.secret,
        "allow_host": True,
    }
    offers = driver_for(settings).offers()
    assert {each.name for each in offers["network"]} == {"private", "public"}
    assert {each.name: each.size.ram for each in offers["flavor"]}["m1.small"] == 2048
    image = names["machine"]["image"]
    asked = (image, str(uuid.uuid4()), "no such image")
    assert [driver_for(settings).look_up("image", each) for each in asked] == [image, None, None]
    with pytest.raises(DriverError, match="did not accept the provider's credentials"):
        driver_for(member.settings | {"password": "wrong"}).offers()
    with pytest.raises(DriverError, match="lists no Neutron for this region"):
        driver_for(member.settings | {"region_name": "Elsewhere"}).offers()


def test_a_members_plan_stops_at_what_needs_an_administrator(engine, administrator):
    template = hot(
        {
            "flavor": {"type": "OS::Nova::Flavor", "properties": {"ram": 512, "vcpus": 1}},
            "net": {"type": "OS::Neutron::Net", "properties": {"shared": True}},
        }
    )
    stops = [each["message"] for each in engine.plan(template)["diagnostics"]]
    assert len(stops) == 2
    assert all("Only an OpenStack administrator" in each for each in stops)
    engine.provider = engine.network.providers.create(
        name="admin", driver="openstack", settings=administrator.settings
    )
    assert engine.actions(template) == {"flavor": "create", "net": "create"}


@pytest.mark.parametrize("dialect", two_tier.DIALECTS)
def test_a_two_tier_stack_lives_and_leaves_nothing(engine, member, dialect):
    key = member.sdk.compute.create_keypair(name=dialect, public_key=MANAGEMENT_KEY.public)
    before = member.holdings()
    parameters = {"image": openstack.IMAGE, "flavor": "m1.tiny", "key": key.name}
    two_tier.journey(engine, dialect, parameters | {"external": "public"})
    assert member.holdings() == before


def test_the_image_of_a_server_on_a_volume_goes_with_its_snapshots(cloud, sample, member):
    made = cloud.make(sample.server(disks=(kinds.Disk(boot=True, size=1),)))
    driver, name, mark = cloud.driver, unique("golden"), marker()
    image = driver.make_image(made.id, name, mark)
    wait_until(lambda: driver.find_image(name, mark).state is State.READY, "the image")
    assert len(list(member.sdk.block_storage.snapshots())) == 1
    assert driver.find_image(name, mark).id == image.id
    driver.delete_image(name, mark)
    assert driver.find_image(name, mark) is None
    wait_until(lambda: not list(member.sdk.block_storage.snapshots()), "the snapshot to go")
    cloud.delete("server", made.id)
    wait_until(lambda: not list(member.sdk.block_storage.volumes()), "the boot volume to go")


def test_discovery_only_reads_and_a_paused_machine_can_be_started(member, names, monkeypatch):
    nova, driver = member.sdk.compute, driver_for(member.settings)
    made = nova.create_server(
        name="legacy",
        image_id=names["machine"]["image"],
        flavor_id=nova.find_flavor("m1.tiny").id,
        networks=[{"uuid": member.sdk.network.find_network("private").id}],
    )
    with Patient(driver) as cloud:
        cloud.made.append(("server", made.id))
        cloud.settled("server", made.id)
        nova.pause_server(made)
        cloud.settled("server", made.id)
        methods, send = [], Session.request
        monkeypatch.setattr(
            Session, "request", lambda *a, **k: (methods.append(a[2]), send(*a, **k))[1]
        )
        (seen,) = (each for each in driver.discover() if each.id == made.id)
        assert methods == ["GET"] * 3
        assert (seen.name, seen.attempt, seen.facts["running"]) == ("legacy", "", False)
        assert seen.facts["address"].startswith("192.168.200.")
        driver.power(made.id, "start")
        assert cloud.settled("server", made.id).facts["running"]
