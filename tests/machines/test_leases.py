import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from nodes.control.actions import forget
from nodes.drivers.contract import DriverError, Marker, State
from nodes.drivers.kinds import Server
from nodes.drivers.servers.leases import Leases
from nodes.machines import actions
from nodes.machines.models import Lease, Machine
from nodes.models import BootLog
from nodes.provisioning.actions import add_node
from nodes.provisioning.making import Recipe
from project.errors import Refused
from tests.control.acting import destroy, succeed
from tests.fixtures.machines import add
from tests.fixtures.templates import attr, outputs, ref, resource
from tests.fixtures.yard import hot
from tests.pages.visitor import operator

__all__ = ["operator"]

COUNT = "#!/bin/sh\necho ran | tee -a /count\n"


def offer(yard, hosts, **options):
    nodes = add(yard, hosts, leasable=True, **options)
    yard.provider = nodes[0].provider
    return nodes


def server(flavor="m1.tiny", **properties):
    return resource("OS::Nova::Server", {"image": "ubuntu", "flavor": flavor, **properties})


def marker():
    return Marker(uuid.uuid4().hex, "test")


def status(node):
    node.refresh_from_db()
    return node.status


def test_a_lease_takes_the_smallest_that_fits_and_then_waits_for_a_release(yard, sshd):
    hosts = sshd.hosts(["large", "fitting", "small"])
    nodes = offer(yard, hosts)
    for node, ram in zip(nodes, (8000, 1980, 1000), strict=True):
        Machine.objects.filter(pk=node.id).update(ram=ram, vcpus=4, disk=100)
    web = server("m1.small", user_data=COUNT, user_data_format="RAW", key_name="default")
    template = hot({"web": web}, outputs=outputs(ip=attr("web", "first_address")))
    for _ in range(2):
        assert yard.deploy(template) == {"ip": hosts[1].address}
    assert list(map(status, nodes)) == ["running", "leased", "running"]
    assert BootLog.objects.values_list("status", flat=True).get() == "succeeded"
    key = yard.network.key_pairs.get(name="default").public_key
    assert key in hosts[1].path("/home/ops/.ssh/authorized_keys").read_text()
    with pytest.raises(Refused, match="not waiting for a release"):
        actions.release(yard.access, nodes[1])

    assert yard.delete().status == "succeeded"
    assert (status(nodes[1]), hosts[1].path("/count").read_text()) == ("returned", "ran\n")
    actions.set_leasable(yard.access, nodes[0], False)
    found = str(yard.plan(template, name="second")["diagnostics"])
    assert "1 waiting for an admin's release, 1 too small" in found
    actions.release(yard.access, nodes[1])
    assert yard.deploy(template, name="third") == {"ip": hosts[1].address}


def test_servers_that_are_made_at_once_never_share_a_machine(yard, sshd):
    offer(yard, sshd.hosts(3), pinned=False)
    leases = yard.provider.connect().handlers["server"]
    with ThreadPoolExecutor(5) as threads:
        spec = Server(name="web", image=None, flavor="any")
        tries = [threads.submit(leases.create, spec, marker()) for _ in range(5)]
    assert len({each.result().facts["address"] for each in tries if not each.exception()}) == 3
    refusals = [repr(each.exception()) for each in tries if each.exception()]
    assert ["3 leased" in each for each in refusals] == [True, True], refusals


@pytest.mark.parametrize("reached", [False, True])
def test_a_create_that_was_cut_short_is_found_and_runs_once(yard, sshd, monkeypatch, reached):
    offer(yard, [host := sshd.host()])
    driver, as_root = yard.provider.connect(), Leases.as_root
    leases, attempt = driver.handlers["server"], marker()
    spec = Server(name="web", image=None, flavor="any", user_data=COUNT)

    def crash(self, machine, script):
        if reached or not script:
            as_root(self, machine, script)
        if script:
            raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(Leases, "as_root", crash)
        with pytest.raises(SystemExit):
            leases.create(spec, attempt)
    found = leases.find(spec, attempt)
    assert (found.state, leases.find(spec, marker())) == (State.PENDING, None)
    assert leases.read([found.id])[found.id].state == State.READY
    while (boot := driver.boot(found.id)).status == "running":
        pass
    assert (boot, host.path("/count").read_text()) == (("succeeded", "ran\n"), "ran\n")


def test_a_machine_that_cannot_be_used_is_passed_over_and_stays_free(yard, sshd):
    down, powerless = sshd.hosts(["down", "powerless"])
    offer(yard, [down])
    offer(yard, [powerless], user="guest")
    down.stop()
    leases = yard.provider.connect().handlers["server"]
    with pytest.raises(DriverError, match=r"2 unusable. down: No answer.* could not work as root"):
        leases.create(Server(name="web", image=None, flavor="any"), marker())
    assert not Lease.objects.exists()


def test_the_plan_says_what_a_machine_cannot_honour(yard, sshd):
    offer(yard, [sshd.host()])
    web = server(user_data="#cloud-config\npackages: [git]", user_data_format="RAW")
    data = resource("OS::Cinder::Volume", {"size": 1})
    found = str(yard.plan(hot({"web": web, "data": data}))["diagnostics"])
    assert "this holds cloud-config" in found
    assert "cannot make a volume" in found
    plan = str(yard.plan(hot({"web": server(security_groups=["default"])})))
    assert "keeps the system that it has" in plan
    assert "own firewall applies" in plan


def test_deployments_waits_and_a_stacks_own_key_work_behind_a_jump_host(yard, sshd):
    offer(yard, [host := sshd.host("far", hidden=True)], jump=sshd.host(), pinned=False)
    text = """#!/bin/sh\nNOTIFY --data-binary '{"data": "up"}'\n"""
    script = {"str_replace": {"template": text, "params": {"NOTIFY": attr("handle", "curl_cli")}}}
    config = {"group": "script", "config": "#!/bin/sh\nhostname"}
    resources = {
        "key": resource("OS::Nova::KeyPair", {"name": "own", "public_key": sshd.authority.public}),
        "handle": resource("OS::Heat::WaitConditionHandle", {}),
        "wait": resource("OS::Heat::WaitCondition", {"handle": ref("handle"), "timeout": 20}),
        "web": server(user_data=script, user_data_format="RAW", key_name=ref("key")),
        "config": resource("OS::Heat::SoftwareConfig", config),
        "run": resource(
            "OS::Heat::SoftwareDeployment", {"config": ref("config"), "server": ref("web")}
        ),
    }
    told = outputs(name=attr("run", "deploy_stdout"), data=attr("wait", "data"))
    assert yard.deploy(hot(resources, outputs=told)) == {"name": "far\n", "data": '{"1": "up"}'}
    assert sshd.authority.public in host.path("/home/ops/.ssh/authorized_keys").read_text()


@pytest.mark.slow
def test_cfn_init_reads_its_own_stack_in_each_lease_of_a_machine(yard, sshd):
    [node] = offer(yard, [host := sshd.host()])
    own = "--stack ${AWS::StackName} --resource Web"
    script = f"#!/bin/sh\ncfn-init {own}\ncfn-signal -e $? {own}\n"
    files = {"/stack": {"content": {"Ref": "AWS::StackName"}}}
    web = {
        "Type": "AWS::EC2::Instance",
        "CreationPolicy": {"ResourceSignal": {"Timeout": "PT20S"}},
        "Metadata": {"AWS::CloudFormation::Init": {"config": {"files": files}}},
        "Properties": {
            "ImageId": "ami-12345678",
            "InstanceType": "m1.tiny",
            "UserData": {"Fn::Base64": {"Fn::Sub": script}},
        },
    }
    for name in ("first", "second"):
        yard.deploy({"Resources": {"Web": web}}, name=name)
        assert host.path("/stack").read_text() == name
        yard.delete(name)
        actions.release(yard.access, node)


def test_a_stack_leases_several_machines_by_their_instance_types(yard, sshd):
    hosts = sshd.hosts(["large", "small", "other"])
    for node, ram in zip(offer(yard, hosts), (8000, 2000, 2000), strict=True):
        Machine.objects.filter(pk=node.id).update(ram=ram, vcpus=4, disk=100)
    resources = {
        name: {
            "Type": "AWS::EC2::Instance",
            "Properties": {
                "ImageId": "ami-12345678",
                "InstanceType": size,
                "UserData": {"Fn::Base64": f"#!/bin/sh\necho {size} >>/role\n"},
            },
        }
        for name, size in {"A": "t3.micro", "B": "t3.small", "C": "m5.large"}.items()
    }
    yard.deploy({"Resources": resources})
    large, *small = (host.path("/role").read_text() for host in hosts)
    assert (large, sorted(small)) == ("m5.large\n", ["t3.micro\n", "t3.small\n"])
    assert yard.delete().status == "succeeded"
    assert list(yard.network.nodes.values_list("status", flat=True)) == ["returned"] * 3


def test_a_plan_wants_a_leasable_machine_unless_it_has_its_own(yard, sshd):
    [node], template = offer(yard, [sshd.host()]), hot({"web": server()})
    actions.set_leasable(yard.access, node, False)
    assert "No machine is marked as leasable" in str(yard.plan(template)["diagnostics"])
    actions.set_leasable(yard.access, node, True)
    yard.deploy(template)
    actions.set_leasable(yard.access, node, False)
    assert yard.plan(template)["diagnostics"] == []


@pytest.mark.parametrize("is_retained", [False, True])
def test_a_lease_in_no_stack_ends_with_its_node(yard, sshd, operator, is_retained):
    [machine] = offer(yard, sshd.hosts(["old"]))
    if is_retained:
        yard.deploy(hot({"web": server(name="web") | {"deletion_policy": "Retain"}}))
        yard.delete()
    else:
        recipe = Recipe(name="web", flavor="m1.tiny")
        succeed(yard, add_node(yard.access, yard.provider, recipe, provision=False))
    assert "Destroy…" in operator.get(yard.network.nodes.get(name="web").get_absolute_url())
    with pytest.raises(Refused, match="can only be destroyed"):
        forget(yard.access, ["web"])
    succeed(yard, destroy(yard, "web"))
    assert (status(machine), yard.network.nodes.count()) == ("returned", 1)
    actions.release(yard.access, machine)
