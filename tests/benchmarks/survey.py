"""Every address that `pages` asks for, and its queries at a tenth of the size and at all of it."""

import json
from collections import defaultdict

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from project.jobs.models import Job
from project.networks import tokens
from stacks import actions
from tests.benchmarks import crowd
from tests.fixtures.yard import Yard
from tests.pages.visitor import Visitor
from tests.security.routes import PAGES, VIEWER, furnish, operations

# By a page's name, what is asked of it besides the plain page. Page 9999 is the last one.
QUERIES = {
    "nodes": [
        "page=9999",
        "q=db",
        "group=front&status=running&q=app&page=50",
        "stack=large",
        "status=unreachable",
    ],
    "job": ["q=package-77", "q=nowhere", "before=100000"],
    "search": ["q=app", "q=nowhere"],
    "matches": ["nodes=front"],
    "audit": ["page=9999", "actor=user7", "text=nowhere"],
    "stack-diff": ["old=1&new=2"],
    **{
        name: ["page=9999"]
        for name in ("stacks", "stack", "stack-events", "jobs", "volumes", "addresses", "group")
    },
}
ACCOUNT = ["/", "/account/tokens/", "/admin/"]


def _things(yard):
    """Those of the route tables, and large ones where size matters."""
    things = furnish(yard, Visitor(yard, "viewer", VIEWER))
    plan = yard.finish(actions.plan(yard.access, yard.request(crowd.large(), name="planned")))
    crowd.deploy(yard)
    stack = yard.network.stacks.get(name="large")
    return things | {
        "network": yard.network.name,
        "plan": plan.pk,
        "bundle": stack.revision.bundle_id,
        "node": stack.nodes.first().pk,
        "number": 2,
        **dict.fromkeys(("stack", "name"), stack.name),
        **dict.fromkeys(("job", "job_id"), stack.jobs.first().pk),
    }


def _pages(things):
    for name, (role, _, arguments) in PAGES.items():
        if role:
            path = reverse(name, args=[things[key] for key in ("network", *arguments.split())])
            yield from (path, *(f"{path}?{query}" for query in QUERIES.get(name, ())))


def _routes(things):
    for method, path, _ in operations():
        if method == "GET":
            yield "/api/v1" + path.format_map(defaultdict(str, things))


def _queries(client, url):
    """None for what is not there, such as the translation of a template that needs none."""
    with CaptureQueriesContext(connection) as queries:
        response = client.get(url)
    is_download = "Content-Disposition" in response
    return len(queries) if response.status_code == 200 and not is_download else None


def main():
    things, admin = _things(yard := Yard()), User.objects.get(username="admin")
    Job.objects.active().update(status="succeeded")  # Or `up` would run the tables' samples.
    token = tokens.create(admin)
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"})
    client.force_login(admin)
    urls = [*_pages(things), *ACCOUNT, *_routes(things)]
    crowd.nest_groups(yard.network)
    crowd.grow(yard, things["batch"], crowd.STACKS // 10)
    before = {url: count for url in urls if (count := _queries(client, url))}
    crowd.grow(yard, things["batch"], crowd.STACKS)
    growth = {url: _queries(client, url) - count for url, count in before.items()}
    found = {"growth": growth, "left_out": [url for url in urls if url not in growth]}
    print(json.dumps(found | {"session": client.session.session_key, "token": token}))
