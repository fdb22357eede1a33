"""Finds, starts and prepares this machine's container engine, for `up` and first-run setup."""

import hashlib
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv4Network
from pathlib import Path
from typing import Any

from django.conf import settings

from nodes.drivers.containers import surroundings
from nodes.drivers.containers.locks import locked
from nodes.drivers.containers.settings import (
    PRIVATE_RANGES,
    SYSTEM_SOCKETS,
    ContainerSettings,
    EngineName,
)
from nodes.drivers.contract import DriverError

PROGRAM_FOLDERS = ("/usr/sbin", "/sbin", "/usr/lib/podman", "/usr/libexec/podman")
PODMAN_PACKAGES = ("podman", "runc", "netavark", "iptables", "catatonit")
START_SECONDS = 30
STOP_SECONDS = 5
# Podman makes its socket for root alone, so it is handed to the user once it is there. It is also
# renamed, since a service that ends removes its socket's name, which may by then be another's.
SERVICE_SCRIPT = """
owner=$1 socket=$2 draft=$2.new; shift 2
install -d -m 711 -o "$owner" "${socket%/*}" && rm -f "$draft" || exit
(
    until [ -S "$draft" ]; do kill -0 $$ || exit; sleep 0.02; done
    chown -h "$owner" "$draft" && mv -fT "$draft" "$socket"
) &
exec "$@" "unix://$draft"
"""
# Ends a service once nobody shares the folder's lock, and keeps that until the service is gone.
WHILE_USED = """
exec 3<"$1"; shift
(flock 3 && kill -s TERM 0) &
trap : TERM
"$@" 3<&-
"""


def _installed(program: str) -> bool:
    folders = os.pathsep.join([*os.get_exec_path(), *PROGRAM_FOLDERS])
    return shutil.which(program, path=folders) is not None


def _answers(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


def _storage() -> Path:
    return Path(settings.HOME) / "containers"


def runtime_folder() -> Path:
    """Not in the home: Podman needs it short (50 bytes, 108 for a socket) and gone at a reboot."""
    return Path("/run/stackyard") / hashlib.sha256(bytes(_storage())).hexdigest()[:12]


def socket_path(engine: EngineName) -> Path:
    if engine == "private":
        return runtime_folder() / "api.sock"
    chosen = os.environ.get("DOCKER_HOST", "")
    if chosen.startswith("unix://"):
        return Path(chosen.removeprefix("unix://"))
    return next(filter(_answers, map(Path, SYSTEM_SOCKETS)), Path(SYSTEM_SOCKETS[0]))


def socket_of(provider: ContainerSettings) -> Path:
    """Never searched for: in another engine, all that the provider holds would read as gone."""
    return Path(provider.socket) if provider.engine == "system" else socket_path("private")


def as_root() -> list[str] | None:
    """What to put before a command to run it as root without a question, if that can be done."""
    if os.geteuid() == 0:
        return []
    sudo = ["sudo", "--non-interactive"]
    if _installed("sudo") and not subprocess.run([*sudo, "true"], capture_output=True).returncode:
        return sudo
    return None


def _uses_system_engine() -> bool:
    # A home that has its own engine keeps it, even if Docker is installed later.
    return not _storage().exists() and _answers(socket_path("system"))


def _engine() -> EngineName | None:
    if sys.platform != "linux" or not _installed("ip"):
        return None
    if _uses_system_engine():
        return "system"
    if _answers(socket_path("private")):
        return "private"
    return "private" if all(map(_installed, PODMAN_PACKAGES)) and as_root() is not None else None


def missing_packages() -> list[str]:
    """The system packages that an engine and the node image still need, by Debian's names."""
    missing = [] if _installed("ip") else ["iproute2"]
    if _uses_system_engine():
        return missing
    missing += [package for package in PODMAN_PACKAGES if not _installed(package)]
    if _installed("apt-get") and not _installed("mmdebstrap"):
        missing += ["mmdebstrap", "debian-archive-keyring"]
    return missing


def default_settings() -> dict[str, Any] | None:
    """For the provider `local`. None where there is no engine."""
    engine = _engine()
    if engine is None:
        return None
    socket = str(socket_path("system")) if engine == "system" else SYSTEM_SOCKETS[0]
    chosen = ContainerSettings(engine=engine, socket=socket, subnet=_free_subnet())
    return chosen.model_dump(mode="json")


def _free_subnet() -> IPv4Network:
    """Chosen at random, since another home's range shows only while it has nodes."""
    taken = surroundings.in_use()
    # The start of 10/8 is what templates and most LANs use.
    for pool in (IPv4Network("10.128.0.0/9"), *PRIVATE_RANGES[1:]):
        subnets = list(pool.subnets(new_prefix=22))
        random.SystemRandom().shuffle(subnets)
        for subnet in subnets:
            if not any(map(subnet.overlaps, taken)):
                return subnet
    raise DriverError("This machine's routes cover every private range, so nodes have none.")


def service_command() -> list[str] | None:
    """The private Podman service. None where the system's engine is used, or there is none."""
    if _engine() != "private":
        return None
    _storage().mkdir(exist_ok=True)  # As this user, before Podman does so as root.
    podman = [
        *("env", f"CONTAINERS_CONF={Path(__file__).with_name('containers.conf')}", "podman"),
        f"--root={_storage() / 'storage'}",
        f"--network-config-dir={_storage() / 'networks'}",
        f"--runroot={runtime_folder() / 'run'}",
        f"--tmpdir={runtime_folder() / 'tmp'}",
        "--storage-driver=overlay",
        "--storage-opt=overlay.skip_mount_home=true",  # Or the home could not be removed.
        *("system", "service", "--time=0"),
    ]
    script = ["sh", "-c", SERVICE_SCRIPT, "sh", str(os.geteuid()), str(socket_path("private"))]
    return [*(as_root() or []), *script, *podman]


def service_environment() -> dict[str, str]:
    """The whole environment for `service_command`. Nodes outlive it, so it has no secret."""
    kept = ("HOME", "TMPDIR", "SSL_CERT_FILE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    path = os.pathsep.join([*os.get_exec_path(), *PROGRAM_FOLDERS])
    return {name: text for name, text in os.environ.items() if name.upper() in kept} | {
        "PATH": path
    }


@contextmanager
def engine_running() -> Iterator[None]:
    """Runs the private service meanwhile, unless it already answers. Nodes outlive it.

    Commands that overlap share one service. It ends with the last of them, however that ends.
    """
    command = service_command()
    if command is None:
        yield
        return
    users = _storage() / "users"
    users.mkdir(exist_ok=True)
    service = None
    try:
        with locked(users, shared=True):
            with locked(_storage()):
                if not _answers(socket_path("private")):
                    service = _start(command, users)
            yield
    finally:
        if service:
            with suppress(subprocess.TimeoutExpired):  # Another command still uses it.
                service.wait(STOP_SECONDS)


def _start(command: list[str], users: Path) -> subprocess.Popen[bytes]:
    root = as_root() or []
    with tempfile.TemporaryFile("w+") as log:
        service = subprocess.Popen(
            [*root, "sh", "-c", WHILE_USED, "sh", users, *command[len(root) :]],
            env=service_environment(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,  # Out of Ctrl-C's reach, since a cancelled job still needs it.
        )
        if _comes_up(lambda: service.poll() is None):
            return service
        log.seek(0)
        raise DriverError(f"Podman did not start: {log.read().strip()[-500:]}")


def _comes_up(alive: Callable[[], bool] = lambda: True) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while not _answers(socket_path("private")):
        if not alive() or time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def wait_for_engine() -> Path:
    """Its socket. The private service must be running, or about to."""
    engine = _engine()
    if engine is None:
        raise DriverError(
            "There is no container engine. Nodes need Linux with either a running Docker that "
            "this user may use, or Podman and root (run `sudo -v` first)."
        )
    if engine == "private" and not _comes_up():
        raise DriverError("The Podman service is not running.")
    return socket_path(engine)
