"""Starting and idling

`up` is timed from its launch until the pages and both workers are ready: once on an empty data
directory, then as the median of 3 later starts. It then serves a page and deploys a small stack, so
that it has loaded what work needs, and is left alone for 30 s. Processor time and memory are those
of all its processes, Redis included. Proportional set size divides a shared page among the
processes that share it. The commands are medians of 5 runs.
"""

import time
from functools import partial

import requests

from tests.benchmarks import shapes, usage, work
from tests.benchmarks.harness import timed

SECONDS = 30


def run(bench):
    bench.limit("First start", timed(lambda: bench.site))
    site = bench.site
    bench.limit("A later start", bench.median(site.start, 3, before=site.stop))
    requests.get(site.url, timeout=60).raise_for_status()
    work.deploy_volumes(bench, shapes.chain(3))
    time.sleep(2)
    before = usage.cpu_seconds(site)
    time.sleep(SECONDS)
    bench.limit("Idle: share of a core", 100 * (usage.cpu_seconds(site) - before) / SECONDS, 2, "%")
    bench.limit("Idle: proportional set size", usage.megabytes(site, "Pss"), 400, "MB")
    bench.limit("Idle: sum of resident sizes", usage.megabytes(site, "VmRSS"), unit="MB")
    for command in ("--help", "stack list"):
        bench.limit(f"`stackyard {command}`", bench.median(partial(site.command, *command.split())))
