import uuid
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import connection
from django.db.models import F
from django.utils import timezone

from nodes.batches import actions as batches
from nodes.batches.files import Upload
from nodes.groups.actions import set_settings
from nodes.states import runs
from project.errors import Refused
from project.jobs.models import Event, Job
from project.jobs.sweep import do_chores
from project.networks.models import AuditRecord, Role
from project.operating import pruning
from tests.fixtures.templates import server, value
from tests.fixtures.yard import hot
from tests.pages.visitor import Visitor


@pytest.fixture(autouse=True)
def in_one_round(monkeypatch):
    monkeypatch.setattr(pruning, "MOST_SECONDS", 60)


def age(days):
    back = timedelta(days=days)
    Job.objects.update(created_at=F("created_at") - back, finished_at=F("finished_at") - back)
    Event.objects.update(at=F("at") - back)
    AuditRecord.objects.update(at=F("at") - back)


def with_events():
    return set(Event.objects.values_list("job", flat=True))


@pytest.fixture
def deploys(yard):
    return [yard.attempt(hot({"word": value(word)})) for word in ("one", "two")]


def test_old_events_go_but_not_a_stacks_latest_an_active_jobs_or_the_audit_trail(yard, deploys):
    active = yard.submit(yard.request(hot(), name="other"))
    active.events.create(at=timezone.now(), about="other")
    audited = AuditRecord.objects.count()
    age(89)
    do_chores()
    assert len(with_events()) == 3
    age(2)
    do_chores()
    assert with_events() == {deploys[1].id, active.id}
    assert (Job.objects.count(), AuditRecord.objects.count()) == (3, audited)


def test_a_refused_deploy_does_not_cost_the_events_of_the_one_before(yard, deploys):
    refused = yard.attempt(hot({"word": {"type": "No::Such::Type"}}))
    assert (refused.status, refused.subject) == ("failed", deploys[1].subject)
    age(91)
    do_chores()
    assert with_events() - {refused.id} == {deploys[1].id}


def test_pages_say_what_was_pruned(yard, deploys):
    viewer = Visitor(yard, "ada", Role.VIEWER)

    def saying_so():
        paths = [f"jobs/{job.id}/" for job in deploys] + ["stacks/app/events/"]
        return ["been pruned" in viewer.client.get(viewer.home + path).text for path in paths]

    assert saying_so() == [False, False, False]
    age(91)
    do_chores()
    assert saying_so() == [True, False, True]


def test_zero_days_keeps_everything(deploys, settings):
    settings.KEEP_DAYS = 0
    age(5000)
    do_chores()
    assert len(with_events()) == 2


def test_a_round_is_bounded_and_the_next_goes_on(deploys, monkeypatch):
    monkeypatch.setattr(pruning, "MOST_SECONDS", 0)
    monkeypatch.setattr(pruning, "ROWS", 1)
    age(91)
    before = Event.objects.count()
    pruning.prune()
    pruning.prune()
    assert Event.objects.count() == before - 2


def test_a_batchs_output_and_files_go_with_its_events(yard):
    now = timezone.now()
    job = yard.network.jobs.create(kind="batch", status="succeeded", wake_at=now, finished_at=now)
    job.results.create(position=0, node_id=uuid.uuid4(), name="web")
    job.fetched.create(node_id=uuid.uuid4(), name="hosts", data=b"x")
    age(91)
    do_chores()
    assert (job.results.count(), job.fetched.count()) == (0, 0)


@pytest.fixture
def uploads(yard):
    yard.deploy(hot({"web": server("web")}))
    upload = Upload(path="/etc/motd", content="c2VjcmV0")
    jobs = [yard.finish(batches.submit(yard.access, upload, ["all"])) for _ in range(3)]
    return Job.objects.filter(id__in=[job.id for job in jobs])


def test_an_uploads_content_goes_however_short_the_rounds_are(yard, uploads, monkeypatch):
    def kept():
        return ["c2VjcmV0" in str(job.payload) for job in uploads.all()]

    age(89)
    pruning.prune()
    assert kept() == [True] * 3
    age(2)
    monkeypatch.setattr(pruning, "MOST_SECONDS", 0)
    for _ in range(20):
        pruning.prune()
    assert kept() == [False] * 3
    assert "been pruned" in Visitor(yard, "ada", Role.OPERATOR).get(uploads[0].get_absolute_url())


def test_a_pruned_batch_is_not_run_again(yard, uploads):
    age(91)
    pruning.prune()
    with pytest.raises(Refused, match="has been pruned, so it cannot be run again"):
        batches.again(yard.access, uploads[0], undone=True)


def test_a_state_run_loses_its_secrets_and_keeps_its_outcomes(yard):
    set_settings(yard.access, yard.network, {"password": "qzxjkvw-zq"})
    text = "{{ pillar.password }}: {cloud.absent: [name: web, unless: 'id {{ pillar.password }}']}"
    job = yard.finish(runs.run_file(yard.access, "a.sls", text.encode(), test=True))
    results = runs.report(job)["results"]
    age(91)
    pruning.prune()
    job = Job.objects.get(id=job.id)
    assert "qzx" not in str(job.payload)
    assert runs.report(job)["results"] == results
    page = Visitor(yard, "ada", Role.OPERATOR)
    assert "****** (1)" in page.get(job.get_absolute_url()) and 'id="apply"' not in page.html
    with pytest.raises(Refused, match="has been pruned"):
        runs.apply(yard.access, job, "web")


def test_only_expired_sessions_and_cache_entries_go(db):
    for key, days in (("old", -1), ("live", 1)):
        Session.objects.create(pk=key, expire_date=timezone.now() + timedelta(days=days))
        cache.set(key, 1, days * 86400)
    pruning.prune()
    assert [each.pk for each in Session.objects.all()] == ["live"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM cache")
        assert cursor.fetchall() == [(":1:live",)]
