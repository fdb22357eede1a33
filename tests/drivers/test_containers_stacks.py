"""Whole stacks on real nodes, through the real engine."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command

from nodes.drivers.containers import host
from nodes.drivers.containers.network.bridge import device_name
from nodes.drivers.contract import DriverError
from nodes.ssh import client
from tests.drivers import world
from tests.fixtures import two_tier
from tests.fixtures.local import Local
from tests.labs import containers
from tests.labs.processes import wait_until

pytestmark = pytest.mark.slow

CORPUS = Path(__file__).parents[3] / "shared/corpus"
SAMPLE = "cfn/aws-cloudformation+*/EC2/EC2InstanceWithSecurityGroupSample.yaml"
SOON = "sudo systemd-run --on-active=0.1 --timer-property=AccuracySec=1ms"
SERVE = """#!/bin/sh
echo ran >>/srv/runs
hostname >/srv/index.html
for port in 80 5432; do
    systemd-run python3 -m http.server -d /srv $port
    until curl -so /dev/null localhost:$port; do sleep 0.1; done
done
"""
PARAMETERS = {"image": "debian", "flavor": "m1.tiny", "key": "default", "external": "public"}


@pytest.mark.parametrize("dialect", two_tier.DIALECTS)
def test_a_two_tier_stack_carries_traffic_and_data_and_leaves_nothing(
    local, outside, engine_home, dialect
):
    def inspect(stage, outputs):
        web, db, public = outputs["web"], outputs["db"], outputs["publicAddress"]
        ends = [
            f"{outputs['dbAddress']}:5432",
            f"{outputs['dbAddress']}:80",
            f"{world.INTERNET}:80",
        ]
        codes = f"for end in {' '.join(ends)}; do curl -sm 1 -o /dev/null $end; echo $?; done"
        if stage == "created":
            assert local.ssh(web, codes, public).split() == ["0", "28", "0"]
            assert local.ssh(db, "cd /volumes/* && echo kept | sudo tee note") == "kept\n"
        elif stage == "updated":
            assert local.ssh(web, codes).split() == ["0", "0", "0"]
            assert local.ssh(web, "cat /volumes/*/note") == "kept\n"
            assert local.ssh(db, "ls /volumes; hostname -I", public).split()[0] == "10.20.1.200"
        assert bool(world.reached(None, None, f"{public}:80")) == (stage != "deleted")

    two_tier.journey(
        local, dialect, PARAMETERS | {"webUserData": SERVE, "dbUserData": SERVE}, inspect
    )
    assert list(engine_home.glob("containers/storage/volumes/stackyard-*")) == []


@pytest.mark.skipif(not CORPUS.exists(), reason="There is no corpus.")
def test_the_sample_instance_of_aws_accepts_ssh_with_the_networks_key(local):
    outputs = local.deploy(
        next(CORPUS.glob(SAMPLE)).read_text(), {"KeyName": "default", "Subnets": "default"}
    )
    assert local.ssh(outputs["InstanceId"], "id -un", outputs["PublicIP"]) == "debian\n"
    assert local.delete().status == "succeeded"


def cut_the_power(running, subnet):
    """Leaves what a restart of the machine would: the storage, and nothing that runs."""
    for container in running:  # First the monitors, which would tidy up.
        os.kill(container["State"]["ConmonPid"], signal.SIGKILL)
    for container in running:
        subprocess.run(["runc", "delete", "--force", container["Id"]], check=True)
    wait_until(lambda: not containers.helpers_remain(host.runtime_folder()), "the helpers to end")
    subprocess.run(["ip", "link", "delete", device_name(subnet)], check=True)
    mounts = [line.split()[1] for line in Path("/proc/mounts").read_text().splitlines()]
    for mount in reversed(mounts):
        if mount.startswith(str(host.settings.HOME)):
            subprocess.run(["umount", "--lazy", mount], check=True)
    shutil.rmtree(host.runtime_folder())
    (containers.LEASES / "ipam.db").unlink()


def running_on(engine):
    with engine.calling() as api:
        libpod = f"{api.base_url}/v4.3.0/libpod/containers"
        return [api.get(f"{libpod}/{one['Id']}/json").json() for one in api.containers()]


@pytest.mark.longest
def test_a_stack_comes_back_after_the_machine_restarts(
    transactional_db, settings, tmp_path, request
):
    containers.require()
    (tmp_path / "containers").mkdir()
    settings.HOME = tmp_path
    request.addfinalizer(lambda: containers.clear(tmp_path))
    local = Local(subnet="10.215.0.0/24")
    driver = local.provider.connect()

    def runs(node):
        return local.node(node).facts["running"]

    def answers(node, command="cat /srv/runs /volumes/*/note"):
        try:
            return local.ssh(node, command)
        except (client.SSHError, DriverError):
            return None

    with driver.standing_in():
        scripts = dict.fromkeys(("webUserData", "dbUserData"), "#!/bin/sh\necho ran >>/srv/runs")
        outputs = local.deploy(
            two_tier.template("hot"), PARAMETERS | scripts | {"stage": "created"}
        )
        web, db, public = outputs["web"], outputs["db"], outputs["publicAddress"]
        local.ssh(db, "cd /volumes/* && echo kept | sudo tee note")
        running = running_on(driver.engine)
    cut_the_power(running, driver.settings.subnet)

    with driver.standing_in():
        wait_until(lambda: answers(web) and answers(db), "the nodes", 20)
        assert [answers(web), answers(db)] == ["ran\n", "ran\nkept\n"]
        across = f"ssh-keyscan -t ed25519 {outputs['dbAddress']}"
        assert local.node(db).facts["host_key"] in local.ssh(web, across, public)
        with pytest.raises(TimeoutError):  # Without its firewall, the node would refuse at once.
            socket.create_connection((public, 81), 1)

        local.ssh(db, f"sudo touch /run/old; {SOON} reboot")
        wait_until(lambda: answers(db, "ls /run/old; echo up") == "up\n", "the reboot")
        assert answers(db) == "ran\nkept\n"

        local.ssh(db, f"{SOON} poweroff")
        wait_until(lambda: not runs(db), "the node to stop")
        with driver.engine.calling() as api:
            api.kill(driver.servers.container(web).id)
        wait_until(lambda: not runs(web), "the node to stop")
        call_command("node_revive")
        assert [runs(web), runs(db)] == [True, False]
