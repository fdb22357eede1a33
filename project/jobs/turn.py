"""Takes a job and runs it until it ends, parks or is lost."""

import logging
import uuid

from django.db.models.functions import Now

from project.db import DATABASE_AWAY
from project.jobs import control
from project.jobs.graph import as_failure
from project.jobs.lease import Lease, LeaseLost
from project.jobs.loop import Promise
from project.jobs.models import Job, Status
from project.jobs.registry import registered
from project.jobs.run import Cancelled, Run

log = logging.getLogger(__name__)


def take_turn(job_id: uuid.UUID | str) -> None:
    """Safe to call at any time, from anywhere, any number of times."""
    try:
        if lease := Lease.take(job_id):
            _turn(lease)
    except LeaseLost:
        log.warning("Job %s was left to another worker: its lease ran out.", job_id)
    except DATABASE_AWAY as error:
        log.warning("Job %s goes on when the database can be written again: %s", job_id, error)


def _turn(lease: Lease) -> None:
    job = lease.job.select_related("network", "stored_payload").first()
    if job is None:
        raise LeaseLost
    run = Run(job, lease)
    try:
        outcome = run.drive(registered().bodies[job.kind](run))
        if outcome.settled:
            _finish(run, outcome)
    except Exception as error:
        # A commit was refused. Another turn would only be refused again.
        run.ledger.discard()
        outcome = Promise(run.loop)
        outcome.settle(error=as_failure(error))
        _finish(run, outcome)
    finally:
        run.loop.close()


def _finish(run: Run, outcome: Promise[None]) -> None:
    status, message = Status.SUCCEEDED, ""
    try:
        outcome.result()
    except Cancelled:
        status = Status.CANCELLED
    except Exception as error:
        status, message = Status.FAILED, run.clean(str(as_failure(error)))
    unfinished = run.job.steps.filter(status=Status.RUNNING)
    run.ledger.then(lambda: unfinished.update(status=status, finished_at=Now()))
    run.commit(status=status, error=message, finished_at=Now(), holds_subject=False)
    if run.job.subject:
        control.nudge(Job.objects.filter(subject=run.job.subject))
