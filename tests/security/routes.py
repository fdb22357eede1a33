"""A network's pages with their roles, the API's routes, and things for their arguments to name."""

import re
from functools import cache

import pytest
from django.urls import reverse

from project.api.openapi import document
from project.networks.models import Role
from stacks import actions
from tests.fixtures.templates import PUBLIC_KEYS, two_tier, volume
from tests.fixtures.yard import hot
from tests.routes import AREAS

VIEWER, OPERATOR, ADMIN = Role
# By name: the roles that GET and POST need, and what the URL's arguments name.
PAGES = {
    "network": (VIEWER, None, ""),
    "workers": (VIEWER, None, ""),
    "members": (VIEWER, ADMIN, ""),
    "member-remove": (None, ADMIN, "member"),
    "audit": (ADMIN, None, ""),
    "jobs": (VIEWER, None, ""),
    "job": (VIEWER, None, "job"),
    "job-cancel": (None, OPERATOR, "job"),
    "nodes": (VIEWER, None, ""),
    "node": (VIEWER, None, "node"),
    "volumes": (VIEWER, None, ""),
    "addresses": (VIEWER, None, ""),
    "providers": (VIEWER, None, ""),
    "provider-add": (ADMIN, ADMIN, "driver"),
    "provider": (VIEWER, OPERATOR, "provider"),
    "provider-edit": (ADMIN, ADMIN, "provider"),
    "provider-remove": (None, ADMIN, "provider"),
    "provider-refresh": (None, OPERATOR, "provider"),
    "alias-remove": (None, OPERATOR, "provider alias"),
    "retained": (OPERATOR, OPERATOR, "provider asset"),
    "keys": (VIEWER, OPERATOR, ""),
    "key-download": (None, OPERATOR, "pair"),
    "key-remove": (None, OPERATOR, "key"),
    "stacks": (VIEWER, None, ""),
    "stack-new": (OPERATOR, OPERATOR, ""),
    "draft": (OPERATOR, OPERATOR, "bundle"),
    "draft-parameters": (OPERATOR, OPERATOR, "bundle"),
    "plan": (OPERATOR, None, "plan"),
    "plan-translation": (OPERATOR, None, "plan"),
    "plan-again": (None, OPERATOR, "plan"),
    "plan-deploy": (None, OPERATOR, "plan"),
    "stack": (VIEWER, None, "stack"),
    "stack-update": (OPERATOR, OPERATOR, "stack"),
    "stack-return": (None, OPERATOR, "stack number"),
    **{
        f"stack-{name}": (VIEWER, None, "stack")
        for name in ("events", "drift", "template", "translation", "revisions", "diff")
    },
    **{
        f"stack-{name}": (None, OPERATOR, "stack")
        for name in (
            *("reveal", "scale", "retry", "rollback", "delete", "cancel", "protect"),
            *("drift-check", "drift-schedule"),
        )
    },
}
for area in AREAS:
    PAGES |= area.PAGES
# The signal listener's routes, with what each answers to whoever lacks its secret.
LISTENER = {
    **{("PUT", path): 404 for path in ("/signals/*", "/signals", "/scale/*")},
    ("GET", "/parcel/*"): 404,
    ("GET", "/stack"): 401,
    ("PUT", "/stack/*"): 401,
}
BODIES = {
    (method, "/" + re.sub(r"\{\w+:", "{", path)): body
    for area in AREAS
    for (method, path), (body, _) in area.BODIES.items()
} | {
    (method, f"/networks/{{network}}/stacks/{{name}}{end}"): body
    for method, end, body in [
        *(("PUT", "", {"template": hot()}), ("POST", "/plan", {"template": hot()})),
        *(("POST", end, {"resource": "pool"}) for end in ("/scale", "/plan/scale")),
    ]
}


@cache
def operations():
    paths = document()["paths"].items()
    return [(method.upper(), path, each) for path, ways in paths for method, each in ways.items()]


def fields_of(operation):
    """The schemas of what it takes in its query and, named with a leading dot, in its body."""
    found = {each["name"]: each for each in operation["parameters"] if each["in"] == "query"}
    for name in re.findall(r"#/components/schemas/(\w+)", str(operation.get("requestBody"))):
        properties = document()["components"]["schemas"][name]["properties"]
        found |= {f".{key}": schema for key, schema in properties.items()}
    return found


def furnish(yard, viewer):
    yard.provider.name = "rehearsal"
    yard.provider.save()
    yard.deploy(hot({"kept": volume("kept", keys={"deletion_policy": "Retain"})}))
    yard.deploy(two_tier())
    stack, network = yard.stack(), yard.network
    things = {
        "member": network.members.get(user=viewer.user).pk,
        "job": stack.jobs.first().pk,
        "node": stack.nodes.first().pk,
        "driver": "simulator",
        "provider": "rehearsal",
        "alias": yard.provider.aliases.create(what="image", pattern="a", target="b").pk,
        "asset": yard.provider.assets.get(owner="").pk,
        "pair": network.key_pairs.get(name="default").pk,
        "key": network.key_pairs.create(name="mine", public_key=PUBLIC_KEYS[0]).pk,
        "bundle": stack.revision.bundle_id,
        "plan": yard.finish(actions.plan(yard.access, yard.request(two_tier(2)))).pk,
        "stack": "app",
        "number": 1,
    }
    for area in AREAS:
        things |= area.things(yard)

    return things | {"name": "app", "job_id": things["plan"], "thing": things["asset"]}


@pytest.fixture
def url(yard, viewer):
    return addresses(furnish(yard, viewer))


def addresses(things):
    def url(name, network="test"):
        arguments = [things[key] for key in PAGES[name][2].split()]
        return reverse(name, args=[network, *arguments]) + "?old=1&new=2"

    return url
