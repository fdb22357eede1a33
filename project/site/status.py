"""What `up` could not do, kept where the dashboard can read it."""

import threading
from contextlib import suppress

from django.conf import settings

_current: dict[str, list[str]] = {}
_lock = threading.Lock()


def problems() -> list[str]:
    return list(settings.DATA.state().get("problems", []))


def left_out() -> list[str]:
    """The parts that `up` was told to do without."""
    return list(settings.DATA.state().get("without", []))


def report(subject: str, sentences: list[str]) -> None:
    """Replace what is wrong with one subject. Only `up` calls this."""
    with _lock:
        if _current.get(subject, []) != sentences:
            _current[subject] = sentences
            note(problems=[line for lines in _current.values() for line in lines])


def note(**values: object) -> None:
    """Records them if it can. A full disk must not keep `up` from minding its processes."""
    with suppress(OSError):
        settings.DATA.record(**values)
