"""All that the signal listener answers. Each route has its own secret, and none knows a user."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from stacks import cfn_tools, scaling
from stacks.models import Stack
from stacks.signals import access_keys, inbox

Document: TypeAlias = dict[str, Any] | str


class Call(NamedTuple):
    rest: str
    """The part of the path that its route has a * for."""
    headers: defaultdict[bytes, bytes]
    body: bytes

    @property
    def header_token(self) -> str:
        return self.headers[b"x-auth-token"].decode("latin-1")

    def stack(self) -> Stack:
        return access_keys.stack_of(self.headers[b"authorization"])


def _parcel(call: Call) -> str:
    token, _, nonce = call.rest.partition("/")
    return cfn_tools.parcel_for(token, nonce)


ROUTES: dict[tuple[str, str], Callable[[Call], Document | None]] = {
    ("PUT", "/signals/*"): lambda call: inbox.receive(call.rest, call.body),
    ("PUT", "/signals"): lambda call: inbox.receive(call.header_token, call.body),
    ("PUT", "/stack/*"): lambda call: access_keys.signal(call.stack(), call.rest, call.body),
    ("GET", "/stack"): lambda call: access_keys.describe(call.stack()),
    ("PUT", "/scale/*"): lambda call: scaling.signal(call.rest, call.body),
    ("GET", "/parcel/*"): _parcel,
}
"""A POST counts as a PUT."""


def answer(method: str, path: str, headers: Iterable[tuple[bytes, bytes]], body: bytes) -> Document:
    first, _, rest = path.strip("/").partition("/")
    pattern = f"/{first}/*" if rest else f"/{first}"
    route = ROUTES.get(("PUT" if method == "POST" else method, pattern))
    if route is None:
        raise inbox.NoSuchHandle("Only signals are taken here, by PUT or POST.")
    return route(Call(rest, defaultdict(bytes, headers), body)) or {"message": "Received."}
