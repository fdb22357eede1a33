"""Every way in, tried as a stranger, as a member of another network, and in each role.

An API route needs the role of the pages that it stands for, so the two cannot disagree.
"""

import json
import re
from itertools import product
from types import SimpleNamespace

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.db import transaction
from django.test import Client

from project import asgi, urls
from project.jobs.models import Job
from project.networks import tokens
from project.networks.models import Role
from stacks import actions
from stacks.signals.routes import ROUTES as LISTENER_ROUTES
from tests.fixtures.listener import call_listener
from tests.fixtures.templates import two_tier
from tests.fixtures.yard import Yard
from tests.interfaces.calling import Caller
from tests.interfaces.test_api_covers_pages import OPERATIONS
from tests.pages.visitor import Visitor
from tests.security.routes import (
    ADMIN,
    BODIES,
    LISTENER,
    OPERATOR,
    PAGES,
    VIEWER,
    addresses,
    fields_of,
    furnish,
    operations,
)

ANYBODY, SIGNED_IN, A_SECRET, SITE_ADMIN = "anybody", "signed in", "a secret", "site admin"
ABOVE_ADMIN = ADMIN + 1
OUTSIDE_NETWORKS = {
    **dict.fromkeys(("sign-in/", "sign-out/", "account/inactive/"), ANYBODY),
    **dict.fromkeys(("api/v1/openapi.json", "api/v1/docs", "health"), ANYBODY),
    "metrics": SITE_ADMIN,
    **dict.fromkeys(("sign-in/<str:secret>/", "join/<str:secret>/"), A_SECRET),
    **dict.fromkeys(("cloudformation", "cloudformation/"), A_SECRET),
    "": SIGNED_IN,
    **{
        f"account/{page}/": SIGNED_IN
        for page in (
            *("password", "password/set", "confirm", "tokens", "tokens/<int:pk>/revoke"),
            *("two-factor", "two-factor/authenticate", "two-factor/reauthenticate"),
            *("two-factor/totp/activate", "two-factor/totp/deactivate"),
            *("two-factor/recovery-codes", "two-factor/recovery-codes/generate"),
            "two-factor/recovery-codes/download",
        )
    },
}
WEBSOCKETS = {"terminal": OPERATOR}
# API routes whose role is not that of a page in the table, by the end of their id.
OWN_ROLES = {
    **dict.fromkeys(("list_flavors", "list_attachments"), VIEWER),  # Other pages list them.
    **{
        f"flavors_{verb}": ABOVE_ADMIN
        for verb in ("export", "apply", "discover", "publish", "results")
    },
    "forget_nodes": ADMIN,  # On the page too, since one of the nodes is an existing machine.
}
ONES_OWN = ("/networks", "/tokens", "/tokens/{token_id}")
IN_EVERY_NETWORK = {"network", "provider", "concern", "shipped"}
MADE_BY_NAME = ("{username}", "{group}", "{profile}", "/git", "/files", "/versions")


def routes(patterns=urls.urlpatterns, prefix=""):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each.name


def pages():
    for name, (get, post, _) in PAGES.items():
        yield from ((name, *each) for each in (("get", get), ("post", post)) if each[1])


def role_for(method, operation):
    """The least that any of its pages asks for. None if it is unknown."""
    is_it = f"_{operation['operationId']}".endswith
    own = [role for name, role in OWN_ROLES.items() if is_it(f"_{name}")]
    its = [
        PAGES[page]
        for page, names in OPERATIONS.items()
        if page in PAGES and any(is_it(f"_{name}") for name in names.split())
    ]
    roles = [(get or post) if method == "GET" else (post or get) for get, post, _ in its]
    return min(own or roles, default=None)


def undone(send, *arguments, **options):
    with transaction.atomic():
        response = send(*arguments, **options)
        response.made_jobs = set(Job.objects.values_list("id", flat=True))
        transaction.set_rollback(True)
    return response


@pytest.fixture
def site(yard):
    """The network `test`, full of things, and an admin of `other`, which has like providers."""
    people = {role: Visitor(yard, role.word, role) for role in Role}
    things = furnish(yard, people[VIEWER])
    yard.network.providers.create(name="simulator", driver="simulator")  # Bodies name it.
    other = Yard("other")
    other.network.providers.create(name=things["provider"], driver="simulator")
    outsider = Visitor(other, "outsider", ADMIN)
    for each in (*people.values(), outsider):
        each.bearer = {"Authorization": f"Bearer {tokens.create(each.user)}"}

    def api(visitor, method, path, network="test", query="", **fields):
        body = BODIES.get((method, path))
        body = json.dumps((body or {}) | fields) if fields or body is not None else ""
        address = f"/api/v1{path.format(network=network, **things)}?{query}"
        headers = visitor.bearer if visitor else {}
        return undone(web.generic, method, address, body, "application/json", headers=headers)

    web, url = Client(), addresses(things)
    return SimpleNamespace(people=people, outsider=outsider, things=things, url=url, api=api)


def test_every_route_is_known():
    every = list(routes())
    in_network = [name for path, name in every if path.startswith("n/<slug:network>/")]
    assert sorted(in_network) == sorted(PAGES)
    rest = {path for path, _ in every if not path.startswith(("n/<slug:network>/", "admin/"))}
    api = {"api/v1" + path for _, path, _ in operations()} | {"api/v1/"}
    rest = {path for path in rest if re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", path) not in api}
    assert rest == set(OUTSIDE_NETWORKS)
    unknown = [path for method, path, each in operations() if not role_for(method, each)]
    assert set(unknown) == set(ONES_OWN)
    assert set(settings.WEBSOCKETS) == set(WEBSOCKETS)
    assert set(LISTENER_ROUTES) == set(LISTENER)


def test_pages_hold_to_roles_and_networks(site):
    stranger, wrong = Client(), []
    for name, method, needed in pages():
        assert getattr(stranger, method)(site.url(name)).url.startswith("/sign-in/?next="), name
        tries = [(site.outsider, "test", [404])]
        tries += [
            (visitor, "test", [200, 302, 409] if role >= needed else [403])
            for role, visitor in site.people.items()
        ]
        if PAGES[name][2] not in ("", "driver", "provider"):
            tries.append((site.outsider, "other", [404]))
        for visitor, network, expected in tries:
            status = undone(getattr(visitor.client, method), site.url(name, network)).status_code
            if status not in expected:
                wrong.append((name, method, visitor.user.username, network, status))
    assert wrong == []


def test_the_api_holds_to_the_roles_of_its_pages(site):
    wrong = []
    for method, path, operation in operations():
        assert site.api(None, method, path).status_code == 401, path
        if path in ONES_OWN:
            continue
        assert site.api(site.outsider, method, path).status_code == 404, path
        for role in (VIEWER, OPERATOR):
            status = site.api(site.people[role], method, path).status_code
            if (status == 403) != (role < role_for(method, operation)):
                wrong.append((operation["operationId"], role.word, status))
    assert wrong == []
    viewer = site.people[VIEWER]
    assert site.api(site.outsider, "DELETE", ONES_OWN[-1]).status_code == 404
    for path in (path for _, path, each in operations() if "reveal" in fields_of(each)):
        assert site.api(viewer, "GET", path, query="reveal=true").status_code == 403, path


def test_another_networks_things_cannot_be_named_in_ones_own(site, yard):
    node = yard.network.nodes.get(id=site.things["node"])
    yard.network.nodes.filter(id=node.id).update(name="not-yours")
    yard.network.providers.create(name="theirs", driver="simulator")
    named = {"references": [str(node.id)], "nodes": [str(node.id)], "node": str(node.id)}
    named |= {"provider": "theirs", "catalog": "site", "profile": "small", "extends": "small"}
    jobs, tried = set(Job.objects.values_list("id", flat=True)), []
    for method, path, operation in operations():
        ask = (site.outsider, method, path, "other")
        arguments = set(re.findall(r"\{(\w+)", path)) - IN_EVERY_NETWORK
        makes_it = method in ("PUT", "POST") and path.endswith(MADE_BY_NAME)
        if "{network}" in path and arguments and not makes_it:
            tried.append((path, site.api(*ask)))
        for field in fields_of(operation):
            if value := named.get(field.lstrip(".")):
                given = {field[1:]: value} if field[0] == "." else {"query": f"{field}={value}"}
                tried.append(((path, field), site.api(*ask, **given)))
    assert [what for what, answer in tried if answer.status_code < 400] == []
    named |= {key: site.things[key] for key in ("plan", "bundle", "stack", "asset")}
    named |= dict.fromkeys(("q", "of", "machine", "reference"), node.id)
    for name, method, _ in pages():
        if not PAGES[name][2]:
            address = site.url(name, "other").partition("?")[0]
            tried.append((name, undone(getattr(site.outsider.client, method), address, named)))
    for what, answer in tried:
        assert b"not-yours" not in answer.getvalue() and answer.made_jobs == jobs, what


def test_only_an_operator_reads_a_plan(site, yard):
    yard.finish(actions.plan(yard.access, yard.request(two_tier(2)), keep=True))
    for path in ("/jobs/{job_id}", "/networks/{network}/jobs"):
        shown = [site.api(site.people[role], "GET", path).text for role in (VIEWER, OPERATOR)]
        assert ['"changes"' in text for text in shown] == [False, True]
    for path in (path for method, path, _ in operations() if method == "GET"):
        of_the_plan = re.sub(r"\{(?!network)\w+", "{job_id", path)
        assert '"changes"' not in site.api(site.people[VIEWER], "GET", of_the_plan).text, path


def test_an_invitation_and_a_role_outlast_the_token_that_gave_them(yard):
    Visitor(yard, "newcomer")
    call = Caller(yard, ADMIN)
    link = call("POST", "invitations", {"role": "viewer"})["link"]
    call("PUT", "members/newcomer", {"role": "operator"})
    call("DELETE", f"/tokens/{tokens.of(call.user).get().id}")
    call("GET", "members", status=401)
    assert Client().get(link).status_code == 200
    assert yard.network.members.get(user__username="newcomer").role == OPERATOR
    audited = set(yard.network.audit_records.values_list("actor", "action"))
    assert {("admin", "invitation.create"), ("admin", "member.set")} <= audited


def test_routes_outside_networks_hold_to_who_they_are_for(yard):
    people = [Visitor(yard, role.word, role) for role in Role]
    members = [each.client for each in people]
    for each in people:
        each.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(each.user)}"
    paths = {path: SITE_ADMIN for path, _ in routes() if path.startswith("admin/")}
    for path, who in (paths | OUTSIDE_NETWORKS).items():
        address = "/" + re.sub(r"\^?\(\?P<.*", "auth/", path)
        address = re.sub(r"<.*?>", "1", address.replace("<uuid:job_id>", str(Job().id)))
        for client in [Client(), *(members if who in (SITE_ADMIN, A_SECRET) else ())]:
            for answer in (undone(client.get, address), undone(client.post, address)):
                assert answer.status_code < 500, path
                assert who == ANYBODY or is_turned_away(answer, client in members), (path, answer)


def is_turned_away(answer, is_member):
    if answer.status_code == 302:
        ways_out = ("/sign-in/", "/admin/login/")
        return answer.url.startswith(ways_out) or answer.url in ("/admin/", "/" * is_member)
    return answer.status_code in (400, 401, 403, 405, 410, 429)


def test_the_listener_knows_no_user_and_has_no_other_route(yard):
    owner = Visitor(yard, "owner", ADMIN, is_superuser=True)
    token, cookie = tokens.create(owner.user), owner.client.cookies.output(["value"], "", ";")
    proofs = {"authorization": f"Bearer {token}", "x-auth-token": token, "cookie": cookie}
    headers = {name.encode(): value.encode() for name, value in proofs.items()}
    paths = {path for _, path in LISTENER_ROUTES} | {"/", "/admin/", "/api/v1/networks"}
    tries = product(("GET", "PUT", "POST", "DELETE"), paths, ({}, headers))
    for number, (method, path, given) in enumerate(tries):
        address = f"198.18.0.{number}"  # So that none is limited for its misses.
        status, _ = call_listener(method, path.replace("*", token), b"", given, address)
        assert status == LISTENER.get((method.replace("POST", "PUT"), path), 404), (method, path)


@async_to_sync
async def greeting(path, client):
    """What a WebSocket says before it closes."""
    cookies = "; ".join(f"{name}={each.value}" for name, each in client.cookies.items())
    headers = {b"host": b"localhost", b"origin": b"http://localhost", b"cookie": cookies.encode()}
    scope = {"type": "websocket", "scheme": "ws", "path": path, "headers": list(headers.items())}
    socket, said = ApplicationCommunicator(asgi.application, scope | {"query_string": b""}), ""
    await socket.send_input({"type": "websocket.connect"})
    while (message := await socket.receive_output(30))["type"] != "websocket.close":
        said += message.get("text", "")
    return said


def test_websockets_hold_to_roles_and_networks(site):
    for name, needed in WEBSOCKETS.items():
        path, own = (site.url(name, each).partition("?")[0] for each in ("test", "other"))
        assert "signed out" in greeting(path, Client())
        assert "not a member" in greeting(path, site.outsider.client)
        assert "not a member" in greeting(own, site.outsider.client)
        for role, visitor in site.people.items():
            assert ("needs the role" in greeting(path, visitor.client)) == (role < needed)
    assert greeting("/n/test/nodes/", site.people[ADMIN].client) == ""
