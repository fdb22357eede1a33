"""Real data on volumes."""

import shlex

import pytest

from nodes.drivers.contract import DriverError
from nodes.drivers.kinds import Attachment, Disk, Snapshot, Volume
from tests.drivers.yard import server, together

pytestmark = pytest.mark.usefixtures("leaves_nothing")


def as_root(yard, node, script):
    result = yard.run(node, shlex.join(["sudo", "sh", "-ec", script]))
    assert result.exit_code == 0, result.stderr
    return result.stdout


def attach(yard, volume, node, **fields):
    return yard.make(Attachment(volume=volume.id, server=node.id, **fields))


def test_a_volume_takes_its_data_from_node_to_node_and_leaves_no_way_back(yard):
    first, second = together(yard.make, [server(), server()])
    volume = yard.make(Volume(name="data", size=1))
    link = attach(yard, volume, first)
    assert link.facts["device"] == "/volumes/vdb"
    as_root(
        yard,
        first,
        "cd /volumes/vdb; echo kept >note; chown 123:456 note; chmod 640 note; ln -s /etc link;"
        "ln note /volumes/twin",
    )
    with pytest.raises(DriverError, match="already has the volume"):
        attach(yard, volume, second)
    with pytest.raises(DriverError, match="still used"):
        yard.delete("volume", volume.id)

    yard.delete("attachment", link.id)
    as_root(yard, second, "ln -s /etc /volumes/sdf")
    assert attach(yard, volume, second, device="/dev/sdf").facts["device"] == "/volumes/sdf"
    assert as_root(yard, first, "echo late >>/volumes/twin; ls /volumes") == "twin\n"
    look = "cd /volumes/sdf; cat note; stat -c '%u:%g %a' note; readlink link; pwd -P"
    assert as_root(yard, second, look).split("\n") == [
        "kept",
        "123:456 640",
        "/etc",
        "/volumes/sdf",
        "",
    ]


@pytest.mark.slow
def test_a_snapshot_and_a_volume_outlive_their_node_and_its_own_disks_do_not(yard):
    volume = yard.make(Volume(name="data", size=2))
    disks = [Disk(size=1), Disk(volume=volume.id, device="vdb"), Disk(boot=True, size=20)]
    node = yard.make(server(disks=disks, user_data="#!/bin/sh\necho early >/volumes/vdb/note"))
    assert yard.boot(node).status == "succeeded"
    assert as_root(yard, node, "ls /volumes") == "vdb\nvdc\n"
    snapshot = yard.make(Snapshot(name="copy", volume=volume.id))
    as_root(yard, node, "echo late >/volumes/vdb/note")
    yard.delete("server", node.id)

    with pytest.raises(DriverError, match="at least 2 GiB"):
        yard.start(Volume(name="small", size=1, snapshot=snapshot.id))
    heir = yard.make(server(disks=[Disk(snapshot=snapshot.id), Disk(volume=volume.id)]))
    assert as_root(yard, heir, "cat /volumes/*/note") == "early\nlate\n"


@pytest.mark.slow
def test_a_link_in_the_place_of_a_volume_is_never_followed(yard):
    node, volume = yard.make(server()), yard.make(Volume(name="data", size=1))
    link = attach(yard, volume, node)
    as_root(yard, node, "rmdir /volumes/vdb; ln -s /etc /volumes/vdb")
    snapshot = yard.make(Snapshot(name="copy", volume=volume.id))
    yard.delete("attachment", link.id)
    attach(yard, volume, node)
    attach(yard, yard.make(Volume(name="again", snapshot=snapshot.id)), node)
    found = as_root(yard, node, "find /volumes -mindepth 1 -printf '%y:%P\n' | sort")
    assert found.split() == ["d:vdb", "d:vdc"]
