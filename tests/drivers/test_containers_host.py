"""The private engine's life, and the node image."""

import os
import signal
import subprocess
import sys
import tarfile
from contextlib import ExitStack, contextmanager, suppress
from subprocess import PIPE

import pytest

from nodes.drivers.containers import host, image
from nodes.drivers.containers.engine import Engine
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.contract import DriverError
from tests.labs import containers
from tests.labs.processes import Process, wait_until

MMDEBSTRAP = """#!/bin/sh
trap 'echo "I: cleared up" >&2; exit 1' TERM
echo "I: building" >&2
sleep "${PAUSE:-0.2}" & wait
echo a tarball
"""
COMMAND = """
import sys
from django.conf import settings
from nodes.drivers.containers import host

settings.configure(HOME=sys.argv[1])
with host.engine_running():
    print("running")
    sys.stdin.read()
"""


@pytest.fixture
def home(settings, tmp_path):
    containers.require()
    (tmp_path / "containers").mkdir()
    settings.HOME = tmp_path


def answers():
    with suppress(DriverError):
        return Engine(host.socket_path("private")).containers(role="node") == []
    return False


@contextmanager
def command(home):
    """One that uses the engine until its input ends, in a process group as at a terminal."""
    with subprocess.Popen(
        [sys.executable, "-uc", COMMAND, home], stdin=PIPE, stdout=PIPE, process_group=0
    ) as process:
        assert process.stdout.readline()
        yield process


@pytest.mark.parametrize(
    "end", [pytest.param(signal.SIGINT, marks=pytest.mark.slow), signal.SIGKILL], ids=str
)
def test_the_private_service_lasts_just_as_long_as_any_command_needs_it(home, tmp_path, end):
    with command(tmp_path) as first, host.engine_running():
        os.killpg(first.pid, end)
        first.wait(30)
        assert answers()
    wait_until(lambda: not answers(), "the service to end", 30)


def test_a_service_that_ends_leaves_a_later_one_within_reach(home, tmp_path):
    """As when `up` starts while a command does a job by itself."""
    socket = host.socket_path("private")
    later = Process(host.service_command(), tmp_path / "log", [], env=host.service_environment())
    with ExitStack() as stack:
        with host.engine_running():
            os.link(socket, socket.with_name("earlier"))
            stack.enter_context(later)
            wait_until(lambda: socket.with_name("earlier").stat().st_nlink == 1, "a new socket")
            wait_until(answers, "the later service")
        assert answers()
    with host.engine_running():
        assert answers()
    assert not answers()


def test_a_service_that_cannot_start_says_why(home, monkeypatch):
    monkeypatch.setattr(host, "SERVICE_SCRIPT", "echo no cgroups; exit 1")
    with pytest.raises(DriverError, match="did not start: no cgroups"), host.engine_running():
        pass


def test_an_import_leaves_no_copy_of_the_tarball(home, tmp_path, monkeypatch):
    scratch, tarball = tmp_path / "scratch", tmp_path / "node.tar"
    scratch.mkdir()
    with tarfile.open(tarball, "w") as archive:
        archive.add(__file__, "hello")
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(image, "tarball", lambda: tarball)
    with host.engine_running():
        engine = Engine(host.socket_path("private"))
        image.ensure(engine, print)
        assert engine.has_image(image.REFERENCE)
    assert list(scratch.iterdir()) == []


def test_of_earlier_node_images_only_those_in_use_stay(home, tmp_path):
    used, unused = (f"{image.PREFIX}{digit * 12}" for digit in "01")
    kept = [image.REFERENCE, used, "localhost/theirs"]
    with host.engine_running():
        engine = Engine(host.socket_path("private"))
        for number, name in enumerate([*kept, unused]):
            with tarfile.open(tarball := tmp_path / "node.tar", "w") as archive:
                archive.add(__file__, str(number))
            with tarball.open("rb") as source:
                engine.import_image(source, name)
        with engine.calling() as api:
            api.create_container(used, "true", host_config={"NetworkMode": "none"})
        image.remove_older(engine)
        assert list(filter(engine.has_image, [*kept, unused])) == kept


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """With a stand-in for mmdebstrap, which needs a mirror."""
    (program := tmp_path / "mmdebstrap").write_text(MMDEBSTRAP)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "stackyard").mkdir()
    return tmp_path / "stackyard"


def test_a_build_takes_the_place_of_earlier_tarballs(home, cache):
    for name in ("node-0123456789ab.tar", "node-0123456789ab.partial", "node-mine.tar"):
        (cache / name).touch()
    image.build(None, (said := []).append)
    assert "building" in said and image.tarball().read_text() == "a tarball\n"
    assert {*cache.glob("node-*")} == {image.tarball(), cache / "node-mine.tar"}


def test_a_build_can_clear_up_after_its_command_was_killed(home, cache, monkeypatch):
    monkeypatch.setenv("PAUSE", "60")
    script = "from nodes.drivers.containers import image; image.build(None, print)"
    log = cache / "output"
    with Process([sys.executable, "-uc", script], log, ["building"], process_group=0) as building:
        os.killpg(building.pid, signal.SIGKILL)
    wait_until(lambda: "cleared up" in (cache / "build.log").read_text(), "mmdebstrap to end", 30)


def test_a_running_engine_is_used_unless_the_home_has_its_own(
    engine, settings, tmp_path, monkeypatch
):
    settings.HOME = tmp_path
    monkeypatch.setenv("DOCKER_HOST", f"unix://{engine.socket}")
    assert (host.default_settings()["engine"], host.service_command()) == ("system", None)
    assert host.missing_packages() == []
    chosen = ContainerSettings(**host.default_settings())
    with monkeypatch.context() as later:
        later.setenv("DOCKER_HOST", f"unix://{tmp_path}/another.sock")
        assert host.socket_of(chosen) == engine.socket
    (tmp_path / "containers").mkdir()
    assert host.default_settings()["engine"] == "private"


@pytest.mark.slow
def test_a_failed_build_says_why_and_leaves_no_tarball(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(image.shutil, "which", lambda _: None)
    monkeypatch.setattr(image, "BASE", "localhost/absent:1")
    with pytest.raises(DriverError, match=r"(?s)localhost/absent:1.*Install mmdebstrap"):
        image.build(engine, print)
    assert list((tmp_path / "stackyard").iterdir()) == []


@pytest.mark.longest
def test_without_mmdebstrap_the_image_is_built_on_a_base_image(engine, tmp_path, monkeypatch):
    with engine.calling() as api:
        # There is no mirror here, and the node image already has the packages.
        empty = ["sh", "-c", ": >/etc/apt/sources.list"]
        base = api.create_container(image.REFERENCE, empty, host_config={"NetworkMode": "none"})
        api.start(base)
        api.wait(base)
        api.commit(base, "localhost/base", "1")
        api.remove_container(base)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(image.shutil, "which", lambda _: None)
    monkeypatch.setattr(image, "BASE", "localhost/base:1")
    image.build(engine, print)
    with tarfile.open(image.tarball()) as archive:
        assert "usr/sbin/sshd" in archive.getnames()
