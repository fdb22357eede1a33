"""One request to Stackyard each. They return its seconds, once its result has proved right."""

import time

from tests.benchmarks import shapes
from tests.benchmarks.harness import timed

NETWORK = "networks/default"


def _deploy(bench, name, template, size):
    path, body = f"{NETWORK}/stacks/{name}", {"provider": "simulator", "template": template}
    seconds = timed(bench.job, "PUT", path, body)
    stack = bench.api("GET", path)
    assert sum(each["status"].endswith("_COMPLETE") for each in stack["resources"]) == size
    return seconds, stack


def deploy_values(bench, graph, name=None, mark="first"):
    values = shapes.Values(graph, mark)
    seconds, stack = _deploy(bench, name or shapes.unique(), values.as_hot(), len(graph))
    assert stack["outputs"] == {"last": values.output}, stack["outputs"]
    return seconds


def deploy_volumes(bench, graph):
    seconds, stack = _deploy(bench, shapes.unique(), shapes.volumes(graph), len(graph))
    assert len({each["id"] for each in stack["resources"]}) == len(graph)
    return seconds


def delete(bench, name):
    seconds = timed(bench.job, "DELETE", f"{NETWORK}/stacks/{name}")
    assert bench.site.api("GET", f"{NETWORK}/stacks/{name}").status_code == 404
    return seconds


def _read(bench, verb, body):
    began = time.perf_counter()
    answer = bench.api("POST", f"{NETWORK}/templates/{verb}", body)
    seconds = time.perf_counter() - began
    assert answer["diagnostics"] == [], answer["diagnostics"][:3]
    return seconds, answer


def check(bench, size):
    seconds, answer = _read(bench, "check", {"template": shapes.cloudformation(size)})
    assert answer["valid"]
    return seconds


def translate(bench, size):
    body = {"template": shapes.tosca(size), "files": shapes.SCRIPTS}
    seconds, answer = _read(bench, "translate", body)
    assert len(set(answer["nodes"].values())) == size
    deployments = answer["template"].count("type: OS::Heat::SoftwareDeployment\n")
    assert deployments == size // 2 * len(shapes.SCRIPTS), deployments
    return seconds
