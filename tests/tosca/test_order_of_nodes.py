"""What a node becomes depends neither on the order of the nodes nor on unrelated ones."""

import pytest

from tests.tosca.samples import tosca, translated

TYPES = """
    node_types:
      Box: {derived_from: Compute, properties: {user_data: {type: string, required: false}}}
"""


def topology(nodes):
    return tosca(f"node_templates: {{{', '.join(nodes)}}}", TYPES)


def resources(nodes):
    return translated(topology(nodes))["resources"]


def with_disk(server, disk):
    return [
        f"{server}: {{type: Compute, requirements: [local_storage: {disk}]}}",
        f"{disk}: {{type: BlockStorage, properties: {{size: 1 GB}}}}",
    ]


def test_a_new_node_leaves_the_attachments_of_others_alone(yard):
    db, other = with_disk("db_log", "disk"), with_disk("db", "log_disk")
    yard.deploy(topology(db))
    assert set(yard.actions(topology(other + db)).values()) == {"create"}
    assert resources(db).items() <= resources(other + db).items()


def test_a_volume_moves_to_another_compute(yard):
    yard.deploy(topology([*with_disk("a", "disk"), "b: {type: Compute}"]))
    yard.deploy(topology([*with_disk("b", "disk"), "a: {type: Compute}"]))
    assert len(yard.things("attachment")) == 1


def test_names_that_clash_are_settled_alike_in_any_order():
    nodes = [
        f"{node}: {{type: Compute, artifacts: {{{name}: {{file: a.sh, deploy_path: /a}}}}}}"
        for node, name in (("app", "db_conf"), ("app_db", "conf"))
    ]
    assert resources(nodes) == resources(nodes[::-1])


@pytest.mark.parametrize(
    ("nodes", "address"),
    [
        (
            ["s: {type: Compute, capabilities: {endpoint: {properties: {network_name: PUBLIC}}}}"],
            "s_public_address",
        ),
        (
            [
                "s: {type: Compute}",
                "n: {type: Network, properties: {cidr: 10.0.0.0/24}}",
                "p: {type: Port, requirements: [link: n, binding: s]}",
                "f: {type: FloatingIP, properties: {floating_network: x}, requirements: [link: p]}",
            ],
            "f",
        ),
    ],
)
def test_a_public_address_is_the_same_before_and_after_its_node(nodes, address):
    reader = "{type: Box, properties: {user_data: {get_attribute: [s, public_address]}}}"
    made = resources([f"a: {reader}", *nodes, f"z: {reader}"])
    for name in "az":
        assert made[name]["properties"]["user_data"]["get_attr"][0] == address


@pytest.mark.parametrize(
    ("kind", "needs", "key", "attribute"),
    [
        ("BlockStorage", "size: 1 GB", "name", "volume_id"),
        ("Network", "cidr: 10.0.0.0/24", "network_name", "network_id"),
    ],
)
def test_an_id_is_known_before_its_node(kind, needs, key, attribute):
    reads = f"{key}: {{get_attribute: [z, {attribute}]}}"
    first = f"a: {{type: {kind}, properties: {{{needs}, {reads}}}}}"
    made = resources([first, f"z: {{type: {kind}, properties: {{{needs}}}}}"])
    assert made["a"]["properties"]["name"] == {"get_resource": "z"}


@pytest.mark.parametrize(
    ("kind", "needs", "key"),
    [("BlockStorage", "size: 1 GB", "volume_id"), ("Network", "cidr: 10.0.0.0/24", "network_id")],
)
def test_a_node_may_take_its_id_from_a_later_one(kind, needs, key):
    first = f"a: {{type: {kind}, properties: {{{key}: {{get_attribute: [z, {key}]}}}}}}"
    made = resources([first, f"z: {{type: {kind}, properties: {{{needs}}}}}"])
    assert ("a" in made, "z" in made) == (False, True)
