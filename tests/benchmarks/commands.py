"""Commands, small and large

Each command is a new process beside a running `up`, timed until it exits, with its output in a
pipe. Its input is small and then, in another network, ten times as large. A figure is the median
of 3 networks. Templates are like those above, and the stack has volumes in layers of 50. Nodes are
simulated. `cfn-lint` checks the same files as a command, and has many more rules.
"""

import json
import statistics
import subprocess
from collections import defaultdict
from functools import partial

from tests.benchmarks import features, shapes
from tests.benchmarks.harness import timed

PEERS = ("cfn-lint",)
ROUNDS = 3


def script(file, scale):
    """A title, a command, and a piece of what that must print how many times."""
    size, many, few = 50 * scale, 200 * scale, 10 * scale
    check = f"template check {file(shapes.cloudformation(size))}"
    yield f"`template check`, {size} resources", check, ": ok", 1
    translate = f"template translate {file(shapes.tosca(size))}"
    yield f"`template translate`, {size} nodes", translate, "OS::Nova::Server\n", size // 2
    stack = f"web {file(shapes.volumes(shapes.layers(size)))} --provider simulator"
    yield f"`stack plan`, {size} resources", f"stack plan {stack}", "+ create", size
    yield "`stack deploy`", f"stack deploy {stack} --yes", "OS::Cinder::Volume ", size
    yield "`stack show`", "stack show web", "OS::Cinder::Volume", size
    yield "`stack events`", "stack events web", "CREATE_COMPLETE", size + 1
    yield "`stack delete`", "stack delete web --yes --allow-data-loss", "- delete", size
    states = f"state apply {file(features.state_file(few))}"
    yield f"`state apply`, {few} nodes", states, f"{few} changed", 1
    yield "`node list`", "node list", "running", few
    yield "`node stop`", "node stop all", f"{few} succeeded", 1
    flavors = file(json.dumps({shapes.unique(): features.flavor(n) for n in range(many)}))
    apply = f"flavor apply {flavors} --provider simulator"
    yield f"`flavor apply`, {many:,} flavors", apply, "Created", many
    profiles = f"profile import {file(features.profile_file(many))} --yes"
    yield f"`profile import`, {many:,} profiles", profiles, ": add\n", many


def beside_cfn_lint(bench, file):
    lint = bench.program("cfn-lint")
    # Given a cloud's variables, it would ask that cloud.
    environment = {"HOME": bench.folder, "AWS_EC2_METADATA_DISABLED": "true"}
    path = file(shapes.cloudformation(10))
    ours = bench.median(partial(bench.site.command, "template", "check", path), ROUNDS)
    theirs = lint and bench.median(
        partial(subprocess.run, [lint, path], env=environment, capture_output=True, check=True),
        ROUNDS,
    )
    bench.compare("`template check`, 10 resources", ours, "cfn-lint", theirs, 2)


def run(bench):
    def file(text, name=None):
        (path := bench.folder / (name or f"{shapes.unique()}.yaml")).write_text(text)
        return path

    def perform(command, network, piece, count):
        printed = bench.site.command(*command.split(), "--network", network).stdout
        assert printed.count(piece) == count, (command, printed.count(piece), printed[-2000:])

    for name, text in shapes.SCRIPTS.items():
        file(text, name)
    scales = {shapes.unique(): scale for scale in (features.SMALL, features.LARGE) * ROUNDS}
    bench.site.python(f"for name in {list(scales)}: Network.objects.create(name=name)")
    times = {scale: defaultdict(list) for scale in scales.values()}
    for network, scale in scales.items():
        for title, command, *expected in script(file, scale):
            times[scale][title].append(timed(perform, command, network, *expected))
    small, large = times.values()
    for (title, samples), tenths in zip(large.items(), small.values(), strict=True):
        features.growth(bench, title, statistics.median(samples), statistics.median(tenths))
    beside_cfn_lint(bench, file)
