"""Servers as child processes of a test."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(0.05)
    return value


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def send(pid, number):
    with suppress(ProcessLookupError):
        os.kill(pid, number)


class Process:
    """A server that is ready once its output holds every one of the phrases in `ready`."""

    def __init__(self, command, log, ready, *, stop_signal=signal.SIGTERM, **options):
        self.command, self.log, self.ready = [str(word) for word in command], Path(log), ready
        self._stop_signal, self._options = stop_signal, options
        self._popen, self._offset = None, 0

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def pid(self):
        return self._popen.pid

    @property
    def output(self):
        """What it has written since its last start."""
        return self.log.read_bytes()[self._offset :].decode(errors="replace")

    def launch(self):
        with self.log.open("ab") as log:
            self._offset = log.tell()
            self._popen = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._options
            )

    def wait_for(self, *phrases, seconds=90):
        def said():
            assert self._popen.poll() is None, f"{self.command} has ended."
            return all(phrase in self.output for phrase in phrases)

        try:
            wait_until(said, phrases, seconds)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.output}") from None

    def start(self):
        self.launch()
        self.wait_for(*self.ready)

    def stop(self, number=None):
        """Returns its exit status."""
        if self._popen is None:
            return None
        self._popen.send_signal(number or self._stop_signal)
        self._popen.send_signal(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(10)
        self._popen.kill()
        return self._popen.wait()

    def restart(self):
        self.stop()
        self.start()
