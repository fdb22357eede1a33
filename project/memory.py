"""Says when Python's garbage collector runs.

What a job or a request builds stays in use until its end, so a collection before then looks at all
of it and frees nothing. For a large template that was a quarter of the work.
"""

import gc
import threading
from typing import Any

# New objects between two collections. A million take up to about 150 MB.
AT_REST = 25_000  # So few that the next request hardly waits.
USUAL = 100_000
AT_WORK = 1_000_000

_lock = threading.Lock()
_under_way = 0


def work_begins(**_: Any) -> None:
    global _under_way
    with _lock:
        _under_way += 1
        gc.set_threshold(AT_WORK)


def work_ends(**_: Any) -> None:
    """Lower even if other work goes on, or a process that is always busy would hoard garbage."""
    global _under_way
    with _lock:
        _under_way -= 1
        gc.set_threshold(USUAL if _under_way > 0 else AT_REST)
