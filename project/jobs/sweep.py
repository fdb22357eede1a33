"""Rings again for every job that nobody holds, and does the chores."""

import itertools
import logging
import os
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress

from django.db import DatabaseError, connection
from django.db.models.functions import Now

from project.db import DATABASE_AWAY
from project.errors import Conflict
from project.jobs import control
from project.jobs.lease import from_now
from project.jobs.models import Job, Worker
from project.jobs.registry import registered
from project.operating.pruning import prune
from project.site import storage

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
    Job.objects.filter(routine=True, finished_at__lt=from_now(-86400)).only("id").delete()
    for chore in registered().chores:
        with suppress(Conflict):
            chore()
    prune()


def run_forever(stop: threading.Event, queues: Sequence[str]) -> None:
    """Every worker shows that it is alive. Those that take `jobs` sweep too."""
    name = f"{socket.gethostname()}:{os.getpid()}"
    pulses = [Worker(f"{name}:{queue}", queue, seen_at=Now()) for queue in queues]
    complaint = ""
    for second in itertools.count():
        try:
            if second % PULSE_EVERY == 0:
                for pulse in pulses:
                    pulse.save()
                complaint = ""
            if "jobs" in queues:
                ring_for_due_jobs()
            if "jobs" in queues and second % CHORES_EVERY == 0:
                do_chores()
        except DATABASE_AWAY as error:
            if complaint != (complaint := storage.for_operators(error)):
                log.warning(complaint)  # Once, since the log may be on the disk that is full.
            if not storage.is_full(error):  # SQLite would lack the room to open it again.
                connection.close()
        except Exception:
            log.exception("The sweep failed, and will try again.")
            connection.close()
        if stop.wait(1):
            break
    with suppress(DatabaseError):
        for pulse in pulses:
            pulse.delete()
