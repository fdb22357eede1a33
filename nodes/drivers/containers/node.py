"""The container that is a node."""

import socket
import time
from contextlib import suppress
from typing import Any

from docker.errors import APIError, NotFound

from nodes.drivers.containers import copies, disk, folders, image
from nodes.drivers.containers.engine import Container, Engine, labels
from nodes.drivers.containers.network.firewall import MANAGEMENT_PORT
from nodes.drivers.containers.records import ServerRecord
from nodes.drivers.contract import LOG_LIMIT, Boot, State
from nodes.drivers.kinds import Size

# Enough to be root over files and processes. NET_ADMIN, NET_RAW or SYS_ADMIN would open the fence.
CAPABILITIES = (
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
)
MOST_PROCESSES = 4096
CPU_PERIOD = 100_000
MIB = 1024 * 1024
BOOT_SECONDS = 120
BOOTING = "-booting"
"""Ends a node's name until its sshd has answered once."""


def _limits(size: Size) -> dict[str, Any]:
    return {
        "mem_limit": size.ram * MIB,
        "memswap_limit": (size.ram + size.swap) * MIB,
        "cpu_period": CPU_PERIOD,
        "cpu_quota": size.vcpus * CPU_PERIOD,
    }


def create(engine: Engine, server: ServerRecord, runs: str, sidecar: str, seed: bytes) -> str:
    systemd = copies.is_debian(runs) and engine.is_podman  # Docker would need SYS_ADMIN for it.
    program, *arguments = disk.SYSTEMD if systemd else disk.PLAIN
    with engine.calling() as api:
        created = api.create_container(
            image.REFERENCE if runs == image.NAME else runs,
            arguments,
            entrypoint=[program],
            user="0",
            name=f"stackyard-{server.id}{BOOTING}",
            # Docker takes the sidecar's, and refuses another.
            hostname=server.hostname if engine.is_podman else None,
            labels=labels(account=server.account, server=server.id, role="node"),
            host_config=api.create_host_config(
                network_mode=f"container:{sidecar}",
                cap_drop=["ALL"],
                cap_add=list(CAPABILITIES),
                binds=[f"{folders.volume_name(server.id)}:{folders.IN_NODE}"],
                init=not systemd,
                restart_policy={"Name": "on-failure"} if systemd else None,  # See reboot.conf.
                pids_limit=MOST_PROCESSES,
                **(_limits(server.spec.size) if server.spec.size else {}),
            ),
        )
        api.put_archive(created["Id"], "/", seed)
    return str(created["Id"])


def resize(engine: Engine, node: Container, size: Size) -> None:
    limits = _limits(size)
    if engine.is_podman:
        memory = {"limit": limits["mem_limit"], "swap": limits["memswap_limit"]}
        cpu = {"period": limits["cpu_period"], "quota": limits["cpu_quota"]}
        engine.libpod(f"containers/{node.id}/update", {"memory": memory, "cpu": cpu})
    else:
        with engine.calling() as api:
            api.update_container(node.id, **limits)


def dial(server: ServerRecord, timeout: float) -> socket.socket:
    return socket.create_connection((str(server.address), MANAGEMENT_PORT), timeout)


def sshd_answers(server: ServerRecord) -> bool:
    with suppress(OSError), dial(server, timeout=0.5) as connection:
        return connection.recv(4) == b"SSH-"
    return False


def state(engine: Engine, server: ServerRecord, node: Container | None) -> tuple[State, str]:
    if node and not node.name.endswith(BOOTING):
        return State.READY, ""
    if node is None or node.state in ("created", "configured", "initialized"):
        return State.PARTIAL, "The node's container is missing, or was never started."
    if not node.running:
        said = ""
        with engine.calling() as api, suppress(NotFound):
            said = api.logs(node.id, tail=10).decode(errors="replace").strip()[-1000:]
        return State.FAILED, f"The node stopped before its sshd answered. {said}".strip()
    if sshd_answers(server):
        # Another reader may be renaming it too. If neither does, the next one will.
        with engine.calling() as api, suppress(APIError):
            api.rename(node.id, node.name.removesuffix(BOOTING))
        return State.READY, ""
    if time.time() > node.created + BOOT_SECONDS:
        return State.FAILED, f"No answer from sshd at {server.address} after {BOOT_SECONDS} s."
    return State.PENDING, ""


def was_interrupted(engine: Engine, node: Container) -> bool:
    """It once came up, and has stopped by no `poweroff` of its own."""
    if node.state in ("running", "paused") or node.name.endswith(BOOTING):
        return False
    with engine.calling() as api:
        details = api.inspect_container(node.id)
    ended_well = node.state == "exited" and details["State"]["ExitCode"] == 0
    return not (ended_well and [details["Path"]] == disk.SYSTEMD)


def boot(engine: Engine, node: Container) -> Boot:
    result = Boot("running", "")
    with engine.calling() as api, suppress(NotFound):
        result = disk.read_results(api.get_archive(node.id, disk.RESULTS)[0])
    if result.status == "running" and not node.running:
        stopped = "The node stopped before its user data had ended.\n"
        return Boot("failed", result.log[len(stopped) - LOG_LIMIT :] + stopped)
    return result
