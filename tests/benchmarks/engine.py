"""Times the engine beside OpenTofu: `python -m tests.benchmarks.engine`, with `tofu` on PATH.

`docs/performance.md` has the method and the figures.
"""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import requests
import yaml

from tests.labs.site import Site

ROUNDS = 7
STAGES = ("create", "change one", "delete")
# Each resource's name, with the names of those that it reads.
SHAPES = {
    "1,000 independent": {f"r{n}": [] for n in range(1000)},
    "10 layers of 50": {
        f"r{layer}_{n}": [f"r{layer - 1}_{(n + k) % 50}" for k in (0, 1) if layer]
        for layer in range(10)
        for n in range(50)
    },
    "chain of 100": {f"r{n}": [f"r{n - 1}"] * bool(n) for n in range(100)},
}


def timed(function, *args):
    began = time.perf_counter()
    function(*args)
    return time.perf_counter() - began


def as_hot(shape, ending):
    def value(name, reads):
        read = [{"get_attr": [each, "value"]} for each in reads]
        own = name + (ending if name == next(reversed(shape)) else "")
        return {"str_split": ["-", {"list_join": ["-", [own, *read]]}, 0]} if reads else own

    resources = {
        name: {"type": "OS::Heat::Value", "properties": {"value": value(name, reads)}}
        for name, reads in shape.items()
    }
    return yaml.safe_dump({"heat_template_version": "2021-04-16", "resources": resources})


def as_tofu(shape, ending):
    def value(name, reads):
        read = "".join(f"-${{terraform_data.{each}.output}}" for each in reads)
        own = name + (ending if name == next(reversed(shape)) else "")
        return f'${{split("-", "{own}{read}")[0]}}' if reads else own

    resources = {name: {"input": value(name, reads)} for name, reads in shape.items()}
    return json.dumps({"resource": {"terraform_data": resources}})


def stackyard_round(site, session, shape):
    def job(method, template=None):
        body = template and {"provider": "simulator", "template": template}
        url = f"{site.url}/api/v1"
        started = session.request(method, f"{url}/networks/default/stacks/bench", json=body).json()
        ended = session.get(f"{url}/jobs/{started['job']['id']}?wait=300").json()
        assert ended["status"] == "succeeded", ended

    first, second = as_hot(shape, ""), as_hot(shape, "x")
    return timed(job, "PUT", first), timed(job, "PUT", second), timed(job, "DELETE")


def tofu_round(shape):
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": os.devnull}

        def tofu(*words):
            subprocess.run(
                ["tofu", *words], cwd=folder, env=environment, check=True, capture_output=True
            )

        times = []
        for ending in ("", "x"):
            Path(folder, "main.tf.json").write_text(as_tofu(shape, ending))
            tofu("init")
            times.append(timed(tofu, "apply", "-auto-approve"))
        return *times, timed(tofu, "destroy", "-auto-approve")


def medians(rounds):
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(folder) as site,
        requests.Session() as session,
    ):
        session.headers["Authorization"] = f"Bearer {site.token}"
        print("| Work | Stackyard | OpenTofu | Ratio |\n| --- | --- | --- | --- |")
        for title, shape in SHAPES.items():
            ours = medians(stackyard_round(site, session, shape) for _ in range(ROUNDS))
            theirs = (
                medians(tofu_round(shape) for _ in range(3)) if shutil.which("tofu") else [0] * 3
            )
            for stage, one, other in zip(STAGES, ours, theirs, strict=True):
                print(
                    f"| {title}: {stage} | {one:.3f} s | {other:.3f} s | {other / one:.1f}× |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
