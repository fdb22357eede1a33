import os
import shutil

import pytest

from project.errors import Refused
from project.site import packages


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Makes a machine that has only the given programs, which note how they were called."""
    (tmp_path / "env").symlink_to(shutil.which("env"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 0)

    def make(name, then=""):
        path = tmp_path / name
        path.write_text(f'#!/bin/sh\necho "$*" >> "$0.calls"\n{then}\n')
        path.chmod(0o755)
        return path.with_suffix(".calls")

    return make


@pytest.mark.parametrize(
    ("manager", "name"),
    [("apt-get", "redis-server"), ("dnf", "redis"), ("pacman", "valkey"), ("brew", "redis")],
)
def test_each_manager_is_asked_for_its_own_name_of_a_package(program, manager, name):
    calls = program(manager)
    packages.install(["redis-server"])
    assert calls.read_text().split()[-1] == name


def test_a_failed_refresh_is_passed_over_and_a_failed_install_is_quoted(program):
    program("apt-get", then='echo reading; echo "E: cannot $1"; exit 100')
    with pytest.raises(Refused, match="apt-get failed: E: cannot install"):
        packages.install(["redis-server"])


def test_an_ordinary_user_needs_sudo_which_never_asks_without_a_terminal(program, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    program("dnf")
    with pytest.raises(Refused, match="no sudo"):
        packages.install(["podman"])
    calls = program("sudo")
    packages.install(["podman"])
    assert calls.read_text().startswith("--non-interactive ")
    assert calls.read_text().endswith(" dnf install -y podman\n")
