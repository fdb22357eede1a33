"""What a node can do with an access key that a stack made on containers: read it and signal it."""

import base64
import hmac
from typing import Any

from nodes.drivers.kinds import AccessKey
from nodes.models import Asset
from project.errors import Refused
from stacks.models import Stack
from stacks.signals import inbox


class UnknownKey(Refused):
    def __init__(self) -> None:
        super().__init__("Give an active access key of a stack, as `curl -u ID:SECRET` does.")


def stack_of(authorization: bytes) -> Stack:
    try:
        pair = base64.b64decode(authorization.removeprefix(b"Basic "), validate=True)
    except ValueError:
        raise UnknownKey from None
    key_id, _, secret = pair.partition(b":")
    keys = Asset.objects.filter(kind=AccessKey.kind, provider__driver="containers").exclude(
        owner=""
    )
    for key in keys.filter(outside_id=key_id.decode("latin-1")) if key_id.isalnum() else ():
        if key.wanted["active"] and hmac.compare_digest(key.facts["secret"].encode(), secret):
            return Stack.objects.get(id=key.owner.removeprefix("stack:"))
    raise UnknownKey


def describe(stack: Stack) -> dict[str, Any]:
    resources = stack.resources.values_list("path", "type", "status", "physical_id")
    return {
        "name": stack.name,
        "status": stack.status,
        "resources": [
            dict(zip(("name", "type", "status", "id"), row, strict=True)) for row in resources
        ],
    }


def signal(stack: Stack, path: str, raw: bytes) -> None:
    """To the current version of the handle of that name."""
    resource = stack.resources.filter(path=path.replace("\0", "")).first()
    current = [version["id"] for version in resource.versions[-1:]] if resource else []
    inbox.deliver(stack.signal_handles.filter(id__in=current).first(), raw)
