"""boto3, whose requests go to Django's test client and whose jobs run at once."""

import io

import boto3
import pytest
from botocore.awsrequest import AWSResponse
from django.contrib.auth.models import User
from django.test import Client
from urllib3 import HTTPResponse

from nodes.drivers.simulator.driver import Simulator
from project.jobs import run
from project.jobs.turn import take_turn
from project.networks.models import Role
from stacks.cloudformation import keys, proposals


def work_at(job, seconds):
    take_turn(job.id)
    job.refresh_from_db()
    return ()


def deliver(request, **_):
    headers = {
        name: value.decode() if isinstance(value, bytes) else value
        for name, value in request.headers.items()
        if not name.startswith("Content-")
    }
    answer = Client(enforce_csrf_checks=True).generic(
        "POST",
        "/cloudformation/",
        request.body,
        request.headers["Content-Type"].decode(),
        headers=headers | {"Host": "127.0.0.1"},
    )
    raw = HTTPResponse(io.BytesIO(answer.content), preload_content=False)
    return AWSResponse(request.url, answer.status_code, dict(answer.headers), raw)


@pytest.fixture(scope="session")
def aws_session():
    return boto3.Session(region_name="eu-west-1")


@pytest.fixture
def connect(yard, monkeypatch, aws_session):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(proposals, "while_active", work_at)

    def connect(name, role=Role.OPERATOR, provider=yard.provider, secret=None):
        user = User.objects.create_user(name)
        yard.network.members.create(user=user, role=role)
        key = keys.create(yard.access, user, provider)
        client = aws_session.client(
            "cloudformation",
            endpoint_url="http://127.0.0.1/cloudformation/",
            aws_access_key_id=key.id,
            aws_secret_access_key=secret or key.secret,
        )
        client.meta.events.register_last("before-send", deliver)
        client.key = key
        return client

    return connect


@pytest.fixture
def real_waits(monkeypatch):
    monkeypatch.setattr(Simulator, "answers_signals", False)
    monkeypatch.setattr(run, "PARK_AFTER", 0.01)


@pytest.fixture
def cfn(connect):
    return connect("olga")
