"""Existing machines in a network's exported definition, without their keys."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from nodes.machines import actions, store
from nodes.machines.importing import Import
from nodes.machines.models import Machine, endpoint
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Network

KEY = "default"


class Defined(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    provider: str = ""
    address: str
    port: int = 22
    user: str
    sudo: bool = True
    jump: str = ""
    leasable: bool = False


class Section(BaseModel):
    machines: list[Defined] = []


def _machines(network: Network) -> list[tuple[Machine, Defined]]:
    own = Machine.objects.filter(login__asset__provider__network=network)
    own = own.select_related("login__asset__provider", "login__jump")
    return [(each, _defined(each)) for each in own.order_by("login__asset__label")]


def _defined(machine: Machine) -> Defined:
    typed, provider = machine.login.as_typed, machine.login.asset.provider.name
    del typed["certificate"]
    return Defined(name=str(machine), provider=provider, leasable=machine.leasable, **typed)


def dump(network: Network) -> dict[str, Any]:
    machines = [each.model_dump(exclude_defaults=True) for _, each in _machines(network)]
    return {"machines": machines} if machines else {}


def load(access: Access, data: dict[str, Any]) -> list[str]:
    """Adds and changes machines, and forgets none. The caller holds a transaction."""
    try:
        wanted = Section.model_validate(data).machines
    except ValidationError as error:
        fault = error.errors()[0]
        raise Refused(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    held = {(each.provider, each.name): (row, each) for row, each in _machines(access.network)}
    changes = []
    for each in wanted:
        each.provider = _provider(access, each.provider)
        machine, now = held.get((each.provider, each.name), (None, None))
        if machine is None:
            changes += _add(access, each)
        elif now != each:
            node = access.network.nodes.get(id=machine.pk)
            login = each.model_dump(exclude={"name", "provider", "leasable"})
            actions.amend_login(access, node, login)
            actions.set_leasable(access, node, each.leasable)
            changes.append(f"change the machine {each.name}")
    return changes


def _provider(access: Access, name: str) -> str:
    return store.provider_of(access.network, name).name


def _add(access: Access, each: Defined) -> list[str]:
    line = f"{each.name} {endpoint(each.address, each.port)}"
    rest = each.model_dump(exclude={"name", "address"})
    found, nodes = actions.add(access, Import(source=line, format="list", key=KEY, **rest))
    return [f"add the machine {node}, with the key pair {KEY}" for node in nodes] + found.notes
