"""schemathesis makes requests from the OpenAPI document. None may crash, or open a connection.

Each is rolled back, so the next finds the same things and no job ever runs. `tests.fixtures.api`
holds each answer against the document.
"""

import json
import re
import socket
from functools import partial
from urllib.parse import quote

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from project.api import waiting
from project.networks import tokens
from stacks import actions
from tests.fixtures.templates import volume
from tests.fixtures.yard import hot
from tests.routes import AREAS

TEMPLATE = hot({"data": volume("data")}, parameters={"word": {"type": "string", "default": "a"}})
STACK = "/networks/{network}/stacks/{name}"
SOUND_BODIES = {
    ("PUT", STACK): {"template": TEMPLATE},
    ("POST", f"{STACK}/plan"): {"template": TEMPLATE},
    ("POST", f"{STACK}/scale"): {"resource": "data"},
    **{
        (method, "/" + re.sub(r"\{\w+:", "{", path)): body
        for area in AREAS
        for (method, path), (body, _) in area.BODIES.items()
    },
}
NO_LOOKUP = socket.AI_NUMERICHOST
AWKWARD = ["", " ", "x" * 5000, "é" * 300, "\n", "..", "a/b", "*", "[", "{{", "²", "9" * 30]
AWKWARD += [-1, 0, 2**31, 2**63 - 1, 1e308]


@pytest.fixture
def things(yard, monkeypatch):
    """What the arguments of paths name."""
    yard.deploy(TEMPLATE)
    plan = yard.finish(actions.plan(yard.access, yard.request(TEMPLATE, {"word": "b"})))
    found = {"network": "test", "name": "app", "job_id": plan.id, "number": 1}
    for area in AREAS:
        found |= area.things(yard)
    monkeypatch.setattr(waiting, "MOST_WAIT_SECONDS", 0)
    monkeypatch.setattr(socket.socket, "connect", lambda _, to: pytest.fail(f"It dialled {to}."))
    monkeypatch.setattr(socket, "getaddrinfo", partial(socket.getaddrinfo, flags=NO_LOOKUP))
    return {name: str(each) for name, each in found.items()}


@st.composite
def requests(draw, operation, cases, things):
    """Mostly about real things, and near a sound body, to get past 404 and 422."""
    case, random = draw(cases), draw(st.randoms(use_true_random=True))
    method, known = operation.method.upper(), [*things.values(), "all"]

    def argument(match):
        others = [str(case.path_parameters.get(match[1])), str(random.choice(AWKWARD))]
        is_real = random.random() < (0.98 if match[1] == "network" else 0.8)
        chosen = things[match[1]] if is_real else random.choice(others)
        return quote(chosen, safe="", errors="surrogatepass")

    def varied(values):
        some = dict(random.sample(sorted(values.items()), min(len(values), random.randint(0, 2))))
        return {key: swapped(value) for key, value in some.items()}

    def swapped(value):
        other = random.choice(random.choice([known, AWKWARD]))
        return random.choice([value, [other] if isinstance(value, list) else other])

    body = case.body if isinstance(case.body, dict | list | str | int | float) else None
    if isinstance(body, dict) and random.random() < 0.8:
        sound = SOUND_BODIES.get((method, operation.path)) or {}
        body = (sound or body) | varied(sound | body)
    query = varied(case.query) if isinstance(case.query, dict) else {}
    query = {name: value for name, value in query.items() if value is not None}
    return method, re.sub(r"\{(\w+)\}", argument, operation.path), query, body


def fuzz(operation, client, things, examples):
    from schemathesis import GenerationMode

    modes = [GenerationMode.POSITIVE] * 3 + [GenerationMode.NEGATIVE] * (examples > 10)
    cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])
    statuses = set()

    @settings(
        max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(requests(operation, cases, things))
    def send(request):
        method, path, query, body = request
        data = "" if body is None else json.dumps(body)
        with transaction.atomic():
            answer = client.generic(
                method, f"/api/v1{path}", data, "application/json", query_params=query
            )
            transaction.set_rollback(True)
        assert answer.status_code < 500
        statuses.add(answer.status_code)

    send()
    return statuses


@pytest.mark.parametrize(
    "examples",
    [pytest.param(3, marks=pytest.mark.slow), pytest.param(100, marks=pytest.mark.longest)],
)
def test_no_request_crashes(things, examples, subtests):
    import schemathesis

    token = tokens.create(User.objects.create_superuser("root"))
    client = Client(headers={"Authorization": f"Bearer {token}"})
    schema = schemathesis.openapi.from_dict(client.get("/api/v1/openapi.json").json())
    operations, answered = [each.ok() for each in schema.get_all_operations()], 0
    for operation in operations:
        with subtests.test(operation.label):
            answered += 200 in fuzz(operation, client, things, examples)
    assert answered > len(operations) / 2
