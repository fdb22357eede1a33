"""Installs system packages. Callers know them by their names in Debian."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from project.errors import Refused


@dataclass(frozen=True)
class Manager:
    program: str
    install: Sequence[str]
    refresh: Sequence[str] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    needs_root: bool = True


MANAGERS = [
    Manager(
        "apt-get",
        install=("install", "-yq", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=120"),
        refresh=("update", "-q"),
    ),
    Manager("dnf", ("install", "-y"), names={"redis-server": "redis", "iproute2": "iproute"}),
    Manager("pacman", ("-S", "--needed", "--noconfirm"), names={"redis-server": "valkey"}),
    Manager("brew", ("install",), names={"redis-server": "redis"}, needs_root=False),
]


def install(packages: Sequence[str], *, may_ask: bool = True) -> None:
    """`may_ask` lets sudo ask for a password, if there is a terminal."""
    manager = next((each for each in MANAGERS if shutil.which(each.program)), None)
    if manager is None:
        known = ", ".join(each.program for each in MANAGERS)
        raise Refused(f"This machine has none of {known}.")
    program = [*_privileges(manager, may_ask and sys.stdin.isatty()), manager.program]
    if manager.refresh:
        _run([*program, *manager.refresh])  # One stale source fails this, and not the install.
    names = [manager.names.get(package, package) for package in packages]
    result = _run([*program, *manager.install, *names])
    if result.returncode:
        last_line = result.stdout.strip().rpartition("\n")[2]
        raise Refused(f"{manager.program} failed: {last_line}")


def _privileges(manager: Manager, asks: bool) -> list[str]:
    unattended = ["env", "DEBIAN_FRONTEND=noninteractive"]
    if os.geteuid() == 0 or not manager.needs_root:
        return unattended
    if not shutil.which("sudo"):
        raise Refused("That takes root, and this machine has no sudo.")
    return ["sudo", *([] if asks else ["--non-interactive"]), *unattended]


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
