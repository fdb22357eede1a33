"""Takes an errand through its nodes, and keeps a result for each."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from nodes.assets.lifecycle import Lifecycle
from nodes.batches.attempt import Attempt
from nodes.batches.errand import Errand
from nodes.batches.models import FAILURES, HELD_BACK, OPEN, Result, Status
from nodes.batches.output import room_for
from nodes.batches.pace import IN_PARALLEL, MOST_AT_ONCE, Pace
from nodes.groups import layers
from nodes.models import Asset, Node
from nodes.reach.doors import doors_of
from project.jobs.run import Cancelled, Failure, Run

MOST_NAMED = 5


async def run_batch(
    run: Run, errand: Errand, nodes: Sequence[Node], pace: Pace = IN_PARALLEL
) -> list[Result]:
    """Call it at every turn, for one errand a job. Raises Failure if any node failed."""
    return await run_batch_on(run, errand, {node.id: node.name for node in nodes}, pace)


async def run_batch_on(
    run: Run, errand: Errand, names: Mapping[UUID, str], pace: Pace
) -> list[Result]:
    results = _results(run, names)
    left = [result for result in results if result.status in OPEN]
    run.steps_total += len(results)
    run.steps_done += len(results) - len(left)
    waiting = deque(attempts_for(run, errand, left, room_for(len(results))))
    if errand.detail and "detail" not in run.job.result:
        run.remember(detail=run.mask(errand.detail))
    failures = sum(result.status in FAILURES for result in results)

    async def lane() -> None:
        nonlocal failures
        while waiting:
            attempt = waiting.popleft()
            if pace.failure_limit and failures >= pace.failure_limit and not attempt.has_begun:
                attempt.end(Status.SKIPPED, HELD_BACK)
            else:
                await attempt.make(pace.timeout or errand.usual_timeout)
                failures += attempt.result.status in FAILURES

    width = min(pace.at_once or MOST_AT_ONCE, len(waiting))
    if errand.needs_ssh:
        run.loop.widen(2 * width)  # One thread may hang on a node while another ends its work.
    for each in [run.loop.spawn(lane()) for _ in range(width)]:
        await each
    _judge(results)
    return results


def _results(run: Run, names: Mapping[UUID, str]) -> list[Result]:
    results = {result.node_id: result for result in run.job.results.all()}
    for node_id, name in names.items():
        if node_id not in results:
            result = Result(job_id=run.job.id, position=len(results), node_id=node_id, name=name)
            run.ledger.save(results.setdefault(node_id, result))
    return list(results.values())


def attempts_for(run: Run, errand: Errand, results: list[Result], room: int) -> list[Attempt]:
    """In a fixed number of queries."""
    network = run.job.network
    providers = network.providers.in_bulk()
    nodes = network.nodes.select_related("asset").in_bulk([each.node_id for each in results])
    assets: list[Asset] = []
    for node in nodes.values():
        node.provider = providers[node.provider_id]
        assets += [node.asset] if node.asset else []
    drivers = {used: providers[used].connect() for used in {each.provider_id for each in assets}}
    lifecycles = {used: Lifecycle(run, providers[used], driver) for used, driver in drivers.items()}
    doors = doors_of(network, assets, drivers)
    settings = layers.settings_of(list(nodes.values()))
    _hide(run, {text for each in settings.values() for text in each.secrets})
    _hide(run, {text for each in assets for text in each.secrets})
    attempts = [Attempt(run, errand, result, room) for result in results]
    for attempt in attempts:
        if (found := nodes.get(attempt.result.node_id)) and found.asset:
            lifecycle, values = lifecycles[found.provider_id], settings[found.id].values
            attempt.place(found, found.asset, lifecycle, doors[found.id], values)
    return attempts


def _hide(run: Run, secrets: Iterable[str]) -> None:
    """Output is cut between lines, so each telling line of a secret is one too."""
    for secret in secrets:
        for text in (secret, *(line for line in secret.splitlines() if len(line.strip()) >= 8)):
            run.mask.add(text)


def _judge(results: Sequence[Result]) -> None:
    if any(result.status == Status.CANCELLED for result in results):
        raise Cancelled
    failed = [result for result in results if result.status in FAILURES]
    if len(results) == len(failed) == 1:
        raise Failure(f"{failed[0].name}: {failed[0].reason}")
    if failed:
        names = ", ".join(result.name for result in failed[:MOST_NAMED])
        more = f" and {len(failed) - MOST_NAMED:,} more" if failed[MOST_NAMED:] else ""
        raise Failure(f"It failed on {len(failed):,} of {len(results):,} nodes: {names}{more}.")
