"""Starts and stops a node. Its sidecar runs on meanwhile, with its addresses and firewall."""

import time

from nodes.drivers.containers import node
from nodes.drivers.containers.engine import Container
from nodes.drivers.containers.network.sidecars import Sidecars
from nodes.drivers.containers.records import ServerRecord
from nodes.drivers.contract import DriverError, Power

GRACE_SECONDS = 60


def switch(sidecars: Sidecars, container: Container, action: Power) -> None:
    engine, store = sidecars.engine, sidecars.store
    with engine.lock():
        server = store.load().get(ServerRecord, container.server)
        if server.stopped != (action == "stop"):
            store.save(server := server.changed(stopped=action == "stop"))
    if action == "stop":
        with engine.calling() as api:
            api.stop(container.id, timeout=GRACE_SECONDS)
        return
    if not container.running:
        start(sidecars, server, container)
    elif action == "reboot":
        with engine.calling() as api:
            api.restart(container.id, timeout=GRACE_SECONDS)
        _restore_size(sidecars, server, container)
    _wait_for_sshd(server)


def start(sidecars: Sidecars, server: ServerRecord, container: Container) -> None:
    sidecars.restart(server)
    sidecars.refresh()
    sidecars.start_behind_firewall(server, container.id)
    _restore_size(sidecars, server, container)


def _restore_size(sidecars: Sidecars, server: ServerRecord, container: Container) -> None:
    if server.generation and server.spec.size:  # Podman 4 forgets a changed size.
        node.resize(sidecars.engine, container, server.spec.size)


def _wait_for_sshd(server: ServerRecord) -> None:
    deadline = time.monotonic() + node.BOOT_SECONDS
    while not node.sshd_answers(server):
        if time.monotonic() > deadline:
            raise DriverError(f"It started, but sshd did not answer in {node.BOOT_SECONDS} s.")
        time.sleep(0.05)
