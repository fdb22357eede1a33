"""Hands a job to a worker and follows it. With no worker alive, runs it here with the same code."""

import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

from nodes.cli.progress import progress
from nodes.models import Provider
from project.errors import Refused
from project.jobs import control
from project.jobs.models import Job, Status
from project.jobs.reports import event_report
from project.jobs.turn import take_turn
from project.jobs.waiting import while_active
from project.shell.lines import event
from project.shell.verbs import Shell
from project.site import storage


class StandIn:
    """Takes turns at jobs in threads, with the services that `up` would have had running."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._started: set[uuid.UUID] = set()
        self._listening = False
        self._turns: dict[object, Future[None]] = {}
        self._threads = ThreadPoolExecutor(16, "job")

    def offer(self, job: Job) -> None:
        turn = self._turns.get(job.id)
        if turn is None or turn.done():
            self._start_services(job)
            self._turns[job.id] = self._threads.submit(_turn, job)

    def close(self) -> None:
        self._threads.shutdown()

    def _start_services(self, job: Job) -> None:
        payload = job.payload
        ids = payload.get("providers") or [payload.get("provider_id") or payload.get("provider")]
        for provider in Provider.objects.filter(id__in=ids):
            driver = provider.connect()
            if provider.id not in self._started:
                self._stack.enter_context(driver.standing_in())
            if job.kind == "deploy" and not driver.answers_signals and not self._listening:
                self._stack.enter_context(_listening_for_signals())
                self._listening = True
            self._started.add(provider.id)


def _turn(job: Job) -> None:
    try:
        take_turn(job.id)
        if storage.free_bytes() < storage.NEARLY_NOTHING:
            time.sleep(control.RING_AGAIN_AFTER)  # Or its complaints would flood the terminal.
    finally:
        connection.close()


@contextmanager
def _listening_for_signals() -> Iterator[None]:
    serve = import_string(settings.SIGNAL_LISTENER)
    listener = threading.Thread(target=serve, args=[stop := threading.Event()])
    listener.start()
    try:
        yield
    finally:
        stop.set()
        listener.join()


@contextmanager
def _interrupt_cancels(interrupted: threading.Event) -> Iterator[None]:
    """The first Ctrl-C cancels the job. A second ends the command, and the job can be resumed."""

    def interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def follow(
    shell: Shell, *jobs: Job, quietly: bool = False, look: Callable[[], None] | None = None
) -> None:
    """Returns when the jobs have ended. `look` is called all along, and after each."""
    interrupted = threading.Event()
    with ExitStack() as services, _interrupt_cancels(interrupted):
        stand_in = StandIn(services)
        # A delete may be waiting behind a job that nobody is running either.
        subjects = [job.subject for job in jobs if job.subject]
        ours = Job.objects.filter(id__in=[job.id for job in jobs]) | Job.objects.filter(
            subject__in=subjects
        )
        untaken = ours.unheld()
        for job in jobs:
            seen = 0
            with progress(job, shell.stream) as tick:
                for _ in while_active(job):
                    if interrupted.is_set():
                        interrupted.clear()
                        _cancel(shell, job)
                    if (waiting := list(untaken.all())) and not control.worker_alive():
                        for each in waiting:
                            stand_in.offer(each)
                        untaken = ours.due()
                    seen = seen if quietly else _tell(shell, job, seen)
                    if look:
                        look()
                    tick()
            if not quietly:
                _tell(shell, job, seen)
            if look:
                look()
        stand_in.close()


def finish(shell: Shell, job: Job) -> Job:
    """For a job whose events are of no interest. Raises Refused unless it succeeds."""
    follow(shell, job, quietly=True)
    if job.status != Status.SUCCEEDED:
        raise Refused(job.error or "Cancelled.")
    return job


def _cancel(shell: Shell, job: Job) -> None:
    shell.say("Cancelling. Ctrl-C again leaves the job to `stackyard job resume`.")
    with suppress(Refused):
        control.cancel(shell.access, job)


def _tell(shell: Shell, job: Job, seen: int) -> int:
    events = list(job.events.filter(id__gt=seen))
    if events:
        shell.say(*(event(event_report(each)) for each in events))
    return events[-1].id if events else seen
