"""A login as pages, the API and commands show it. It holds no secret."""

from typing import Any

from nodes.machines.models import Login
from nodes.models import HostKey
from nodes.ssh.keys import fingerprint


def _print_of(key: str | None) -> str:
    return fingerprint(key) if key else ""


def login_report(login: Login) -> dict[str, Any]:
    pinned = HostKey.objects.filter(pk=login.pk).values_list("key", flat=True).first()
    machine, jump = getattr(login, "machine", None), login.jump
    lease = getattr(machine, "lease", None)
    return {
        "name": login.asset.label,
        **{name: getattr(login, name) for name in ("address", "port", "user", "sudo", "trouble")},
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
