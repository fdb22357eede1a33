"""Wait conditions, and the handles at which their signals arrive."""

import json
import secrets
from typing import ClassVar

from nodes.reach import kept
from stacks.language.schema import Property, Schema
from stacks.language.values import LATER, Secret, Value, revealed
from stacks.resources.base import Answer, Instance, Invalid, Type, Work
from stacks.resources.creation_policy import MOST_SECONDS, policy_of

# A signal must not be lost because Stackyard was restarting just then.
RETRY = "--retry 60 --retry-delay 2 --retry-connrefused"


class Handle(Type):
    def draw(self, it: Instance) -> dict[str, Value]:
        # The address is kept, or moving the listener would replace every node that holds it.
        return {"token": Secret(secrets.token_urlsafe(32)), "listener": it.around.signal_url}

    async def finish(self, it: Instance, work: Work) -> None:
        from stacks.signals.waiting import open_handle  # Checking a template needs no database.

        open_handle(work, it.id, revealed(it.drawn["token"]))

    def signed_url(self, it: Instance) -> Secret:
        return Secret(f"{it.drawn['listener']}/signals/{revealed(it.drawn['token'])}")


def is_kept_on_nodes(handle: Instance) -> bool:
    """Its URL leads to the node itself, so its signals must be collected over SSH."""
    return str(handle.drawn.get("listener", handle.around.signal_url)) == kept.URL


class CfnHandle(Handle):
    schema = Schema(
        "A URL to which a node PUTs its signals. A reference gives the URL.",
        attributes={"Id": "The URL."},
    )

    def answer(self, it: Instance) -> Answer:
        return self.signed_url(it), {"Id": self.signed_url(it)}


class HeatHandle(Handle):
    schema = Schema(
        "An address to which a node POSTs its signals.",
        {
            "signal_transport": Property(
                "string",
                default="TOKEN_SIGNAL",
                choices=(
                    "CFN_SIGNAL",
                    "TEMP_URL_SIGNAL",
                    "HEAT_SIGNAL",
                    "ZAQAR_SIGNAL",
                    "NO_SIGNAL",
                    "TOKEN_SIGNAL",
                ),
                replaces=True,
            )
        },
        {
            "curl_cli": "A curl command that signals. Add `--data-binary` for a body.",
            "endpoint": "The URL, for TOKEN_SIGNAL.",
            "token": "The value for the header `X-Auth-Token`, for TOKEN_SIGNAL.",
            "signal": "For the other transports, `alarm_url` is a URL that needs no token.",
        },
    )

    def check(self, it: Instance) -> None:
        if (transport := it.properties["signal_transport"]) in ("HEAT_SIGNAL", "ZAQAR_SIGNAL"):
            message = f"{transport} needs OpenStack's own services. Use TOKEN_SIGNAL."
            raise Invalid("signal_transport", message, unsupported=True)

    def answer(self, it: Instance) -> Answer:
        transport = it.properties["signal_transport"]
        if transport != "TOKEN_SIGNAL":
            signal = {} if transport == "NO_SIGNAL" else {"alarm_url": self.signed_url(it)}
            return it.id, {"signal": signal}
        endpoint, token = f"{it.drawn['listener']}/signals", it.drawn["token"]
        command = (
            f"curl -i -X POST -H 'X-Auth-Token: {revealed(token)}' "
            f"-H 'Content-Type: application/json' -H 'Accept: application/json' {RETRY} {endpoint}"
        )
        return it.id, {"curl_cli": Secret(command), "endpoint": endpoint, "token": token}


class WaitCondition(Type):
    takes_creation_policy = True
    words: ClassVar[tuple[str, str, str, str]]
    """The dialect's names for the handle, the count, the timeout and the data."""

    def check(self, it: Instance) -> None:
        name = self.words[0]
        policy_of(it)
        if name not in it.properties and not it.creation_policy:
            raise Invalid(name, f"A wait condition needs a {name} or a CreationPolicy.")
        if it.properties.get(name, LATER) != LATER:
            self._handle(it)

    async def finish(self, it: Instance, work: Work) -> None:
        text = json.dumps(await self._wait(it, work))
        it.drawn["data"] = text if work.run.mask(text) == text else Secret(text)

    async def _wait(self, it: Instance, work: Work) -> dict[str, Value]:
        from stacks.signals.sources import AtHandle, ForResource
        from stacks.signals.waiting import Wait, wait_for_policy, wait_for_signals

        policy = policy_of(it)
        if self.words[0] not in it.properties:
            return await wait_for_policy(work, it, policy) if policy else {}
        count, timeout = policy or (it.properties[name] for name in self.words[1:3])
        handle = self._handle(it)
        # Either dialect's signal is taken at either handle, but the same id again differs.
        overwrite = isinstance(handle.type, HeatHandle)
        at_handle = AtHandle(work, handle.id, handle.drawn)
        source = ForResource(work, it, also=at_handle) if policy else at_handle
        return await wait_for_signals(work, it.drawn, Wait(source, count, timeout, overwrite))

    def answer(self, it: Instance) -> Answer:
        return it.id, {self.words[3]: it.drawn.get("data")}

    def _handle(self, it: Instance) -> Instance:
        name = self.words[0]
        handle = it.around.find(it.properties[name])
        if handle is None or not isinstance(handle.type, Handle):
            raise Invalid(name, f"{name} must refer to a wait condition handle of this stack.")
        return handle


class CfnWaitCondition(WaitCondition):
    words = ("Handle", "Count", "Timeout", "Data")
    schema = Schema(
        "Waits for signals from nodes. Any FAILURE fails it.",
        {
            "Handle": Property("string", replaces=True),
            "Count": Property("integer", default=1, minimum=0, replaces=True),
            "Timeout": Property("number", default=MOST_SECONDS, minimum=1, maximum=MOST_SECONDS),
        },
        {"Data": "A JSON text of each signal's id and data.", "Id": "What a reference gives."},
    )

    def answer(self, it: Instance) -> Answer:
        return it.id, {"Data": it.drawn.get("data"), "Id": it.id}


class HeatWaitCondition(WaitCondition):
    words = ("handle", "count", "timeout", "data")
    schema = Schema(
        "Waits for signals from nodes. Any FAILURE fails it.",
        {
            "handle": Property("string", required=True, replaces=True),
            "count": Property("integer", default=1, minimum=1, replaces=True),
            "timeout": Property("number", required=True, minimum=1, maximum=MOST_SECONDS),
        },
        {"data": "A JSON text of each signal's id and data."},
    )
