"""What holds for every route: pages, errors and the OpenAPI document."""

import json
import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from project.api.openapi import JSON
from project.jobs.control import submit
from project.jobs.models import Job
from project.networks import tokens
from stacks import reports
from tests.fixtures.yard import hot

NETWORK = "/api/v1/networks/test"


@pytest.fixture
def api(yard):
    token = tokens.create(User.objects.create_superuser("root"))
    return Client(
        enforce_csrf_checks=True,
        raise_request_exception=False,
        headers={"Authorization": f"Bearer {token}"},
    )


def walk(api, path, between=lambda: None):
    after = ""
    while after is not None:
        page = api.get(f"{NETWORK}/{path}", {"limit": 2, "after": after}).json()
        yield from page["items"]
        after = page["next"]
        between()


def add_many(yard, count):
    for number in range(count):
        name = f"n{yard.network.nodes.count():03}"
        node = yard.network.nodes.create(provider=yard.provider, name=name, status="running")
        yard.network.node_groups.create(name=name).memberships.create(node=node, position=0)
        yard.network.stacks.create(provider=yard.provider, name=name)
        yard.network.members.create(user=User.objects.create(username=name))
        submit(yard.network, "batch", f"job {number}", {})
        yard.access.audit("note", name)


def test_a_removal_between_pages_skips_nothing(yard, api):
    add_many(yard, 5)
    remove_first = yard.network.nodes.filter(name="n000").delete
    assert [each["name"] for each in walk(api, "nodes", remove_first)] == [
        f"n00{number}" for number in range(5)
    ]


def test_rows_that_tie_come_once_each(yard, api):
    add_many(yard, 5)
    Job.objects.update(created_at=timezone.now())
    assert sorted(each["title"] for each in walk(api, "batches")) == [f"job {n}" for n in range(5)]


@pytest.mark.parametrize("path", ["stacks", "nodes", "groups", "members", "audit", "batches"])
def test_a_list_is_whole_in_pages_and_takes_a_fixed_number_of_queries(yard, api, path):
    counts = []
    for more in (1, 0, 6):  # The first call also notes the token's use.
        add_many(yard, more)
        with CaptureQueriesContext(connection) as queries:
            whole = api.get(f"{NETWORK}/{path}").json()["items"]
        counts.append(len(queries))
    assert len(whole) >= 7
    assert counts[1] == counts[2]
    assert list(walk(api, path)) == whole


def test_a_cursor_is_only_for_its_own_list(yard, api):
    add_many(yard, 2)
    cursor = api.get(f"{NETWORK}/nodes?limit=1").json()["next"]
    assert api.get(f"{NETWORK}/audit", {"after": cursor}).status_code == 400


def test_events_are_followed_from_the_last_one_seen(yard, api):
    yard.deploy(hot())
    *earlier, last = walk(api, "stacks/app/events")
    later = api.get(f"{NETWORK}/stacks/app/events", {"since": earlier[-1]["id"]}).json()
    assert later == {"items": [last], "next": None}


BAD_BODIES = [
    (b"{", 400, "line 1 column 2"),
    ('{"template": "é"}'.encode("latin-1"), 400, "UTF-8"),
    (b"[]", 422, "a JSON object"),
    (rb'{"parameters": {"a": ["\u0000"]}}', 422, "parameters.a.0: Text cannot hold a NUL"),
    (rb'{"files": {"\ud800": ""}}', 422, "files: Text cannot"),
    (b'{"parameters": {"a": NaN}}', 422, "finite"),
    (b'{"parameters": {"a": 1e999}}', 422, "finite"),
    (b'{"version": 9223372036854775808}', 422, "version: The number is too large"),
    (b'{"version": ' + b"9" * 5000 + b"}", 422, "digits"),
    (b'{"template": "", "template": ""}', 422, '"template" twice'),
    (b'{"a":' * 200 + b"1" + b"}" * 200, 422, "nested deeper"),
    (b"[" * 20_000, 422, "nested deeper"),
    (b" " * 30_001, 413, "too large"),
]
BAD_ADDRESSES = [
    ("GET", "/api/v1/", 404, "/api/v1/docs"),
    ("POST", f"{NETWORK}/nothing", 404, "/api/v1/docs"),
    ("GET", "/api/v1/jobs/7", 404, "/api/v1/docs"),
    ("POST", "/api/v1/openapi.json", 405, "Allow"),
    ("PATCH", f"{NETWORK}/stacks", 405, "Allow"),
    ("GET", f"{NETWORK}/stacks/a%00", 422, "NUL"),
    ("GET", f"{NETWORK}/nodes?q=%00", 422, "NUL"),
    ("GET", f"{NETWORK}/stacks?limit=1001", 422, "limit: "),
    ("GET", f"{NETWORK}/stacks?after=7", 400, "`next`"),
    ("GET", "/api/v1/jobs/00000000-0000-0000-0000-000000000000?wait=nan", 422, "wait: "),
    ("POST", f"{NETWORK}/machines?dry-run=true", 422, 'Did you mean "dry_run"?'),
]


def test_a_bad_body_is_told_why(api, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 30_000
    for body, status, words in BAD_BODIES:
        answer = api.put(f"{NETWORK}/stacks/app", body, JSON)
        assert (answer.status_code, words in answer.json()["error"]) == (status, True), words
    assert "no body" in api.post(f"{NETWORK}/stacks/app/drift", {"a": 1}, JSON).json()["error"]


def test_a_bad_address_is_told_why(api):
    for method, path, status, words in BAD_ADDRESSES:
        answer = api.generic(method, path)
        assert (answer.status_code, words in answer.json()["error"]) == (status, True), path
    assert api.patch(f"{NETWORK}/stacks")["Allow"] == "GET"
    assert Client().get(f"{NETWORK}/stacks")["WWW-Authenticate"] == "Bearer"


def test_a_body_as_windows_saves_it_is_read(api):
    text = json.dumps({"settings": {"word": "é"}}, indent=1, ensure_ascii=False)
    for encoding in ("utf-8-sig", "utf-16"):
        body = text.replace("\n", "\r\n").encode(encoding)
        assert api.put(f"{NETWORK}/settings", body, JSON).json()["settings"] == {"word": "é"}


def test_a_crash_is_logged_and_tells_the_caller_nothing(api, monkeypatch, caplog):
    monkeypatch.setattr(reports, "listed", lambda access: {}["hunter2"])
    answer = api.get(f"{NETWORK}/stacks")
    assert answer.status_code == 500
    assert "log" in answer.json()["error"]
    assert "hunter2" not in answer.text
    assert "hunter2" in caplog.text


def test_every_operation_is_described(client, db):
    served = client.get("/api/v1/openapi.json").json()
    operations = [each for methods in served["paths"].values() for each in methods.values()]
    assert len({each["operationId"] for each in operations}) == len(operations) > 80
    manual = client.get("/api/v1/docs").text
    assert set(re.findall('href="#(.*?)"', manual)) <= set(re.findall('id="(.*?)"', manual))
    for operation in operations:
        name, content = operation["operationId"], operation["responses"]["200"]["content"]
        assert operation["summary"], name
        assert operation["tags"], name
        assert f'id="{name}"' in manual
        if body := operation.get("requestBody"):
            key = re.search(r"schemas/(\w+)", json.dumps(body))[1]
            assert served["components"]["schemas"][key].get("additionalProperties") is False, name
        if schema := content.get(JSON, {}).get("schema"):
            assert schema.get("type") != "array", f"{name} answers with a bare list."
            paged = "/Page_" in schema.get("$ref", "")
            assert not paged or "after" in [each["name"] for each in operation["parameters"]], name
        else:
            assert JSON not in content, f"{name} does not say what it answers."
