"""Says when Python's garbage collector runs.

What a job or a request builds stays in use until its end, so a collection before then looks at all
of it and frees nothing. For a large template that was a quarter of the work.
"""

import gc
from typing import Any

# New objects between two collections. A million take up to about 150 MB.
AT_REST = 25_000  # So few that the next request hardly waits.
IN_A_COMMAND = 100_000
AT_WORK = 1_000_000


def work_begins(**_: Any) -> None:
    gc.set_threshold(AT_WORK)


def work_ends(**_: Any) -> None:
    """Even if other work goes on, or a process that is always busy would hoard its garbage."""
    gc.set_threshold(AT_REST)
