"""Existing machines in a network's exported definition, without their keys."""

from collections import defaultdict
from functools import cache
from typing import Any
from uuid import UUID

from django.db.models import F
from pydantic import BaseModel, ConfigDict, ValidationError

from nodes.machines import actions, store
from nodes.machines.entries import (
    Entry,
    Place,
    check_address,
    check_name,
    check_port,
    check_user,
    parse_jump,
)
from nodes.machines.importing import Import
from nodes.machines.listing import Listing
from nodes.machines.models import Login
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


def _machines(network: Network) -> list[tuple[UUID, Defined]]:
    own = Login.objects.filter(asset__provider__network=network, machine__isnull=False)
    own = own.select_related("jump").defer("private_key", "jump_private_key")
    rows = own.annotate(
        name=F("asset__label"), provider=F("asset__provider__name"), leasable=F("machine__leasable")
    )
    return [
        (each.pk, _defined(each, name=each.name, provider=each.provider, leasable=each.leasable))
        for each in rows.order_by("name")
    ]


def _defined(login: Login, **more: Any) -> Defined:
    typed = login.as_typed
    del typed["certificate"]
    return Defined(**typed, **more)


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
    changes, new = [], defaultdict(list)
    provider_of = cache(store.provider_of)
    for each in wanted:
        each.provider = provider_of(access.network, each.provider).name
        machine, now = held.get((each.provider, each.name), (None, None))
        if machine is None:
            new[each.provider, each.leasable].append(_entry(each))
        elif now != each:
            node = access.network.nodes.get(id=machine)
            login = each.model_dump(exclude={"name", "provider", "leasable"})
            actions.amend_login(access, node, login)
            actions.set_leasable(access, node, each.leasable)
            changes.append(f"change the machine {each.name}")
    for (provider, leasable), entries in new.items():
        asked = Import(source="", key=KEY, provider=provider, leasable=leasable)
        found, nodes = actions.add(access, asked, Listing(entries))
        changes += [f"add the machine {node}, with the key pair {KEY}" for node in nodes]
        changes += found.notes
    return changes


def _entry(each: Defined) -> Entry:
    try:
        place = Place(check_address(each.address), check_port(each.port), check_user(each.user))
        return Entry(check_name(each.name), place, jump=parse_jump(each.jump), sudo=each.sudo)
    except ValueError as error:
        raise Refused(f"machine {each.name[:100]}: {error}") from None
