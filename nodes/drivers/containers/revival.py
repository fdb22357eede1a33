"""Brings nodes back after the machine or the engine has restarted."""

from nodes.drivers.containers import node, power
from nodes.drivers.containers.network.sidecars import Sidecars
from nodes.drivers.containers.records import ServerRecord
from nodes.drivers.contract import DriverError


def revive(sidecars: Sidecars) -> list[str]:
    """Starts each node that was running, and gives their names. One that fails stops no other."""
    engine, store = sidecars.engine, sidecars.store
    records, problems, started = store.load(), [], []
    stopped = [
        (server, container)
        for container in engine.containers(account=store.account, role="node")
        if (server := records.find(ServerRecord, container.server))
        and not server.stopped
        and node.was_interrupted(engine, container)
    ]
    for server, container in stopped:
        try:
            power.start(sidecars, server, container)
            started.append(server.name)
        except DriverError as error:
            problems.append(f"The node {server.name} did not start again. {error}")
    if problems:
        raise DriverError("\n".join(problems))
    return started
