import gc
import os
import socket
import sys
import threading
import warnings
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.core.management.base import BaseCommand
from django.db import connection

SLOTS = {"jobs": 32, "plans": 8}
GRACE = 20  # Seconds. Under the 30 after which the units, like most supervisors, kill a process.


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=SLOTS, help="take from this queue alone")
        parser.add_argument("--slots", type=count, metavar="N", help="jobs to run at once")

    def handle(self, *_: str, queue: str | None, slots: int | None, **options: Any) -> None:
        # Slow to import.
        from celery import exceptions, signals

        from project.celery import app
        from project.jobs import sweep
        from project.jobs.registry import registered

        queues = [queue] if queue else list(SLOTS)
        stop = threading.Event()
        sweeper = threading.Thread(target=sweep.run_forever, args=(stop, queues), daemon=True)

        def begin(**_: Any) -> None:
            for name in registered().slow_modules if "jobs" in queues else ():
                import_module(name)
            sweeper.start()
            gc.freeze()
            self.stdout.write(f"Ready for {' and '.join(queues)}.")

        signals.worker_ready.connect(begin)
        signals.worker_shutting_down.connect(_leave_in_time)
        signals.setup_logging.connect(_keep_django_logging)
        # Its warning about root is for pickled messages, which this app does not accept.
        warnings.filterwarnings("ignore", category=exceptions.SecurityWarning)
        connection.close()
        worker = app.Worker(
            hostname=f"{os.getpid()}@{socket.gethostname()}",
            queues=queues,
            pool_cls="threads",
            concurrency=slots or sum(SLOTS[name] for name in queues),
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        stop.set()
        if sweeper.is_alive():
            sweeper.join()
        sys.exit(worker.exitcode)


def _leave_in_time(**_: Any) -> None:
    """Celery waits for every job, however long that takes. A job survives its worker."""

    def leave() -> None:
        print("Its unfinished jobs are left to the next worker.", flush=True)
        os._exit(0)

    timer = threading.Timer(GRACE, leave)
    timer.daemon = True
    timer.start()


def _keep_django_logging(**_: Any) -> None:
    """Celery replaces the logging setup unless this signal has a receiver."""
