"""Submitting, ringing for, nudging and cancelling jobs."""

import logging
import uuid
from functools import partial
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from project.errors import Conflict, Refused
from project.jobs.lease import from_now
from project.jobs.models import Job, JobQuerySet, Payload, Status, Step, Worker
from project.networks.access import Access
from project.networks.models import Network, Role

log = logging.getLogger(__name__)

RING_AGAIN_AFTER = 3.0
WORKER_SILENT_AFTER = 10.0
INTERRUPTED = "The site was restored from a backup that was made before this had ended."


def submit(
    network: Network,
    kind: str,
    title: str,
    payload: dict[str, Any],
    *,
    actor: str = "(Stackyard)",
    subject: str = "",
    behind_others: bool = False,
    quick: bool = False,
    routine: bool = False,
) -> Job:
    """Stores a job and rings for it. One job at a time has a subject: a second raises Conflict,
    unless it is to wait `behind_others`. A `quick` job has a queue that deploys never fill."""
    exclusive = bool(subject) and not behind_others
    if exclusive:
        refuse_if_busy(subject)
    try:
        with transaction.atomic():
            job = network.jobs.create(
                kind=kind,
                title=title,
                actor=actor,
                subject=subject,
                holds_subject=exclusive,
                queue="plans" if quick else "jobs",
                routine=routine,
                wake_at=from_now(RING_AGAIN_AFTER),
            )
            Payload.objects.create(job=job, value=payload)
    except IntegrityError:
        refuse_if_busy(subject)
        raise Conflict("Another job was running. Try again.") from None
    transaction.on_commit(partial(ring, job.id, job.queue))
    return job


def refuse_if_busy(subject: str) -> None:
    if rival := Job.objects.active().filter(subject=subject).first():
        raise Conflict(f'{rival.actor} is running "{rival.title}". Wait for it, or cancel it.')


def live_workers(queue: str) -> QuerySet[Worker]:
    return Worker.objects.filter(queue=queue, seen_at__gt=from_now(-WORKER_SILENT_AFTER))


def worker_alive() -> bool:
    return live_workers("jobs").exists()


def ring(job_id: uuid.UUID, queue: str) -> None:
    """The broker is only a doorbell: if it is down, the sweep rings again later."""
    if not worker_alive():
        return
    from project.celery import app  # Slow to import, and a command often does without it.

    try:
        app.send_task("run_job", [str(job_id)], queue=queue, retry=False)
    except Exception as error:
        log.warning("The broker did not take job %s: %s", job_id, error)


def nudge(jobs: JobQuerySet, **changes: Any) -> int:
    """Has the jobs look again at whatever they wait for, parked or not."""
    count = jobs.active().update(nudges=F("nudges") + 1, wake_at=Now(), **changes)
    for job_id, queue in jobs.unheld().values_list("id", "queue"):
        transaction.on_commit(partial(ring, job_id, queue))
    return count


def cancel(access: Access, job: Job) -> None:
    """No new step starts, waits end, and calls in flight are heard out."""
    access.require(Role.OPERATOR)
    if not nudge(access.network.jobs.filter(id=job.id), cancel_requested=True):
        raise Refused(f'"{job.title}" has already ended.')
    access.audit("job.cancel", job.title)


def end_interrupted() -> str | None:
    """After a restore. The world has moved on, so a job that went on could undo later work."""
    Worker.objects.all().delete()
    titles = list(Job.objects.active().filter(routine=False).values_list("title", flat=True))
    ending = {"status": Status.FAILED, "error": INTERRUPTED, "finished_at": Now()}
    Step.objects.filter(job__in=Job.objects.active(), status=Status.RUNNING).update(**ending)
    Job.objects.active().update(lease=None, holds_subject=False, **ending)
    words = "These jobs were unfinished. They now count as failed, and do not go on by themselves:"
    return "\n  ".join([words, *titles]) if titles else None
