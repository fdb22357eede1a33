"""`?wait=SECONDS`, with which a route answers as soon as a job ends."""

import threading
from typing import Annotated

from django.db import connection
from pydantic import Field

from project.jobs.models import Job
from project.jobs.waiting import MOST_WAIT_SECONDS, while_active
from project.views.handler import unwanted

MOST_PROMPT = 16
"""Further waits look less often and hold no connection in between, since a server has few."""
SLOW_SECONDS = 1
_prompt = threading.BoundedSemaphore(MOST_PROMPT)

_WORDS = f"Seconds to wait for the job to end. More than {MOST_WAIT_SECONDS} counts as that."
Wait = Annotated[float, Field(ge=0, allow_inf_nan=False, description=_WORDS)]


def awaited(job: Job, seconds: float) -> Job:
    """For a route that only reads, since the wait also ends if its client goes away."""
    given_up, is_prompt = unwanted.get(threading.Event()), _prompt.acquire(blocking=False)
    try:
        for _ in while_active(job, min(seconds, MOST_WAIT_SECONDS)):
            if not is_prompt:
                connection.close()
            if given_up.wait(0 if is_prompt else SLOW_SECONDS):
                break
    finally:
        if is_prompt:
            _prompt.release()
    return job
