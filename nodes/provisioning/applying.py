"""The steps that apply what a node's groups list, from the node's copy of the project."""

import posixpath
from functools import partial
from typing import Final

from nodes.batches.errand import Stop
from nodes.batches.sessions import run_script
from nodes.provisioning.models import Stage
from nodes.provisioning.reports import changed_since, files_to_run
from nodes.provisioning.steps import SEED, Step, announce, environment, perform, record_of
from nodes.provisioning.trees import digest_of
from nodes.software.task import Task, Tool
from project.documents.diagnostics import did_you_mean
from project.jobs.run import Failure

TOOLS: Final[dict[str, Tool]] = {
    ".yaml": "ansible",
    ".yml": "ansible",
    ".ansible": "ansible",
    ".pp": "puppet",
}
_PROGRAMS: Final = {"ansible": "ansible-playbook", "puppet": "puppet"}
_PUPPET: Final = {
    "enable_hiera": True,
    "enable_facter": False,  # A setting such as `os` would hide the fact of that name.
    "modulepath": f"{SEED}/project/modules:{SEED}/packages:$basemodulepath",
}
_ROLES: Final = f"{SEED}/project/roles:{SEED}/packages:~/.ansible/roles:/etc/ansible/roles"


def steps(stop: Stop, *, check: bool = False) -> list[Step]:
    """A step's digest leaves out the list's later files, so that mending the one that failed
    repeats none before it."""
    paths, seed = files_to_run(stop.node), record_of(stop, Stage.SEED)
    _require(paths, seed.files)
    for line in seed.secrets:
        stop.run.mask.add(line)
    if changed := changed_since(seed):
        announce(stop, f"Changed since this node was seeded: {', '.join(changed)}")
    if not paths:
        announce(stop, "None of its groups has a run list")
    listed = {f"project/{path}" for path in paths}
    others = {path: each for path, each in seed.files.items() if path not in listed}
    variables = {"ANSIBLE_ROLES_PATH": _ROLES} | environment(stop)
    digest = digest_of(record_of(stop, Stage.BOOTSTRAP).passed, others, variables)
    found = []
    for path in paths:
        tool = TOOLS.get(posixpath.splitext(path)[1].lower(), "script")
        task = Task(
            tool=tool,
            path=path,
            directory=f"{SEED}/project",
            inputs=stop.settings,
            environment=variables,
            options=_PUPPET if tool == "puppet" else {},
            check=check,
        )
        digest = digest_of(digest, path, seed.files[f"project/{path}"])
        found.append(Step(path, digest, partial(_apply, stop, task)))
    return found


def _require(paths: list[str], seeded: dict[str, str]) -> None:
    """Before any runs, so that a slip in a list leaves no node half done."""
    for path in (path for path in paths if f"project/{path}" not in seeded):
        there = [each.partition("/")[2] for each in seeded if each.startswith("project/")]
        advice = did_you_mean(path, there) or " If the project has it now, seed the node again."
        raise Failure(f'The node\'s copy of the project has no file "{path}".{advice}')


async def _apply(stop: Stop, task: Task) -> None:
    if task.check and (program := _PROGRAMS.get(task.tool)):
        look = f"PATH=$PATH:/usr/local/bin:/opt/puppetlabs/bin; command -v {program} || true"
        if not await run_script(stop, look, stop.run.read, root=True):
            return announce(stop, f"Not tried: {task.path}, since a dry run installs no {program}")
    return await perform(stop, Stage.PROVISION, task.path, task)
