"""A value that is not known at translation is passed on or reported, and never taken as absent."""

import pytest

from stacks.language.context import Catalogue
from tests.tosca.samples import program, said, tosca, translated

TYPES = """
    data_types:
      Spec: {derived_from: PortSpec, properties: {remote_cidr: {type: any, required: false}}}
    node_types:
      Box:
        derived_from: Compute
        capabilities: {endpoint: {properties: {ports: {entry_schema: Spec}}}}
    policy_types:
      Near:
        derived_from: tosca.policies.Placement
        properties:
          policy: {type: string, default: affinity}
          strict: {type: boolean, default: true}
    imports: [inner.yaml]
"""
FILES = {
    "inner.yaml": tosca(
        """
        inputs: {size: {type: scalar-unit.size}, count: {type: integer}}
        substitution_mappings: {node_type: Store}
        node_templates:
          box:
            type: Compute
            capabilities: {scalable: {properties: {default_instances: {get_input: count}}}}
          disk: {type: BlockStorage, properties: {size: {get_input: size}}}
        outputs: {id: {value: {get_attribute: [disk, volume_id]}}}
        """,
        """
        node_types:
          Store:
            properties:
              size: {type: scalar-unit.size, default: 1 GB}
              count: {type: integer, default: 1}
        """,
    )
}
ADDRESS = "{get_attribute: [lb, private_address]}"
LATE = "unsupported: This must be known before the deploy"


def box(capability, properties):
    return f"s: {{type: Box, capabilities: {{{capability}: {{properties: {{{properties}}}}}}}}}"


def public(properties):
    return box("endpoint", f"network_name: PUBLIC, {properties}")


def policy(kind, properties):
    entry = f"{{type: {kind}, targets: [s], properties: {{{properties}}}}}"
    return "s: {type: Compute}", f"policies: [p: {entry}]"


def port(properties):
    return (
        "s: {type: Compute}, n: {type: Network, properties: {cidr: 10.0.0.0/24}}, "
        f"p: {{type: Port, properties: {{{properties}}}, requirements: [link: n, binding: s]}}"
    )


def software(fields):
    return f"a: {{type: SoftwareComponent, requirements: [host: lb], {fields}}}"


RULES = {
    "remote_cidr": public("ports: {db: {target: 5432, remote_cidr: VALUE}}"),
    "target": public("ports: {db: {source: 80, target: VALUE}}"),
    "range": public("ports: {db: {target: 80, target_range: VALUE}}"),
    "spec": public("ports: {db: VALUE}"),
    "ports": public("ports: VALUE"),
    "protocol": public("port: 53, protocol: VALUE"),
    "protocol of a spec": public("ports: {db: {target: 53, protocol: VALUE}}"),
}
PLACES = RULES | {
    "network_name": box("endpoint", "network_name: VALUE"),
    "count": box("scalable", "default_instances: VALUE"),
    "flavor": box("host", "num_cpus: VALUE"),
    "size": "v: {type: BlockStorage, properties: {size: VALUE}}",
    "size for a substitute": "v: {type: Store, properties: {size: VALUE}}",
    "count in a substitute": "v: {type: Store, properties: {count: VALUE}}",
    "quota": "v: {type: ObjectStorage, properties: {name: v, maxsize: VALUE}}",
    "order": port("order: VALUE"),
    "is_default": port("is_default: VALUE"),
    "deploy_path": software("artifacts: {f: {type: File, file: a.sh, deploy_path: VALUE}}"),
    "argument": software(
        "artifacts: {f: b.sh}, interfaces: {Standard: {create: "
        "{implementation: a.sh, inputs: {f: {get_artifact: [SELF, f, VALUE]}}}}}"
    ),
    "policy": policy("Near", "policy: VALUE"),
    "strict": policy("Near", "strict: VALUE"),
    "increment": policy("Scaling", "increment: VALUE"),
}


def template(place, value):
    nodes, rest = (place, "") if type(place) is str else place
    inputs = "inputs: {given: {type: string}, password: {type: string, default: hunter2}}"
    text = f"{inputs}\nnode_templates: {{lb: {{type: Compute}}, {nodes}}}\n{rest}"
    return tosca(text.replace("VALUE", value), TYPES)


@pytest.mark.parametrize("value", [ADDRESS, "{get_input: password}"])
@pytest.mark.parametrize("place", PLACES)
def test_what_shapes_the_stack_cannot_be_an_attribute_or_a_secret(place, value):
    assert any(LATE in each for each in said(template(PLACES[place], value), files=FILES))


@pytest.mark.parametrize("place", PLACES)
def test_an_input_without_a_value_is_named_by_a_translation_but_not_by_a_check(place):
    text = template(PLACES[place], "{get_input: given}")
    found = program(text, FILES).translate({}).diagnostics
    assert [each.blocks for each in found if '"given" has no value' in each.message] == [False]
    assert not any(LATE in each or '"given"' in each for each in said(text, files=FILES))


@pytest.mark.parametrize(
    "value", [ADDRESS, "{get_attribute: [lb, networks]}", "{get_input: given}"]
)
@pytest.mark.parametrize("place", RULES)
def test_a_rule_that_is_not_wholly_known_opens_nothing(place, value):
    resources = translated(template(RULES[place], value), files=FILES)["resources"]
    assert "s_security_group" not in resources


def test_a_remote_cidr_of_the_wrong_kind_does_not_admit_everyone():
    text = template(RULES["remote_cidr"], "[192.0.2.0/24]")
    assert any("error: " in each for each in said(text, files=FILES))


def test_a_port_that_turns_out_null_does_not_open_every_port(yard):
    nodes = "v: {type: Store}, " + public("port: {get_attribute: [v, id, 7]}")
    inner = FILES["inner.yaml"].replace("{get_attribute: [disk, volume_id]}", "[80]")
    text, files = template(nodes, ""), {"inner.yaml": inner}
    yard.deploy(text.replace("id, 7", "id, 0"), {"given": ""}, files=files)
    before = yard.things("security_group")
    assert 80 in [rule.get("from_port") for each in before.values() for rule in each["rules"]]
    yard.attempt(text, {"given": ""}, files=files)
    assert yard.things("security_group") == before


def test_a_count_cannot_be_the_output_of_a_substitute():
    nodes = "v: {type: Store}, " + PLACES["count"]
    found = said(template(nodes, "{get_attribute: [v, id]}"), files=FILES)
    assert any(LATE in each for each in found)


@pytest.mark.parametrize(
    ("place", "choice"),
    [(PLACES["flavor"], "s_flavor"), (box("os", "distribution: VALUE"), "s_image")],
)
def test_a_choice_stands_in_for_a_demand_that_is_not_known(place, choice):
    read = program(template(place, "{get_input: password}"), FILES)
    catalogue = Catalogue({"small": (1024, 1, 10)}, has_every_image=True)
    assert any(each.blocks for each in read.translate({}, catalogue).diagnostics)
    assert not any(each.blocks for each in read.translate({choice: "x"}, catalogue).diagnostics)


def test_a_nodes_name_is_known():
    text = template(PLACES["deploy_path"], "{concat: [/srv/, {get_attribute: [SELF, tosca_name]}]}")
    config = translated(text, files=FILES)["resources"]["a_f_file_config"]
    assert "> /srv/a " in config["properties"]["config"]


def test_a_size_is_followed_to_its_input():
    text = tosca(
        """
        inputs: {size: {type: scalar-unit.size}}
        node_templates:
          v: {type: BlockStorage, properties: {size: {get_input: size}}}
          w: {type: BlockStorage, properties: {size: {get_property: [v, size]}}}
          x: {type: Store, properties: {size: {get_property: [v, size]}}}
        """,
        TYPES,
    )
    resources = translated(text, files=FILES)["resources"]
    assert resources["w"]["properties"]["size"] == {"get_param": "size"}
    assert resources["x"]["properties"]["parameters"]["size"] == {"get_param": "size"}


def test_an_endpoint_that_an_input_makes_public_has_the_public_address():
    output = "outputs: {ip: {value: {get_attribute: [s, endpoint, ip_address]}}}"
    text = template((PLACES["network_name"], output), "{get_input: given}")
    for network, source in (("PUBLIC", "s_public_address"), ("PRIVATE", "s")):
        outputs = translated(text, {"given": network}, FILES)["outputs"]
        assert outputs["ip"]["value"]["get_attr"][0] == source
