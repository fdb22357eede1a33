"""A real container engine for tests, inside the test namespace.

`python -m tests.labs.containers` installs and builds what that needs. It is the one step that uses
the package mirror, so it runs before the tests, outside the namespace.
"""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.test import override_settings

from nodes.drivers.containers import host, image
from nodes.drivers.containers.engine import ROLES, Engine
from nodes.drivers.containers.locks import locked
from nodes.drivers.contract import DriverError
from project.errors import Refused
from project.site import packages
from tests.labs import namespace, needs, processes

STORES = needs.CACHE / "images"
LEASES = Path("/run/containers/networks")
"""Where every Podman on a machine notes the addresses that it has given out."""


def require():
    """Skips a test that needs nodes where there can be none. In CI, fails it."""
    if not namespace.enter():
        reason = "Nodes are made only in a network namespace, which takes root on Linux."
    elif missing := host.missing_packages():
        reason = f"Not installed: {', '.join(missing)}."
    elif not image.tarball().exists():
        reason = "The node image is not built. Run `python -m tests.labs.containers`."
    else:
        return _keep_leases_apart()
    return needs.unavailable(reason)


@functools.cache
def _keep_leases_apart():
    """Or two test runs, each in its own namespace, would compete for the same addresses."""
    LEASES.mkdir(parents=True, exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", LEASES], check=True)


@contextmanager
def _as_home(home):
    # With this folder, a home never uses the system's engine, which is outside the namespace.
    (home / "containers").mkdir(parents=True, exist_ok=True)
    with override_settings(HOME=home.resolve()):
        yield


@contextmanager
def _reaching(home):
    with ExitStack() as stack:
        with _as_home(home):
            stack.enter_context(host.engine_running())
            engine = Engine(host.socket_path("private"))
        yield engine


def _imported():
    """Podman's storage with the node image in it, which every run on this machine shares."""
    store = STORES / image.tarball().stem
    STORES.mkdir(parents=True, exist_ok=True)
    with locked(STORES):
        if not store.exists():
            with tempfile.TemporaryDirectory(dir=STORES) as home:
                with _reaching(Path(home)) as engine:
                    image.ensure(engine, print)
                storage = Path(home, "containers", "storage")
                # What is left is only ever replaced, never written to, so homes can link to it.
                shutil.rmtree(storage / "libpod")
                for lock in [*storage.glob("*.lock"), *storage.glob("overlay-*/*.lock")]:
                    lock.unlink()
                storage.rename(store)
    return store


def give_image(home):
    """Hard links spare a new home the import, which takes ten seconds and 450 MB."""
    storage = home / "containers" / "storage"
    if not storage.exists():
        storage.parent.mkdir(parents=True, exist_ok=True)
        store = _imported()
        link = ["--link"] if store.stat().st_dev == home.stat().st_dev else []
        subprocess.run(["cp", "--archive", *link, store, storage], check=True)


def leftovers(engine):
    """The names of the containers, volumes and networks that Stackyard has on an engine."""
    with engine.calling() as api:
        names = [row["Names"][0].lstrip("/") for row in api.containers(all=True)]
        names += [row["Name"] for row in (api.volumes()["Volumes"] or []) + api.networks()]
    return [name for name in names if name.startswith("stackyard-")]


def clear(home):
    """Removes the nodes that a home still has, since they would outlive the tests."""
    with _reaching(home) as engine:
        for role in ROLES:
            for container in engine.containers(role=role):
                engine.remove(container)
    # Podman's helpers would make the home's folders again after it was removed.
    processes.wait_until(
        lambda: not helpers_remain(engine.socket.parent), "Podman's helpers to end"
    )


def helpers_remain(folder):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            command = path.read_bytes()
            if bytes(folder) in command and b"cleanup" in command:
                return True
    return False


@contextmanager
def running(home):
    """A home's private engine with the node image, which is cleared afterwards.

    While it runs, another home can share it with DOCKER_HOST=unix://{engine.socket}.
    """
    require()
    give_image(home)
    with _reaching(home) as engine:
        try:
            yield engine
        finally:
            clear(home)


def prepare():
    if sys.platform != "linux" or os.geteuid() != 0:
        print("Tests on real nodes need root on Linux, and will be skipped.")
        return
    with tempfile.TemporaryDirectory() as home, _as_home(Path(home)):
        if missing := host.missing_packages():
            packages.install(missing)
        image.build(Engine(host.socket_path("private")), print)


if __name__ == "__main__":
    settings.configure()
    try:
        prepare()
    except (DriverError, OSError, Refused) as error:
        print(f"Tests on real nodes cannot run: {error}", file=sys.stderr)
