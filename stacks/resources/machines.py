"""What the servers of both dialects share: the cfn tools, their metadata and their signals."""

import hashlib
import json
from abc import abstractmethod
from contextlib import suppress

from nodes.cfn import kit
from nodes.cfn.guest.init import INIT
from nodes.drivers.kinds import Server
from nodes.reach import kept
from stacks.language.values import LATER, Value, is_known, revealed
from stacks.resources import metadata
from stacks.resources.base import Instance, Invalid, NotYet, Type, Work
from stacks.resources.creation_policy import policy_of


class Machine(Type):
    """`stacks.cfn_tools` says what is in the `drawn` of one that uses the tools."""

    kind = Server
    takes_creation_policy = True

    @abstractmethod
    def user_data(self, it: Instance) -> str:
        """As the node gets it."""

    def script(self, it: Instance) -> str:
        """The user data, or in a plan that does not know that yet, what the template shows."""
        with suppress(NotYet, Invalid):
            if (text := self.user_data(it)) != LATER:
                return text
        if it.definition is None:
            return LATER
        configs = (each.definition for each in it.needed() if not each.type.kind)
        entries = map(metadata.entry_of, filter(None, [it.definition, *configs]))
        return "\n".join(map(metadata.texts_in, entries))

    def uses_tools(self, it: Instance) -> bool:
        """A script may fetch another that calls them, so what only they can serve counts too."""
        script = self.script(it)
        if "token" in it.drawn or kit.CALL.search(script):
            return True
        return bool(script and (it.creation_policy or INIT in revealed(it.metadata)))

    def preparation(self, it: Instance) -> str:
        if not self.uses_tools(it):
            return ""
        token, key = (revealed(it.drawn.get(name, "x" * 43)) for name in ("token", "key"))
        fetches = not is_handed_tools(it)
        return kit.preparation(self.script(it), listener_of(it), token, key, fetches=fetches)

    def readable(self, it: Instance) -> dict[str, Value]:
        """The marked metadata that it may read, by resource."""
        assert it.definition
        return metadata.read_by(it.definition, self.script(it), it.metadata)

    def deliverable(self, it: Instance) -> dict[str, Value]:
        """Without that which refers to the server itself, or to what is made after it."""
        return {name: each if is_known(each) else {} for name, each in self.readable(it).items()}

    def has_hooks(self, it: Instance) -> bool:
        text = f"{self.script(it)} {revealed(self.readable(it))}"
        return bool(it.drawn.get("had_hooks")) or "cfn-hup" in text or "/etc/cfn/hooks" in text

    def check(self, it: Instance) -> None:
        policy_of(it)

    def outdated(self, it: Instance) -> str:
        if not self.uses_tools(it):
            return ""
        if it.drawn.get("awaited"):
            return "its signals have not come"
        if "applied" not in it.drawn:
            return "its hooks have not succeeded"
        is_current = it.drawn["applied"] == digest(self.deliverable(it))
        return "" if is_current else "metadata that it reads has changed"

    def spoilt(self, it: Instance) -> bool:
        return bool(it.drawn.get("spoilt"))

    def prepare(self, it: Instance, work: Work) -> None:
        if policy_of(it) or self.uses_tools(it):
            from stacks.cfn_tools import Toolbox  # Checking a template needs no database.

            Toolbox(self, it, work).prepare()

    async def finish(self, it: Instance, work: Work) -> None:
        if "token" in it.drawn:
            from stacks.cfn_tools import Toolbox

            await Toolbox(self, it, work).settle()

    async def refresh(self, it: Instance, work: Work) -> None:
        await self.finish(it, work)


def listener_of(it: Instance) -> str:
    return str(it.drawn.get("listener", it.around.signal_url))


def is_handed_tools(it: Instance) -> bool:
    """It cannot reach the listener, so its tools come, and its signals go, over SSH."""
    return listener_of(it) == kept.URL


def digest(readable: Value) -> str:
    return hashlib.sha256(json.dumps(revealed(readable), sort_keys=True).encode()).hexdigest()
