"""Real nodes and real cloud-init, with no way in but port 22 and no signal listener."""

import json
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest

from nodes import actions as node_actions
from nodes.drivers.contract import DriverError
from nodes.models import Asset, BootLog, HostKey
from nodes.reach import user_data
from nodes.ssh import keys
from nodes.ssh.client import HostKeyChanged
from stacks import actions
from tests.fixtures.ssh import run_over
from tests.fixtures.templates import attr, outputs, ref, resource, waiting
from tests.fixtures.yard import hot
from tests.labs import containers
from tests.labs.processes import wait_until
from tests.reach.clouds import ContainerCloud, configure, use
from tests.reach.templates import firewall, node, signalling, ssh_from
from tests.reach.test_user_data import KEY, SAMPLES

pytestmark = pytest.mark.slow

TEMPLATES_KEY = keys.generate()
CONFIG = f"""#cloud-config
users: [default, {{name: carol}}]
ssh_authorized_keys: ["{TEMPLATES_KEY.public}"]
bootcmd:
  - |
    SIGNAL
runcmd:
  - |
    SIGNAL --data-binary '{{"id": "late", "data": "é"}}'
  - echo user data has run
"""
AS_CLOUD_INIT_READS = """
import json, sys
from cloudinit import handlers, helpers, user_data
def read(text):
    parts = []
    message = user_data.UserDataProcessor(helpers.Paths({})).process(text)
    def note(_, name, content, headers):
        content = content.decode() if isinstance(content, bytes) else content
        known = headers["Content-Type"] in handlers.INCLUSION_TYPES_MAP.values()
        if content and not name.startswith("stackyard"):
            parts.append([name, known and headers["Content-Type"], content])
    handlers.walk(message, note, None)
    return parts
print(json.dumps([read(text) for text in sys.argv[1:]]))
"""


@pytest.fixture(scope="module")
def home():
    home = Path(tempfile.mkdtemp(prefix="stackyard-engine-")).resolve()
    with containers.running(home):
        yield home
    shutil.rmtree(home)


@pytest.fixture
def cloud(yard, home, settings, monkeypatch):
    settings.HOME = home
    use(yard, monkeypatch, ContainerCloud, private_route=True)
    configure(yard, ssh_source=str(yard.provider.connect().reach.gateway))
    yield yard
    assert yard.delete().status == "succeeded"


def server(label):
    return Asset.objects.get(label=label, kind="server")


def run(cloud, label, command, user, private_key):
    driver, server_id = cloud.provider.connect(), server(label).outside_id
    return run_over(
        driver.dial(server_id),
        host_key=driver.real_host_key(server_id),
        user=user,
        private_key=private_key,
        command=command,
        timeout=60,
    )


def boot_of(cloud, label):
    """Does what the chore does, until the boot has ended."""
    log = BootLog.objects.filter(node=server(label).node)

    def has_ended():
        cloud.finish(node_actions.submit_boot_read(server(label).node))
        return log.get().status != "running"

    wait_until(has_ended, "the boot")
    return log.get()


def test_a_node_is_reached_directly_and_keeps_the_meaning_of_its_user_data(cloud):
    worker = cloud.provider.settings["ssh_source"]
    resources = waiting(90, 2) | {"firewall": firewall(ssh_from(worker))}
    resources["web"] = node(signalling(CONFIG), key_name="default")
    template = hot(resources, outputs=outputs(data=attr("wait", "data")))
    job = cloud.finish(cloud.submit(cloud.request(template)), timeout=200)
    assert job.status == "succeeded", job.error
    assert json.loads(cloud.outputs()["data"]) == {"1": None, "late": "é"}
    assert not job.events.exclude(level="info")

    log = boot_of(cloud, "web")
    assert (log.status, "user data has run" in log.text) == ("succeeded", True)
    login_key = cloud.network.key_pairs.get(name="default").private_key
    for key in (login_key, TEMPLATES_KEY.private):
        assert run(cloud, "web", "id -un; id -un carol", "debian", key).stdout == "debian\ncarol\n"
    management_key = cloud.network.key_pairs.get(is_management=True).private_key
    command = "sudo id -un; echo $SHELL; ps -o user:9= -C python3 | sort -u | tail -1"
    said = run(cloud, "web", command, "stackyard", management_key).stdout
    assert said.split() == ["root", "/bin/sh", "stackyard"]

    for name, own in SAMPLES.items():
        texts = [own, user_data.compose(own, KEY, [KEY])]
        command = shlex.join(["python3", "-c", AS_CLOUD_INIT_READS, *texts])
        result = run(cloud, "web", command, "debian", login_key)
        assert result.exit_code == 0, result.stderr
        alone, in_archive = json.loads(result.stdout)
        assert alone == in_archive, name

    assert cloud.finish(actions.check_drift(cloud.access, cloud.stack())).status == "succeeded"
    real = cloud.provider.connect().real_host_key(server("web").outside_id)
    assert server("web").pin.key == real
    HostKey.objects.update(key=keys.generate().public)
    assert "host key has changed" in boot_of(cloud, "web").text


@pytest.mark.longest
def test_a_node_that_admits_only_the_jump_host_is_reached_through_it(cloud):
    worker = cloud.provider.settings["ssh_source"]
    resources = {
        "door": firewall(ssh_from(worker)),
        "jump": node("", "door", key_name="default"),
        "closed": firewall(),
        "shut": node("#!/bin/sh\necho out of luck; exit 3", "closed"),
    }
    cloud.deploy(hot(resources))
    jump, driver = server("jump"), cloud.provider.connect()
    jump_key = driver.real_host_key(jump.outside_id)

    configure(cloud, console_shows=keys.generate().public)
    assert "host key has changed" in boot_of(cloud, "jump").text
    HostKey.objects.all().delete()
    configure(cloud, console_shows=jump_key)
    assert boot_of(cloud, "jump").status == "succeeded"
    configure(cloud, console_shows="")
    from_console = boot_of(cloud, "shut")
    assert (from_console.status, "out of luck" in from_console.text) == ("failed", True)
    assert [pin.asset for pin in HostKey.objects.all()] == [jump]

    configure(
        cloud,
        ssh_source="",
        private_route=False,
        jump_host=jump.facts["address"],
        jump_user="debian",
        jump_private_key=cloud.network.key_pairs.get(name="default").private_key,
        jump_host_key=jump_key,
    )
    script = "#cloud-config\nusers: [{name: carol}]\nruncmd:\n- |\n  SIGNAL\n  exit 4\n"
    config = resource("OS::Heat::SoftwareConfig", {"config": signalling(script)})
    archive = resource("OS::Heat::MultipartMime", {"parts": [{"config": ref("config")}]})
    resources |= waiting(90) | {"config": config, "archive": archive, "db": node(ref("archive"))}
    refusal = cloud.plan(hot(resources | {"firewall": firewall(ssh_from(worker))}))["diagnostics"]
    assert f'remote_ip_prefix: "{jump.facts["address"]}/32"' in refusal[0]["message"]

    resources["firewall"] = firewall(ssh_from(jump.facts["address"]))
    job = cloud.finish(cloud.submit(cloud.request(hot(resources))), timeout=200)
    assert job.status == "succeeded", job.error
    assert boot_of(cloud, "db").status == "failed"
    assert server("db").pin.proven

    with pytest.raises(DriverError, match="from the jump host"):
        cloud.provider.connect().dial(server("shut").outside_id)
    configure(cloud, jump_host_key=keys.generate().public)
    with pytest.raises(HostKeyChanged, match=r"jump host .* host key has changed"):
        cloud.provider.connect().dial(server("db").outside_id)
