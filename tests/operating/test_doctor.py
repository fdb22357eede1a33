from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from project.errors import Refused
from project.jobs.models import Job, Worker
from project.networks.models import AuditRecord
from project.operating import doctor, processes
from project.site.models import Installation
from project.site.preparation import known_migrations, prepare
from stacks import actions
from tests.fixtures.yard import hot


def statuses(check):
    return [finding.status for finding in check()]


def test_each_queue_needs_a_worker(db, monkeypatch):
    monkeypatch.setenv("REDIS_URL", "memory://")
    Worker.objects.create(name="one", queue="jobs", seen_at=timezone.now())
    Worker.objects.create(name="two", queue="plans", seen_at=timezone.now() - timedelta(hours=1))
    assert statuses(processes.workers) == ["ok", "fault"]


def test_a_job_is_stuck_if_nobody_takes_it_and_not_if_it_waits_its_turn(yard):
    deploy = yard.submit(yard.request(hot()))
    yard.submit(actions.request_delete(yard.stack()))
    assert statuses(processes.jobs) == ["ok"]
    Job.objects.update(created_at=timezone.now() - timedelta(hours=1))
    assert "up: 1," in next(processes.jobs()).finding
    Job.objects.filter(id=deploy.id).update(status="running")
    assert statuses(processes.jobs) == ["ok"]


def test_a_clock_that_went_back_is_a_fault(yard):
    prepare()
    AuditRecord.objects.create(actor="ada")
    assert statuses(processes.clock) == ["ok"]
    AuditRecord.objects.update(at=timezone.now() + timedelta(days=1))
    assert statuses(processes.clock) == ["fault"]


def test_a_database_from_a_newer_version_is_a_fault(db):
    assert statuses(doctor.migrations) == ["ok"]
    MigrationRecorder(connection).record_applied("jobs", "0099_later")
    assert statuses(doctor.migrations) == ["fault"]


def test_nothing_runs_on_a_database_from_a_newer_version(db):
    prepare()
    Installation.objects.update(migrations=[*known_migrations(), "jobs.0099_later"])
    with pytest.raises(Refused, match="A newer Stackyard"):
        prepare()
