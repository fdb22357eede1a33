from datetime import datetime, timedelta

import pytest

from nodes.drivers.contract import Boot
from nodes.drivers.simulator.driver import Simulator
from nodes.models import BootLog
from project.jobs.models import Event, Job
from project.templatetags.pages import until
from stacks.models import Resource, Stack
from tests.fixtures.templates import resource, server
from tests.fixtures.yard import hot


@pytest.mark.parametrize(
    ("seconds", "words"), [(59.94, "59.9 s"), (59.97, "1 min 0 s"), (119.6, "2 min 0 s")]
)
def test_a_duration_is_rounded_before_it_is_split(seconds, words):
    start = datetime.now()
    assert until(start, start + timedelta(seconds=seconds)) == words


@pytest.mark.parametrize("status", ["CREATE_FAILED", "UPDATE_ROLLBACK_COMPLETE"])
def test_a_failure_is_shown_without_terminal_escapes(yard, viewer, status):
    job, words = yard.attempt(hot({"web": server("web")})), "It \x1b[31mbroke\x1b[m."
    Job.objects.update(error=words)
    Event.objects.update(message=words)
    Stack.objects.update(status=status, reason=words)
    Resource.objects.update(reason=words)
    for path in ("", "stacks/", "stacks/app/", "stacks/app/resources/", f"jobs/{job.id}/"):
        assert "\x1b" not in viewer.get(path), path
    assert "It broke." in viewer.text


def test_a_secret_that_a_boot_log_colours_is_on_no_page(yard, viewer, monkeypatch):
    monkeypatch.setattr(Simulator, "boot", lambda *_: Boot("failed", "db=hunter2-\x1b[31mpass\n"))
    given = {"image": "a", "flavor": "m1.tiny", "user_data": {"get_param": "word"}}
    word = {"type": "string", "hidden": True, "default": "hunter2-pass"}
    job = yard.attempt(
        hot({"web": resource("OS::Nova::Server", given)}) | {"parameters": {"word": word}}
    )
    for path in ("stacks/app/", f"jobs/{job.id}/", BootLog.objects.get().node.get_absolute_url()):
        assert "db=******" in viewer.get(path) and "hunter2" not in viewer.text, path
