"""What the apps' `jobs` modules declare: the kinds of job, and the chores that the sweep does."""

from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from django.utils.module_loading import autodiscover_modules

from project.jobs.loop import Work
from project.jobs.run import Run

Body: TypeAlias = Callable[[Run], Work[None]]
Chore: TypeAlias = Callable[[], None]


class Registry:
    def __init__(self) -> None:
        self.bodies: dict[str, Body] = {}
        self.chores: list[Chore] = []

    def job(self, kind: str) -> Callable[[Body], Body]:
        return lambda body: self.bodies.setdefault(kind, body)

    def chore(self, chore: Chore) -> Chore:
        """Called every few seconds by every worker. It submits a job for anything slow."""
        self.chores.append(chore)
        return chore


register = Registry()


@cache
def registered() -> Registry:
    autodiscover_modules("jobs")
    return register
