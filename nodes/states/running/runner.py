"""Takes each state of a job from its requisites to its outcome."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Final

from django.core.exceptions import PermissionDenied

from nodes.batches.actions import refusing_bad_values
from nodes.groups import layers
from nodes.states import actions
from nodes.states.arguments import MODELS
from nodes.states.models import Progress
from nodes.states.running import claims, guards, requisites, servers, volumes
from nodes.states.running.deciding import Change, Decision, Scene
from nodes.states.running.setting_up import set_up
from nodes.states.running.world import World
from nodes.states.state import Function, Outcome, State
from project.errors import Conflict, Refused
from project.jobs.graph import Steps, as_failure
from project.jobs.loop import Work
from project.jobs.models import Level
from project.jobs.run import Cancelled, Failure, Run

FUNCTIONS: Final[Mapping[Function, Callable[[Scene, Any], Work[Decision]]]] = {
    "present": servers.present,
    "profile": servers.profile,
    "absent": servers.absent,
    "volume_present": volumes.present,
    "volume_absent": volumes.absent,
    "volume_attached": volumes.attached,
    "volume_detached": volumes.detached,
}
MOST_NAMED: Final = 5


class Runner:
    def __init__(self, run: Run) -> None:
        job, settings = run.job, layers.of_network(run.job.network)
        for secret in (*actions.secrets_of(job), *settings.secrets):
            run.mask.add(secret)
        self._run, self._world = run, World(run)
        self._access, self._is_test = actions.access_of(job), actions.is_test(job)
        self._guard_node = str(settings.values.get("guard_node") or "")
        self._states = {each.key: each for each in actions.states_of(job)}
        self._positions = {key: position for position, key in enumerate(self._states)}
        self._stored = {each.position: each for each in job.states.all()}
        self._outcomes: dict[str, Outcome] = {}

    async def run(self) -> None:
        needs = requisites.needs_of(list(self._states.values()), self._guard_node)
        names = {f"{self._positions[key] + 1}. {self._run.clean(key)}": key for key in needs}
        steps = {key: name for name, key in names.items()}
        graph = {steps[key]: [steps[each] for each in needed] for key, needed in needs.items()}
        await Steps(self._run).graph(graph, lambda name: self._step(self._states[names[name]]))
        if failed := [key for key in self._states if self._outcomes[key]["result"] is False]:
            some = ", ".join(failed[:MOST_NAMED]) + ("…" if failed[MOST_NAMED:] else ".")
            verb = "would fail" if self._is_test else "failed"
            raise Failure(f"{len(failed):,} of {len(needs):,} states {verb}: {some}")

    async def _step(self, state: State) -> None:
        """A state that fails is a step that succeeds, since `onfail` and `order` go on after it."""
        position = self._positions[state.key]
        progress = self._stored.get(position) or Progress(
            job_id=self._run.job.id, position=position
        )
        if progress.outcome and not self._is_test:  # A test needs its picture of the world again.
            self._outcomes[state.key] = progress.outcome
            return
        try:
            self._end(state, progress, *await self._attempt(state, progress))
        except Cancelled:
            self._end(state, progress, False, "Cancelled. A new run ends what this one began.")
            raise
        except (Refused, Conflict, PermissionDenied) as refusal:
            self._end(state, progress, False, str(refusal))
        except Exception as error:
            self._end(state, progress, False, str(as_failure(error)))
        await self._run.committed()  # The states that follow read the records.

    async def _attempt(self, state: State, progress: Progress) -> tuple[bool | None, str]:
        if self._is_test:
            return await self._test(state, progress)
        # What a guard said before the change began stands.
        if not progress.change and (reason := await self._reason_to_skip(state)):
            return True, reason
        await claims.claim(self._run, progress, requisites.subject_of(state))
        if not (progress.change and progress.change["is_made"]):
            decision = await self._decide(state)
            if isinstance(decision, Change):
                self._note(state, progress, decision, "was")
                await decision.act()
            elif not progress.change:
                return True, decision
            await self._made(state, progress)
        if progress.change["set_up"]:
            await set_up(self._world, progress.position, **progress.change["set_up"])
        return True, ""

    async def _test(self, state: State, progress: Progress) -> tuple[bool | None, str]:
        progress.change, doubt = None, ""
        try:
            if reason := await self._reason_to_skip(state):
                return True, reason
        except guards.NotYet as why:
            doubt = str(why)
        if isinstance(decision := await self._decide(state), str):
            return True, decision
        self._world.foresee(decision.coming, decision.going)
        self._note(state, progress, decision, "would be")
        return None, doubt

    async def _reason_to_skip(self, state: State) -> str:
        return requisites.reason_to_skip(state, self._outcomes) or await guards.reason_to_skip(
            self._world, state, state.guard_node or self._guard_node
        )

    async def _decide(self, state: State) -> Decision:
        with refusing_bad_values():
            given = MODELS[state.function].model_validate(state.arguments)
            scene = Scene(self._world, self._access, state.name)
            return await FUNCTIONS[state.function](scene, given)

    def _note(self, state: State, progress: Progress, change: Change, verb: str) -> None:
        """Stored with the first call, so that a turn which finds it done knows who did it."""
        progress.change = {
            "changes": {self._run.clean(state.name): {"old": change.old, "new": change.new}},
            "comment": f"{change.subject} {verb} {change.deed}.",
            "action": change.action,
            "set_up": change.set_up,
            "is_made": self._is_test,
        }
        self._run.ledger.save(progress)

    async def _made(self, state: State, progress: Progress) -> None:
        run, change = self._run, progress.change
        change["is_made"] = True
        run.ledger.save(progress)
        target, detail = run.clean(state.name)[:255], run.clean(change["comment"])
        run.ledger.then(partial(self._access.audit, change["action"], target, detail))
        await run.committed()

    def _end(self, state: State, progress: Progress, result: bool | None, comment: str) -> None:
        run, changes = self._run, {}
        if progress.change and progress.change["is_made"]:
            changes, comment = progress.change["changes"], f"{progress.change['comment']} {comment}"
        outcome = Outcome(name=state.name, result=result, changes=changes, comment=comment.strip())
        self._outcomes[state.key] = progress.outcome = _masked(run, outcome)
        run.ledger.save(progress)
        if not self._is_test:
            claims.release(run, progress)
        status = {None: "pending", False: "failed", True: "changed" if changes else "unchanged"}
        level = Level.ERROR if result is False else Level.INFO
        run.event(run.clean(state.key), status[result], comment.strip(), level)


def _masked(run: Run, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(run, each) for key, each in value.items()}
    if type(value) is int and run.mask(str(value)) != str(value):
        value = str(value)
    return run.clean(value) if isinstance(value, str) else value
