"""The files that make each tool run a task. `guest/run.sh` runs the one called `command`.

Inputs are only ever in these files, which root alone can read, and never on a command line.
"""

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final

from nodes.software.task import Task, Tool

OPTIONS: Final[Mapping[Tool, tuple[str, ...]]] = {
    "script": (),
    "ansible": ("galaxy_roles", "tags", "skip_tags", "modulepath"),
    "puppet": (
        "enable_facter",
        "enable_hiera",
        "enable_debug",
        "enable_verbose",
        "modulepath",
        "tags",
    ),
}
OUTPUT_NAME: Final = re.compile(r"\w[\w.:-]{0,199}")

_IDENTIFIER: Final = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_JINJA: Final = re.compile(r"\{[{%#]")
_NEED_ANSIBLE: Final = "need ansible-playbook ansible-core ansible"
_OWN: Final = '"${0%/*}"'
"""In the file `script`, the folder of the task's files."""
_RUN_FILE: Final = """\
[ -f "$file" ] || { echo "The node has no file $file." >&2; exit 127; }
[ "$(head -c 2 "$file")" = '#!' ] || exec sh "$file"
[ -x "$file" ] || chmod u+x "$file"
exec "$file"
"""
_WITH_ODD_NAMES: Final = (
    "import json, os, sys; "
    "os.execve(sys.argv[1], sys.argv[1:2], {**os.environ, **json.load(open(sys.argv[2]))})"
)
_HIERA: Final = {
    "version": 5,
    "hierarchy": [
        {"name": "Inputs", "data_hash": "json_data", "datadir": ".", "path": "data.json"}
    ],
}


def files(task: Task, folder: str) -> dict[str, str]:
    """By name. `folder` is where the outputs go."""
    inputs = {**task.inputs, "heat_outputs_path": f"{folder}/output"}
    return _FILES[task.tool](task, inputs)


def has_interpreter(script: str) -> bool:
    return script.lstrip().startswith("#!")


def _script(task: Task, inputs: Mapping[str, Any]) -> dict[str, str]:
    needs = [_NEED_ANSIBLE] if "ansible-galaxy" in task.text else []
    if task.check:
        words = f"A script has no dry run, so {task.path or 'it'} was not run."
        return {"command": f"printf '%s\\n' {shlex.quote(words)}"}
    if task.path:
        text = f"#!/bin/sh\nfile={shlex.quote(_on_node(task))}\n{_RUN_FILE}"
    else:
        text = task.text.lstrip() if has_interpreter(task.text) else f"#!/bin/sh\n{task.text}"
    return {"script": text, **_in_environment(task, needs, inputs)}


def _ansible(task: Task, inputs: Mapping[str, Any]) -> dict[str, str]:
    lines = ["#!/bin/sh", "export ANSIBLE_HOST_PATTERN_MISMATCH=error ANSIBLE_NOCOLOR=1"]
    if not task.directory:
        lines.append(f"cd {_OWN}")
    roles = task.options.get("galaxy_roles") or []
    if roles:
        lines.append(f"ansible-galaxy role install --role-file {_OWN}/roles.yml || exit")
    flags = [*_flags(task, tags="--tags", skip_tags="--skip-tags", modulepath="--module-path")]
    flags += ["--check", "--diff"] if task.check else []
    run = shlex.join(["ansible-playbook", "--inventory=localhost,", "--connection=local", *flags])
    lines.append(f"exec {run} --extra-vars @{_OWN}/inputs.json {_file(task, 'playbook.yml')}")
    return {
        "playbook.yml": task.text,
        "inputs.json": json.dumps(_untemplated(inputs)),
        "roles.yml": json.dumps(roles if isinstance(roles, list) else [roles]),
        "script": "\n".join(lines),
        **_in_environment(task, [_NEED_ANSIBLE], {}),
    }


def _puppet(task: Task, inputs: Mapping[str, Any]) -> dict[str, str]:
    switches = {
        "enable_debug": "--debug",
        "enable_verbose": "--verbose",
    }
    flags = [flag for option, flag in switches.items() if task.options.get(option)]
    flags += _flags(task, modulepath="--modulepath", tags="--tags")
    flags += ["--noop", "--show_diff"] if task.check else []
    run = shlex.join(["puppet", "apply", "--detailed-exitcodes", "--color=false", *flags])
    if task.options.get("enable_hiera"):
        run += f" --hiera_config={_OWN}/hiera.yaml"
    run += f" {_file(task, 'manifest.pp')}"
    given = inputs if task.options.get("enable_facter", True) else ["heat_outputs_path"]
    facts = {f"FACTER_{name}": inputs[name] for name in given}
    return {
        "manifest.pp": task.text,
        "hiera.yaml": json.dumps(_HIERA),
        "data.json": json.dumps(inputs),
        # Without detailed codes, Puppet gives 0 after a failure. With them, 2 is "changed".
        "script": f'#!/bin/bash\n{run}\nended=$?\n[ "$ended" = 2 ] || exit "$ended"\n',
        **_in_environment(task, ["need puppet puppet-agent puppet"], facts),
    }


def _on_node(task: Task) -> str:
    return posixpath.join(task.directory or "/", task.path)


def _file(task: Task, own_name: str) -> str:
    return shlex.quote(_on_node(task)) if task.path else f"{_OWN}/{own_name}"


def _in_environment(task: Task, before: list[str], values: Mapping[str, Any]) -> dict[str, str]:
    """Runs the file `script` elsewhere, since its own folder is private and does not last."""
    before = [*before, 'set -- "$PWD"', f"cd {shlex.quote(task.directory or '/')} || exit"]
    texts = {name: _as_text(value) for name, value in {**task.environment, **values}.items()}
    if all(map(_IDENTIFIER.fullmatch, texts)):
        exports = (f"export {name}={shlex.quote(text)}" for name, text in texts.items())
        return {"command": "\n".join((*before, *exports, 'exec "$1/script"'))}
    # No shell can set a variable such as `db-port`.
    run = f'exec python3 -c {shlex.quote(_WITH_ODD_NAMES)} "$1/script" "$1/variables.json"'
    command = "\n".join((*before, "need python3 python3", run))
    return {"command": command, "variables.json": json.dumps(texts)}


def _as_text(value: Any) -> str:
    """As Heat's agents spell it, with True for a boolean."""
    return (
        json.dumps(value) if isinstance(value, dict | list) else "" if value is None else str(value)
    )


def _flags(task: Task, **flags: str) -> Iterator[str]:
    for option, flag in flags.items():
        if value := task.options.get(option):
            yield f"{flag}={','.join(map(str, value)) if isinstance(value, list) else value}"


def _untemplated(value: Any) -> Any:
    """Ansible would run a password such as `a{{b` through Jinja."""
    if isinstance(value, Mapping):
        return {key: _untemplated(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_untemplated, value))
    return {"__ansible_unsafe": value} if isinstance(value, str) and _JINJA.search(value) else value


_FILES: Final[Mapping[Tool, Callable[[Task, Mapping[str, Any]], dict[str, str]]]] = {
    "script": _script,
    "ansible": _ansible,
    "puppet": _puppet,
}
