"""Pages of a large site.

One network has 10,000 nodes in 111 nested groups, 1,000 stacks, 5,000 jobs, 50,000 audit records
and a million events. Its largest stack has 500 resources and a job with 1,000 steps and 200,000
events, and one batch has a result for every node. Each page of the route tables, with filters,
searches and last pages, and each `GET` of the API is fetched 20 times over HTTP, after once to warm
up. Those of a stack, job, group or batch show the largest. Downloads are left out, and so is
what this site lacks, such as a translation. Queries are counted at a tenth of that size and at all
of it. The API's three exports are neither pages nor lists, and have no target.
"""

import json
import re
import statistics

import requests

from tests.benchmarks.harness import timed
from tests.labs.site import Site

ROUNDS, SHOWN, TARGET = 20, 5, 0.1
EXPORTS = ("/log", "/inventory", "/definition")


def p95(session, url):
    def fetch():
        assert session.get(url, allow_redirects=False).status_code == 200, url

    fetch()
    return sorted(timed(fetch) for _ in range(ROUNDS))[ROUNDS * 95 // 100 - 1]


def short(path):
    return "`" + re.sub(r"[\da-f-]{36}", "ID", re.sub(r"/(n|networks)/test", "", path)) + "`"


def run(bench):
    site = Site(bench.folder / "site")
    code = "from tests.benchmarks.survey import main; main()"
    found = json.loads(site.command("shell", "-v", "0", "-c", code, timeout=900).stdout)
    with site, requests.Session() as session:
        session.cookies["stackyard_session"] = found["session"]
        session.headers["Authorization"] = f"Bearer {found['token']}"
        exports = [path for path in found["growth"] if path.endswith(EXPORTS)]
        whole = {path: timed(session.get, site.url + path) for path in exports}
        times = {path: p95(session, site.url + path) for path in found["growth"].keys() - exports}
    bench.limit(f"The median of {len(times)} addresses, at p95", statistics.median(times.values()))
    for n, path in enumerate(sorted(times, key=times.get, reverse=True)):
        if n < SHOWN or times[path] > TARGET:
            bench.limit(short(path), times[path], TARGET)
    for path, seconds in whole.items():
        bench.limit(f"{short(path)}, whole and once", seconds)
    bench.limit("Addresses left out", len(found["left_out"]), unit="")
    growing = sum(more > 0 for more in found["growth"].values())
    bench.limit("Addresses whose queries grow", growing, 0, "")
