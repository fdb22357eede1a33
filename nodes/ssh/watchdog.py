"""Alarms that share one thread. A thread for each would cost more than the command it guards."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TICK_SECONDS = 0.1

_alarms: dict[Callable[[], None], float] = {}
_lock = threading.Lock()
_watching = threading.Event()


@contextmanager
def alarm(seconds: float, ring: Callable[[], None]) -> Iterator[None]:
    """`ring` must neither block nor raise."""
    with _lock:
        _alarms[ring] = time.monotonic() + seconds
        if not _watching.is_set():
            threading.Thread(target=_watch, name="ssh-watchdog", daemon=True).start()
            _watching.set()
    try:
        yield
    finally:
        with _lock:
            _alarms.pop(ring, None)


def _watch() -> None:
    """Ends with the last alarm."""
    while True:
        time.sleep(TICK_SECONDS)
        with _lock:
            now = time.monotonic()
            for ring in [ring for ring, due in _alarms.items() if due <= now]:
                del _alarms[ring]
                ring()
            if not _alarms:
                return _watching.clear()
