"""Rings again for every job that nobody holds, and does the chores."""

import itertools
import logging
import os
import socket
import threading
from contextlib import suppress

from django.db import DatabaseError, connection
from django.db.models.functions import Now

from project.errors import Conflict
from project.jobs import control
from project.jobs.lease import from_now
from project.jobs.models import Job, Worker
from project.jobs.registry import registered

log = logging.getLogger(__name__)

PULSE_EVERY = 3
CHORES_EVERY = 6


def ring_for_due_jobs() -> None:
    for job_id, queue in Job.objects.due().values_list("id", "queue"):
        # Several workers sweep; the one whose update lands is the one that rings.
        if Job.objects.due().filter(id=job_id).update(wake_at=from_now(control.RING_AGAIN_AFTER)):
            control.ring(job_id, queue)


def do_chores() -> None:
    Worker.objects.filter(seen_at__lt=from_now(-3600)).delete()
    Job.objects.filter(routine=True, finished_at__lt=from_now(-86400)).delete()
    for chore in registered().chores:
        with suppress(Conflict):
            chore()


def run_forever(stop: threading.Event) -> None:
    pulse = Worker(f"{socket.gethostname()}:{os.getpid()}")
    for second in itertools.count():
        try:
            if second % PULSE_EVERY == 0:
                pulse.seen_at = Now()
                pulse.save()
            ring_for_due_jobs()
            if second % CHORES_EVERY == 0:
                do_chores()
        except Exception:
            log.exception("The sweep failed, and will try again.")
            connection.close()
        if stop.wait(1):
            break
    with suppress(DatabaseError):
        pulse.delete()
