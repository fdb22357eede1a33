"""The other features, small and large.

Each piece of work is done once, over HTTP and to the end of its job, with a small input and then,
in another network, with ten times as much. Nodes are simulated. Imported machines are at closed
ports on loopback, and their sign-in test is not timed. `ansible-inventory --list` reads the same
YAML file.

moto's server gets the same boto3 calls as the CloudFormation endpoint, with a template of IAM
roles. The times include boto3's reading of the answer. The two do not do the same work: moto checks
no signature, makes no plan, stores nothing, and has events for the stack but none for its
resources. A row says so where the answers differ in length.
"""

import json
import os
import subprocess
from functools import partial

import boto3
import requests
import yaml
from botocore import xform_name

from tests.benchmarks.harness import Bench, duration, figure, timed, verdict
from tests.labs import moto
from tests.labs.processes import free_port

PEERS = ("ansible",)
SMALL, LARGE, MOST_GROWTH = 1, 10, 12


def flavor(n):
    return {"ram": 512 + n, "vcpus": 1 + n % 16, "properties": {"tier": str(n % 7)}}


def flavors(bench, network, scale):
    count = 500 * scale

    def apply(fields, **more):
        body = {"file": json.dumps({f"{network}.{n}": fields(n) for n in range(count)}), **more}
        return partial(bench.api, "POST", f"networks/{network}/flavors/apply", body)

    yield f"Preview {count:,} flavors", apply(flavor, test=True)
    yield f"Create {count:,} flavors", apply(flavor)
    yield f"Change {count:,} flavors", apply(lambda n: {"description": f"Size {n}"})
    route = f"networks/{network}/flavors/export?format=json"
    yield f"Export {count:,} flavors", lambda: bench.api("GET", route)
    yield f"Remove {count:,} flavors", apply(lambda _: {"ensure": "absent"})


def state_file(count):
    arguments = [{"provider": "simulator"}, {"image": "debian"}, {"size": "m1.small"}]
    return yaml.dump({f"app{n}": {"cloud.present": arguments} for n in range(count)})


def states(bench, network, scale):
    count, route = 30 * scale, f"networks/{network}"
    content = state_file(count)

    def job(path, **body):
        return lambda: bench.job("POST", f"{route}/{path}", body)

    yield f"Test {count} states", job("states", content=content, test=True)
    yield f"Apply {count} states, which make nodes", job("states", content=content)
    yield f"Apply {count} states again", job("states", content=content)
    yield f"Stop {count} nodes", job("actions/stop", references=["app*"])
    yield f"Start {count} nodes", job("actions/start", references=["app*"])
    yield f"Discover among {count} machines", job("providers/simulator/discovered")
    confirm = f"{count} nodes"
    yield f"Destroy {count} nodes", job("actions/destroy", references=["app*"], confirm=confirm)


def profile_file(count):
    base = {"provider": "simulator", "image": "debian", "size": "m1.small"}
    heirs = {f"p{n}": {"extends": "base", "groups": [f"g{n % 9}"]} for n in range(1, count)}
    return yaml.dump({"base": base} | heirs)


def profiles(bench, network, scale):
    count, route = 500 * scale, f"networks/{network}/profiles"
    body = {"text": profile_file(count)}
    yield f"Import {count:,} profiles", lambda: bench.api("POST", route, body)
    yield f"List {count:,} profiles", lambda: bench.api("GET", route)
    launch = {"count": 10 * scale}
    yield f"Launch {10 * scale} nodes", lambda: bench.job("POST", f"{route}/p1/launches", launch)


def inventory(count):
    """In Ansible's YAML: racks of ten, each held by a site, with variables at every level."""
    port, sites = free_port(), {}
    for n in range(count):
        site = sites.setdefault(f"site{n % 100 // 20}", {"vars": {"ntp": "a"}, "children": {}})
        rack = site["children"].setdefault(f"rack{n // 10}", {"vars": {"row": n}, "hosts": {}})
        address = f"127.1.{n // 250}.{n % 250 + 1}"
        rack["hosts"][f"host{n}"] = {"ansible_host": address, "ansible_port": port, "slot": n}
    return yaml.dump(sites)


def machines(bench, network, scale):
    count, route = 100 * scale, f"networks/{network}"
    body, answers = {"source": inventory(count), "user": "ops", "key": "default"}, []

    def call(method, path, body=None):
        return lambda: answers.append(bench.api(method, path, body))

    yield f"Read an inventory of {count:,}", call("POST", f"{route}/machines?dry_run=true", body)
    yield f"Import {count:,} machines", call("POST", f"{route}/machines", body)
    bench.api("GET", f"jobs/{answers[-1]['job']['id']}?wait=120")
    listing = f"{route}/nodes?limit=1000&reference=site1&reference=host*"
    yield f"List {count:,} nodes by references", call("GET", listing)
    yield f"Merge the settings of {count:,} nodes", call("GET", f"{route}/inventory")
    everyone = {"nodes": [f"host{n}" for n in range(count)]}
    yield f"Put {count:,} nodes in a group", call("POST", f"{route}/groups/everyone", everyone)
    yield f"Search among {count:,} nodes", call("GET", f"{route}/search?q=st7")
    yield f"Export a network of {count:,} machines", call("GET", f"{route}/definition")
    copy = call("PUT", f"{route}-copy/definition", answers[-1])
    yield f"Import a network of {count:,} machines", copy
    yield f"Import a network of {count:,} machines again", copy
    hosts = {"references": ["host*"]}
    yield f"Forget {count:,} machines", call("POST", f"{route}/actions/forget", hosts)


def audit(bench, network, scale):
    count = 5000 * scale
    cookie = bench.site.python(
        "from django.test import Client\n"
        f"common = dict(network=Network.objects.get(name='{network}'), actor='admin', action='a')\n"
        f"records = [AuditRecord(target=n, **common) for n in range({count})]\n"
        "AuditRecord.objects.bulk_create(records)\n"
        "(client := Client()).force_login(User.objects.get(username='admin'))\n"
        "print(client.cookies.output(attrs=['value'], header='', sep=';'))"
    )

    def export():
        url = f"{bench.site.url}/n/{network}/audit/?format=csv"
        assert requests.get(url, headers={"Cookie": cookie}, timeout=300).text.count("\n") > count

    yield f"Export {count:,} audit records", export


FEATURES = (flavors, states, profiles, machines, audit)


def cloudformation(endpoint, key):
    """The seconds that each kind of call takes, and how many items it answers with."""
    client = boto3.client(
        "cloudformation",
        "us-east-1",
        endpoint_url=endpoint,
        aws_access_key_id=key["access_key_id"],
        aws_secret_access_key=key["secret_access_key"],
    )
    trust = {"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}}
    policy = {"Version": "2012-10-17", "Statement": [trust | {"Action": "sts:AssumeRole"}]}
    role = {"Type": "AWS::IAM::Role", "Properties": {"AssumeRolePolicyDocument": policy}}

    def create(name, count):
        template = json.dumps({"Resources": {f"Role{n}": role for n in range(count)}})
        client.create_stack(StackName=name, TemplateBody=template, Capabilities=["CAPABILITY_IAM"])
        patience = {"Delay": 0.02, "MaxAttempts": 5000}
        client.get_waiter("stack_create_complete").wait(StackName=name, WaiterConfig=patience)

    create("first", 1)
    times = {f"CreateStack of {n} roles": (timed(create, f"of{n}", n), 1) for n in (20, 200)}
    for items in ("Stacks", "StackEvents", "StackResources"):
        call = partial(getattr(client, xform_name(f"Describe{items}")), StackName="of200")
        times[f"Describe{items}, 200 roles"] = Bench.median(call), len(call()[items])
    return times


def beside_moto(bench):
    key = bench.site.json("access-key", "create", "admin", "--provider", "simulator")
    ours = cloudformation(f"{bench.site.url}/cloudformation/", key)
    with moto.running(bench.folder) as server:
        for title, (theirs, their_items) in cloudformation(server.endpoint, moto.KEYS).items():
            seconds, items = ours[title]
            unlike = f": {items} items, to moto's {their_items}" if items != their_items else ""
            bench.compare(title + unlike, seconds, "moto", theirs)


def beside_ansible(bench):
    (file := bench.folder / "inventory.yaml").write_text(source := inventory(1000))
    route = "networks/default/machines?dry_run=true"
    ours = bench.median(lambda: bench.api("POST", route, {"source": source}), 3)
    theirs = None
    if ansible := bench.program("ansible"):
        command = [f"{ansible}-inventory", "--list", "-i", file]
        environment = os.environ | {"HOME": str(bench.folder), "LC_ALL": "C.UTF-8"}
        options = {"env": environment, "input": b"", "capture_output": True, "check": True}
        theirs = bench.median(lambda: subprocess.run(command, **options), 3)
    bench.compare("Read an inventory of 1,000", ours, "ansible-inventory", theirs, 2)


def growth(bench, title, seconds, tenth):
    bench.row(
        title,
        duration(seconds),
        f"a tenth of it: {duration(tenth)}",
        figure(ratio := seconds / tenth, "×"),
        f"at most {MOST_GROWTH}×",
        verdict(ratio <= MOST_GROWTH),
    )


def run(bench):
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    names = [f"n{scale}{end}" for scale in (SMALL, LARGE) for end in ("", "-copy")]
    bench.site.python(f"for name in {names}: Network.objects.create(name=name)")
    for feature in FEATURES:
        small = [timed(work) for _, work in feature(bench, f"n{SMALL}", SMALL)]
        for (title, work), tenth in zip(feature(bench, f"n{LARGE}", LARGE), small, strict=True):
            growth(bench, title, timed(work), tenth)
    beside_ansible(bench)
    beside_moto(bench)
