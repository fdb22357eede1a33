"""The part of `up` that gives the containers driver its engine and its node image."""

import sys

from nodes.drivers.containers import host
from project.site.services import Service, stackyard


def missing_packages() -> list[str]:
    return host.missing_packages() if sys.platform == "linux" else []


def services() -> list[Service]:
    if host.default_settings() is None:
        return []
    image = Service("image", stackyard("node-image"), once=True)
    command = host.service_command()
    if command is None:
        return [image]
    as_root = host.as_root() or []
    podman = command[len(as_root) :]
    return [Service("podman", podman, host.service_environment(), as_root, quiet=True), image]


def problems() -> list[str]:
    if host.default_settings() is not None:
        return []
    return [
        "There is no container engine, so no node can run on this machine. That takes Linux, and "
        "either a Docker that this user may use, or Podman and root (run `sudo -v` before `up`)."
    ]
