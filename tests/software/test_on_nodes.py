"""Real tools on real nodes."""

import threading
from collections import Counter

import pytest
from django.db import connection

from nodes.reach.doors import NoWayIn
from nodes.software import runs
from nodes.ssh import pool
from project.jobs.lease import LeaseLost
from project.jobs.models import Job
from project.jobs.turn import take_turn
from stacks import actions
from tests.fixtures.templates import attr, outputs, param, ref, resource, server
from tests.fixtures.yard import hot
from tests.labs.processes import wait_until
from tests.software.pieces import deployment, software

pytestmark = pytest.mark.slow

AWKWARD = 'it\'s $(touch /pwned) {{ 7 * 7 }} é\n"two"'
SCRIPT = """#!/bin/bash
echo "$deploy_action $deploy_resource_name $list"; echo "using $password" >&2
printf %s "$text" >$heat_outputs_path.text
printf %s "$password" >$heat_outputs_path.again
cat /proc/[0-9]*/cmdline >/srv/commands; cat /srv/booted
"""
PLAY = {
    "hosts": "all",
    "gather_facts": False,
    "roles": ["greeter"],
    "tasks": [{"copy": {"content": "{{ text }}", "dest": "{{ heat_outputs_path }}.text"}}],
    "vars": {"who": {"get_input": "name"}},
}
MANIFEST = """file { "${::heat_outputs_path}.text": content => "${::text}${lookup('port')}" }"""
ROLE = """#!/bin/sh
mkdir -p /srv/greeter/tasks /srv/greeter/meta && cd /srv
echo 'galaxy_info: {}' >greeter/meta/main.yml
echo '- debug: {msg: "hello {{ who }}"}' >greeter/tasks/main.yml
tar czf greeter.tgz greeter; sleep 1; echo booted >/srv/booted
"""
COUNTED = """echo start >>/srv/runs
timeout 60 sh -c 'until [ -e /srv/go ]; do sleep 0.1; done' && echo end >>/srv/runs"""


@pytest.fixture
def stack(local):
    yield local
    assert local.delete(leave=local.left).status == "succeeded"


@pytest.fixture(autouse=True)
def _nothing_is_left(local):
    local.left = []


def on_web(local, command):
    return local.ssh(local.ids()["web"], command)


def test_each_tool_gets_its_inputs_whole_and_gives_its_outputs(stack):
    results = [{"name": "text"}]
    roles = {"galaxy_roles": [{"src": "file:///srv/greeter.tgz", "name": "greeter"}]}
    play = {"group": "ansible", "config": PLAY, "outputs": results, "options": roles}
    component = {
        "configs": [{"tool": "puppet", "config": MANIFEST}],
        "inputs": [{"name": "port", "default": 80}],
        "outputs": results,
        "options": {"puppet": {"enable_hiera": True}},
    }
    given = {
        "config": ref("play"),
        "server": ref("web"),
        "input_values": {"text": AWKWARD, "name": "you"},
    }
    inputs = {"text": AWKWARD, "password": param("password"), "list": [1, "a"]}
    template = hot(
        {
            "web": server("web", flavor="m1.small", user_data=ROLE),
            **software("script", SCRIPT, outputs=["text", "again", "unwritten"], **inputs),
            **software(
                "odd", "#!/usr/bin/env python3\nimport os; print(os.environ['a-b'])", **{"a-b": 1}
            ),
            "play": resource("OS::Heat::StructuredConfig", play),
            "ansible": resource("OS::Heat::StructuredDeployment", given),
            "component": resource("OS::Heat::SoftwareComponent", component),
            "puppet": deployment("component", text=AWKWARD),
        },
        parameters={"password": {"type": "string"}},
        outputs=outputs(
            **{name: attr(name, "text") for name in ("script", "ansible", "puppet")},
            **{name: attr("script", name) for name in ("again", "unwritten", "deploy_stdout")},
            odd=attr("odd", "deploy_stdout"),
        ),
    )
    job = stack.attempt(template, {"password": "planted-4711"})
    assert job.error == ""
    assert stack.outputs() == {
        "script": AWKWARD,
        "ansible": AWKWARD,
        "puppet": f"{AWKWARD}80",
        "again": "planted-4711",
        "unwritten": None,
        "deploy_stdout": 'CREATE script [1, "a"]\nbooted\n',
        "odd": "1\n",
    }
    events = "\n".join(stack.events(job))
    assert "using ******" in events
    assert "hello you" in events
    assert "planted" not in f"{events}{actions.outputs(stack.access, stack.stack())}"
    assert on_web(stack, "sudo grep -c planted /srv/commands; ls /pwned") == "0\n"
    assert on_web(stack, f"sudo find {runs.RUNS} -name 'work.*'") == ""


def test_failures_say_why_and_a_rollback_runs_the_old_script_again(stack):
    def template(text, group="script", **more):
        made = software("app", text, group, outputs=[{"name": "e", "error_output": True}])
        return hot({"web": server("web"), **made, **more})

    stack.deploy(template("echo $deploy_action >>/srv/good"))
    assert "status 3 on web.\nno disk" in stack.attempt(template("echo no disk >&2; exit 3")).error
    assert stack.roll_back().status == "succeeded"
    assert on_web(stack, "cat /srv/good") == "CREATE\nUPDATE\n"
    assert stack.attempt(template("echo bad >$heat_outputs_path.e")).error == "app: e: bad"
    assert "Could not match" in stack.attempt(template("- hosts: nobody", "ansible")).error
    assert "status 4" in stack.attempt(template("exec { '/bin/false': }", "puppet")).error
    job = stack.attempt(template("yes 0123456789 | head -c 20000000; echo; echo last"))
    assert job.error == ""
    assert 500_000 < sum(map(len, stack.events(job))) < 700_000
    on_web(stack, "sudo rm /usr/bin/puppet /usr/bin/apt-get")
    assert "The node has no puppet" in stack.attempt(template("", "puppet")).error

    stack.deploy(template("true", **software("stop", "echo busy; exit 1", actions=["DELETE"])))
    assert "busy" in stack.delete().error
    assert stack.statuses()["web"] == "DELETE_SKIPPED"
    stack.left = ["stop"]


def until_it_runs_then_die(local, request, monkeypatch):
    """The worker is gone as soon as the node has begun."""
    job = local.submit(request)

    def die(*_):
        raise LeaseLost

    with monkeypatch.context() as patch:
        patch.setattr(runs.Follower, "show", die)
        take_turn(job.id)
    Job.objects.filter(id=job.id).update(lease=None)
    return job


def test_a_run_outlives_its_worker_and_its_connection_and_a_cancel_ends_it(stack, monkeypatch):
    def request(text):
        return stack.request(hot({"web": server("web"), **software("app", text)}))

    def meddle(server_id):
        wait_until(lambda: any(s.users for s in pool._slots.values()), "a look at the run")
        for slot in list(pool._slots.values()):
            if slot.session:  # Another test may have left one that never signed in.
                slot.session.transport.close()
        stack.ssh(server_id, "sleep 1; sudo touch /srv/go")
        connection.close()

    job = until_it_runs_then_die(stack, request(COUNTED), monkeypatch)
    (meddler := threading.Thread(target=meddle, args=[stack.ids()["web"]])).start()
    assert stack.finish(job).error == ""
    meddler.join()
    assert on_web(stack, "cat /srv/runs") == "start\nend\n"

    stubborn = "trap '' TERM; setsid sleep 4711 & sleep 4712"
    job = until_it_runs_then_die(stack, request(stubborn), monkeypatch)
    assert on_web(stack, "pgrep -cf '^sleep 471'") == "2\n"
    actions.cancel(stack.access, stack.stack())
    assert stack.finish(job).status == "cancelled"
    assert on_web(stack, "pgrep -cf '^sleep 471'") == "0\n"

    job = until_it_runs_then_die(stack, request("sleep 4713"), monkeypatch)
    on_web(stack, "sudo pkill -KILL -s $(ps -o sid= -p $(pgrep -f '^sleep 4713'))")
    assert "cut short" in stack.finish(job).error


def test_scripts_as_people_write_them(stack):
    scripts = {
        "daemon": "cat; sleep 4714 & echo kept >srv/relative",
        "other_user": "setpriv --reuid nobody sh -c 'cd \"$(pwd -P)\" && echo in'",
        "binary": r"printf 'a\000\377b' | tee $heat_outputs_path.o",
        "late": "\n#!/bin/bash\n[[ a == a ]] && echo bash",
    }
    made = {"web": server("web")}
    for name, text in scripts.items():
        made |= software(name, text, outputs=["o"])
    printed = outputs(**{name: attr(name, "deploy_stdout") for name in scripts})
    assert stack.deploy(hot(made, outputs=printed)) == {
        "daemon": "",
        "other_user": "in\n",
        "binary": "a\0\ufffdb",
        "late": "bash\n",
    }
    assert on_web(stack, "cat /srv/relative; pgrep -cf '^sleep 4714'") == "kept\n1\n"

    noisy = "printf %09000d 1; echo why >&2; false"
    assert stack.attempt(hot(made | software("noisy", noisy))).error.endswith("1\nwhy")
    made |= software("telling", 'echo "$key"; seq 5; false', key=param("key"))
    template = hot(made, parameters={"key": {"type": "string", "hidden": True}})
    assert stack.attempt(template, {"key": "two\nlines"}).error.endswith("******\n1\n2\n3\n4\n5")


@pytest.mark.parametrize("damage", ["rm -r $run", ": >$run/status"])
def test_a_run_whose_record_was_lost_with_the_power_fails(stack, monkeypatch, damage):
    request = stack.request(hot({"web": server("web"), **software("app", "true")}))
    show = runs.Follower.show

    def damaged(*arguments):
        monkeypatch.setattr(runs.Follower, "show", show)
        on_web(stack, f"sleep 0.3; sudo sh -c 'run=$(echo {runs.RUNS}/*/); {damage}'")
        return True

    monkeypatch.setattr(runs.Follower, "show", damaged)
    assert "cut short" in stack.run(request).error


def test_a_silent_node_is_waited_for_once(stack, monkeypatch):
    made = {"web": server("web")}
    for name in "abc":
        made |= software(name, "true", actions=["DELETE"])
    stack.deploy(hot(made))
    tries = Counter()

    async def unanswered(_, __, script, ___):
        tries[script.partition("\n")[0]] += 1
        raise NoWayIn("It is off.")

    with monkeypatch.context() as patch:
        patch.setattr(runs, "run_as_root", unanswered)
        patch.setattr("stacks.software.FAREWELL_PATIENCE_SECONDS", 0.3)
        assert "no answer" in stack.delete().error
    assert [count > 1 for count in tries.values()] == [True, False, False]
