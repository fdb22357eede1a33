"""Runs services as child processes, starts again what dies, and leaves none behind."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Self, cast

from project.site import status
from project.site.services import Service

SETTLED_AFTER = 5.0
SHORTEST_PAUSE, LONGEST_PAUSE = 0.2, 10.0
GRACE = 3.0  # Jobs survive a kill, so a busy worker is not waited for.

# Each service has a process group, in which a shell reads a pipe from the supervisor. A line asks
# the group to stop. The pipe's end, which comes however the supervisor dies, kills it. That also
# works for a service that runs as root, which an ordinary user could not signal.
TETHER = """
exec 3<&0 </dev/null
(trap '' TERM; while read -r _ <&3; do kill -s TERM 0; done; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-
"""


class Child:
    """One run of a service."""

    def __init__(self, service: Service, say: Callable[[str], None]) -> None:
        self.last_words = ""
        self.process = subprocess.Popen(
            [*service.as_root, "/bin/sh", "-c", TETHER, service.name, *service.command],
            env=service.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            process_group=0,  # Not a new session, in which sudo would forget the password.
        )
        self._tether = cast(IO[str], self.process.stdin)
        self._relay = threading.Thread(target=self._listen, args=(service, say), daemon=True)
        self._relay.start()

    def _listen(self, service: Service, say: Callable[[str], None]) -> None:
        with cast(IO[str], self.process.stdout) as output:
            for line in filter(str.strip, output):
                self.last_words = line.strip()
                if not service.quiet:
                    say(f"{service.name:>7} | {line.rstrip()}")

    def lasts(self, seconds: float | None) -> bool:
        try:
            self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            return True
        return False

    def ask_to_stop(self) -> None:
        with suppress(BrokenPipeError, ValueError):  # It has stopped already.
            os.write(self._tether.fileno(), b"\n")

    def kill(self) -> None:
        self._tether.close()
        with suppress(PermissionError):
            self.process.kill()
        self.process.wait()
        self._relay.join(1)

    def fate(self) -> str:
        code = self.process.returncode
        if code < 0:
            return f"killed by signal {-code}"
        return f"exit status {code}: {self.last_words}"


class Supervisor:
    def __init__(self, services: Sequence[Service], say: Callable[[str], None]) -> None:
        self._say = say
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._children: dict[str, Child] = {}
        self._keepers = [threading.Thread(target=self._keep, args=(each,)) for each in services]

    def __enter__(self) -> Self:
        for keeper in self._keepers:
            keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stopping.set()
        deadline = time.monotonic() + GRACE
        for child in self._children.values():
            child.ask_to_stop()
        for child in self._children.values():
            child.lasts(max(0, deadline - time.monotonic()))
            child.kill()
        for keeper in self._keepers:
            keeper.join()

    def _start(self, service: Service) -> Child | None:
        with self._lock:
            if self._stopping.is_set():
                return None
            child = self._children[service.name] = Child(service, self._say)
        self._record_pids()
        return child

    def _record_pids(self) -> None:
        with self._lock:
            processes = {name: child.process for name, child in self._children.items()}
            pids = {name: each.pid for name, each in processes.items() if each.returncode is None}
            status.note(pids={"up": os.getpid(), **pids})

    def _keep(self, service: Service) -> None:
        pause = SHORTEST_PAUSE
        while child := self._start(service):
            if child.lasts(SETTLED_AFTER):
                pause = SHORTEST_PAUSE
                status.report(service.name, [])
                child.lasts(None)
            child.kill()  # Whatever it left running.
            if self._stopping.is_set():
                return
            if not (service.once and child.process.returncode == 0):
                problem = f'The process "{service.name}" has stopped ({child.fate()}).'
                self._say(problem if service.once else f"{problem} Starting it again.")
                if service.once or pause > SHORTEST_PAUSE:  # One death is mended by the restart.
                    status.report(service.name, [problem])
            self._record_pids()
            if service.once:
                return
            self._stopping.wait(pause)
            pause = min(2 * pause, LONGEST_PAUSE)
