"""Removes old history, a little at a time, so that no other writer waits for long."""

import time
from collections.abc import Iterator
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import Exists, Model, OuterRef, Q
from django.utils import timezone

from project.db import writing
from project.jobs.models import Event, Job, JobQuerySet, Payload, Status, Step
from project.jobs.registry import registered

ROWS, JOBS = 1000, 100
MOST_SECONDS = 0.5  # The sweep has jobs to ring for. What is left waits for its next round.
PAUSE = 0.01  # SQLite's other writers do not queue: they get in only if they try during a gap.


def prune() -> None:
    deadline = time.monotonic() + MOST_SECONDS
    for _ in _transactions():
        if time.monotonic() > deadline:
            return
        time.sleep(PAUSE)


def _transactions() -> Iterator[None]:
    expired = Session.objects.filter(expire_date__lt=timezone.now()).values("pk")[:ROWS]
    Session.objects.filter(pk__in=expired).delete()
    _drop_expired_cache_entries()
    history: dict[type[Model], int] = {Event: ROWS, Step: ROWS}
    while settings.KEEP_DAYS and (ids := list(_old_jobs().values_list("id", flat=True)[:JOBS])):
        for model, rows in (history | registered().history).items():
            table = model._default_manager
            some = table.filter(job__in=ids).order_by().values("pk")[:rows]
            while table.filter(pk__in=some).delete()[0]:
                yield
        yield from _trim_payloads(ids)
        Job.objects.filter(id__in=ids).update(pruned=True)
        yield


def _trim_payloads(ids: list[UUID]) -> Iterator[None]:
    """One at a time, as each may hold a file. Its job is marked with it, so none is cut twice."""
    remains = registered().remains
    waiting = Job.objects.filter(pruned=False, kind__in=remains, stored_payload__isnull=False)
    while job := waiting.filter(id__in=ids).select_related("stored_payload").first():
        kept = remains[job.kind](job)
        with writing():
            if Job.objects.filter(id=job.id, pruned=False).update(pruned=True):
                Payload.objects.filter(job=job).update(value=kept)
        yield


def _old_jobs() -> JobQuerySet:
    """The last job that acted on a subject, such as a stack, tells why it is as it is."""
    acted = Job.objects.filter(Q(status=Status.SUCCEEDED) | Q(steps_total__gt=0))
    later = acted.filter(subject=OuterRef("subject"), created_at__gt=OuterRef("created_at"))
    before = timezone.now() - timedelta(days=settings.KEEP_DAYS)
    old = Job.objects.filter(pruned=False, finished_at__lt=before).order_by("finished_at")
    return old.filter(Q(subject="") | Exists(later))


def _drop_expired_cache_entries() -> None:
    """Django drops them only once the table is at its limit."""
    table = connection.ops.quote_name(str(settings.CACHES["default"]["LOCATION"]))
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    some = f"SELECT cache_key FROM {table} WHERE expires < %s LIMIT {ROWS}"
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE cache_key IN ({some})", [now])
