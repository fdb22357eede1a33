"""Lets one state at a time, of whichever job, act on a name."""

import time
from functools import partial

from nodes.profiles.launching import names_being_added
from nodes.states.models import Claim, Progress
from project.jobs.models import ACTIVE
from project.jobs.run import PARK_AFTER, Run


async def claim(run: Run, progress: Progress, subject: str) -> None:
    """Waits until the name is this state's. It stays so over a crash, until `release`."""
    mine = Claim(network_id=run.job.network_id, name=subject[:300], holder_id=progress.id)
    held = Claim.objects.filter(network_id=mine.network_id, name=mine.name)
    began = time.monotonic()
    run.ledger.save(progress)
    while True:
        run.ledger.then(partial(Claim.objects.bulk_create, [mine], ignore_conflicts=True))
        await run.committed()
        if held.filter(holder_id=progress.id).exists() and not _is_being_added(run, subject):
            return
        run.ledger.then(held.exclude(holder__job__status__in=ACTIVE).delete)
        # In the end the job parks, as its rival may be waiting for the worker.
        await run.sleep(min(0.05 + (time.monotonic() - began) / 5, PARK_AFTER + 1))


def release(run: Run, progress: Progress) -> None:
    run.ledger.then(Claim.objects.filter(holder_id=progress.id).delete)


def _is_being_added(run: Run, subject: str) -> bool:
    """By `node add` or a launch, which take no claim."""
    kind, _, name = subject.partition(":")
    return kind == "server" and name in names_being_added(run.job.network)
