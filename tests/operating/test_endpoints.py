import sqlite3

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from project.jobs.models import Worker
from project.networks import tokens
from tests.fixtures.templates import server
from tests.fixtures.yard import hot


def bearer(**user):
    return {"Authorization": f"Bearer {tokens.create(User.objects.create_user(**user))}"}


def away(*_):
    raise OperationalError("db.internal refused the connection")


def full(*_):
    cause = sqlite3.OperationalError("database or disk is full")
    cause.sqlite_errorname = "SQLITE_FULL"
    raise OperationalError(cause) from cause


def test_health_answers_any_host_and_no_other_page_does(db, client):
    balancer = {"Host": "10.1.2.3:8700"}
    answer = client.get("/health", headers=balancer)
    assert (answer.status_code, answer.text, dict(answer.cookies)) == (200, "ok\n", {})
    assert client.get("/sign-in/", headers=balancer).status_code == 400


def test_health_is_503_with_no_detail_when_the_database_is_away(db, client):
    with connection.execute_wrapper(away):
        answer = client.get("/health")
    assert (answer.status_code, answer.text) == (503, "unavailable\n")


@pytest.mark.parametrize(("fault", "words"), [(away, "cannot use its"), (full, "disk is full")])
def test_a_page_says_what_is_wrong_with_the_storage(db, fault, words):
    client = Client(raise_request_exception=False)
    client.force_login(User.objects.create_user("ada"))
    with connection.execute_wrapper(fault):
        answer = client.get("/")
    assert answer.status_code == 503
    assert words in answer.text
    assert "db.internal" not in answer.text


def test_metrics_need_the_token_of_a_site_administrator(db, client):
    client.force_login(User.objects.create_superuser("root"))
    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer sy_x"}).status_code == 401
    assert client.get("/metrics", headers=bearer(username="ada")).status_code == 403


def test_metrics_count_what_the_database_holds_and_name_nothing(yard, client):
    yard.deploy(hot({"a": server("alpha"), "b": server("beta")}), name="shop")
    yard.submit(yard.request(hot(), name="waiting"))
    Worker.objects.create(name="one", queue="plans", seen_at=timezone.now())
    text = client.get("/metrics", headers=bearer(username="root", is_superuser=True)).text
    found = {
        (sample.name.removeprefix("stackyard_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {
        ("workers", "jobs"): 0,
        ("workers", "plans"): 1,
        ("jobs_active", "jobs", "queued"): 1,
        ("jobs_ended_last_hour", "deploy", "succeeded"): 1,
        ("stacks", "CREATE_COMPLETE"): 1,
        ("nodes", "simulator", "running"): 2,
        ("last_backup_timestamp_seconds",): 0,
    }
    assert {key: found.get(key) for key in expected} == expected
    assert not any(name in text for name in ("shop", "alpha", "waiting"))
