"""Real processes die, pause and lose their broker or database, and every job still ends right."""

import json
import signal
import socket
import time

import psycopg
import pytest
import redis
import requests

from stacks import catalog
from tests.fixtures.templates import attr, outputs, param, server, waiting
from tests.fixtures.yard import hot
from tests.labs import containers
from tests.labs.processes import send, wait_until
from tests.labs.site import Cluster, Installation, Site

GOES_ON_WITHIN = 30
CHAIN = hot(
    {f"n{n}": server(f"n{n}", keys={"depends_on": [f"n{n - 2}"] * (n > 1)}) for n in range(8)}
)
COUNT = """
from nodes.models import Asset, Provider
cloud = Provider.objects.get(name="simulator").connect().cloud
things = sorted(cloud.things.values_list("id", flat=True))
print(len(things), things == sorted(Asset.objects.values_list("outside_id", flat=True)))
"""


def start(site, name="app", template=CHAIN, provider="simulator", **more):
    body = {"provider": provider, "template": template, **more}
    answer = site.api("PUT", f"networks/default/stacks/{name}", body)
    assert answer.ok, answer.text
    return answer.json()["job"]["id"]


def shown(site, name="app", query=""):
    return site.api("GET", f"networks/default/stacks/{name}{query}").json()


def complete(site, name="app"):
    return sum(each["status"] == "CREATE_COMPLETE" for each in shown(site, name)["resources"])


def half_way(site, *names):
    site.command("provider", "set", "simulator", "least_delay=1.5")
    jobs = [start(site, name) for name in names]
    wait_until(lambda: complete(site, names[0]) >= 2, "the first nodes")
    return jobs


def ends_right(site, jobs, names, late_things_go_within=0):
    before = {name: complete(site, name) for name in names}
    wait_until(
        lambda: all(complete(site, name) > min(count, 7) for name, count in before.items()),
        "every job to go on",
        GOES_ON_WITHIN,
    )
    assert [site.api("GET", f"jobs/{job}?wait=60").json()["status"] for job in jobs] == [
        "succeeded"
    ] * len(jobs)
    exact = f"{8 * len(jobs)} True"
    wait_until(lambda: site.python(COUNT) == exact, "no duplicate", late_things_go_within)


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


def test_signals_reach_a_parked_job_and_no_secret_reaches_the_disk(tmp_path):
    planted = "planted-secret-4711"
    template = hot(
        waiting(600) | {"web": server("web", user_data=param("password"))},
        parameters={"password": {"type": "string", "default": f"{planted}-default"}},
        outputs=outputs(data=attr("wait", "data"), password=param("password")),
    )
    with Site(tmp_path) as site:
        site.command("provider", "set", "simulator", "answer_signals=false")
        job = start(site, template=template, parameters={"password": planted})
        wait_until(lambda: complete(site) == 2, "the handle")
        token = site.python(
            "from stacks.models import Resource\n"
            "print(Resource.objects.get(path='handle').versions[0]['drawn']['token'].value)"
        )
        url = f"http://127.0.0.1:{site.signal_port}"
        assert requests.get(f"{url}/", timeout=9).status_code == 404
        assert requests.put(f"{url}/signals/guess", timeout=9).status_code == 404
        assert requests.post(
            f"{url}/signals", json={"data": planted}, headers={"X-Auth-Token": token}, timeout=9
        ).ok
        assert site.api("GET", f"jobs/{job}?wait=30").json()["status"] == "succeeded"
        assert planted not in json.dumps(shown(site))
        assert shown(site, query="?reveal=true")["outputs"]["password"] == planted
        files = [path for path in tmp_path.rglob("*") if path.is_file()]
        assert [
            p for p in files if any(s.encode() in p.read_bytes() for s in (planted, token))
        ] == []


@pytest.mark.slow
def test_killed_workers(cluster):
    jobs = half_way(cluster, "a", "b", "c")
    for name in ("worker1", "worker2", "worker3"):
        cluster.signal(name, signal.SIGKILL)
    cluster.processes["worker1"].restart()
    ends_right(cluster, jobs, "abc")


@pytest.mark.slow
def test_workers_paused_past_their_leases_and_woken_again(cluster):
    """They are paused with creates in flight, which land long after another worker's."""
    cluster.processes["worker3"].stop()
    jobs = half_way(cluster, "a", "b", "c")
    with psycopg.connect(cluster.postgres.url) as database:
        database.execute("LOCK simulator_simulatedthing IN SHARE MODE")
        time.sleep(2)  # Until the next creates have been sent.
        for name in ("worker1", "worker2"):
            cluster.signal(name, signal.SIGSTOP)
    cluster.processes["worker3"].start()
    stuck = complete(cluster, "a")
    wait_until(
        lambda: complete(cluster, "a") > stuck, "the third worker to take over", GOES_ON_WITHIN
    )
    for name in ("worker1", "worker2"):
        cluster.signal(name, signal.SIGCONT)
    ends_right(cluster, jobs, "abc", late_things_go_within=GOES_ON_WITHIN)


@pytest.mark.slow
def test_a_flushed_broker(cluster):
    cluster.command("stack", "list")
    for name in ("worker1", "worker2", "worker3"):
        cluster.signal(name, signal.SIGSTOP)
    time.sleep(1.5)  # Until their blocking reads have run out.
    jobs = [start(cluster, name) for name in "ab"]
    assert redis.Redis.from_url(cluster.redis.url.replace("redis+socket", "unix")).flushall()
    for name in ("worker1", "worker2", "worker3"):
        cluster.signal(name, signal.SIGCONT)
    ends_right(cluster, jobs, "ab")


@pytest.mark.slow
def test_a_restarted_database(cluster):
    jobs = half_way(cluster, "a", "b")
    cluster.postgres.stop(signal.SIGQUIT)
    time.sleep(2)
    cluster.postgres.start()
    ends_right(cluster, jobs, "ab")


@pytest.mark.slow
def test_job_resume_needs_no_server(tmp_path):
    home = Installation(tmp_path)
    home.command("provider", "set", "simulator", "least_delay=0.7")
    (file := tmp_path / "chain.json").write_text(json.dumps(CHAIN))
    arguments = ("stack", "deploy", "app", file, "--provider", "simulator", "--yes")
    (deploy := home.process("deploy", *arguments, ready=["CREATE_COMPLETE"])).start()
    deploy.stop(signal.SIGKILL)
    assert home.json("stack", "show", "app")["status"] == "CREATE_IN_PROGRESS"
    home.command("job", "resume", timeout=GOES_ON_WITHIN)
    assert home.json("stack", "show", "app")["status"] == "CREATE_COMPLETE"
    assert home.python(COUNT) == "8 True"


@pytest.mark.slow
def test_job_resume_takes_signals_whichever_provider_comes_first(tmp_path):
    home = Installation(tmp_path)
    home.command("provider", "add", "mute", "simulator", "answer_signals=false")
    submit = f"""
from project.networks.access import Access
from project.networks.models import Network
from stacks import actions
from stacks.language.bundle import Bundle
from stacks.models import StoredBundle
access = Access.of_shell(network := Network.objects.get())
stored = StoredBundle.store(network, Bundle("t", {{"t": {json.dumps(hot(waiting())).encode()}}}))
for name in ("simulator", "mute"):
    provider = network.providers.get(name=name)
    actions.deploy(access, actions.request_deploy(access, name, provider, stored, {{}}))
"""
    home.python(submit)
    (resume := home.process("resume", "job", "resume", ready=["CREATE_COMPLETE"])).start()
    try:
        wait_until(lambda: is_listening(home.signal_port), "the signal listener", 10)
    finally:
        resume.stop(signal.SIGKILL)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "entry",
    [
        pytest.param(each, marks=() if "heat" in each.slug else pytest.mark.longest)
        for each in catalog.entries()
        if "two-tier" in each.slug
    ],
    ids=lambda entry: entry.slug,
)
def test_all_of_up_is_killed_in_the_middle_of_a_deploy_on_containers(tmp_path, entry):
    bundle = catalog.bundle(entry.slug)
    with Site(tmp_path, containers=True) as site:
        job = start(site, template=bundle.files[bundle.entry].decode(), provider="local")
        # One dialect is cut while its first node is being made, the other while its second boots.
        wanted = ["creating"] if entry.dialect == "cfn" else ["running", "running"]
        wait_until(lambda: [node["status"] for node in shown(site)["nodes"]] == wanted, "the nodes")
        site.kill()
        site.restart()
        answer = site.api("GET", f"jobs/{job}?wait=80").json()
        assert (answer["status"], answer["error"]) == ("succeeded", "")
        links = [
            link["url"]
            for node in shown(site)["nodes"]
            for link in node["links"]
            if link["port"] == 80
        ]
        assert [requests.get(url, timeout=10).status_code for url in links] == [200]
        assert site.json("stack", "delete", "app", "--yes")["status"] == "DELETE_COMPLETE"
        with containers.running(site.home) as engine:
            assert containers.leftovers(engine) == []


@pytest.mark.longest
@pytest.mark.parametrize("nodes_before", [0, 1])
def test_podman_is_killed_with_up_while_it_plugs_a_node_in(tmp_path, nodes_before):
    template = hot({"a": server("a"), "b": server("b", keys={"depends_on": "a"})})
    with Site(tmp_path, containers=True) as site:
        pids, devices = site.pids().values(), len(socket.if_nameindex())
        job, deadline = start(site, template=template, provider="local"), time.monotonic() + 60
        while len(socket.if_nameindex()) < devices + 2 + nodes_before:  # The bridge and a port.
            assert time.monotonic() < deadline
            time.sleep(0.001)
        for pid in pids:
            send(pid, signal.SIGKILL)
        site.restart()
        assert site.api("GET", f"jobs/{job}?wait=80").json()["error"] == ""
        assert shown(site)["status"] == "CREATE_COMPLETE"
        site.command("stack", "delete", "app", "--yes")
        assert len([name for _, name in socket.if_nameindex() if "veth" not in name]) <= devices


@pytest.mark.longest
def test_a_command_alone_starts_the_engine_and_takes_its_nodes_signals(tmp_path):
    containers.require()
    home, bundle = Installation(tmp_path), catalog.bundle("two-tier-heat")
    (home.home / "containers").mkdir(parents=True)
    (file := tmp_path / "two.yaml").write_bytes(bundle.files[bundle.entry])
    try:
        deployed = home.json("stack", "deploy", "app", file, "--yes")
        assert "Hello" in requests.get(deployed["outputs"]["url"], timeout=10).text
        assert home.json("stack", "delete", "app", "--yes")["status"] == "DELETE_COMPLETE"
    finally:
        containers.clear(home.home)
