"""The section `packages`. Each function gives the names that it installed."""

import os
import re
import shutil
import sys
from typing import Any

from .common import Fault, as_list, must, run, succeeds

REPLACED = re.compile(r"aws-cfn-bootstrap|heat-cfntools")
"""Stackyard's tools take their place."""


def install(wanted: Any) -> "dict[str, list[str]]":
    """By manager."""
    for manager in sorted(wanted.keys() - MANAGERS.keys()):
        raise Fault(f'The package manager "{manager}" is not supported.')
    installed = {}
    for manager in filter(wanted.get, MANAGERS):
        given = wanted[manager]
        items = given.items() if isinstance(given, dict) else ((x, None) for x in as_list(given))
        pairs = [
            (name, str(version))
            for name, versions in items
            for version in as_list(versions) or [""]
            if not REPLACED.search(name)
        ]
        installed[manager] = MANAGERS[manager](pairs) if pairs else []
    return installed


def _program(*names: str) -> str:
    for name in filter(shutil.which, names):
        return name
    raise Fault(f"The image has no {' or '.join(names)}.")


def _spelt(pairs: Any, between: str) -> "list[str]":
    return [name + between + version if version else name for name, version in pairs]


def _has_deb(name: str, version: str) -> bool:
    shown = run(["dpkg-query", "--show", "--showformat=${Status} ${Version}", name])[1]
    return " ok installed " in shown and (not version or shown.endswith(f" {version}"))


def _apt(pairs: Any) -> "list[str]":
    apt, missing = _program("apt-get"), [pair for pair in pairs if not _has_deb(*pair)]
    if missing:
        run([apt, "-q", "update"])  # With one source away, the others may still do.
        options = ["-o", "DPkg::Lock::Timeout=300", "-o", "Dpkg::Options::=--force-confold"]
        env = dict(os.environ, DEBIAN_FRONTEND="noninteractive")
        must(apt, "-qy", *options, "install", *_spelt(missing, "="), env=env)
    return [name for name, _ in missing]


def _from_repository(program: str, pairs: Any) -> "list[str]":
    missing = [pair for pair in pairs if not succeeds("rpm", "-q", *_spelt([pair], "-"))]
    if missing:
        must(program, "install", "-y", *_spelt(missing, "=" if program == "zypper" else "-"))
    return [name for name, _ in missing]


def _yum(pairs: Any) -> "list[str]":
    return _from_repository(_program("dnf", "yum"), pairs)


def _zypper(pairs: Any) -> "list[str]":
    return _from_repository(_program("zypper"), pairs)


def _rpm(pairs: Any) -> "list[str]":
    """In place of a version, each has a URL or a path."""
    rpm = _program("rpm")
    missing = [pair for pair in pairs if not _has_rpm(pair[1])]
    if missing:
        must(rpm, "-U", "--quiet", "--nosignature", "--replacepkgs", *(url for _, url in missing))
    return [name for name, _ in missing]


def _has_rpm(url: str) -> bool:
    status, named = run(["rpm", "-qp", "--nosignature", url])
    return not status and succeeds("rpm", "-q", named.splitlines()[-1])


def _python(pairs: Any) -> "list[str]":
    pip = [sys.executable, "-m", "pip"]
    before = run([*pip, "freeze"])
    wanted = [v if "://" in v else _spelt([(name, v)], "==")[0] for name, v in pairs]
    must(*pip, "install", *wanted, env=dict(os.environ, PIP_BREAK_SYSTEM_PACKAGES="1"))
    return [] if run([*pip, "freeze"]) == before else [name for name, _ in pairs]


def _rubygems(pairs: Any) -> "list[str]":
    gem, installed = _program("gem"), []
    for name, version in pairs:
        which = ["--version", version] if version else []
        if not succeeds(gem, "list", "--installed", f"^{re.escape(name)}$", *which):
            must(gem, "install", "--no-document", name, *which)
            installed.append(name)
    return installed


MANAGERS = {
    "rpm": _rpm,
    "apt": _apt,
    "yum": _yum,
    "dnf": _yum,
    "zypper": _zypper,
    "python": _python,
    "rubygems": _rubygems,
}
"""In the order in which they run."""
