import re
import shutil
import signal
import socket
from pathlib import Path

import psycopg
import pytest
import requests

from project.site.home import Home
from tests.labs import needs
from tests.labs.processes import free_port, is_alive, wait_until
from tests.labs.site import Cluster, Installation, Site

TEMPLATE = """
heat_template_version: 2018-08-31
resources:
  greeting: {type: OS::Heat::Value, properties: {value: hello}}
"""


def deploy(site, name):
    body = {"provider": "simulator", "template": TEMPLATE}
    answer = site.api("PUT", f"networks/default/stacks/{name}", body)
    assert answer.ok, answer.text
    return site.api("GET", f"jobs/{answer.json()['job']['id']}?wait=60").json()["status"]


def with_programs(folder, *names):
    """An environment in which only these programs are installed."""
    (folder / "bin").mkdir()
    for name in names:
        (folder / "bin" / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder / "bin")}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    needs.program("redis-server")
    with Site(tmp_path_factory.mktemp("site") / "a name? 100% #odd") as running:
        yield running


def test_the_printed_link_leads_to_pages_with_their_static_files(site):
    page = requests.get(site.printed_link)
    assert page.status_code == 200
    sheet = re.search(r'href="(/static/[^"]+\.css)', page.text)[1]
    assert requests.get(site.url + sheet).headers["Content-Type"].startswith("text/css")
    assert requests.get(f"{site.url}/static/admin/css/base.css").ok
    assert requests.get(site.url, headers={"Host": "elsewhere.example"}).status_code == 400


def test_a_second_up_on_the_same_home_is_refused(site):
    before = site.pids()
    result = site.command("up", "--port", free_port(), check=False)
    assert result.returncode == 1
    assert f"already running on {site.home}, at {site.url}" in result.stderr
    assert site.pids() == before


def test_a_taken_port_is_refused(site, tmp_path):
    result = Installation(tmp_path).command("up", "--port", site.port, check=False)
    assert result.returncode == 1
    assert f"port {site.port} of 127.0.0.1: Address already in use" in result.stderr


def test_whatever_dies_is_started_again(site):
    before = site.pids()
    children = set(before) - {"up"}
    assert {"redis", "web", "jobs", "plans"} <= children
    for name in children:
        site.signal(name, signal.SIGKILL)
    for phrase in ("web | Listening", "Ready for jobs", "Ready for plans"):
        wait_until(lambda phrase=phrase: site.up.output.count(phrase) == 2, phrase)
    assert all(site.pids()[name] != before[name] for name in children)
    assert deploy(site, "after-restarts") == "succeeded"


def test_a_running_site_goes_on_through_a_key_rotation(site):
    assert deploy(site, "rotated") == "succeeded"
    site.command("keys", "rotate")
    assert site.api("GET", "networks/default/stacks/rotated").json()["status"] == "CREATE_COMPLETE"
    assert deploy(site, "after-rotation") == "succeeded"


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_no_child_outlives_up_even_a_paused_one(site, number, status):
    pids = site.pids().values()
    site.signal("plans", signal.SIGSTOP)
    assert site.up.stop(number) == status
    wait_until(lambda: not any(map(is_alive, pids)), "the children to end", 10)
    site.start()


def test_it_starts_cleanly_after_everything_was_killed(site):
    site.kill()
    site.restart()
    assert deploy(site, "after-kill") == "succeeded"
    assert site.problems() == []


def test_without_redis_it_installs_nothing_says_so_and_queues_in_files(tmp_path):
    with Site(tmp_path, environment=with_programs(tmp_path, "env")) as site:
        assert "Not installed: redis-server" in site.problems()[0]
        assert "queued in files" in site.problems()[1]
        assert "redis" not in site.pids()
        assert deploy(site, "by-files") == "succeeded"


def test_a_deep_home_and_a_taken_signal_port_do_not_stop_it(tmp_path):
    needs.program("redis-server")
    site = Site(tmp_path / ("deep" * 30))
    del site.environment["STACKYARD_SIGNAL_PORT"]
    with socket.create_server(("0.0.0.0", 0)) as taken:
        site.home.mkdir()
        Home(site.home).record(signal_port=taken.getsockname()[1])
        with site:
            assert deploy(site, "deep") == "succeeded"
            port = Home(site.home).state()["signal_port"]
            assert port != taken.getsockname()[1]
            assert "Only signals" in requests.get(f"http://127.0.0.1:{port}/").text
    assert not Home(site.home).redis_socket.parent.exists()


@pytest.mark.slow
def test_up_gives_a_home_its_engine_and_the_node_image(tmp_path):
    (tmp_path / "home/containers/storage").mkdir(parents=True)  # So the lab gives it no image.
    with Site(tmp_path, containers=True) as site:
        assert "Importing the node image" in site.up.output
        assert "local" in site.python("print([p.name for p in Provider.objects.all()])")
        site.kill()
        site.restart()
        podman = site.pids()["podman"]
        assert "STACKYARD" not in Path(f"/proc/{podman}/environ").read_text()
        site.stop()
        assert not is_alive(podman)


@pytest.mark.slow
def test_several_machines_recover_from_a_restarted_database_and_broker(tmp_path):
    with Cluster(tmp_path) as cluster:
        assert deploy(cluster, "before") == "succeeded"
        cluster.postgres.restart()
        cluster.redis.restart()
        assert deploy(cluster, "after") == "succeeded"
        for _ in range(50):
            assert cluster.api("GET", "networks/default/stacks/after").ok
        with psycopg.connect(cluster.postgres.url) as database:
            clients = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'"
            assert len(database.execute(clients).fetchall()) < 10  # No request has left its own.
        assert all(map(is_alive, cluster.pids().values()))
