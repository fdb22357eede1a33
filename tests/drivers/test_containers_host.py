"""The private engine's life, and the node image."""

import tarfile
import threading

import pytest

from nodes.drivers.containers import host, image
from nodes.drivers.containers.engine import Engine
from nodes.drivers.contract import DriverError
from tests.labs import containers


@pytest.fixture
def home(settings, tmp_path):
    containers.require()
    (tmp_path / "containers").mkdir()
    settings.HOME = tmp_path


def test_the_private_service_lasts_as_long_as_any_command_needs_it(home):
    engine, started, joined = (
        Engine(host.socket_path("private")),
        threading.Event(),
        threading.Event(),
    )

    def first_command():
        with host.engine_running():
            started.set()
            joined.wait(30)

    first = threading.Thread(target=first_command)
    first.start()
    assert started.wait(30)
    with host.engine_running():
        joined.set()
        first.join(0.3)
        assert engine.containers(role="node") == []
    first.join()
    with pytest.raises(DriverError, match="does not answer"):
        engine.containers(role="node")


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


def test_a_running_engine_is_used_unless_the_home_has_its_own(
    engine, settings, tmp_path, monkeypatch
):
    settings.HOME = tmp_path
    monkeypatch.setenv("DOCKER_HOST", f"unix://{engine.socket}")
    assert (host.default_settings()["engine"], host.service_command()) == ("system", None)
    assert host.missing_packages() == []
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
