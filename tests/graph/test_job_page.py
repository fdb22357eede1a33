from datetime import timedelta

import pytest
from django.utils import timezone

from project.jobs import control, logs
from project.jobs.escapes import plain
from project.jobs.graph import Steps
from project.jobs.models import Event
from project.jobs.registry import registered
from project.jobs.timeline import timeline_of

NOW, SECOND = timezone.now(), timedelta(seconds=1)


@pytest.fixture
def job(yard):
    return yard.network.jobs.create(title="Test", status="failed", wake_at=NOW)


def test_a_step_knows_what_it_waited_for_through_steps_that_took_no_time(yard, monkeypatch):
    async def body(run):
        async def step(name):
            for _ in range({"slow": 3, "instant": 0}.get(name, 1)):
                await run.committed()

        needs = {"slow": [], "quick": [], "instant": ["slow"], "last": ["instant", "quick"]}
        await Steps(run).graph(needs, step)

    monkeypatch.setitem(registered().bodies, "test", body)
    job = yard.finish(control.submit(yard.network, "test", "Test", {}))
    assert dict(job.steps.values_list("name", "after")) == {"slow": "", "quick": "", "last": "slow"}


def test_the_critical_path_runs_through_groups_batches_and_phases(job):
    for name, start, end, after, status in (
        ("net", 0, 2, "", "succeeded"),
        ("bystander", 0, 2.5, "", "succeeded"),
        ("group", 3, 9.5, "net", "failed"),
        ("group/0", 3, 4, "", "succeeded"),
        ("group/1", 3, 5, "", "succeeded"),
        ("group/2", 6, 9, "", "failed"),
        ("rollback remove net", 10, 11, "", "succeeded"),
    ):
        began, ended = (NOW + timedelta(seconds=each) for each in (start, end))
        job.steps.create(name=name, after=after, status=status, started_at=began, finished_at=ended)
    bars = timeline_of(job).bars
    assert {bar.step.name for bar in bars if not bar.is_critical} == {"bystander", "group/0"}
    assert [bar.step.name for bar in bars if bar.is_first_cause] == ["group/2"]


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("\x1b[1;31mred\x1b(B\x1b[m\r\n", "red"),
        ("\x1b]0;title\x07a\x1b]8;;http://x\x1b\\b", "ab"),
        ("10%\r\x1b[K100%\r\n\tdone\x1b[3", "100%\n\tdone"),
    ],
)
def test_escapes_are_not_shown(printed, shown):
    assert plain(printed) == shown


def test_the_log_shows_its_end_and_is_searched_and_downloaded_whole(viewer, job):
    messages = ["calm\n\x1b[31mFail\x1b[0med <b>Ärger", *["filler"] * logs.MOST_EVENTS]
    Event.objects.bulk_create(
        Event(job=job, at=NOW, about="web", level="output", message=each) for each in messages
    )
    url = job.get_absolute_url()
    assert "calm" not in viewer.get(url)
    assert "calm" in viewer.get(f"{url}?before={job.events.all()[1].id}")
    for words in ("failed", "äRGER"):
        assert "Failed <b>Ärger" in viewer.get(f"{url}?q={words}")
        assert "calm" not in viewer.text
    assert "No line has that" in viewer.get(f"{url}?q=31m%00&before=x")
    viewer.get(f"{url}log/")
    assert viewer.html.splitlines()[1] == f"{NOW:%Y-%m-%dT%H:%M:%SZ} web Failed <b>Ärger"


@pytest.mark.parametrize(("words", "pieces"), [("line 1", 4), ("ä 1", 17), ("nowhere", 4)])
def test_the_pieces_of_a_search_hold_every_find_once(job, monkeypatch, words, pieces):
    monkeypatch.setattr(logs, "MOST_SEARCHED", 30)
    messages = [f"Ä {n} line {n}" for n in range(100)]
    Event.objects.bulk_create(Event(job=job, at=NOW, message=each) for each in messages)
    found = [logs.excerpt(job, words)]
    while found[0].earlier:
        assert found[0].is_partial
        found.insert(0, logs.excerpt(job, words, found[0].earlier))
    assert len(found) == pieces
    lines = [line.message for each in found for line in each.entries]
    assert lines == [each for each in messages if words in each.lower()]


def test_a_search_says_what_it_has_not_reached(viewer, job, monkeypatch):
    monkeypatch.setattr(logs, "MOST_SEARCHED", 1)
    Event.objects.bulk_create(Event(job=job, at=NOW, message=each) for each in ("needle", "hay"))
    url = f"{job.get_absolute_url()}?q=needle"
    assert "Earlier lines are not searched yet" in viewer.get(url)
    assert "not searched" not in viewer.get(f"{url}&before={job.events.last().id}")
    assert 'id="event-' in viewer.html


def test_the_ended_bars_of_a_running_job_stay_put_for_a_while(job, monkeypatch):
    job.steps.create(name="a", status="succeeded", started_at=NOW, finished_at=NOW + SECOND)
    widths = []
    for seconds in (2, 8, 12, 100):
        monkeypatch.setattr(timezone, "now", lambda now=NOW + seconds * SECOND: now)
        widths.append(round(timeline_of(job).bars[0].width, 1))
    assert widths == [10, 10, 6.7, 0.8]


def test_a_running_step_reaches_past_all_that_have_ended_and_is_critical(job, monkeypatch):
    began = NOW.replace(microsecond=0)
    job.steps.create(name="slow", status="running", started_at=began)
    ended = began + 3.8 * SECOND
    job.steps.create(name="quick", status="succeeded", started_at=began, finished_at=ended)
    monkeypatch.setattr(timezone, "now", lambda: began + 3.9 * SECOND)
    bars = {bar.step.name: bar for bar in timeline_of(job).bars}
    assert bars["slow"].width > bars["quick"].width
    assert (bars["slow"].is_critical, bars["quick"].is_critical) == (True, False)
