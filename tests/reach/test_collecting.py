"""The real receiver and the real command, with a folder here in the place of a node's disk."""

import http.client
import json
import subprocess
import threading
from socketserver import ThreadingTCPServer

import pytest

from nodes.models import BootLog
from nodes.reach import kept
from nodes.reach.guest import receiver
from project.jobs.models import Job
from project.jobs.turn import take_turn
from stacks import actions
from stacks.models import Signal
from stacks.signals import collecting, inbox
from stacks.signals import waiting as waits
from tests.fixtures.crashing import Saboteur
from tests.fixtures.templates import attr, outputs, waiting
from tests.fixtures.yard import hot
from tests.reach.clouds import SimulatedCloud
from tests.reach.templates import node, signalling


def template(timeout=600, count=1):
    resources = waiting(timeout, count) | {"web": node(signalling("#!/bin/sh\nSIGNAL"), None)}
    resources["wait"]["depends_on"] = "web"
    return hot(resources, outputs=outputs(data=attr("wait", "data")))


@pytest.fixture
def send(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def request(body, path="/stackyard/signals/token", **headers):
        connection = http.client.HTTPConnection(*server.server_address)
        connection.request("PUT", path, body, headers)
        with connection.getresponse() as response:
            return response.status

    with ThreadingTCPServer(("127.0.0.1", 0), receiver.Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield request
        server.shutdown()


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """The file in which the node keeps the signals for the handle."""

    async def run_here(lifecycle, asset, command):
        return subprocess.run(["sh", "-c", command], capture_output=True).stdout.decode()

    monkeypatch.setattr(kept, "FOLDER", tmp_path)
    monkeypatch.setattr(collecting, "run_on", run_here)
    monkeypatch.setattr("stacks.resources.waits.secrets.token_urlsafe", lambda _: "token")
    return tmp_path / inbox.digest("token")


def data_of(cloud):
    return json.loads(cloud.outputs()["data"])


def test_signals_in_either_dialect_are_kept_and_collected(cloud, send, disk):
    assert send(b'{"Status": "SUCCESS",\r\n "UniqueId": "a", "Data": "1\\n"}') == 200
    assert send(iter([b'{"data":', '"é"}'.encode()])) == 200
    assert send(b"", "/stackyard/signals", **{"X-Auth-Token": "token"}) == 200
    assert send(b"", "/stackyard/signals/another") == 200
    cloud.deploy(template(count=3))
    assert data_of(cloud) == {"a": "1\n", "2": "é", "3": None}


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"status": "MAYBE"}', b"\xff", b" " * 65537])
def test_the_receiver_refuses_what_the_listener_would(send, tmp_path, body):
    assert send(body) == 400
    assert not list(tmp_path.iterdir())


def test_a_spoilt_file_costs_one_warning_and_no_good_signal(cloud, disk):
    deep, long = '{"data":' + "[" * 400 + "]" * 400 + "}", json.dumps({"data": "x" * 70_000})
    disk.write_text("\n".join(['{"da', deep, long, "", '{"data": 1}', '{"data": "unfinished"}']))
    job = cloud.attempt(template())
    assert data_of(cloud) == {"1": 1}
    assert job.events.filter(level="warning").count() == 1


def test_a_handle_takes_no_more_than_its_limit(cloud, disk, monkeypatch):
    monkeypatch.setattr(inbox, "MOST_SIGNALS", 5)
    disk.write_text("{}\n" * 1000)
    cloud.deploy(template())
    assert Signal.objects.count() == 5


def test_each_signal_is_taken_once_wherever_the_worker_dies(cloud, disk, monkeypatch):
    disk.write_text('{"data": "a"}\n{"data": "b"}\n')
    saboteur = Saboteur(monkeypatch)
    for moment in range(100):
        job = cloud.submit(cloud.request(template()))
        struck = saboteur.turn(job, moment)
        assert cloud.finish(job).status == "succeeded"
        assert (data_of(cloud), Signal.objects.count()) == ({"1": "a", "2": "b"}, 2), moment
        cloud.delete()
        if not struck:
            return
    pytest.fail("The turn never ended.")


def test_a_parked_job_goes_on_where_it_was(cloud, disk, monkeypatch):
    monkeypatch.setattr(waits, "LEAST_BETWEEN_ROUNDS", 20)
    disk.write_text('{"data": "a"}\n')
    job = cloud.submit(cloud.request(template(count=2)))
    for _ in range(2):
        take_turn(job.id)
        assert (cloud.stack().in_progress, Signal.objects.count()) == (True, 1)
        Job.objects.update(wake_at=job.created_at)
    disk.write_text('{"data": "a"}\n{"data": "b"}\n')
    cloud.finish(job)
    assert data_of(cloud) == {"1": "a", "2": "b"}


def test_a_failure_is_used_up_though_the_node_still_has_it(cloud, disk):
    disk.write_text('{"status": "FAILURE", "reason": "no disk"}\n')
    assert cloud.attempt(template()).error == "wait: A node signalled FAILURE: no disk"
    disk.write_text(disk.read_text() + "{}\n")
    assert cloud.run(actions.request_retry(cloud.stack())).status == "succeeded"


def test_a_wait_that_times_out_says_which_node_was_not_reached(cloud):
    error = cloud.attempt(template(timeout=1)).error
    assert error == "wait: Only 0 of 1 signals came in 1 s. web: No answer."


def test_a_deploy_neither_waits_for_a_node_nor_warns_of_it(cloud, monkeypatch):
    asked = []
    for name in ("dial", "console"):
        monkeypatch.setattr(SimulatedCloud, name, asked.append)
    job = cloud.attempt(hot({"web": node("#!/bin/sh", None)}))
    assert (job.status, asked, list(job.events.exclude(level="info"))) == ("succeeded", [], [])
    assert BootLog.objects.get().status == "running"
