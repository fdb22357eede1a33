import sys

import pytest

from project.site import status, supervisor
from project.site.services import Service
from project.site.supervisor import Supervisor
from tests.labs.processes import is_alive, wait_until


@pytest.fixture(autouse=True)
def no_problems_left():
    yield
    status.report("thing", [])


def test_a_service_that_keeps_dying_is_a_problem_until_it_lasts(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "SETTLED_AFTER", 1)
    mended = tmp_path / "mended"
    script = 'test -e "$0" && exec sleep 60; echo starting; echo no disk; exit 3'
    with Supervisor([Service("thing", ["sh", "-c", script, str(mended)])], print):
        problems = wait_until(status.problems, "a problem")
        assert problems == ['The process "thing" has stopped (exit status 3: no disk).']
        mended.touch()
        wait_until(lambda: not status.problems(), "the problem to go")


def test_work_that_is_done_once_is_not_repeated_when_it_fails():
    said = []
    with Supervisor(
        [Service("thing", ["sh", "-c", "echo no mirror; exit 1"], once=True)], said.append
    ):
        wait_until(status.problems, "a problem")
    assert said == [
        "  thing | no mirror",
        'The process "thing" has stopped (exit status 1: no mirror).',
    ]


def test_a_service_is_asked_to_stop_and_what_it_started_goes_too():
    script = """
import signal, subprocess, sys
signal.signal(signal.SIGTERM, lambda *_: sys.exit("asked"))
deaf = subprocess.Popen(["sh", "-c", "trap '' TERM; echo $$; exec sleep 60"])
deaf.wait()
"""
    said = []
    with Supervisor([Service("thing", [sys.executable, "-c", script])], said.append):
        grandchild = int(wait_until(lambda: said, "its output")[0].split()[-1])
    assert said[-1] == "  thing | asked"
    wait_until(lambda: not is_alive(grandchild), "the grandchild to end", 10)
