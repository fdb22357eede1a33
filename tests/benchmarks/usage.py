"""What a running `up` and all that it started take of the machine, as Linux tells it."""

import os
import re
import subprocess
from pathlib import Path


def _family(pid):
    listed = subprocess.run(["ps", "-o", "pid=", "--ppid", str(pid)], capture_output=True)
    yield Path(f"/proc/{pid}")
    for child in listed.stdout.split():
        yield from _family(int(child))


def megabytes(site, field):
    """The sum of a field: `Pss`, `VmRSS`, or `VmHWM`, which is each process's peak."""
    file = "smaps_rollup" if field == "Pss" else "status"
    text = "".join((each / file).read_text() for each in _family(site.up.pid))
    return sum(map(int, re.findall(rf"^{field}:\s+(\d+) kB", text, re.MULTILINE))) * 1024 / 10**6


def cpu_seconds(site):
    """So far, with that of children that have ended."""
    rows = ((each / "stat").read_text().rpartition(")")[2] for each in _family(site.up.pid))
    ticks = sum(int(count) for row in rows for count in row.split()[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")
