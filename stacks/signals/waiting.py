"""The engine's side of a signal: opening a handle, and waiting at it."""

import time
import uuid
from collections.abc import Iterable
from typing import Any, NamedTuple

from project.jobs.run import Failure
from stacks.models import Signal, SignalHandle
from stacks.resources.base import Instance, Work
from stacks.resources.creation_policy import Policy
from stacks.signals.inbox import Body, digest
from stacks.signals.sources import AtHandle, ForResource

LEAST_BETWEEN_ROUNDS, MOST_BETWEEN_ROUNDS = 1.0, 30.0


class Wait(NamedTuple):
    source: AtHandle | ForResource
    wanted: int
    timeout: float
    overwrite: bool
    """A signal takes the place of an earlier one with its id."""


def open_handle(work: Work, handle_id: str, token: str) -> None:
    handle = SignalHandle(
        id=uuid.UUID(handle_id), stack_id=work.stack.id, path=work.path, token_digest=digest(token)
    )
    work.run.ledger.save(handle)


def by_id(bodies: Iterable[Body], overwrite: bool) -> dict[str, Body]:
    """A signal without an id gets its number."""
    signals: dict[str, Body] = {}
    for body in bodies:
        key = str(len(signals) + 1) if body["id"] is None else body["id"]
        if overwrite or key not in signals:
            signals[key] = body
    return signals


async def wait_for_signals(work: Work, state: dict[str, Any], wait: Wait) -> dict[str, Any]:
    """Each signal's data, by its id. `state` outlives a turn, so the clock does not start again."""
    run, (source, count, timeout, overwrite) = work.run, wait
    if work.simulated:
        run.event(work.path, "", "The simulator stands in for the signals.")
        return {str(number + 1): "simulated" for number in range(min(count, 1000))}
    if state.get("job") != str(run.job.id):
        state.update(job=str(run.job.id), until=time.time() + timeout, told=0)
        work.save()
    await run.committed()  # The handle may have been opened just now.
    while True:
        rows = await source.signals()
        _tell_of_new(work, state, rows)
        signals = by_id((row.body for row in rows), overwrite)
        if failed := [key for key, body in signals.items() if not body["success"]]:
            reason = signals[failed[0]]["reason"] or "no reason given"
            raise Failure(f"A node signalled FAILURE: {reason}")
        if len(signals) >= count:
            return {key: body["data"] for key, body in signals.items()}
        if work.let_down and (failed_one := work.let_down.get(source.path)):
            raise Failure(f"Its signals cannot come, as {failed_one} failed.")
        if (left := state["until"] - time.time()) <= 0:
            cause = source.why_none_came()
            raise Failure(f"Only {len(signals)} of {count} signals came in {timeout:g} s.{cause}")
        # Rounds thin out, so that a long wait parks its job between them.
        pause = min(max((timeout - left) / 10, LEAST_BETWEEN_ROUNDS), MOST_BETWEEN_ROUNDS)
        await run.nudged(min(left, pause) if source.is_collected else left)


async def wait_for_policy(work: Work, it: Instance, policy: Policy) -> dict[str, Any]:
    wait = Wait(ForResource(work, it), policy.wanted, policy.timeout, overwrite=False)
    return await wait_for_signals(work, it.drawn, wait)


def _tell_of_new(work: Work, state: dict[str, Any], rows: list[Signal]) -> None:
    for row in rows[state["told"] :]:
        status, reason = "SUCCESS" if row.body["success"] else "FAILURE", row.body["reason"]
        work.run.event(work.path, "", f"Signal {status}{reason and ': '}{reason}")
        state["told"] = len(rows)
        work.save()
