"""The part of `up` that gives the containers driver its engine, its image and its nodes."""

import shutil
import subprocess
import sys

from nodes.drivers.containers import host
from project.site.services import Service, stackyard


def missing_packages() -> list[str]:
    return host.missing_packages() if sys.platform == "linux" else []


def services() -> list[Service]:
    _ask_for_root()
    if host.default_settings() is None:
        return []
    chores = [
        Service("image", stackyard("node-image"), once=True),
        Service("nodes", stackyard("node-revive"), once=True),
    ]
    command = host.service_command()
    if command is None:
        return chores
    as_root = host.as_root() or []
    podman = command[len(as_root) :]
    return [Service("podman", podman, host.service_environment(), as_root, quiet=True), *chores]


def _ask_for_root() -> None:
    """Where sudo's password is all that stands between the user and an engine."""
    could_help = sys.platform == "linux" and shutil.which("sudo") and not host.missing_packages()
    if could_help and sys.stdin.isatty() and host.default_settings() is None:
        prompt = "Podman runs nodes as root. Password for %p: "
        subprocess.run(["sudo", "--validate", f"--prompt={prompt}"], check=False)


def problems() -> list[str]:
    if host.default_settings() is not None:
        return []
    return [
        "There is no container engine, so no node can run on this machine. That takes Linux, and "
        "either a Docker that this user may use, or Podman and root or sudo."
    ]
