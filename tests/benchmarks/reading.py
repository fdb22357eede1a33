"""Checking and translating

The CloudFormation template has a network, a subnet, and 249 instances with a security group each.
The TOSCA template has 250 machines, each the host of a component with three scripts. Both are YAML.
Stackyard is timed from the request to the answer, which must hold no finding. The peers are called
as libraries, so that their start does not count. Each side is warmed with a small template. The
figures are medians of 9 rounds, and of 3 for the peers. cfn-lint has many more rules.
"""

import json
import statistics
import subprocess
from pathlib import Path

from tests.benchmarks import shapes, work

PEERS = ["cfn-lint", "heat-translator"]
SIZE, SMALL = 500, 10
# Each defines `read`, for `STOPWATCH` to call in the peer's own Python.
READERS = {
    "cfn-lint": """
from cfnlint.api import lint

def read(path):
    found = lint(path.read_text(), regions=["us-east-1"])
    assert all(each.rule.severity == "informational" for each in found), found[:3]
""",
    "heat-translator": """
import logging
from toscaparser.tosca_template import ToscaTemplate
from translator.hot.tosca_translator import TOSCATranslator

logging.disable()

def read(path):
    template = ToscaTemplate(str(path))
    translation = TOSCATranslator(template, {}).translate()
    assert translation.count("OS::Heat::SoftwareDeployment") == len(template.nodetemplates) * 1.5
""",
}
STOPWATCH = """
import pathlib, sys, timeit

paths = map(pathlib.Path, sys.argv[1:])
print([timeit.timeit(lambda: read(path), "import gc; gc.enable()", number=1) for path in paths])
"""


def time_peer(bench, name, template):
    if not (program := bench.program(name)):
        return None
    texts = {f"{shapes.unique()}.yaml": template(size) for size in (SMALL, SIZE, SIZE, SIZE)}
    for file, text in (texts | shapes.SCRIPTS).items():
        (bench.folder / file).write_text(text)
    command = [Path(program).with_name("python"), "-I", "-c", READERS[name] + STOPWATCH, *texts]
    # Given a cloud's variables, they would ask that cloud.
    environment = {"HOME": bench.folder, "AWS_EC2_METADATA_DISABLED": "true"}
    _, *warm = json.loads(subprocess.check_output(command, cwd=bench.folder, env=environment))
    return statistics.median(warm)


def run(bench):
    for title, read, peer, template, times in (
        ("Check 500 CloudFormation resources", work.check, "cfn-lint", shapes.cloudformation, 20),
        ("Translate 500 TOSCA nodes", work.translate, "heat-translator", shapes.tosca, 2),
    ):
        read(bench, SMALL)
        seconds = statistics.median(read(bench, SIZE) for _ in range(9))
        bench.compare(title, seconds, peer, time_peer(bench, peer, template), times)
