"""Nodes on a real engine: their first boot, their limits, and what crashes and races leave."""

import itertools
import json
import uuid
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pytest
from docker import APIClient

from nodes.drivers.containers import image, surroundings
from nodes.drivers.containers.driver import Containers
from nodes.drivers.containers.network import bridge
from nodes.drivers.contract import DriverError, State
from nodes.drivers.kinds import KeyPair, Rule, SecurityGroup, Size
from nodes.ssh import keys
from tests.drivers.yard import Yard, marker, server, tcp, together
from tests.labs.containers import leftovers

LIMITS = (
    "cd /sys/fs/cgroup; cat memory.max cpu.max || "
    "cat memory/memory.limit_in_bytes cpu/cpu.cfs_quota_us"
)


pytestmark = pytest.mark.usefixtures("leaves_nothing")


def test_a_script_runs_once_the_node_is_ready_and_its_failure_shows(yard, engine):
    script = "#!/bin/sh\nuntil [ -e /tmp/go ]; do sleep 0.05; done\nseq 100000; echo s3cret; exit 3"
    node = yard.make(server("Web_Server 1", user_data=script))
    assert yard.driver.boot(node.id).status == "running"
    assert yard.run(node, "touch /tmp/go; hostname").stdout == "web-server-1\n"
    status, log = yard.boot(node)
    assert status == "failed"
    assert log.endswith("100000\ns3cret\nUser data ended with status 3.\n")
    assert len(log) == 256 * 1024
    with engine.calling() as api:
        described = [api.inspect_container(one) for one in api.containers()]
        assert "s3cret" not in json.dumps([described, api.volumes()])


def test_a_failed_preparation_fails_the_boot_and_the_user_data_still_runs(yard):
    node = yard.make(server(preparation="#!/bin/sh\nexit 7", user_data="#!/bin/sh\necho ran"))
    assert yard.boot(node) == ("failed", "The preparation ended with status 7.\nran\n")


def test_cloud_init_runs_an_archive_and_cannot_lock_stackyard_out(yard):
    archive = MIMEMultipart()
    config = {
        "users": [{"name": "bob"}],
        "write_files": [{"path": "/etc/ssh/sshd_config.d/a.conf", "content": "AllowUsers bob"}],
        "runcmd": ["systemctl stop ssh", "id -un bob"],
    }
    archive.attach(MIMEText(f"#cloud-config\n{json.dumps(config)}", "cloud-config"))
    archive.attach(MIMEText("#!/bin/sh\necho from the script", "x-shellscript"))
    node = yard.make(server(user_data=archive.as_string()))
    status, log = yard.boot(node)
    assert status == "succeeded"
    assert {"bob", "from the script"} <= set(log.splitlines())
    assert "WARNING" not in log
    assert yard.run(node, "sudo id -un").stdout == "root\n"


@pytest.mark.slow
def test_cloud_config_that_fails_or_cannot_be_read_fails_the_boot(yard):
    texts = ["#cloud-config\nruncmd: ['false']", "#cloud-config\nruncmd: ["]
    boots = together(lambda text: yard.boot(yard.make(server(user_data=text))), texts)
    assert [boot.status for boot in boots] == ["failed", "failed"]


def test_a_node_has_its_key_and_the_limits_of_its_flavor_and_shows_when_stopped(yard, engine):
    key = keys.generate().public
    yard.make(KeyPair(name="mine", public_key=key))
    assert [offer.name for offer in yard.driver.offers()["key"]] == ["mine"]
    node = yard.make(server(key_name="mine"))
    assert yard.run(node, "sudo cat ~debian/.ssh/authorized_keys").stdout == f"{key}\n"
    assert yard.boot(node) == ("succeeded", "")
    assert yard.run(node, LIMITS).stdout.split()[:2] == [str(256 * 2**20), "100000"]
    yard.update(node, server(size=Size(ram=512, vcpus=2, disk=1)))
    assert yard.run(node, LIMITS).stdout.split()[:2] == [str(512 * 2**20), "200000"]

    with engine.calling() as api:
        api.kill(yard.driver.servers.container(node.id).id)
    stopped = yard.read("server", node.id)
    assert (stopped.state, stopped.facts["running"]) == (State.READY, False)


@pytest.mark.slow
def test_an_added_image_runs_without_systemd_and_needs_sshd(yard, engine):
    with engine.calling() as api:
        api.tag(image.REFERENCE, "localhost/added", "1")
        source = api.create_container(
            image.REFERENCE, "rm /usr/sbin/sshd", host_config={"NetworkMode": "none"}
        )
        api.start(source)
        api.wait(source)
        api.commit(source, "localhost/bare", "1")
        api.remove_container(source)
    node = yard.make(server(image="localhost/added:1", user_data="#!/bin/sh\nid -un cloud-user"))
    assert yard.boot(node) == ("succeeded", "cloud-user\n")
    assert yard.run(node, "sudo id -un").stdout == "root\n"

    bare = yard.settled("server", yard.start(server(image="localhost/bare:1")).id)
    assert bare.state == State.FAILED
    assert "The image has no sshd." in bare.message


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        (server(image="localhost:1/absent"), '"localhost:1/absent" could not be pulled'),
        (server(image="../volumes"), "not the name of an image"),
        (server(key_name="lost"), 'no key pair "lost"'),
        (server(security_groups=["lost"]), 'no security group "lost"'),
        (SecurityGroup(name="a", rules=[tcp(1, group="lost")]), 'no security group "lost"'),
        (SecurityGroup(name="a", rules=[Rule(protocol="tcp; flush")]), "is not tcp, udp"),
        (SecurityGroup(name="default", unique_name=True), "already a security group"),
        (KeyPair(name="a", public_key="nonsense"), "not an SSH public key"),
    ],
)
def test_what_cannot_be_made_is_refused_for_good_with_its_reason(yard, spec, reason):
    with pytest.raises(DriverError, match=reason) as caught:
        yard.start(spec)
    assert not caught.value.passing


@pytest.mark.slow
def test_the_largest_group_loads_and_cannot_be_deleted_while_in_use(yard):
    rules = [tcp(port, cidr=f"100.100.{port % 250}.0/24") for port in range(1, 497)]
    odd = [Rule(protocol="47"), Rule(protocol="udp"), Rule(protocol="icmp", from_port=3, to_port=4)]
    groups = [yard.group(name, *rules, *odd, Rule(cidr="::/0", ip_version=6)) for name in "abcde"]
    yard.make(server("user", security_groups=[group.id for group in groups]))
    with pytest.raises(DriverError, match="still used by user"):
        yard.delete("security_group", groups[0].id)


@pytest.mark.slow
def test_a_range_that_the_host_uses_or_that_is_full_is_refused(provider, monkeypatch):
    with provider(subnet="10.214.0.0/29") as yard:
        monkeypatch.setattr(surroundings, "in_use", lambda: [yard.driver.settings.subnet])
        with pytest.raises(DriverError, match="which this machine uses"):
            yard.start(server())
        monkeypatch.undo()
        addresses = {one.facts["address"] for one in together(yard.make, [server()] * 5)}
        assert addresses == {f"10.214.0.{last}" for last in range(2, 7)}
        with pytest.raises(DriverError, match="Every address"):
            yard.start(server())


@pytest.mark.slow
def test_two_homes_share_an_engine_while_one_deletes_its_last_node(yard, engine):
    shared = Containers.settings_class(engine="system", socket=str(engine.socket))
    with Yard(Containers(uuid.uuid4().hex, shared)) as other:
        last = yard.make(server())
        steps = [lambda: yard.delete("server", last.id), lambda: other.make(server())]
        _, node = together(lambda step: step(), steps)
        gateway = bridge.hardware_address(other.driver.settings.gateway)
        assert gateway in other.run(node, "ip neighbour").stdout


class Killed(BaseException):
    """No handler cleans up after it, as after kill -9."""


def dies_after(count, monkeypatch, call):
    """Whether the call was cut short just after its count-th request that changes something."""
    request, changes = APIClient.request, itertools.count(1)

    def fatal(self, method, *arguments, **options):
        answer = request(self, method, *arguments, **options)
        if method != "GET" and answer.ok and next(changes) == count:
            answer.close()
            raise Killed
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(APIClient, "request", fatal)
        try:
            call()
        except Killed:
            return True
    return False


@pytest.mark.longest
@pytest.mark.parametrize("stride", [9, pytest.param(1, marks=pytest.mark.slow)])
def test_a_server_cut_short_anywhere_is_found_and_cleared(yard, engine, monkeypatch, stride):
    servers = yard.driver.servers
    for count in itertools.count(2 if stride > 1 else 1, stride):
        mark = marker()
        cut = dies_after(count, monkeypatch, lambda mark=mark: servers.create(server(), mark))
        thing = yard.settled("server", servers.find(server(), mark).id)
        assert thing.state == State.PARTIAL or yard.run(thing, "true").exit_code == 0
        while dies_after(stride, monkeypatch, lambda thing=thing: servers.delete(thing.id)):
            assert servers.find(server(), mark) or not leftovers(engine)
        assert leftovers(engine) == []
        if not cut:
            break
