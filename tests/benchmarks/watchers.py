"""Two hundred browsers watching jobs.

Four stacks of 150 simulated volumes, each in ten layers with 0.2 to 2 s for a change, are created
at once: first unwatched, and then with 200 clients on their job pages and stack pages. Each client
has a session of its own, as one of 20 viewers, operators and admins, and polls as its page's `hx-`
attributes say. An event's delay runs from its recorded time until a client has a page that is as
new as the event. Beside those jobs, a stack of 1,000 values, which never waits, is created five
times, and the median counts. The clients run on the same cores as Stackyard. Only updates are
measured, so the clients of a page share its first load.
"""

import asyncio
import bisect
import html
import json
import re
import statistics
import threading
import time
from contextlib import contextmanager
from datetime import datetime

from tests.benchmarks.harness import timed

CLIENTS, USERS, JOBS, LAYERS, WIDTH = 200, 20, 4, 10, 15
NETWORK = "networks/default"
LIVE = re.compile(rb'hx-get="(.*?)" hx-trigger="every (\d+)(m?s)".*?hx-headers=\'(.*?)\'')
SESSIONS = f"""
from django.contrib.auth.models import User
from django.test import Client
from project.networks.models import Network

network = Network.objects.get(name="default")
network.providers.create(
    name="slow", driver="simulator", settings=dict(least_delay=0.2, most_delay=2)
)
users = [User.objects.create(username=f"watcher{{n}}") for n in range({USERS})]
for n, user in enumerate(users):
    network.members.create(user=user, role=n % 3 + 1)
for n in range({CLIENTS}):
    (client := Client()).force_login(users[n * {USERS} // {CLIENTS}])
    print(client.session.session_key)
"""


class Browser:
    """One tab on one connection. `seen` has the time and the newest event of each page it got."""

    def __init__(self, port, session, job, path):
        self.port, self.job, self.path, self.seen = port, job, path, []
        self.cookie = f"stackyard_session={session}; stackyard_csrf={session}"

    async def watch(self, loads):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        try:
            if self.path not in loads:
                loads[self.path] = asyncio.create_task(self._get(self.path, {}))
            page = await loads[self.path]
            while live := LIVE.search(page):
                path, every, unit, headers = (html.unescape(g.decode()) for g in live.groups())
                period = int(every) / (1000 if unit == "ms" else 1)
                page, began = b"", time.monotonic()
                while not page:  # htmx drops the ticks that come while a request is open.
                    await asyncio.sleep(period - (time.monotonic() - began) % period)
                    page = await self._get(path, {"HX-Request": "true"} | json.loads(headers))
        finally:
            self.writer.close()

    async def _get(self, path, headers):
        headers = {"Host": f"127.0.0.1:{self.port}", "Cookie": self.cookie} | headers
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.writer.write(f"GET {path} HTTP/1.1\r\n{lines}\r\n".encode())
        head = await self.reader.readuntil(b"\r\n\r\n")
        if head.startswith(b"HTTP/1.1 204"):
            return b""
        assert head.startswith(b"HTTP/1.1 200"), head
        page = await self.reader.readexactly(int(re.search(rb"(?i)length: (\d+)", head)[1]))
        ends = (find(b'id="event-') for find in (page.find, page.rfind))
        ids = [int(page[at:].split(b'"', 2)[1][6:]) for at in ends if at >= 0]
        self.seen.append((time.time(), max(ids, default=0)))
        return page

    def delays(self, events):
        """For the events after its page had loaded."""
        times, newest = zip(*self.seen, strict=True)
        for number, at in events:
            if at > times[0]:
                yield times[bisect.bisect_left(newest, number)] - at


@contextmanager
def watching(browsers):
    """The block starts when each has had an update."""
    opened, leave, failures = threading.Event(), threading.Event(), []

    async def watch():
        loads = {}
        tabs = [asyncio.create_task(each.watch(loads)) for each in browsers]
        while not leave.is_set():
            await asyncio.sleep(0.1)
            failures[:] = [tab.exception() for tab in tabs if tab.done() and tab.exception()]
            if all(each.seen or tab.done() for each, tab in zip(browsers, tabs, strict=True)):
                opened.set()

    (thread := threading.Thread(target=asyncio.run, args=[watch()])).start()
    try:
        opened.wait()
        yield
        time.sleep(2)  # For the last events to arrive.
    finally:
        leave.set()
        thread.join()
    assert not failures, failures


def deploy(provider, resources):
    template = {"heat_template_version": "2021-04-16", "resources": resources}
    return {"provider": provider, "template": json.dumps(template)}


def volumes():
    return {
        f"v{layer}_{n}": {
            "type": "OS::Cinder::Volume",
            "properties": {"size": 1, "name": f"v{layer}_{n}"},
            "depends_on": [f"v{layer - 1}_{(n + k) % WIDTH}" for k in (0, 1) if layer],
        }
        for layer in range(LAYERS)
        for n in range(WIDTH)
    }


def trial(bench, name, sessions):
    """The seconds of the slow jobs and of a quick one, and the browsers that watched."""
    stacks = [f"{name}{n}" for n in range(JOBS)]
    began, slow = time.perf_counter(), deploy("slow", volumes())
    jobs = [bench.api("PUT", f"{NETWORK}/stacks/{each}", slow)["job"]["id"] for each in stacks]
    pages = [
        (job, f"/n/default/{path}/")
        for job, stack in zip(jobs, stacks, strict=True)
        for path in (f"jobs/{job}", f"stacks/{stack}")
    ]
    browsers = [
        Browser(bench.site.port, session, *pages[n % len(pages)])
        for n, session in enumerate(sessions)
    ]
    value = {"type": "OS::Heat::Value", "properties": {"value": "a"}}
    values = deploy("simulator", {f"r{n}": value for n in range(1000)})
    with watching(browsers):
        quick = [timed(bench.job, "PUT", f"{NETWORK}/stacks/{name}-{n}", values) for n in range(5)]
        for job in jobs:
            assert bench.api("GET", f"jobs/{job}?wait=60")["status"] == "succeeded"
        seconds = time.perf_counter() - began
    return seconds, statistics.median(quick), browsers


def events_of(site, jobs):
    code = f"""
import json
from project.jobs.models import Event
events = Event.objects.filter(job__in={jobs}).values_list("job", "id", "at")
print(json.dumps(list(events), default=str))
"""
    found = {job: [] for job in jobs}
    for job, number, at in json.loads(site.python(code)):
        found[job].append((number, datetime.fromisoformat(at).timestamp()))
    return found


def run(bench):
    sessions = bench.site.python(SESSIONS).split()
    *alone, _ = trial(bench, "alone", [])
    *watched, browsers = trial(bench, "watched", sessions)
    events = events_of(bench.site, sorted({each.job for each in browsers}))
    delays = sorted(delay for each in browsers for delay in each.delays(events[each.job]))
    bench.limit("An event's delay: median", statistics.median(delays))
    bench.limit("An event's delay: p95", delays[len(delays) * 95 // 100], 1)
    bench.limit("An event's delay: longest", delays[-1])
    for work, before, after in zip(("the four jobs", "1,000 values"), alone, watched, strict=True):
        bench.limit(f"Unwatched: {work}", before)
        bench.limit(f"Slower when watched: {work}", (after / before - 1) * 100, 20, "%")
