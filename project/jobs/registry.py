"""What the apps' `jobs` modules declare: the kinds of job, and the chores that the sweep does."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from django.db.models import Model
from django.utils.module_loading import autodiscover_modules

from project.jobs import control
from project.jobs.loop import Work
from project.jobs.models import Job
from project.jobs.run import Run

Body: TypeAlias = Callable[[Run], Work[None]]
Chore: TypeAlias = Callable[[], None]
Restorer: TypeAlias = Callable[[], str | None]


class Registry:
    def __init__(self) -> None:
        self.bodies: dict[str, Body] = {}
        self.chores: list[Chore] = []
        self.slow_modules: list[str] = []
        """A command imports these when it needs them, and a worker before its first job."""
        self.restorers: list[Restorer] = [control.end_interrupted]
        self.history: dict[type[Model], int] = {}
        """Tables whose rows are pruned with their `job`'s events, and how many at a time."""
        self.remains: dict[str, Callable[[Job], dict[str, Any]]] = {}
        """By kind, what is kept of a pruned job's payload. Other kinds keep all of it."""

    def job(self, kind: str) -> Callable[[Body], Body]:
        return lambda body: self.bodies.setdefault(kind, body)

    def chore(self, chore: Chore) -> Chore:
        """Called every few seconds by every worker. It submits a job for anything slow."""
        self.chores.append(chore)
        return chore

    def after_restore(self, restorer: Restorer) -> Restorer:
        """Called before anything runs on a restored database. It may return a note to print."""
        self.restorers.append(restorer)
        return restorer


register = Registry()


@cache
def registered() -> Registry:
    autodiscover_modules("jobs")
    return register
