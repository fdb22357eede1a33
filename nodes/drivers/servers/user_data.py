"""Runs a server's user data over SSH, as no cloud-init will."""

import email
import shlex
from collections.abc import Iterator
from pathlib import Path

from nodes.cfn import kit
from nodes.drivers.contract import LOG_LIMIT, Boot
from nodes.drivers.kinds import Server
from nodes.reach import kept
from nodes.reach.user_data import GUEST, needs_receiver
from nodes.ssh.keys import check_public

LEASES = "/var/lib/stackyard/leases"


def scripts(user_data: str) -> list[str]:
    """Raises ValueError for whatever else cloud-init would have read."""
    parts = [user_data]
    if (archive := email.message_from_bytes(user_data.encode())).is_multipart():
        payloads = (each.get_payload(decode=True) for each in archive.walk())
        parts = [each.decode(errors="replace") for each in payloads if isinstance(each, bytes)]
    parts = [part.lstrip() for part in parts if part.strip()]
    for part in parts:
        if not part.startswith("#!") or "\0" in part:
            what = "cloud-config" if part.startswith("#cloud-config") else "something else"
            rule = 'An existing machine runs only scripts that start with "#!" as user data'
            raise ValueError(f"{rule}, and this holds {what}.")
    return parts


def start(spec: Server, lease_id: str, user: str) -> str:
    """A script for root, which may be run any number of times."""
    keys = "\n".join(map(check_public, spec.authorized_keys))
    given = {"folder": f"{LEASES}/{lease_id}", "user": user, "keys": keys}
    return "\n".join(
        (
            *(f"{name}={shlex.quote(value)}" for name, value in given.items()),
            "unpack() {",
            *_unpacking(spec, user),
            "}",
            Path(__file__).with_name("start.sh").read_text(),
        )
    )


def _unpacking(spec: Server, user: str) -> Iterator[str]:
    # Or the cfn tools would take an earlier lease's stack for this one.
    yield f"rm -rf {kit.HOME}/tools.zip {kit.STATE}"
    receives = needs_receiver(spec.user_data, spec.preparation)
    parts = [_receiver(user) if receives else "", spec.preparation, *scripts(spec.user_data)]
    for number, text in enumerate(filter(None, parts)):
        name = f"part-{number:04}"
        # printf is a builtin, so `ps` shows nothing.
        yield f"printf %s {shlex.quote(text)} >{name} && chmod 700 {name} || return"


def _receiver(user: str) -> str:
    """Where that of an earlier lease still holds the port, it serves this one too."""
    who, source = shlex.quote(user), (GUEST / "receiver.py").read_text()
    return (
        f"#!/bin/sh\ninstall -d -m 700 -o {who} {kept.FOLDER} || exit\n"
        "command -v python3 >/dev/null || { echo 'Signals need python3.'; exit 1; }\n"
        f"python3 - {kept.PORT} {kept.FOLDER} {who} >/dev/null 2>&1 <<'END' || true\n{source}END\n"
    )


def boot_script(lease_id: str) -> str:
    """Prints a line for the status, and then the log."""
    alive = 'grep -qs "$PWD" "/proc/$(readlink claimed)/cmdline"'
    return (
        f"cd {LEASES}/{lease_id} || exit\n"
        f"if {alive}; then echo running; else cat status || echo lost; fi\n"
        f"tail -c {LOG_LIMIT} log 2>/dev/null || true\n"
    )


def boot_from(output: str) -> Boot:
    status, _, log = output.partition("\n")
    if status == "running":
        return Boot("running", log)
    if status == "succeeded":
        return Boot("succeeded", log)
    return Boot("failed", log if status == "failed" else f"{log}It was cut short, as by a restart.")
