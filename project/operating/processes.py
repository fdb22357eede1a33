"""The doctor's checks of what should be running, and of the work that it does."""

import os
import time
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now
from django.utils import timezone
from kombu.exceptions import OperationalError

from project.celery import app
from project.jobs.control import live_workers
from project.jobs.lease import from_now
from project.jobs.models import QUEUES, Job, Status
from project.networks.models import AuditRecord
from project.operating.findings import Finding, fault, ok, skipped, warning
from project.site import listening, status
from project.site.models import Installation

MOST_SKEW = 5.0
STUCK_AFTER, LONG_AFTER = 120, 86400
STOPPED = skipped("`up` is not running.")


def up_is_running() -> bool:
    try:
        with settings.DATA.lock("up", wait=False, shared=True):
            return False
    except BlockingIOError:
        return True


def _should_run() -> bool:
    """One machine works without `up`, as commands then run their own jobs."""
    return up_is_running() or bool(os.environ.get("REDIS_URL"))


def reported() -> Iterator[Finding]:
    if not up_is_running():
        yield STOPPED if _should_run() else warning(STOPPED.finding, "`stackyard up`")
        return
    for problem in status.problems():
        report = fault if "has stopped" in problem else warning
        yield report(problem, "The output of `up` says more.")
    if not status.problems():
        yield ok(f"`up` runs at {settings.SITE_URL}/ and reports no problem.")


def broker() -> Iterator[Finding]:
    if not _should_run():
        yield STOPPED
    elif settings.CELERY_BROKER_URL == "filesystem://":
        yield warning("Jobs are queued in files.", "Install Redis, and start `up` again.")
    else:
        try:
            with app.connection_for_write() as link:
                link.ensure_connection(max_retries=0)
        except OperationalError as error:
            yield fault(f"Redis does not answer: {error}", "Start it, or correct REDIS_URL.")
        else:
            yield ok("Redis answers.")


def signal_listener() -> Iterator[Finding]:
    port = settings.SIGNAL_PORT
    if not _should_run():
        yield STOPPED
    elif listening.answers("127.0.0.1", port):
        yield ok(f"Port {port} is open for nodes' signals.")
    elif up_is_running():
        yield fault(f"Nothing listens on port {port}.", "Read the output of `up`, and restart it.")
    else:
        mend = "Run `stackyard signals`, unless another machine does."
        yield warning(f"Nothing listens on port {port} of this machine.", mend)


def workers() -> Iterator[Finding]:
    for queue in QUEUES:
        if count := live_workers(queue).count():
            yield ok(f'The queue "{queue}" has {count}.')
        elif _should_run():
            mend = f"Restart `up`, or run `stackyard worker --queue {queue}`."
            yield fault(f'No worker takes the queue "{queue}".', mend)
        else:
            yield STOPPED
            return


def jobs() -> Iterator[Finding]:
    active = Job.objects.active().only("title")
    ahead = active.filter(subject=OuterRef("subject"), holds_subject=True)
    queued = active.filter(status=Status.QUEUED, created_at__lt=from_now(-STUCK_AFTER))
    stuck = (
        queued.filter(holds_subject=True)
        | queued.filter(~Exists(ahead))
        | active.filter(lease__isnull=False, lease_until__lt=from_now(-STUCK_AFTER))
        | active.filter(lease=None, wake_at__lt=from_now(-STUCK_AFTER))
    )
    if oldest := stuck.last():
        words = f'Jobs that nobody takes up: {stuck.count()}, such as "{oldest}".'
        yield fault(words, "Start a worker, or one with more slots, or run `stackyard job resume`.")
    elif oldest := active.filter(created_at__lt=from_now(-LONG_AFTER)).last():
        mend = f"If it should have ended, `stackyard job cancel {oldest.id}`."
        yield warning(f'"{oldest}" has run for more than a day.', mend)
    else:
        yield ok(f"None is stuck. Unfinished: {active.count()}.")


def clock() -> Iterator[Finding]:
    mend = "Set the clocks, and keep them right with NTP."
    theirs = Installation.objects.values_list(Now(), flat=True).get()
    skew = abs(time.time() - theirs.timestamp())
    latest = AuditRecord.objects.first()
    if skew > MOST_SKEW:
        yield fault(f"This machine and the database are {skew:.0f} s apart.", mend)
    elif latest and latest.at > timezone.now() + timedelta(minutes=1):
        yield fault(f"The audit trail ends in the future, at {latest.at:%Y-%m-%d %H:%M} UTC.", mend)
    else:
        agreement = "" if connection.vendor == "sqlite" else ", as the database has it too"
        yield ok(f"It is {timezone.now():%Y-%m-%d %H:%M:%S} UTC{agreement}.")
