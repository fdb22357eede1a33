"""Takes a signal in either dialect's words, and stores it for the wait."""

import hashlib
import json
import secrets
import uuid
from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from project.db import writing
from project.errors import Refused
from project.jobs.control import nudge
from stacks.models import Resource, Signal, SignalHandle, Stack

MOST_BYTES = 65_536
MOST_SIGNALS = 10_000
MOST_DEPTH = 50


class Body(TypedDict):
    id: str | None
    success: bool
    reason: str
    data: Any
    resource: NotRequired[str]
    """At a server's own handle: whose CreationPolicy it is for."""


class NoSuchHandle(Refused):
    pass


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        level = [x for each in level for x in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth


def parse(raw: bytes) -> Body:
    if len(raw) > MOST_BYTES:
        raise Refused(f"A signal has {MOST_BYTES} bytes at most.")
    try:
        fields = json.loads(raw) if raw.strip() else {}
    except (ValueError, RecursionError) as error:
        raise Refused(f"The signal is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise Refused("The signal must be a JSON object.")
    if _depth(fields) > MOST_DEPTH:
        raise Refused(f"A signal is nested {MOST_DEPTH} deep at most.")
    status = fields.get("Status", fields.get("status", "SUCCESS"))
    if status not in ("SUCCESS", "FAILURE"):
        raise Refused("The status must be SUCCESS or FAILURE.")
    signal_id = fields.get("UniqueId", fields.get("id"))
    body = Body(
        id=None if signal_id is None else str(signal_id),
        success=status == "SUCCESS",
        reason=str(fields.get("Reason", fields.get("reason")) or ""),
        data=fields.get("Data", fields.get("data")),
    )
    if "Resource" in fields:
        body["resource"] = str(fields["Resource"])
    return body


def keep(handle_id: uuid.UUID, bodies: Sequence[Body]) -> None:
    """Stores signals that were collected, as far as the handle has room."""
    room = max(0, MOST_SIGNALS - Signal.objects.filter(handle=handle_id).count())
    Signal.objects.bulk_create(Signal(handle_id=handle_id, body=body) for body in bodies[:room])


def receive(token: str, raw: bytes) -> None:
    deliver(SignalHandle.objects.filter(token_digest=digest(token)).first(), raw)


def direct_handle(version_id: str) -> uuid.UUID:
    """Where people's own signals for a CreationPolicy go. Each making of a resource has its own."""
    return uuid.uuid5(uuid.UUID(version_id), "direct")


def deliver_directly(resource: Resource, body: Body) -> None:
    version = resource.versions[-1] if resource.versions else None
    is_under_way = resource.status.endswith("_IN_PROGRESS") and version and not version["done"]
    if not (version and is_under_way and version["declared"].get("creation_policy")):
        raise Refused(f"{resource} is in {resource.status} state, and waits for no signal.")
    handle, _ = resource.stack.signal_handles.get_or_create(
        id=direct_handle(version["id"]),
        defaults={"path": resource.path, "token_digest": secrets.token_hex(32)},  # No token has it.
    )
    _store(handle, body)


def deliver(handle: SignalHandle | None, raw: bytes) -> None:
    if handle is None:
        raise NoSuchHandle("There is no such handle.")
    _store(handle, parse(raw))


def _store(handle: SignalHandle, body: Body) -> None:
    with writing():
        if handle.signals.count() >= MOST_SIGNALS:
            raise Refused(f"A handle takes {MOST_SIGNALS} signals at most.")
        handle.signals.create(body=body)
        nudge(handle.stack.jobs)


def forget_failures(stack: Stack) -> None:
    """Those of an earlier job, with which no retry could ever succeed."""
    signals = Signal.objects.filter(handle__stack=stack)
    Signal.objects.filter(id__in=[row.id for row in signals if not row.body["success"]]).delete()
