"""What a benchmark is given: a running `up`, a stopwatch and a table.

A benchmark is a module beside this one with `def run(bench)`, named in `__main__.NAMES`. Its
docstring is a heading, a blank line and its method, and goes into the docs above its table.
`PEERS` lists the programs of `peers.PACKAGES` that it needs installed.
"""

import statistics
import sys
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import requests

from tests.benchmarks import peers
from tests.labs.site import Site

COLUMNS = ("Work", "Stackyard", "Peer", "Ratio", "Target", "Result")


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def figure(value, unit):
    """Three digits, or the whole number."""
    number = f"{value:,.0f}" if value >= 99.95 or isinstance(value, int) else f"{value:#.3g}"
    return f"{number}{'' if unit in ('×', '%', '') else ' '}{unit}"


def duration(seconds):
    return figure(seconds, "s") if seconds >= 1 else figure(seconds * 1000, "ms")


def verdict(met):
    return "met" if met else "**missed**"


class Bench(ExitStack):
    """One for each benchmark. What is given to `enter_context` ends with the benchmark."""

    program = staticmethod(peers.find)

    def __init__(self, folder):
        super().__init__()
        self.folder, self.rows = Path(folder), []

    @cached_property
    def site(self):
        """`up` on a fresh home, with default settings, started when first used."""
        return self.enter_context(Site(self.folder / "site"))

    @cached_property
    def _session(self):
        session = self.enter_context(requests.Session())
        session.headers["Authorization"] = f"Bearer {self.site.token}"
        return session

    def api(self, method, path, body=None):
        """The answer of `/api/v1/PATH`, over a connection that is kept open."""
        url = f"{self.site.url}/api/v1/{path}"
        response = self._session.request(method, url, json=body, timeout=300)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:2000]}"
        return response.json() if response.content else None

    def job(self, method, path, body=None):
        """Starts a job, and waits until it has succeeded."""
        job = self.api(method, path, body)["job"]
        while job.get("status") in (None, "queued", "running"):
            job = self.api("GET", f"jobs/{job['id']}?wait=60")
        assert job["status"] == "succeeded", job
        return job

    @staticmethod
    def median(work, rounds=5, before=lambda: None):
        """The seconds that `work()` takes. `before()` comes ahead of each round, untimed."""
        samples = []
        for _ in range(rounds):
            before()
            samples.append(timed(work))
        return statistics.median(samples)

    def compare(self, work, seconds, peer, theirs, times=None):
        """A row beside a peer, to be beaten `times` over. `theirs` is None if it is missing."""
        target = f"at least {times}×" if times else ""
        if theirs is None:
            self.row(work, duration(seconds), f"{peer}: missing", "", target, "**not measured**")
            return
        ratio = theirs / seconds
        result = verdict(ratio >= times) if times else ""
        beside = f"{peer}: {duration(theirs)}"
        self.row(work, duration(seconds), beside, figure(ratio, "×"), target, result)

    def limit(self, work, value, at_most=None, unit="s"):
        """A row with no peer, and with no target unless `at_most` is given."""
        show = duration if unit == "s" else lambda number: figure(number, unit)
        if at_most is None:
            self.row(work, show(value))
        else:
            self.row(
                work, show(value), "", "", f"at most {show(at_most)}", verdict(value <= at_most)
            )

    def row(self, work, ours, peer="", ratio="", target="", result=""):
        """Any other row, as text."""
        cells = (work, ours, peer, ratio, target, result)
        print("  " + ", ".join(filter(None, cells)), file=sys.stderr, flush=True)
        self.rows.append(cells)

    def table(self):
        """In Markdown, without the columns that no row fills."""
        kept = [n for n in range(len(COLUMNS)) if any(row[n] for row in self.rows)]
        rows = [COLUMNS, ["---"] * len(COLUMNS), *self.rows]
        return "\n".join(f"| {' | '.join(row[n] for n in kept)} |" for row in rows)
