"""Every field that could name a thing of the host's, with what Stackyard says when it does.

In a value, FILE, COMMAND, URL, HOST and PORT stand for the test's own stand-ins. ALIAS is a name
for HOST that only a look-up gives away. CLOUD is a mock that counts as another machine.
"""

from typing import Any, NamedTuple

LEAVE = "site administrator"
OUTSIDE = "outside"


class Case(NamedTuple):
    given: Any
    words: str
    """They show that the value came as far as the guard."""


AWS = {"access_key_id": "dummy", "secret_access_key": "dummy"}
CREDENTIAL = {"application_credential_id": "id", "application_credential_secret": "dummy"}
OPENSTACK = {"auth_url": "CLOUD", **CREDENTIAL}
JUMP = {"jump_user": "ops", "jump_private_key": "PRIVATE_KEY", "jump_host_key": "PUBLIC_KEY"}


def _clouds(more, url="CLOUD"):
    auth = f"{{auth_url: '{url}', username: a, password: b, project_id: c}}"
    return {"clouds_yaml": f"clouds: {{lab: {{auth: {auth}, {more}}}}}"}


def _of_a_cloud(usual):
    jump = usual | JUMP | {"jump_host": "HOST", "jump_port": "PORT"}
    return {
        "allow_host": [],  # It is the leave itself, and has a test of its own.
        "jump_host": [Case(jump, LEAVE), Case(jump | {"jump_host": "ALIAS"}, LEAVE)],
        "jump_private_key": [Case(jump | {"jump_private_key": "FILE"}, "key")],
        "jump_host_key": [Case(jump | {"jump_host_key": "FILE"}, "public key")],
        "signal_url": [Case(usual | {"signal_url": "URL/$(COMMAND)"}, "Give a plain")],
    }


SETTINGS = {
    "aws": _of_a_cloud(AWS | {"endpoint": "CLOUD"})
    | {
        "host_credentials": [],  # Likewise a leave.
        "region": [Case(AWS | {"endpoint": "CLOUD", "region": "HOST:PORT/"}, "Give a region")],
        "endpoint": [
            Case(AWS | {"endpoint": "URL"}, LEAVE),
            Case(AWS | {"endpoint": "https://ALIAS:PORT"}, LEAVE),
            Case(AWS | {"endpoint": "file://FILE"}, "Give a plain"),
        ],
        "role_arn": [
            Case(AWS | {"endpoint": "URL", "role_arn": "arn:aws:iam::123456789012:role/a"}, LEAVE)
        ],
    },
    "openstack": _of_a_cloud(OPENSTACK)
    | {
        "auth_url": [
            Case(CREDENTIAL | {"auth_url": "URL"}, LEAVE),
            Case(CREDENTIAL | {"auth_url": "https://ALIAS:PORT"}, LEAVE),
            Case(CREDENTIAL | {"auth_url": "file://FILE"}, "must be like"),
            Case(CREDENTIAL | {"auth_url": "CLOUD/redirect"}, LEAVE),
            Case(CREDENTIAL | {"auth_url": "CLOUD/catalog"}, LEAVE),
        ],
        "ca_certificate": [Case(OPENSTACK | {"ca_certificate": "FILE"}, "Paste a certificate")],
        "clouds_yaml": [
            Case({"clouds_yaml": "FILE"}, "Paste the whole file"),
            Case(_clouds("", "URL"), LEAVE),
            Case(
                _clouds(
                    ", ".join(
                        f"{x}_endpoint_override: 'URL'" for x in ("compute", "image", "network")
                    )
                ),
                LEAVE,
            ),
            Case(_clouds("cacert: FILE"), "names a file"),
            Case(_clouds("cert: FILE, key: FILE"), "not supported"),
            Case(_clouds("profile: 'URL', cache: {path: FILE}"), "The cloud lists no"),
            Case(_clouds("auth_type: v3oidcpassword, discovery_endpoint: 'URL'"), "auth_type"),
            Case(_clouds("a: !!python/object/apply:os.system [COMMAND]"), "not valid YAML"),
        ],
    },
    "containers": {
        "engine": [Case({"engine": "system"}, LEAVE)],
        "socket": [Case({"socket": "FILE"}, LEAVE)],
        "subnet": [Case({"subnet": "10.213.0.0/22"}, LEAVE)],
        "offline": [Case({"offline": True}, LEAVE)],
    },
    "servers": {"signal_url": [Case({"signal_url": "URL/$(COMMAND)"}, "Give a plain")]},
    "simulator": {},
}
_REACH = "management_user ssh_source private_route jump_port jump_user"
NAME_NOTHING = {
    "aws": f"{_REACH} access_key_id secret_access_key external_id default_subnet",
    "openstack": f"""{_REACH} region cloud password application_credential_id region_name
        application_credential_secret default_network external_network encrypted_volume_type
        privileged""",
    "containers": "region",
    "servers": "region",
    "simulator": "region least_delay most_delay answer_signals faults",
    "machines": "user port key passphrase jump_passphrase sudo format provider leasable groups",
    "repository": "allow_host",
}
"""Switches, numbers, passwords, and names that only the far end looks up."""


def _source(text, words):
    return Case({"source": text}, words)


_INI = "[web]\nweb ansible_host=ALIAS ansible_port=PORT "
_FAR = {"source": "ALIAS:PORT"}
MACHINES = {
    "source": [
        _source("HOST:PORT", LEAVE),
        _source("localhost:PORT", LEAVE),
        _source("ALIAS:PORT", LEAVE),
        _source("Host a\n HostName HOST\n Port PORT", LEAVE),
        _source("Host a\n ProxyJump HOST:PORT", LEAVE),
        _source("Host a\n ProxyCommand ssh -W %h:%p HOST:PORT", LEAVE),
        _source("Host a\n ProxyCommand COMMAND", "runs no ProxyCommand"),
        _source("Include FILE", "does not read"),
        _source('Match exec "COMMAND"', "is not evaluated"),
        _source(
            "Match all\nIdentityFile FILE\nCertificateFile FILE\nUserKnownHostsFile FILE",
            "does not read",
        ),
        _source(
            "Match all\nLocalCommand COMMAND\nKnownHostsCommand COMMAND\nControlPath FILE",
            "no effect",
        ),
        _source("[web]\nweb ansible_host=HOST ansible_port=PORT", LEAVE),
        _source("[web]\nweb ansible_connection=local", "is left out"),
        _source("[web]\nweb ansible_ssh_common_args='-J HOST:PORT'", LEAVE),
        _source("[web]\nweb ansible_ssh_common_args='-o ProxyCommand=\"COMMAND\"'", "runs no"),
        _source("[web]\nweb ansible_host=\"{{ lookup('pipe', 'COMMAND') }}\"", "does not run"),
        _source(f"{_INI} ansible_ssh_private_key_file=FILE ansible_ssh_executable=FILE", LEAVE),
        _source(f"{_INI} a=\"__import__('os').system('COMMAND')\"", LEAVE),
        _source("all:\n hosts: {web: {ansible_host: HOST, ansible_port: PORT}}", LEAVE),
        _source("plugin: script\npath: FILE", "plugin's config"),
        _source("all:\n vars: !!python/object/apply:os.system [COMMAND]", "cannot be read"),
    ],
    "jump": [
        Case({"source": "a", "jump": "HOST:PORT"}, LEAVE),
        Case({"source": "a", "jump": "ALIAS:PORT"}, LEAVE),
        Case({"source": "a", "jump": "-oProxyCommand=COMMAND"}, "not an address"),
    ],
    "private_key": [Case(_FAR | {"key": "", "private_key": "FILE"}, "private key")],
    "jump_private_key": [
        Case(_FAR | {"jump": "ALIAS:PORT", "jump_private_key": "FILE"}, "private key")
    ],
    "certificate": [Case(_FAR | {"certificate": "FILE"}, "certificate")],
    "known_hosts": [Case(_FAR | {"known_hosts": "FILE"}, "is not like")],
}
LOGINS = [
    Case({"address": "HOST", "port": "PORT"}, LEAVE),
    Case({"address": "ALIAS", "port": "PORT"}, LEAVE),
    Case({"address": "a", "port": 22, "jump": "HOST:PORT"}, LEAVE),
]

_SSH = {"git": "ssh://git@HOST:PORT/a", "secret": "PRIVATE_KEY", "host_key": "PUBLIC_KEY"}
REPOSITORY = {
    "git": [
        Case({"git": "URL/a.git"}, LEAVE),
        Case({"git": "https://ALIAS:PORT/a.git"}, LEAVE),
        Case({"git": "CLOUD/redirect"}, LEAVE),
        Case(_SSH, LEAVE),
        *(Case({"git": x}, "address is like") for x in ("FILE", "file://FILE", "ext::COMMAND")),
    ],
    "revision": [Case({"git": "URL/a.git", "revision": "--upload-pack=COMMAND"}, LEAVE)],
    "secret": [Case(_SSH | {"secret": "FILE"}, "private key")],
    "host_key": [Case(_SSH | {"host_key": "FILE"}, "its host's key")],
}
PACKAGES = [Case("a: {git: 'URL/a.git'}", LEAVE), Case("a: {git: FILE}", "address is like")]

_HOT = "heat_template_version: 2021-04-16\n"
_TOSCA = "tosca_definitions_version: tosca_simple_yaml_1_0\n"
_NODES = f"{_TOSCA}topology_template:\n node_templates:\n  s: {{type: tosca.nodes.Compute}}\n  a: "
_SOFTWARE = f"{_NODES}{{type: tosca.nodes.SoftwareComponent, requirements: [host: s], "
NAMING_A_FILE = [
    _HOT + "outputs: {a: {value: {get_file: 'NAME'}}}",
    _HOT + "resources: {a: {type: 'NAME'}}",
    _HOT
    + "resources: {a: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: 'NAME'}}}}",
    "Resources: {A: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: 'NAME'}}}",
    _TOSCA + "imports: ['NAME']\ntopology_template: {node_templates: {}}",
    _SOFTWARE + "interfaces: {Standard: {create: 'NAME'}}}",
]
"""NAME is each way to spell FILE, and URL."""
ENVIRONMENT = (_HOT + "resources: {a: {type: My::Type}}", "resource_registry: {My::Type: 'NAME'}")
TEMPLATES = [
    Case(_HOT + "description: !!python/object/apply:os.system [COMMAND]", "cannot be read"),
    Case(_HOT + "outputs: {a: {value: {yaql: {expression: \"open('FILE')\", data: 1}}}}", ""),
    Case(
        "Resources: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: 'URL'}}}",
        "Transform",
    ),
    Case(
        _TOSCA + "repositories: {r: {url: 'URL'}}\nimports: [{file: a.yaml, repository: r}]\n"
        "topology_template: {node_templates: {}}",
        "a.yaml",
    ),
]

STATES = [
    Case("include: [FILE]", "include"),
    *(
        Case(text, ":1:")
        for text in (
            "{% include 'FILE' %}",
            "{% extends 'FILE' %}",
            "{% from 'FILE' import a %}",
            "{% import_yaml 'FILE' as a %}",
            "{{ salt['cmd.run']('COMMAND') }}",
            "{{ salt['file.read']('FILE') }}",
            "{{ salt['http.query']('URL') }}",
            "{{ 'URL' | http_query }}",
            "{{ cycler.__init__.__globals__.os.system('COMMAND') }}",
            "{{ '{0.__globals__}'.format(salt['pillar.get']) }}",
            "#!py\nimport os\nos.system('COMMAND')",
            "a: !!python/object/apply:os.system [COMMAND]",
            "a: {cmd.run: [name: COMMAND]}",
        )
    ),
    Case("a: {cloud.present: [provider: simulator, userdata_file: FILE]}", "reads no file"),
    Case("a: {cloud.absent: [onlyif: COMMAND]}", ""),
]

DEFINITIONS = [
    Case({"providers": {"a": {"driver": "containers"}}}, LEAVE),
    Case({"providers": {"a": {"driver": "aws", "options": AWS | {"allow_host": True}}}}, LEAVE),
    Case({"providers": {"a": {"driver": "aws", "options": {"host_credentials": True}}}}, LEAVE),
    Case(
        {
            "providers": {
                "engine": {"driver": "containers", "images": {"a": {"reference": "HOST:PORT/a"}}}
            }
        },
        LEAVE,
    ),
    Case({"machines": [{"name": "a", "address": "HOST", "port": "PORT", "user": "a"}]}, LEAVE),
    Case({"machines": [{"name": "a", "address": "a", "jump": "HOST:PORT", "user": "a"}]}, LEAVE),
    Case({"provisioning": {"sources": {"a": {"git": "URL", "allow_host": True}}}}, LEAVE),
    Case({"provisioning": {"sources": {"a": {"git": "FILE"}}}}, "address is like"),
    Case({"provisioning": {"run_lists": {"a": ["FILE"]}}}, "no path inside"),
    Case({"keys": {"a": "FILE"}}, "public key"),
    Case({"profiles": {"include": ["FILE"]}}, "reads no other file"),
    Case({"profiles": {"a": {"userdata_file": "FILE", "script": "FILE"}}}, "profile a"),
]
