"""A login as pages, the API and commands show it. It holds no secret."""

from typing import Any

from typing_extensions import TypedDict

from nodes.machines.models import Login
from nodes.models import HostKey
from nodes.ssh.keys import fingerprint


class LoginReport(TypedDict):
    name: str
    address: str
    port: int
    user: str
    sudo: bool
    trouble: str
    certificate: bool
    host_key: str
    new_host_key: str
    jump: str
    jump_host_key: str
    new_jump_host_key: str
    leasable: bool
    size: dict[str, Any] | None
    lease: str


def _print_of(key: str | None) -> str:
    return fingerprint(key) if key else ""


def login_report(login: Login) -> LoginReport:
    pinned = HostKey.objects.filter(pk=login.pk).values_list("key", flat=True).first()
    machine, jump = getattr(login, "machine", None), login.jump
    lease = getattr(machine, "lease", None)
    return {
        "name": login.asset.label,
        "address": login.address,
        "port": login.port,
        "user": login.user,
        "sudo": login.sudo,
        "trouble": login.trouble,
        "certificate": bool(login.certificate),
        "host_key": _print_of(pinned),
        "new_host_key": _print_of(login.shown_key),
        "jump": login.via,
        "jump_host_key": _print_of(jump.host_key if jump else ""),
        "new_jump_host_key": _print_of(jump.shown_key if jump else ""),
        "leasable": bool(machine and machine.leasable),
        "size": machine.size.model_dump(exclude={"swap"}) if machine and machine.ram else None,
        "lease": lease.status if lease else "",
    }
