"""The right to run a job, for a while, by the database's clock."""

import time
import uuid
from datetime import timedelta
from typing import Any, Self

from django.conf import settings
from django.db import IntegrityError
from django.db.models import ExpressionWrapper, Q
from django.db.models.expressions import Combinable
from django.db.models.fields import BooleanField
from django.db.models.functions import Coalesce, Now

from project.db import writing
from project.jobs.models import Job, JobQuerySet, Status


class LeaseLost(BaseException):
    """Another worker may have the job now. Not an `Exception`, so that no step can catch it."""


def from_now(seconds: float) -> Combinable:
    return Now() + timedelta(seconds=seconds)


class Lease:
    def __init__(self, job_id: uuid.UUID | str) -> None:
        self._job_id = job_id
        self._token = uuid.uuid4()
        self._seconds: float = settings.JOB_LEASE_SECONDS
        self._renewed = time.monotonic()

    @classmethod
    def take(cls, job_id: uuid.UUID | str) -> Self | None:
        """None when the job has ended, is held, or must wait for another on its subject."""
        lease = cls(job_id)
        try:
            with writing():
                taken = (
                    Job.objects.unheld()
                    .filter(id=job_id)
                    .update(
                        status=Status.RUNNING,
                        lease=lease._token,
                        lease_until=from_now(lease._seconds),
                        wake_at=Now(),
                        started_at=Coalesce("started_at", Now()),
                        holds_subject=ExpressionWrapper(~Q(subject=""), BooleanField()),
                    )
                )
        except IntegrityError:
            return None
        return lease if taken else None

    @property
    def job(self) -> JobQuerySet:
        """The job's row, for as long as this lease is on it."""
        return Job.objects.filter(id=self._job_id, lease=self._token)

    @property
    def wants_renewal(self) -> bool:
        return time.monotonic() - self._renewed > self._seconds / 4

    def renew(self, **changes: Any) -> None:
        """The fence: a transaction that starts with this writes nothing once the lease is lost."""
        asked = time.monotonic()
        if not self.job.update(lease_until=from_now(self._seconds), **changes):
            raise LeaseLost
        self._renewed = asked

    def check(self) -> None:
        """Catches a process that was paused between its commit and its call. Needs no database."""
        if time.monotonic() - self._renewed > self._seconds:
            raise LeaseLost
