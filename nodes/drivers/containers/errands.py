"""Short-lived containers, for what takes root on the host. Stackyard itself may have none."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from docker.errors import NotFound

from nodes.drivers.containers import image
from nodes.drivers.containers.engine import Engine, labels
from nodes.drivers.containers.records import Record
from nodes.drivers.contract import DriverError


def run(engine: Engine, thing: Record, command: Sequence[str], failure: str, **host: Any) -> None:
    """It has no capability and no network but those that `host` gives."""
    host.setdefault("network_mode", "none")
    with engine.calling() as api:
        errand = api.create_container(
            image.REFERENCE,
            list(command),
            name=f"stackyard-{thing.id}-errand",
            labels=labels(account=thing.account, server=thing.id, role="errand"),
            host_config=api.create_host_config(cap_drop=["ALL"], **host),
        )["Id"]
        api.start(errand)
        status = api.wait(errand, timeout=None)["StatusCode"]
        said = api.logs(errand, tail=3).decode(errors="replace").strip() if status else ""
        api.remove_container(errand)
    if status:
        raise DriverError(f"{failure} {said[-500:]}".strip())


def clear(engine: Engine, account: str, thing_id: str) -> None:
    """Sees to its end the errand that a killed worker left."""
    for errand in engine.containers(account=account, server=thing_id, role="errand"):
        with engine.calling() as api, suppress(NotFound):
            if errand.running:
                api.wait(errand.id, timeout=None)
            api.remove_container(errand.id, force=True)
