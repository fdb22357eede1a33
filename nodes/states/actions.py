"""Runs states, and tells what came of them. Pages, the API and commands all call these."""

from collections.abc import Iterable

from django.db import transaction

from nodes.states.models import STATES
from nodes.states.state import Outcome, State
from project.jobs import control
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role


def submit(
    access: Access, states: list[State], *, test: bool, title: str, secrets: Iterable[str] = ()
) -> Job:
    """A test takes an operator too, as its guards run commands. The job fails if a state does."""
    access.require(Role.OPERATOR)
    payload = {
        "states": [each.model_dump(mode="json") for each in states],
        "test": test,
        # Any of them may be asked whether it has a name.
        "providers": [str(each) for each in access.network.providers.values_list("id", flat=True)],
        "secrets": list(secrets),
        "role": access.role,
        "is_site_admin": access.is_site_admin,
    }
    with transaction.atomic():
        job = control.submit(access.network, STATES, title[:300], payload, actor=access.actor)
        access.audit("states.test" if test else "states.apply", title[:200], f"Job {job.id}")
    return job


def is_test(job: Job) -> bool:
    return bool(job.payload["test"])


def access_of(job: Job) -> Access:
    """That of whoever submitted it."""
    return Access(job.network, Role(job.payload["role"]), job.actor, job.payload["is_site_admin"])


def secrets_of(job: Job) -> list[str]:
    return list(job.payload["secrets"])


def states_of(job: Job) -> list[State]:
    return [State.model_validate(each) for each in job.payload["states"]]


def outcomes(job: Job) -> dict[str, Outcome]:
    """Of the states that have ended, by their keys, in the order of the file."""
    rows = job.states.order_by("position").values_list("position", "outcome")
    return {job.payload["states"][at]["key"]: outcome for at, outcome in rows if outcome}
