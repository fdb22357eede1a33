import pytest

from nodes.provisioning import setup
from tests.aws.conftest import cloud, moto, no_metadata_and_no_pauses
from tests.labs import openstack
from tests.states.declaring import apply, move_a_volume, node, run, state, volume

__all__ = ["cloud", "moto", "no_metadata_and_no_pauses"]


@pytest.mark.slow
def test_a_volume_moves_with_its_data_between_containers(local):
    setup.set_script(local.access, "touch /root/bootstrapped")

    def check(name):
        asset = local.network.nodes.get(name=name).asset
        script = f"cd /volumes/* && echo {name} | sudo tee -a seen >/dev/null; cat seen"
        assert local.ssh(asset.outside_id, script) == {"one": "one\n", "two": "one\ntwo\n"}[name]
        guarded = volume("never", "local", unless=["test -e /root/bootstrapped"], guard_node=name)
        assert apply(local, guarded) == [False]

    move_a_volume(local, check)


@pytest.mark.slow
def test_a_node_that_cannot_be_provisioned_is_a_failure_and_a_change(local):
    setup.set_script(local.access, "echo no such package; exit 1")
    (outcome,) = run(local, node(provider="local"))
    assert (outcome["result"], list(outcome["changes"])) == (False, ["web"])
    assert "no such package" in outcome["comment"]
    apply(local, state("absent", "web"))


@pytest.mark.slow
def test_a_volume_moves_on_aws(yard, cloud):
    image = cloud.every("describe_images", "Images", Owners=["amazon"])[0]["ImageId"]
    move_a_volume(yard, image=image, deploy=False)


@pytest.mark.longest
@openstack.QUIET
def test_a_volume_moves_on_openstack(yard):
    with openstack.running() as lab:
        project = lab.project()
        yard.provider = yard.network.providers.create(
            name="lab", driver="openstack", settings=project.settings
        )

        def check(name):
            (seen,) = project.sdk.block_storage.volumes()
            server = project.sdk.compute.find_server(name)
            assert [each["server_id"] for each in seen.attachments] == [server.id]

        move_a_volume(yard, check, image=openstack.IMAGE, size="m1.tiny", deploy=False)
        assert [*project.sdk.compute.servers(), *project.sdk.block_storage.volumes()] == []
