"""cfn-hup. Nothing polls: the job that changes the metadata calls `run_hooks`."""

import configparser
import json
import os
import re
import signal
from pathlib import Path
from typing import Any

from . import common
from .common import Fault, as_text, log, private, read_stack, run, value_at

FOLDER = "/etc/cfn"
MOST_IN_A_VARIABLE = 100000


def start(folder: "str | None") -> None:
    """Stays only where systemd expects a process to."""
    if folder:
        (common.STATE / "hooks-folder").write_text(str(Path(folder).resolve()))
    log("cfn-hup", "Stackyard runs the hooks when an update changes the metadata.")
    units = re.findall(r"[^/\n]+\.service", Path("/proc/self/cgroup").read_text())
    if not units:
        return
    unit = run(["systemctl", "show", "-p", "Type", "-p", "MainPID", "-p", "ControlPID", units[-1]])
    facts, pid = unit[1].split(), os.getpid()
    if "Type=forking" in facts and f"ControlPID={pid}" in facts:
        child = os.fork()
        if child:
            Path("/var/run/cfn-hup.pid").write_text(f"{child}\n")
            return
    elif "Type=oneshot" in facts or f"MainPID={pid}" not in facts:
        return
    signal.pause()


def run_hooks() -> None:
    """One that began in a round that failed runs again, even if its metadata is back as it was."""
    now, before = read_stack(), read_stack("before.json")
    begun, due = before.setdefault("begun", []), 0
    for name, hook in _hooks():
        old, new = (_watched(each["metadata"], name, hook["path"]) for each in (before, now))
        trigger = "post.update" if old and new else "post.add" if new else "post.remove"
        if (old != new or name in begun) and trigger in re.split(r"[,\s]+", hook["triggers"]):
            begun.append(name)
            _remember(before)
            _run(name, hook, old, new)
            due += 1
    _remember(now)
    if not due:
        log("cfn-hup", "The node has the new metadata. No hook watches what changed.")


def _hooks() -> Any:
    told = common.STATE / "hooks-folder"
    folder = Path(told.read_text() if told.exists() else FOLDER)
    hooks = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        hooks.read([folder / "hooks.conf", *sorted(folder.glob("hooks.d/*"))], "utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise Fault(f"The hooks cannot be read. {error}") from None
    for name in hooks.sections():
        for key in ("triggers", "path", "action"):
            if key not in hooks[name]:
                raise Fault(f"The hook {name} has no {key}.")
        yield name, hooks[name]


def _watched(metadata: Any, name: str, path: str) -> Any:
    found = re.fullmatch(r"Resources\.([^.]+)(?:\.Metadata(?:\.(.+))?)?", path, re.IGNORECASE)
    if not found:
        log("cfn-hup", f"Warning: the hook {name} never runs, as {path} is not metadata.")
    return found and value_at(metadata.get(found[1]), found[2])


def _run(name: str, hook: Any, old: Any, new: Any) -> None:
    log("cfn-hup", f"Running the hook {name}.")
    env = dict(os.environ, PATH=f"{os.environ['PATH']}:/opt/aws/bin")
    for age, value in (("OLD", old), ("NEW", new)):
        if value and len(as_text(value).encode()) < MOST_IN_A_VARIABLE:
            env[f"CFN_{age}_METADATA"] = as_text(value)
    user = hook.get("runas", "root")
    status, output = run(hook["action"], env, "/", None if user == "root" else user)
    if output:
        log("cfn-hup", output)
    if status:
        raise Fault(f"The hook {name} ended with status {status}.")


def _remember(stack: Any) -> None:
    with private(common.STATE / "before.new", "w") as file:
        json.dump(stack, file)
    (common.STATE / "before.new").replace(common.STATE / "before.json")
