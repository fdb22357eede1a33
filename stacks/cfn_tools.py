"""The engine's side of the cfn tools. A server that uses them has these in its `drawn`:

- `token` and `listener`: its own handle, at which it sends signals and fetches its parcel
- `key`: what its parcel is sealed with
- `view`: what it may know of the stack, and `had_hooks`: whether that ever named cfn-hup
- `applied`: a digest of the metadata that it was made with, or that its hooks last dealt with
- `undelivered`, until it has been handed its parcel, and `awaited`, until its signals have come
- `spoilt`: its signals did not come, or told of failure
"""

import secrets
import time
import uuid
from itertools import chain

from nodes.cfn import kit
from nodes.models import Asset
from nodes.reach.doors import NoWayIn, WrongHostKey
from nodes.reach.visits import run_as_root
from nodes.software.runs import PATIENCE_SECONDS
from nodes.software.task import Task
from project.jobs.run import Failure
from stacks.engine import secrecy
from stacks.engine.matching import USABLE
from stacks.engine.records import Version
from stacks.language.values import Secret, Value, revealed
from stacks.models import Signal, SignalHandle
from stacks.resources.base import MAIN, Instance, Work
from stacks.resources.creation_policy import policy_of
from stacks.resources.machines import Machine, digest, is_handed_tools
from stacks.resources.metadata import texts_in
from stacks.signals import inbox
from stacks.signals.waiting import open_handle, wait_for_policy
from stacks.software import Errand


class Toolbox:
    def __init__(self, machine: Machine, it: Instance, work: Work) -> None:
        self._machine = machine
        self._it = it
        self._drawn = it.drawn
        self._work = work
        self._run = work.run
        self._has_told = False

    def prepare(self) -> None:
        """Before the server is made, since it asks for its parcel as it starts."""
        it, drawn, before = self._it, self._drawn, dict(self._drawn)
        readable = self._machine.deliverable(it)
        secrecy.learn_derived(self._run.mask, readable)
        if "token" not in drawn:
            drawn.update(token=Secret(secrets.token_urlsafe(32)), listener=it.around.signal_url)
            drawn["key"] = Secret(secrets.token_urlsafe(32))
            open_handle(self._work, it.id, revealed(drawn["token"]))
        for name in ("token", "key"):
            self._run.mask.add(revealed(drawn[name]))
        drawn["view"], drawn["had_hooks"] = self._view(readable), self._machine.has_hooks(it)
        if self._server is None:
            is_real = not (self._work.simulated or self._work.lifecycle.provider.is_simulated)
            drawn["applied"], drawn["awaited"] = digest(readable), bool(policy_of(it))
            drawn["undelivered"] = is_real and is_handed_tools(it)
            self._run.ledger.then(Signal.objects.filter(handle=uuid.UUID(it.id)).delete)
        if drawn != before:
            self._work.save()
        if drawn.get("undelivered"):
            self._work.alongside(self._deliver)

    async def settle(self) -> None:
        server, drawn = self._server, self._drawn
        assert server
        hidden = {*server.secrets, *self._run.mask.within(texts_in(drawn["view"]["metadata"]))}
        if hidden != set(server.secrets):  # Its boot log may be read after the job has ended.
            server.secrets = sorted(hidden)
            self._work.lifecycle.save(server)
        if drawn.get("awaited"):
            await self._wait()
        if drawn.get("applied") != (wanted := digest(drawn["view"]["metadata"])):
            drawn.pop("applied", None)
            self._work.save()
            await self._run_hooks(server)
            drawn["applied"] = wanted
            self._work.save()

    @property
    def _server(self) -> Asset | None:
        assets = self._work.records.assets_of(self._it.id)
        return next((a for a in assets if a.memo["part"] == MAIN and a.state in USABLE), None)

    def _view(self, readable: dict[str, Value]) -> kit.View:
        assert self._it.definition
        scope = self._it.definition.scope
        ids = (scope.values.get(name) for name in ("AWS::StackId", "OS::stack_id"))
        return kit.View(
            names=revealed([scope.context.stack_name, *filter(None, ids)]),
            self=self._it.definition.name,
            resources=sorted(scope.resources),
            metadata=revealed(readable),
        )

    async def _wait(self) -> None:
        try:
            if policy := policy_of(self._it):
                await wait_for_policy(self._work, self._it, policy)
        except Failure:
            self._drawn["spoilt"] = True  # Its user data will not run again.
            self._work.save()
            raise
        self._drawn["awaited"] = False
        self._work.save()

    async def _run_hooks(self, server: Asset) -> None:
        it, work, machine = self._it, self._work, self._machine
        was_prepared = bool(server.wanted.get("preparation"))
        if was_prepared and not (is_handed_tools(it) or it.drawn["had_hooks"]):
            return  # Its tools ask the listener whenever they run.
        first = "" if was_prepared else machine.preparation(it)
        task = Task(tool="script", text=first + _parcel(it.id, it.drawn) + kit.RUN_HOOKS)
        await Errand(work.lifecycle, work.path, it.drawn, work.save).perform(server, task)

    async def _deliver(self) -> bool:
        """One try. It goes on beside the graph, as the way in may come only after the server."""
        server, work = self._server, self._work
        if not (server and server.was_ready):
            return False
        try:
            parcel = _parcel(self._it.id, self._drawn)
            await run_as_root(work.lifecycle, server, parcel, self._run.call)
        except NoWayIn as error:
            since = max(server.since, self._run.job.created_at).timestamp()
            if isinstance(error, WrongHostKey) or time.time() > since + PATIENCE_SECONDS:
                raise Failure(f"{work.path} did not get cfn-init over SSH. {error}") from None
            if not self._has_told:
                self._run.event(work.path, "", f"Waiting to hand it cfn-init over SSH. {error}")
            self._has_told = True
            return False
        self._drawn["undelivered"] = False
        work.save()
        return True


def parcel_for(token: str, nonce: str) -> str:
    """What the listener answers to a server that shows its token."""
    if handle := SignalHandle.objects.filter(token_digest=inbox.digest(token)).first():
        resources = handle.stack.resources
        # Only after a rename is it not at the handle's path.
        for resource in chain(resources.filter(path=handle.path), resources.iterator()):
            versions: list[Version] = resource.versions
            for version in (each for each in versions if each["id"] == str(handle.id)):
                if "view" in (drawn := version["drawn"]):
                    return kit.sealed(_parcel(version["id"], drawn), revealed(drawn["key"]), nonce)
    raise inbox.NoSuchHandle("There is no such server.")


def _parcel(version_id: str, drawn: dict[str, Value]) -> str:
    signals = f"{drawn['listener']}/signals/{revealed(drawn['token'])}"
    return kit.parcel(drawn["view"], version_id, signals)
