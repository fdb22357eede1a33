"""Each type through the engine, on the simulator."""

import pytest
from cryptography.hazmat.primitives import serialization

from nodes.ssh import keys
from stacks import catalog
from tests.resources.cases import aws, heat, only, settles_and_goes, template


def ref(name):
    return {"Ref": name}


def resource(name):
    return {"get_resource": name}


def amazon(size=1, instance_type="t3.nano"):
    resources = {
        "Group": aws("SecurityGroup", GroupDescription="d", GroupName="web"),
        "Key": aws("KeyPair", KeyName="web", KeyType="ed25519") | {"DependsOn": "Group"},
        "Data": aws("Volume", Size=size),
        "Logs": aws("Volume", Size=1),
        "Web": aws(
            "Instance",
            ImageId="ami-1",
            InstanceType=instance_type,
            KeyName=ref("Key"),
            SecurityGroups=[ref("Group")],
            Volumes=[{"VolumeId": ref("Data"), "Device": "/dev/sdf"}],
        ),
        "Link": aws("VolumeAttachment", VolumeId=ref("Logs"), InstanceId=ref("Web")),
        "Address": aws("EIP"),
        "Pointer": aws("EIPAssociation", EIP=ref("Address"), InstanceId=ref("Web")),
    }
    outputs = {name: ref(name) for name in ("Group", "Key", "Address")}
    return template(resources, outputs | {"Print": {"Fn::GetAtt": "Key.KeyFingerprint"}})


def test_ec2s_types_name_each_other_by_id_whatever_a_reference_gives(yard):
    outputs = yard.deploy(amazon())
    server_id, server = only(yard, "server")
    assert (outputs["Group"], outputs["Key"], server["key_name"]) == ("web", "web", "web")
    assert server["security_groups"] == [only(yard, "security_group")[0]]
    assert outputs["Address"].startswith("198.")
    assert only(yard, "association")[1]["address"] == only(yard, "public_address")[0]
    assert outputs["Print"] == keys.fingerprint(only(yard, "key_pair")[1]["public_key"])
    assert [each["server"] for each in yard.things("attachment").values()] == [server_id] * 2
    assert yard.actions(amazon(2, "t3.large")) == {"Data": "update", "Web": "update"}
    settles_and_goes(yard, amazon())


def test_a_reference_to_a_group_in_a_vpc_gives_its_id(yard):
    group = aws("SecurityGroup", GroupDescription="d", VpcId="vpc-1")
    outputs = yard.deploy(template({"Group": group}, {"Ref": ref("Group")}))
    assert outputs["Ref"] == only(yard, "security_group")[0]


def test_an_address_follows_an_instance_that_is_replaced(yard):
    def stack(image):
        web = aws("Instance", ImageId=image)
        address = aws("EIP", InstanceId=ref("Web"))
        return template({"Web": web, "Address": address}, {"Address": ref("Address")})

    assert yard.deploy(stack("ami-1")) == yard.deploy(stack("ami-2"))
    assert only(yard, "association")[1]["server"] == only(yard, "server")[0]


PORT = {"get_attr": ["web", "addresses", "lan", 0, "port"]}
NEUTRON_ADDRESS = heat("Neutron::FloatingIP", floating_network="public")


@pytest.mark.parametrize(
    "pointing",
    [
        {"ip": heat("Neutron::FloatingIP", floating_network="public", port_id=PORT)},
        {
            "ip": NEUTRON_ADDRESS,
            "to": heat(
                "Neutron::FloatingIPAssociation", floatingip_id=resource("ip"), port_id=PORT
            ),
        },
        {
            "ip": heat("Nova::FloatingIP", pool="public"),
            "to": heat(
                "Nova::FloatingIPAssociation", floating_ip=resource("ip"), server_id=resource("web")
            ),
        },
    ],
)
def test_openstacks_types_build_a_server_with_a_volume_and_an_address(yard, pointing):
    resources = pointing | {
        "group": heat("Neutron::SecurityGroup"),
        "web": heat(
            "Nova::Server",
            image="i",
            flavor="f",
            security_groups=[resource("group")],
            networks=[{"network": "lan", "fixed_ip": "10.0.0.4"}],
        ),
        "data": heat("Cinder::Volume", size=3),
        "link": heat(
            "Cinder::VolumeAttachment", volume_id=resource("data"), instance_uuid=resource("web")
        ),
    }
    stack = template(
        resources, {"on": {"get_attr": ["web", "networks"]}, "size": {"get_attr": ["data", "size"]}}
    )
    assert yard.deploy(stack) == {"on": {"lan": ["10.0.0.4"]}, "size": "3"}
    server_id, server = only(yard, "server")
    assert server["security_groups"] == [only(yard, "security_group")[0]]
    assert only(yard, "association")[1]["server"] == server_id
    assert only(yard, "attachment")[1]["volume"] == only(yard, "volume")[0]
    settles_and_goes(yard, stack)


def test_a_floating_ip_tells_the_private_address_behind_it(yard):
    resources = {
        "web": heat("Nova::Server", image="i", flavor="f", networks=[{"network": "lan"}]),
        "used": heat("Neutron::FloatingIP", floating_network="public", port_id=PORT),
        "spare": NEUTRON_ADDRESS,
    }
    outputs = {name: {"get_attr": [name, "fixed_ip_address"]} for name in ("used", "spare")}
    shown = yard.deploy(template(resources, outputs | {"web": {"get_attr": ["web"]}}))
    assert (shown["used"], shown["spare"]) == (shown["web"]["first_address"], None)


def test_a_server_has_the_stacks_own_flavor_server_group_and_boot_volume(yard):
    resources = {
        "flavor": heat("Nova::Flavor", name="roomy", ram=3000, vcpus=3),
        "apart": heat("Nova::ServerGroup"),
        "root": heat("Cinder::Volume", size=5, imageRef="debian"),
        "web": heat(
            "Nova::Server",
            flavor=resource("flavor"),
            scheduler_hints={"group": resource("apart")},
            block_device_mapping_v2=[{"volume_id": resource("root")}],
        ),
    }
    yard.deploy(template(resources))
    server = only(yard, "server")[1]
    assert (server["image"], server["flavor"], server["size"]["ram"]) == (None, "roomy", 3000)
    assert server["server_group"] == only(yard, "server_group")[0]
    assert server["disks"][0]["volume"] == only(yard, "volume")[0]
    settles_and_goes(yard, template(resources))


def test_a_generated_key_gives_its_private_half_only_where_it_is_saved(yard):
    resources = {
        "saved": heat("Nova::KeyPair", name="saved", save_private_key=True),
        "lost": heat("Nova::KeyPair", name="lost"),
    }
    stack = template(resources, {name: {"get_attr": [name]} for name in resources})
    outputs = yard.deploy(stack)
    private = serialization.load_ssh_private_key(outputs["saved"]["private_key"].encode(), None)
    public = serialization.load_ssh_public_key(outputs["saved"]["public_key"].encode())
    assert private.public_key() == public
    assert outputs["lost"]["private_key"] == ""
    settles_and_goes(yard, stack)


@pytest.mark.parametrize(
    "volume",
    [
        aws("Volume", Size=1) | {"DeletionPolicy": "Snapshot"},
        heat("Cinder::Volume", size=1) | {"deletion_policy": "Snapshot"},
    ],
)
def test_a_volume_can_leave_a_snapshot(yard, volume):
    yard.deploy(template({"data": volume}))
    yard.delete()
    assert (len(yard.things("snapshot")), yard.things("volume")) == (1, {})


@pytest.mark.parametrize("entry", catalog.entries(), ids=lambda entry: entry.slug)
def test_a_catalog_template_deploys_with_its_defaults_and_opens_only_what_it_needs(yard, entry):
    bundle = catalog.bundle(entry.slug)
    assert yard.plan(bundle)["diagnostics"] == []
    outputs = {name.lower(): value for name, value in yard.deploy(bundle).items()}
    assert outputs["url"].startswith("http://")
    groups = yard.things("security_group")
    opened = {
        (rule["from_port"], rule["to_port"], rule["group"] in groups)
        for group in groups.values()
        for rule in group["rules"]
        if rule["direction"] == "ingress"
    }
    if entry.dialect == "tosca":  # An endpoint that is not public admits the private ranges.
        assert opened == {(80, 80, False), (8000, 8000, False)}
    else:
        assert opened == {(22, 22, False), (80, 80, False), (8000, 8000, True)}
    settles_and_goes(yard, bundle)


def test_the_catalog_reads_only_its_own_entries():
    with pytest.raises(KeyError):
        catalog.bundle("../catalog/two-tier-heat")
