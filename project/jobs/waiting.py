"""Waits, from outside, for a job to end."""

import time
from collections.abc import Iterator
from typing import Any

from django.db import connection

from project.jobs.models import Job

MOST_WAIT_SECONDS = 300
"""For one request to the API."""


def while_active(job: Job, most: float = float("inf")) -> Iterator[None]:
    """Yields between looks, which thin out as the job takes longer, or if the caller works in
    between. The job is fresh at the end."""
    began = time.monotonic()
    # Compiled once, since that is nine tenths of the cost of a look.
    query = Job.objects.active().filter(id=job.id).values("status").query.sql_with_params()
    while (waited := time.monotonic() - began) < most and _finds_a_row(*query):
        before = time.thread_time()
        yield
        worked = time.thread_time() - before
        time.sleep(min(max(waited / 200, worked * 10, 0.004), 0.2))
    job.refresh_from_db()


def _finds_a_row(sql: str, parameters: tuple[Any, ...]) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone() is not None
