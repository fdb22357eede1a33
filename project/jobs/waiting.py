"""Waits, from outside, for a job to end."""

import time
from collections.abc import Iterator

from project.jobs.models import Job

MOST_WAIT_SECONDS = 300
"""For one request to the API."""


def while_active(job: Job, most: float = float("inf")) -> Iterator[None]:
    """Yields between looks, which thin out as the job takes longer. The job is fresh at the end."""
    began = time.monotonic()
    active = Job.objects.active().filter(id=job.id)
    while (waited := time.monotonic() - began) < most and active.exists():
        yield
        time.sleep(min(max(waited / 30, 0.004), 0.2))
    job.refresh_from_db()
