"""The engine

Each round creates a stack, changes its last resource, and deletes it. A resource is a short list:
`OS::Heat::Value` in YAML for Stackyard and Heat, and `terraform_data` for OpenTofu. In the layers
each reads two of the layer before, and in the chain one. Every output is checked.

Stackyard's figures are medians of 9 rounds. OpenTofu's are of 3, as a command with local state,
after `init`. Heat has one round through its API, after a small one to warm it, and is polled at 2%
of the time so far. It runs in its fastest setting: the legacy engine in the API's process, with its
pauses turned off, on a MariaDB that does not flush each commit.
"""

import json
import os
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

import requests

from tests.benchmarks import shapes, work
from tests.benchmarks.harness import timed
from tests.labs import heat

PEERS = ["heat-engine"]
STAGES = ("create", "change one", "delete")
# With how many times faster than OpenTofu and than Heat it must be created.
SHAPES = {
    "1,000 independent": (partial(shapes.independent, 1000), 5, 50),
    "10 layers of 50": (partial(shapes.layers, 500), 5, 50),
    "Chain of 100": (partial(shapes.chain, 100), 3, None),
}
MARKS = ("first", "second")


def stackyard_round(bench, graph):
    name = shapes.unique()
    deploys = [work.deploy_values(bench, graph, name, mark) for mark in MARKS]
    return *deploys, work.delete(bench, name)


def tofu_round(bench, graph):
    folder = bench.folder / shapes.unique()
    folder.mkdir()
    environment = {"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": os.devnull, "HOME": folder}

    def tofu(*words):
        return subprocess.check_output([bench.program("tofu"), *words], cwd=folder, env=environment)

    def apply(mark):
        values = shapes.Values(graph, mark)
        (folder / "main.tf.json").write_text(values.as_tofu())
        tofu("init")
        seconds = timed(tofu, "apply", "-auto-approve")
        assert json.loads(tofu("output", "-json", "last")) == values.output
        return seconds

    return *map(apply, MARKS), timed(tofu, "destroy", "-auto-approve")


def heat_round(url, graph):
    name = shapes.unique()

    def call(method, path="", body=None):
        headers = {"Accept": "application/json", "X-Auth-User": "admin", "X-Auth-Key": "unused"}
        answer = requests.request(method, url + path, json=body, headers=headers, timeout=600)
        assert answer.ok, answer.text
        return answer

    def finish(action, *request):
        began = time.perf_counter()
        call(*request)
        while True:  # The list is Heat's cheapest way to a status.
            (stack,) = call("GET", f"?show_deleted=true&name={name}").json()["stacks"]
            seconds = time.perf_counter() - began
            if stack["stack_status"] == f"{action}_COMPLETE":
                return seconds
            assert "FAILED" not in stack["stack_status"] and seconds < 600, stack
            time.sleep(max(0.02, seconds * 0.02))

    def deploy(action, method, path, mark, **more):
        values = shapes.Values(graph, mark)
        seconds = finish(action, method, path, {"template": values.as_hot(), **more})
        stack = call("GET", f"/{name}").json()["stack"]
        assert [each["output_value"] for each in stack["outputs"]] == [values.output]
        return seconds, f"/{name}/{stack['id']}"

    created, path = deploy("CREATE", "POST", "", MARKS[0], stack_name=name)
    changed, _ = deploy("UPDATE", "PUT", path, MARKS[1])
    return created, changed, finish("DELETE", "DELETE", path)


def medians(one_round, graph, rounds):
    """Of each stage. All are None for a peer that is missing."""
    if one_round is None:
        return [None] * len(STAGES)
    samples = [one_round(graph()) for _ in range(rounds)]
    return list(map(statistics.median, zip(*samples, strict=True)))


def warm_heat(bench):
    program = bench.program("heat-engine")
    if not (program and bench.program("mariadbd")):
        return None
    url = bench.enter_context(heat.running(Path(program).parents[1], bench.folder / "heat"))
    one_round = partial(heat_round, f"{url}/stacks")
    one_round(shapes.chain(3))
    return one_round


def run(bench):
    ours, real_heat = partial(stackyard_round, bench), warm_heat(bench)
    tofu = bench.program("tofu") and partial(tofu_round, bench)
    ours(shapes.chain(3))
    for title, (graph, over_tofu, over_heat) in SHAPES.items():
        times = medians(ours, graph, 9), medians(tofu, graph, 3), medians(real_heat, graph, 1)
        for stage, seconds, of_tofu, of_heat in zip(STAGES, *times, strict=True):
            targets = (over_tofu, over_heat) if stage == "create" else (3, None)
            bench.compare(f"{title}: {stage}", seconds, "OpenTofu", of_tofu, targets[0])
            bench.compare(f"{title}: {stage}", seconds, "Heat", of_heat, targets[1])
