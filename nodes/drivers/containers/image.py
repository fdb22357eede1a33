"""The node image: built once for each user as a tarball, then imported into each engine."""

import hashlib
import io
import platform
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeAlias

import platformdirs
from docker.errors import APIError

from nodes.drivers.containers import host, surroundings
from nodes.drivers.containers.engine import Engine
from nodes.drivers.containers.locks import locked
from nodes.drivers.contract import DriverError, Offer
from nodes.systems import system_of

Progress: TypeAlias = Callable[[str], None]

NAME = "debian"
SUITE = "bookworm"
BASE = f"debian:{SUITE}-slim"
PACKAGES = (
    *("systemd", "systemd-sysv", "dbus", "openssh-server", "sudo", "python3", "cloud-init"),
    *("curl", "wget", "ca-certificates", "nftables", "iproute2", "iputils-ping", "procps"),
    *("ansible-core", "puppet-agent"),
)
FINISH = " && ".join(
    (
        "rm -f /etc/ssh/ssh_host_* /usr/sbin/policy-rc.d /var/lib/dbus/machine-id",
        ": > /etc/machine-id",
        # With its file capability, ping cannot even start where NET_RAW is withheld.
        "cp /bin/ping /bin/ping.plain && mv /bin/ping.plain /bin/ping",
        # Stackyard runs cloud-init's stages itself, so that sshd does not wait for them.
        "systemctl mask cloud-init-local cloud-init cloud-config cloud-final getty.target"
        " console-getty e2scrub_reap e2scrub_all.timer apt-daily.timer apt-daily-upgrade.timer"
        " puppet",
    )
)
# Asks the command to stop once its input ends, which it does however Stackyard dies.
TETHER = """
exec 3<&0 </dev/null
(read -r _ <&3; kill -s TERM 0) &
exec "$@" 3<&-
"""
RECIPE = hashlib.sha256(repr((SUITE, PACKAGES, FINISH, platform.machine())).encode()).hexdigest()
PREFIX = "localhost/stackyard-node-"
REFERENCE = PREFIX + RECIPE[:12]  # Podman ignores the tag of an import.


def tarball() -> Path:
    return platformdirs.user_cache_path("stackyard") / f"node-{RECIPE[:12]}.tar"


def ensure(engine: Engine, progress: Progress) -> None:
    if engine.has_image(REFERENCE):
        return
    build(engine, progress)
    with engine.lock(), tarball().open("rb") as source:
        if not engine.has_image(REFERENCE):
            progress("Importing the node image")
            engine.import_image(source, REFERENCE)
    if not engine.has_image(REFERENCE):
        raise DriverError(f"The engine could not import {tarball()}. Remove it to build it again.")


def remove_older(engine: Engine) -> None:
    """Those of earlier recipes. The engine refuses for one that a container still has."""
    with engine.calling() as api:
        for name in [tag for each in api.images() for tag in each["RepoTags"] or ()]:
            if name.startswith(PREFIX) and not name.startswith(REFERENCE):
                with suppress(APIError):
                    api.remove_image(name)


def pull(engine: Engine, reference: str) -> None:
    """An image that a site administrator added, unless the engine has it."""
    if not re.fullmatch(r"\w[\w.:/@-]*", reference, re.ASCII) or ".." in reference:
        raise DriverError(f'"{reference}" is not the name of an image.')
    if engine.has_image(reference):
        return
    with engine.calling() as api:
        try:
            events = api.pull(reference, stream=True, decode=True)
            errors = [event["error"] for event in events if "error" in event]
        except APIError as error:
            errors = [error.explanation]
    if errors:
        raise DriverError(f'The image "{reference}" could not be pulled: {errors[0]}')


def build(engine: Engine, progress: Progress) -> None:
    """Makes the tarball, unless it is there. This machine's mirror is surer than a registry."""
    target = tarball()
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.parent):
        if target.exists():
            return
        progress("Building the node image, which takes a minute or two")
        partial = target.with_suffix(".partial")
        try:
            with partial.open("wb") as output:
                if shutil.which("mmdebstrap"):
                    _from_mirror(output, progress)
                else:
                    _from_registry(engine, output, progress)
            partial.rename(target)
        finally:
            partial.unlink(missing_ok=True)
        # Other versions' engines have imported theirs.
        for other in target.parent.iterdir():
            if other != target and re.fullmatch(r"node-[0-9a-f]{12}\.(tar|partial)", other.name):
                other.unlink()


def _sources() -> list[str]:
    """Empty on a machine that is not Debian, where mmdebstrap takes Debian's own servers."""
    main = surroundings.debian_mirrors("Debian")[:1]
    security = surroundings.debian_mirrors("Debian-Security")[:1] if main else []
    return [f"deb {url} {SUITE} main" for url in main] + [
        f"deb {url} {SUITE}-security main" for url in security
    ]


def _from_mirror(output: IO[bytes], progress: Progress) -> None:
    proxies = [f"{name}={text}" for name, text in surroundings.proxy_environment().items()]
    command = [
        *(host.as_root() or []),
        *("sh", "-c", TETHER, "sh"),
        *("env", *proxies, "mmdebstrap", "--variant=apt", "--format=tar"),
        f"--include={','.join(PACKAGES)}",
        '--aptopt=Acquire::Check-Valid-Until "false"',  # A mirror may be a snapshot.
        f"--customize-hook=chroot \"$1\" sh -c '{FINISH}'",
        *(SUITE, "-", *_sources()),
    ]
    # To remove its mounts and its folder in /tmp, it must outlast a kill of this process group,
    # and have somewhere to write meanwhile.
    log = tarball().with_name("build.log")
    with (
        log.open("wb") as errors,
        log.open(errors="replace") as lines,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=errors, process_group=0
        ) as process,
    ):
        while process.poll() is None:
            time.sleep(0.1)
            for line in lines:
                if line.startswith("I: ") and "hook" not in line:
                    progress(line.removeprefix("I: ").strip())
    if process.returncode:
        last = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
        raise DriverError(f"The node image could not be built from the mirror:\n{last}")


def _from_registry(engine: Engine, output: IO[bytes], progress: Progress) -> None:
    recipe = (
        f"FROM {BASE}\nRUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y"
        f" --no-install-recommends {' '.join(PACKAGES)} && apt-get clean && {FINISH}\n"
    )
    draft = f"{REFERENCE}-draft"
    with engine.calling() as api:
        for event in api.build(
            fileobj=io.BytesIO(recipe.encode()),
            tag=draft,
            network_mode="host",
            buildargs=surroundings.proxy_environment(),
            forcerm=True,
            decode=True,
        ):
            if "error" in event:
                raise DriverError(
                    f"The node image could not be built from {BASE}: {event['error'].strip()}\n"
                    "Install mmdebstrap to build it from this machine's package mirror."
                )
            if line := event.get("stream", "").strip():
                progress(line)
        container = api.create_container(draft, "true")["Id"]
        try:
            output.writelines(api.export(container))
        finally:
            api.remove_container(container)
            api.remove_image(draft)


def offer() -> Offer:
    about = "Debian 12 with sshd, Python and cloud-init"
    return Offer(NAME, about, system=system_of(about, architecture=platform.machine()))
