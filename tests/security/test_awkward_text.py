"""Awkward text goes wherever it is taken, and stays text in every page and download."""

import csv
import html
import io
import json
import re
import shlex
import socket
from functools import partial
from html.parser import HTMLParser
from urllib.parse import quote

import pytest
from django.contrib import admin
from django.contrib.admin.templatetags.admin_urls import admin_urlname
from django.urls import reverse

from nodes.batches.models import Facts, Fetched, Reachability, Result
from nodes.connecting import ssh_command
from nodes.control.models import MadeImage
from nodes.models import BootLog, Flavor
from project.jobs.models import Event, Job
from project.networks import tokens
from project.networks.models import Role
from stacks import actions
from tests.fixtures.templates import attr, param, server, value, volume
from tests.fixtures.yard import hot
from tests.pages.visitor import Visitor
from tests.security.routes import BODIES, PAGES, addresses, fields_of, furnish, operations

MARKUP = "\"'><x-awkward x-awkward=$(id) `id`>"
SCRIPT = "javascript:alert(1)"
AWKWARD = [f"={MARKUP}</textarea></title></script>{MARKUP}\r\nX-Awkward: 1\n", f"-{MARKUP}", SCRIPT]
LINES, ONE_LINE, _ = AWKWARD
ADDRESSES = ("href", "src", "action", "formaction", "hx-get", "hx-post")


class Reader(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert "x-awkward" not in (tag, *dict(attributes)), self.get_starttag_text()
        for address in filter(None, map(dict(attributes).get, ADDRESSES)):
            assert address.startswith(("/", "?", "#", "http://", "https://")), address


def read(answer):
    """Whether it shows the text."""
    where, text = answer.wsgi_request.path, answer.getvalue().decode(errors="replace")
    kind = answer.get("Content-Type", "").partition(";")[0]
    assert answer["X-Content-Type-Options"] == "nosniff", where
    assert not any("\n" in each or "\r" in each for each in answer.headers.values()), where
    if kind == "text/html":
        Reader().feed(text)
    elif kind == "text/csv":
        cells = [cell for row in csv.reader(io.StringIO(text, newline="")) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))], where
    else:
        assert not kind.endswith(("xml", "javascript")), where
    return "<x-awkward" in html.unescape(text).replace("\\u003C", "<")


def template(text):
    """Hardly anything in a template has rules for its letters."""
    label = dict.fromkeys(("label", "description", "default"), text)
    name = ONE_LINE.replace("/", "")
    return hot(
        {
            name: value(param(name)),
            "server": server(text, metadata={text: text}, user_data=text),
            "volume": volume(text, description=text),
        },
        description=text,
        parameters={
            name: {"type": "string", "constraints": [{"allowed_values": AWKWARD}], **label}
        },
        parameter_groups=[{"label": text, "description": text, "parameters": [name]}],
        outputs={
            name: {"value": attr(name, "value"), "description": text},
            "script": {"value": SCRIPT},
            "link": {"value": f"http://192.0.2.1/{MARKUP.replace(' ', '/')}"},
        },
    )


def deploy_awkwardly(yard):
    more = {"name": "awkward", "files": {f"{ONE_LINE}.txt": LINES}}
    for text in (ONE_LINE, LINES):
        job = yard.attempt(template(text), **more)
        assert job.status == "succeeded", job.error
    plan = yard.finish(actions.plan(yard.access, yard.request(template(SCRIPT), **more)))
    stack = yard.stack("awkward")
    named = {"job": job.id, "plan": plan.id, "job_id": plan.id, "bundle": stack.revision.bundle_id}
    return named | {"stack": stack.name, "name": stack.name, "node": stack.nodes.get().id}


def hear_from_nodes(yard):
    """What nodes and providers say, which nobody validates."""
    yard.network.nodes.update(image=LINES, flavor=LINES, user=ONE_LINE, key_name=ONE_LINE)
    yard.network.nodes.update(links=[{"port": MARKUP, "url": SCRIPT}])
    for node in yard.network.nodes.all():
        BootLog.objects.update_or_create(node=node, defaults={"status": "failed", "text": LINES})
        Facts.objects.update_or_create(node=node, defaults={"values": {LINES: LINES}})
        Reachability.objects.create(node=node, reachable=False, reason=LINES)
    Result.objects.update(name=LINES, output={"stdout": [LINES, len(LINES)]})
    Fetched.objects.update(name=f"{ONE_LINE}\n", data=LINES.encode())
    MadeImage.objects.update(node_name=LINES)
    Event.objects.update(message=LINES)
    Job.objects.update(error=LINES)
    yard.network.stacks.update(status="UPDATE_FAILED", reason=LINES)
    Flavor.objects.update(description=ONE_LINE)


def shapes(schema):
    for text in (LINES, ONE_LINE):
        kinds = {"array": [[text]], "object": [{text: text}, {"key": text}]}
        yield from kinds.get(schema.get("type"), [text])


def fill_in_the_api(client, things):
    """One field at a time, with the worst text that it takes. Gives the fields that took any."""

    def is_taken(method, path, named, given):
        body = json.dumps((BODIES.get((method, path)) or {}) | given)
        address = "/api/v1" + path.format(**things | named)
        read(answer := client.generic(method, address, body, "application/json"))
        return answer.status_code == 200

    for method, path, operation in operations():
        if method in ("GET", "DELETE") or "/stacks/" in path:
            continue
        for name in re.findall(r"\{(\w+)", path)[1:]:
            is_taken(method, path, {name: quote(ONE_LINE)}, {})
        for field, schema in fields_of(operation).items():
            texts = shapes(schema) if field[0] == "." else ()
            if any(is_taken(method, path, {}, {field[1:]: each}) for each in texts):
                yield field


@pytest.mark.slow
def test_it_stays_text_in_every_page_and_download(yard, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda _, to: pytest.fail(f"It dialled {to}."))
    monkeypatch.setattr(
        socket, "getaddrinfo", partial(socket.getaddrinfo, flags=socket.AI_NUMERICHOST)
    )
    owner = Visitor(yard, "owner", Role.ADMIN, is_superuser=True, is_staff=True)
    client, things = owner.client, furnish(yard, owner) | deploy_awkwardly(yard)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(owner.user, ONE_LINE)}"
    things["network"], url = "test", addresses(things)
    yard.network.description = ONE_LINE
    yard.network.save()
    hear_from_nodes(yard)
    for name in ("batch-file", "key-download", "stack-reveal"):
        answer = client.post(url(name))
        assert answer.status_code == 200, name
        read(answer)
    taken = set(fill_in_the_api(client, things | {"job_id": things["job"]}))
    assert {".command", ".note", ".name", ".text", ".settings"} <= taken

    pages = [url(name) for name, (get, *_) in PAGES.items() if get]
    pages += [f"{url('audit')}&format=csv", "/", reverse("account-tokens")]
    pages += [reverse(admin_urlname(each._meta, "changelist")) for each in admin.site._registry]
    pages += ["/api/v1/networks/test/flavors/export?format=csv"]
    showing = {page for page in pages if read(client.get(page, follow=True))}
    expected = ("stack", "stack-graph", "stack-diff", "plan", "job", "job-log", "node", "batch")
    assert {url(name) for name in (*expected, "audit", "editor", "draft-parameters")} <= showing

    asked = dict.fromkeys(
        ("q", "status", "path", "file", "text", "actor", "page", "name"), ONE_LINE
    )
    for name in ("search", "nodes", "stacks", "stack", "stack-template", "job", "audit", "matches"):
        read(client.get(url(name).partition("?")[0], asked, follow=True))


def test_a_user_name_is_no_option_or_command_in_the_ssh_line(yard):
    provider = yard.network.providers.create(name="cloud", driver="openstack")
    node = yard.network.nodes.create(provider=provider, user=ONE_LINE, address="192.0.2.1")
    assert shlex.split(ssh_command(yard.access, node)) == ["ssh", "--", f"{ONE_LINE}@192.0.2.1"]
