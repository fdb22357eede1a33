"""The sections `groups`, `users`, `commands` and `services`."""

import grp
import os
import pwd
import shutil
from pathlib import Path
from typing import Any

from .common import Fault, as_list, is_true, last_lines, log, must, run, succeeds


def add_group(name: str, wanted: Any) -> bool:
    gid = (wanted or {}).get("gid")
    try:
        present = grp.getgrnam(name).gr_gid
    except KeyError:
        must("groupadd", "-r", *(["-g", gid] if gid else []), name)
        return True
    if gid and int(gid) != present:
        raise Fault(f"It exists with the gid {present}.")
    return False


def add_user(name: str, wanted: Any) -> bool:
    """As on AWS, a system user who cannot sign in."""
    wanted = wanted or {}
    uid, groups = wanted.get("uid"), ",".join(as_list(wanted.get("groups")))
    options = ["-d", wanted["homeDir"]] if wanted.get("homeDir") else []
    options += ["-G", groups] if groups else []
    try:
        present = pwd.getpwnam(name)
    except KeyError:
        options += ["-u", uid] if uid else []
        options += ["-g", name] if succeeds("getent", "group", name) else []
        must("useradd", "-M", "-r", "--shell", "/sbin/nologin", *options, name)
        return True
    if uid and int(uid) != present.pw_uid:
        raise Fault(f"It exists with the uid {present.pw_uid}.")
    before = present, run(["id", name])
    if options:
        must("usermod", *(["-a"] if groups else []), *options, name)
    return before != (pwd.getpwnam(name), run(["id", name]))


def run_command(name: str, wanted: Any) -> bool:
    cwd = str(Path(wanted["cwd"]).expanduser()) if "cwd" in wanted else None
    if cwd and not Path(cwd).is_dir():
        raise Fault(f"Its cwd, {cwd}, is no folder.")
    command, env = wanted["command"], wanted.get("env")
    if "test" in wanted and run(wanted["test"], env, cwd)[0]:
        log("cfn-init", f"Command {name} is skipped, as its test says.")
        return False
    status, output = run(command, env, cwd, wanted.get("runas"))
    log("cfn-init-cmd", f"Command {name} ended with status {status}.\n{output}".strip())
    if status and not is_true(wanted.get("ignoreErrors")):
        raise Fault(f"It ended with status {status}.\n{last_lines(output)}".strip())
    return True


def set_service(name: str, wanted: Any, changes: Any) -> None:
    """Whether the template says sysvinit or systemd, it is the one that the node runs."""
    has_systemd = Path("/run/systemd/system").is_dir()
    if has_systemd:
        must("systemctl", "daemon-reload")

    def order(verb: str) -> "list[str]":
        return ["systemctl", verb, name] if has_systemd else ["service", name, verb]

    if "enabled" in wanted:
        enabled = is_true(wanted["enabled"])
        if has_systemd:
            must(*order("enable" if enabled else "disable"))
        elif shutil.which("chkconfig"):
            must("chkconfig", name, "on" if enabled else "off")
        elif os.access(f"/etc/init.d/{name}", os.X_OK):
            must("update-rc.d", name, "defaults" if enabled else "disable")
    if "ensureRunning" in wanted and not is_true(wanted["ensureRunning"]):
        if succeeds(*order("status")):
            must(*order("stop"))
    elif _is_stale(wanted, changes):
        log("cfn-init", f"Restarting {name}.")
        must(*order("restart"))
    elif "ensureRunning" in wanted and not succeeds(*order("status")):
        must(*order("start"))


def _is_stale(service: Any, changes: Any) -> bool:
    watched = [(service.get(key), changes[key]) for key in changes if key != "packages"]
    for manager, names in service.get("packages", {}).items():
        watched.append((names, changes["packages"].get(manager, ())))
    return any(name in changed for names, changed in watched for name in as_list(names))
