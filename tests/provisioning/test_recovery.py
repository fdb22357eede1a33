"""Provisioning from the shell, on a real site whose worker is killed."""

import signal

import pytest

from tests.fixtures.machines import add_to_site
from tests.labs.processes import wait_until
from tests.labs.site import Site


@pytest.mark.slow
def test_each_step_runs_once_though_the_worker_is_killed_in_one(tmp_path, sshd):
    host, project = sshd.host("web"), tmp_path / "project"
    project.mkdir()
    for name in "abc":
        waits = "until [ -e /root/go ]; do sleep 0.1; done" * (name == "b")
        (project / name).write_text(f"echo {name} >>/root/log; echo said {name}\n{waits}")
    with Site(tmp_path / "site") as site:
        add_to_site(site, [host])
        site.command("group", "add", "front", "web")
        site.command("provisioning", "upload", "project", project)
        site.command("provisioning", "run-list", "front", *"abc")
        body = {"references": ["front"]}
        job = site.api("POST", "networks/default/provisioning/runs", body).json()["job"]["id"]
        wait_until(lambda: "b" in host.run("cat /root/log || true"), "the second step")
        site.signal("jobs", signal.SIGKILL)
        host.run("touch /root/go")
        answer = site.api("GET", f"jobs/{job}?wait=80").json()
        assert (answer["status"], answer["error"]) == ("succeeded", "")
        assert host.run("cat /root/log").split() == ["a", "b", "c"]
        told = site.python(
            "from nodes.batches.models import Result as R\nprint(R.objects.get().stdout)"
        )
        assert [line for line in told.splitlines() if "said" in line] == [
            f"said {n}" for n in "abc"
        ]
