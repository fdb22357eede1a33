import pytest

from nodes.control import actions
from nodes.drivers.contract import DriverError
from tests.control.acting import act, servers, statuses, succeed
from tests.drivers.world import reached
from tests.drivers.yard import marker, server
from tests.labs.processes import wait_until

pytestmark = pytest.mark.slow
FIRST = "#!/bin/sh\necho hunter2; mkdir /var/lib/stackyard; echo hunter2 >/var/lib/stackyard/key\n"


def with_volume(**properties):
    template = servers("web", user_data="#!/bin/sh\ntrue\n", **properties)
    ends = {"instance_uuid": {"get_resource": "web"}, "volume_id": {"get_resource": "data"}}
    template["resources"] |= {
        "data": {"type": "OS::Cinder::Volume", "properties": {"size": 1}},
        "link": {"type": "OS::Cinder::VolumeAttachment", "properties": ends},
    }
    return template


def test_a_stopped_node_stays_so_and_comes_back_whole(local):
    local.deploy(with_volume())
    web, driver = local.ids()["web"], local.provider.connect()
    address = local.node(web).facts["address"]
    serve = "sudo systemd-run -q python3 -m http.server 80"
    local.ssh(web, "cd /volumes/* && echo kept | sudo tee file /root/file")
    assert act(local, "stop", "web").status == "succeeded"
    local.deploy(with_volume(flavor="m1.medium"))

    with driver.engine.calling() as api:  # As when the machine restarts.
        api.kill(driver.engine.containers(server=web, role="sidecar")[0].id)
    assert driver.revive() == []
    assert statuses(local) == {"web": "stopped"}
    for action in ("start", "reboot"):
        job = act(local, action, "web")
        assert job.status == "succeeded", job.error
        assert local.ssh(web, "sudo cat /root/file /volumes/*/file") == "kept\nkept\n"
        limit = "cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes"
        assert int(local.ssh(web, limit)) == 4096 * 2**20
        local.ssh(web, f"{serve}; until curl -so /dev/null {address}; do sleep 0.05; done")
        assert reached(None, None, f"{address}:80") == set()
    assert statuses(local) == {"web": "running"}
    local.delete()


def test_an_image_starts_a_fresh_node_without_the_first_ones_secrets(local):
    local.deploy(servers("first", user_data=FIRST, user_data_format="RAW"))
    first, driver = local.ids()["first"], local.provider.connect()
    wait_until(lambda: driver.boot(first).status == "succeeded", "the user data")
    local.ssh(first, "echo kept | sudo tee /root/file")
    with driver.engine.calling() as api:
        images = len(api.images(all=True))
    succeed(local, actions.make_image(local.access, ["first"], "golden"))

    own = "#cloud-config\nruncmd: [echo own >/root/own]\n"
    local.deploy(servers("copy", image="golden", user_data=own, user_data_format="RAW"), name="b")
    copy = local.ids("b")["copy"]
    wait_until(lambda: driver.boot(copy).status == "succeeded", "the user data")
    assert local.ssh(copy, "sudo cat /root/file /root/own; hostname") == "kept\nown\ncopy\n"
    assert local.ssh(copy, "sudo grep -rlsI 'hunter[2]' /etc /var /root /opt") == ""
    identity = "sudo cat /etc/machine-id /etc/ssh/*.pub"
    assert not set(local.ssh(copy, identity).split("\n")[:-1]) & set(
        local.ssh(first, identity).split("\n")
    )

    stranger = local.network.providers.create(name="other", driver="containers").connect()
    with pytest.raises(DriverError, match="has no image"):
        stranger.servers.create(server(image=local.provider.images.get().reference), marker())
    refused = local.finish(actions.remove_image(local.access, local.provider, "golden"))
    assert "still needs it" in refused.error
    local.delete("b")
    succeed(local, actions.remove_image(local.access, local.provider, "golden"))
    local.delete()
    with driver.engine.calling() as api:
        assert len(api.images(all=True)) == images
