"""What `up` runs. Apps add to it through the setting UP_PARTS, so nothing here imports them."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from django.conf import settings


@dataclass(frozen=True)
class Service:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] | None = None  # Instead of the supervisor's own.
    as_root: Sequence[str] = ()  # What goes before the command to give it root's rights.
    once: bool = False  # It does one piece of work, and is not started again.
    quiet: bool = False  # Of its output, only the last words before it dies are shown.


class Part(Protocol):
    """A module that adds to `up`."""

    def missing_packages(self) -> list[str]:
        """By their names in Debian."""

    def services(self) -> list[Service]:
        """Called once the packages that could be installed are there."""

    def problems(self) -> list[str]:
        """What the part cannot do on this machine, in sentences for the dashboard."""


def parts(without: Sequence[str]) -> list[Part]:
    chosen = [module for name, module in settings.UP_PARTS.items() if name not in without]
    return [cast(Part, import_module(module)) for module in ["project.site.broker", *chosen]]


def stackyard(*arguments: str) -> list[str]:
    """A command line for this same program, whether it is installed or in a checkout."""
    return [sys.executable, "-u", str(Path(sys.argv[0]).resolve()), *arguments]


def own_services(host: str, port: int) -> list[Service]:
    return [
        Service("web", stackyard("web", "--host", host, "--port", str(port), "--signals")),
        Service("jobs", stackyard("worker", "--queue", "jobs")),
        Service("plans", stackyard("worker", "--queue", "plans")),
    ]
