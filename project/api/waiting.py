"""`?wait=SECONDS`, with which a route answers as soon as a job ends."""

from typing import Annotated

from pydantic import Field

from project.jobs.models import Job
from project.jobs.waiting import MOST_WAIT_SECONDS, while_active

_WORDS = f"Seconds to wait for the job to end. More than {MOST_WAIT_SECONDS} counts as that."
Wait = Annotated[float, Field(ge=0, allow_inf_nan=False, description=_WORDS)]


def awaited(job: Job, seconds: float) -> Job:
    for _ in while_active(job, min(seconds, MOST_WAIT_SECONDS)):
        pass
    return job
