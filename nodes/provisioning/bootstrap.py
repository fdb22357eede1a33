"""The steps that make a machine fit to be seeded."""

import shlex
from collections.abc import Iterator
from functools import partial

from nodes.batches.errand import Stop
from nodes.provisioning.models import BootstrapScript, Made, Stage
from nodes.provisioning.steps import Step, environment, perform
from nodes.provisioning.trees import digest_of
from nodes.software.runs import guest_script, with_installer
from nodes.software.task import Task


def steps(stop: Stop) -> list[Step]:
    return [
        Step(name, digest_of(task.digest), partial(perform, stop, Stage.BOOTSTRAP, name, task))
        for name, task in _tasks(stop)
    ]


def _tasks(stop: Stop) -> Iterator[tuple[str, Task]]:
    network = stop.run.job.network
    kind, key, *_ = network.key_pairs.get(is_management=True).public_key.split()
    yield "the management key", _calling("authorize", stop.door.user, f"{kind} {key}")
    yield "base tools", Task(tool="script", text=with_installer(guest_script(__file__, "tools.sh")))
    made = Made.objects.filter(asset=stop.asset).first()
    if made and (user := made.recipe["user"]):
        yield f"the user {user}", _calling("add_user", user, stop.node.user)
    if script := BootstrapScript.of(network):
        yield (
            "the network's script",
            Task(tool="script", text=script, environment=environment(stop)),
        )


def _calling(*words: str) -> Task:
    return Task(tool="script", text=guest_script(__file__, "authorize.sh") + shlex.join(words))
