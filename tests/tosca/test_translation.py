"""What TOSCA becomes, and that it deploys."""

import subprocess

import pytest
import yaml

from nodes.models import Flavor
from nodes.systems import system_of
from stacks.checking import findings
from stacks.inputs import translation_of
from stacks.language.bundle import Bundle
from stacks.language.context import Catalogue
from stacks.language.program import load
from stacks.language.tosca import rendering
from stacks.language.tosca.translation import scripts
from stacks.resources import SCHEMAS
from tests.tosca.samples import SCRIPTS, program, said, tosca, translated

INNER = tosca(
    """
    inputs: {cpus: {type: integer}}
    substitution_mappings: {node_type: Queue, attributes: {address: [ip]}}
    node_templates:
      box: {type: Compute, capabilities: {host: {properties: {num_cpus: {get_input: cpus}}}}}
      broker: {type: DBMS, requirements: [host: box], interfaces: {Standard: {create: a.sh}}}
    outputs: {ip: {value: {get_attribute: [box, private_address]}}}
    """,
    "node_types: {Queue: {properties: {cpus: {type: integer}}}}",
)
FILES = SCRIPTS | {"inner.yaml": INNER, "logo.bin": b"\0\xff\r\n", "key.sh": "export key=k\n"}
EVERYTHING = tosca(
    """
    inputs:
      n: {type: integer, default: 2, constraints: [in_range: [0, 3]]}
      db_password: {type: string, default: hunter2-hunter2}
      size: {type: scalar-unit.size, default: 1.5 GB}
    node_templates:
      s:
        type: Compute
        capabilities:
          scalable: {properties: {max_instances: 3, default_instances: {get_input: n}}}
          host: {properties: {mem_size: 2.1 GB}}
          os: {properties: {distribution: debian, version: 12}}
        requirements:
          - local_storage: {node: disk, relationship: {properties: {location: /dev/vdb}}}
      disk: {type: BlockStorage, properties: {size: {get_input: size}}}
      net: {type: Network, properties: {cidr: 10.1.0.0/24}}
      port: {type: Port, requirements: [link: net, binding: s]}
      data: {type: Compute}
      db:
        type: Database
        capabilities: {database_endpoint: {properties: {port: 5432}}}
        requirements: [host: data]
        interfaces: {Standard: {create: key.sh, start: b.sh, stop: c.sh, delete: d.sh}}
      queue: {type: Queue, properties: {cpus: 2}}
      app:
        type: WebApplication
        artifacts: {logo: logo.bin}
        capabilities:
          app_endpoint: {properties: {network_name: PUBLIC, ports: {web: {target: 80}}}}
        requirements:
          - host: s
          - db:
              node: db
              relationship:
                type: ConnectsTo
                interfaces:
                  Configure:
                    pre_configure_source:
                      implementation: a.sh
                      inputs: {port: {get_property: [TARGET, database_endpoint, port]}}
                    add_source: b.sh
                    remove_target: c.sh
        interfaces:
          Standard:
            create:
              implementation: a.sh
              inputs:
                password: {get_input: db_password}
                logo: {get_artifact: [SELF, logo]}
                key: {get_operation_output: [db, Standard, create, key]}
                data: {get_file: /etc/passwd}
            configure:
              implementation: b.sh
              inputs: {own: {token: [{get_attribute: [HOST, private_address]}, ., 0]}}
            stop: c.sh
      worker: {type: Compute}
      job:
        type: SoftwareComponent
        requirements: [host: worker, dependency: db]
        interfaces:
          Standard:
            start: {implementation: e.sh, inputs: {db: {get_attribute: [data, private_address]}}}
    policies:
      - apart: {type: tosca.policies.Placement.Antilocate, targets: [s, worker]}
      - grow: {type: Scaling, targets: [worker], properties: {min_instances: 2, max_instances: 4}}
    outputs:
      public: {value: {get_attribute: [s, public_address]}}
      workers: {value: {get_attribute: [worker, private_address]}}
      queue: {value: {join: [[amqp, {get_attribute: [queue, address]}], "://"]}}
    """,
    "imports: [inner.yaml]",
)
CLOUD = Catalogue(
    {"small": (1024, 1, 10), "big": (8192, 4, 40)},
    {name: system_of(name) for name in ("mystery", "debian-11", "debian-12", "Fedora-Cloud-40")},
)


@pytest.fixture(scope="module")
def resources():
    return translated(EVERYTHING, files=FILES)["resources"]


def test_operations_run_in_order_and_teardown_in_reverse(resources):
    def after(name):
        return set(resources[f"{name}_deploy"]["depends_on"])

    assert {"db_start_deploy", "app_create_logo_file_deploy"} <= after("app_create")
    assert after("app_db_connect") == {"app_create_deploy"}
    assert "app_db_connect_deploy" in resources["app_configure_deploy_s_1"]["depends_on"]
    assert "db_delete_deploy" in after("db_stop")
    assert "db_stop_deploy" in after("app_stop")
    assert "app_stop_deploy" in after("app_db_remove_target")
    assert resources["db_stop_deploy"]["properties"]["actions"] == ["DELETE"]


def test_a_relationships_operations_run_on_the_right_end(resources):
    assert list(resources["app_db_connect_deploy"]["properties"]["servers"]) == ["s", "s_1"]
    assert resources["app_db_connect_deploy"]["properties"]["input_values"] == {"port": 5432}
    assert resources["app_db_add_source_deploy"]["properties"]["server"] == {"get_resource": "data"}


def test_only_a_public_endpoint_is_open_to_all(resources):
    def sources(name):
        return [rule["remote_ip_prefix"] for rule in resources[name]["properties"]["rules"]]

    assert sources("s_security_group") == ["0.0.0.0/0"]
    assert "0.0.0.0/0" not in sources("data_security_group")


def test_a_secret_is_not_in_the_translation():
    for given in ({}, {"db_password": "hunter2-again"}):
        translation = program(EVERYTHING, FILES).translate(given)
        assert "hunter2" not in translation.text + "".join(translation.files.values())


def test_the_secret_default_of_a_substitute_is_not_either():
    inner = INNER.replace("inputs: {", "inputs: {password: {type: string, default: hunter2}, ")
    translation = program(EVERYTHING, FILES | {"inner.yaml": inner}).translate({})
    assert "hunter2" not in translation.text
    assert "must come from a property" in translation.diagnostics[0].message


def test_it_deploys_scales_and_is_deleted(yard):
    outputs = yard.deploy(EVERYTHING, files=FILES)
    assert len(set(outputs["public"])) == len(set(outputs["workers"])) == 2
    assert outputs["queue"].startswith("amqp://10.")
    assert [each["size"] for each in yard.things("volume").values()] == [2, 2]
    translation = translation_of(yard.stack().revision)
    nodes = {translation.nodes[path.partition("/")[0]] for path in yard.statuses()}
    assert nodes >= {"grow", "queue", "app", "s"}
    assert set(yard.actions(EVERYTHING, {"n": 3}, files=FILES).values()) <= {"create", "update"}
    yard.deploy(EVERYTHING, {"n": 1}, files=FILES, allow_data_loss=True)
    assert yard.delete().status == "succeeded"
    assert yard.things() == {}


@pytest.mark.parametrize("is_embedded", [True, False])
def test_the_download_deploys_as_hot(yard, is_embedded):
    translation = program(EVERYTHING, FILES).translate({}, Catalogue(CLOUD.flavors, {}, True))
    main, *_ = translation.files.values()
    text, files = (translation.text, FILES) if is_embedded else (main, FILES | translation.files)
    outputs = yard.deploy(text, {"db_password": "p" * 12}, files=files)
    assert outputs["queue"].startswith("amqp://10.")
    assert len(set(outputs["workers"])) == 2


def compute(host="{}", os="{}"):
    capabilities = f"{{host: {{properties: {host}}}, os: {{properties: {os}}}}}"
    return tosca(f"node_templates: {{s: {{type: Compute, capabilities: {capabilities}}}}}")


def test_a_new_flavor_does_not_change_an_unchanged_stack(yard):
    text = compute("{mem_size: 1 GB}")
    yard.deploy(text)
    Flavor.objects.create(name="snug", ram=1024, vcpus=1, disk=5)
    assert yard.actions(text) == {}
    assert "flavor: m1.small" in translation_of(yard.stack().revision).text
    yard.deploy(compute("{mem_size: 900 MB}"))
    assert [each["flavor"] for each in yard.things("server").values()] == ["snug"]


@pytest.mark.parametrize(
    ("host", "os", "flavor", "image"),
    [
        ("{mem_size: 1.05 GB}", "{distribution: Debian}", "small", "debian-12"),
        ("{mem_size: 1.5 GB}", "{distribution: debian, version: 11.0}", "big", "debian-11"),
        ("{num_cpus: 2}", "{type: Linux, distribution: fedora}", "big", "Fedora-Cloud-40"),
    ],
)
def test_the_smallest_flavor_and_the_matching_image_are_picked(host, os, flavor, image):
    server = translated(compute(host, os), catalogue=CLOUD)["resources"]["s"]["properties"]
    assert (server["flavor"], server["image"]) == (flavor, image)


def test_without_a_match_the_closest_is_named_and_the_user_chooses():
    read = program(compute("{num_cpus: 8}", "{distribution: ubuntu}"))
    flavor, image = (each.message for each in read.translate({}, CLOUD).diagnostics)
    assert "The closest is big" in flavor
    assert "The closest is debian-12" in image
    assert '"s_image"' in image
    assert read.parameters["s_image"].names == "image"
    assert read.translate({"s_flavor": "big", "s_image": "debian-12"}, CLOUD).diagnostics == []
    chosen = {"s_flavor": "big", "s_image": "Fedora-Cloud-40"}
    (warning,) = read.translate(chosen, CLOUD).diagnostics
    assert not warning.blocks
    assert "OS family" in warning.message
    assert [each for each in findings(read, {}, None) if each.blocks] == []


@pytest.mark.parametrize(
    "script",
    ["export key='a b'", "#!/bin/sh -e\nkey='a b'\nexit 0", "trap : EXIT\nexport key='a b'\n"],
)
def test_a_scripts_variable_becomes_its_output(tmp_path, script):
    before, after = scripts.keeping_outputs(script, ["key"])
    environment = {"heat_outputs_path": str(tmp_path / "out")}
    subprocess.run(["/bin/sh", "-c", before + script + after], env=environment, check=True)
    assert (tmp_path / "out.key").read_text() == "a b"


def test_an_artifact_arrives_byte_for_byte(tmp_path):
    target = tmp_path / "it's new" / "logo.bin"
    script = scripts.write_file(str(target), FILES["logo.bin"])
    subprocess.run(["/bin/sh", "-c", script], check=True)
    assert target.read_bytes() == FILES["logo.bin"]


def test_every_value_reads_back_from_the_text():
    values = [
        "1",
        1,
        1.0,
        True,
        "true",
        None,
        "",
        "~",
        "a: b",
        " x\n\ty \n",
        "\x85é\0",
        1e20,
        {},
        [],
    ]
    assert repr(yaml.safe_load(rendering.dump({"=": values}))) == repr({"=": values})


def test_a_roles_name_stays_one_word():
    assert scripts.install_roles(["a; b"]).endswith("install 'a; b'\n")


def test_a_map_that_looks_like_a_function_of_hot_stays_data(yard):
    text = tosca("node_templates: {}\noutputs: {o: {value: {get_file: a.sh}}}")
    assert yard.deploy(text, files=SCRIPTS) == {"o": {"get_file": "a.sh"}}
    assert yaml.safe_load(program(text).translate({}).text)["heat_template_version"] == "2016-10-14"


def attached(properties):
    return tosca(f"""
        node_templates:
          disk: {{type: BlockStorage, properties: {{size: 1 GB}}}}
          s:
            type: Compute
            requirements:
              - local_storage: {{node: disk, relationship: {{properties: {properties}}}}}
    """)


@pytest.mark.parametrize(
    ("properties", "device"),
    [
        ("{location: /data}", None),
        ("{location: /data, device: /dev/vdc}", "/dev/vdc"),
        ("{location: /dev/vdd}", "/dev/vdd"),
    ],
)
def test_a_provider_is_asked_for_a_device_and_never_for_a_folder(yard, properties, device):
    yard.deploy(attached(properties))
    assert [each.get("device") for each in yard.things("attachment").values()] == [device]


def test_concat_keeps_a_number_and_gives_a_text(yard):
    text = tosca("""
        node_templates: {s: {type: Compute}}
        outputs: {address: {value: {concat: ["host:", 80, /, true]}}}
    """)
    assert translated(text)["outputs"]["address"]["value"]["str_replace"]["params"]["$s1"] == 80
    assert yard.deploy(text) == {"address": "host:80/true"}


def test_images_of_which_nothing_is_known_are_said_to_be_so():
    translation = program(compute()).translate({}, Catalogue(CLOUD.flavors, {"mystery": {}}))
    (finding,) = translation.diagnostics
    assert finding.message.startswith("No image has a known system. The closest is mystery")


def with_an_input_as(name, kind, network="PRIVATE"):
    topology = f"""
        inputs: {{given: {{type: {kind}}}}}
        node_templates:
          s:
            type: Nova
            properties: {{{name}: {{get_input: given}}}}
            capabilities: {{endpoint: {{properties: {{port: 22, network_name: {network}}}}}}}
        policies: [near: {{type: tosca.policies.Placement, targets: [s]}}]
    """
    definition = f"{{derived_from: Compute, properties: {{{name}: {{type: {kind}}}}}}}"
    return tosca(topology, f"node_types: {{Nova: {definition}}}")


def test_security_groups_from_an_input_stay_beside_that_of_the_endpoints(yard):
    yard.deploy(with_an_input_as("security_groups", "list"), {"given": ["strict"]})
    (server,) = yard.things("server").values()
    assert server["security_groups"] == ["strict", *yard.things("security_group")]


def test_hints_from_an_input_stay_beside_a_placement():
    server = translated(with_an_input_as("scheduler_hints", "map"))["resources"]["s"]
    both = [{"get_param": "given"}, {"group": {"get_resource": "near"}}]
    assert server["properties"]["scheduler_hints"] == {"map_merge": both}


def test_networks_from_an_input_do_not_give_way_to_a_public_endpoint():
    found = program(with_an_input_as("networks", "list", "PUBLIC")).translate({}).diagnostics
    assert any('"networks" must be written out' in each.message for each in found)


def test_an_input_gives_the_same_text_as_its_value_written_out(yard):
    text = tosca("""
        inputs:
          tls: {type: boolean, default: true}
          ports: {type: list, default: [80, 443]}
          flags: {type: map, default: {debug: false}}
          names: {type: list, default: [a, b]}
        node_templates: {}
        outputs:
          tls: {value: {concat: [tls=, {get_input: tls}, /, {get_input: [flags, debug]}]}}
          ports: {value: {join: [{get_input: ports}, ","]}}
          names: {value: {join: [{get_input: names}, ","]}}
    """)
    assert yard.deploy(text) == {"tls": "tls=true/false", "ports": "80,443", "names": "a,b"}
    assert {"get_param": "names"} in translated(text)["outputs"]["names"]["value"]["list_join"]
    (warning,) = program(text.replace(", default: true", "")).translate({}).diagnostics
    assert '"tls" has no value' in warning.message


def test_a_part_that_an_input_lacks_adds_nothing_to_a_text(yard):
    text = tosca("""
        inputs: {db: {type: map, default: {host: h}}}
        node_templates: {}
        outputs: {at: {value: {concat: [{get_input: [db, host]}, {get_input: [db, suffix]}]}}}
    """)
    assert yard.deploy(text) == {"at": "h"}


def test_a_types_default_may_ask_a_host_of_the_same_type():
    topology = """
        node_templates:
          s: {type: Compute}
          a: {type: Layer, requirements: [host: s], properties: {root: /srv}}
          b: {type: Layer, requirements: [host: a]}
          c: {type: Layer, requirements: [host: b]}
        outputs: {root: {value: {get_property: [c, root]}}}
    """
    types = """
        node_types:
          Layer:
            derived_from: SoftwareComponent
            capabilities: {host: Compute}
            properties: {root: {type: string, default: {get_property: [HOST, root]}}}
    """
    assert translated(tosca(topology, types))["outputs"]["root"]["value"] == "/srv"
    circle = tosca(topology.replace("/srv", "{get_property: [c, root]}"), types)
    assert any("depends on itself" in each for each in said(circle))


def test_a_policy_that_is_named_like_a_node_stays_outside_the_scaling_group():
    text = tosca("""
        node_templates: {web: {type: Compute}}
        policies:
          - web: {type: tosca.policies.Placement.Antilocate, targets: [web]}
          - grow: {type: Scaling, targets: [web]}
    """)
    assert "OS::Nova::ServerGroup" in [x["type"] for x in translated(text)["resources"].values()]


@pytest.mark.parametrize("kind", ["Slow", "Inner"])
def test_a_slow_pattern_on_a_computed_value_is_a_finding(kind):
    slow = '{type: string, constraints: [pattern: "(a|aa|a)+b?(x|y)"]}'
    inner = tosca(
        f"inputs: {{word: {slow}}}\nsubstitution_mappings: {{node_type: Inner}}",
        "node_types: {Inner: {properties: {word: {type: string}}}}",
    )
    text = tosca(
        f"""
        inputs: {{word: {{type: string, default: {"a" * 60}!}}}}
        node_templates: {{a: {{type: {kind}, properties: {{word: {{get_input: word}}}}}}}}
        """,
        f"imports: [inner.yaml]\nnode_types: {{Slow: {{properties: {{word: {slow}}}}}}}",
    )
    assert any("Matching patterns took" in x for x in said(text, files={"inner.yaml": inner}))


def test_a_registry_maps_a_type_of_the_translation_to_a_file():
    files = {
        "main.yaml": tosca("node_templates: {v: {type: BlockStorage, properties: {size: 1 GB}}}"),
        "env.yaml": "resource_registry: {OS::Cinder::Volume: own.yaml}",
        "own.yaml": "heat_template_version: rocky\nparameters: {size: {type: number}}",
    }
    bundle = Bundle("main.yaml", {k: text.encode() for k, text in files.items()}, ("env.yaml",))
    assert findings(load(bundle, SCHEMAS), {}, None) == []
