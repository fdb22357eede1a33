"""Times one command on 100 sshd hosts, beside Ansible and pyinfra, which must be on PATH:

    pytest --slow -s tests/benchmarks/hosts.py

`docs/batches.md` has the method and the figures.
"""

import os
import resource
import statistics
import subprocess
import time
from pathlib import Path

import pytest

from tests.fixtures.machines import add_to_site
from tests.labs.site import Site
from tests.labs.sshd import USER

pytestmark = pytest.mark.slow

HOSTS, ROUNDS, COMMAND = 100, int(os.environ.get("ROUNDS", "3")), "echo ok"


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cpu_of(pids):
    ticks = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(each[11]) + int(each[12]) for each in ticks) / os.sysconf("SC_CLK_TCK")


def measure(name, work, cpu, before=lambda: None):
    samples = []
    for _ in range(ROUNDS):
        before()
        used, began = cpu(), time.perf_counter()
        work()
        samples.append((time.perf_counter() - began, cpu() - used))
    wall, used = map(statistics.median, zip(*samples, strict=True))
    print(f"\n{name}: {wall:.2f} s, {used:.2f} s of CPU", end="")


@pytest.fixture(scope="module")
def hosts(sshd_lab):
    with sshd_lab.for_a_while():
        yield sshd_lab.hosts(HOSTS)


@pytest.fixture
def peer(hosts, tmp_path):
    """Runs a program in a folder with the key and the known hosts, and gives what it printed."""
    (tmp_path / "key").write_text(hosts[0].lab.key.private)
    (tmp_path / "key").chmod(0o600)
    (tmp_path / "known").write_text("".join(host.known_hosts for host in hosts))

    def run(*command, **more):
        environment = os.environ | {"HOME": str(tmp_path), "LC_ALL": "C.UTF-8"} | more
        options = {"cwd": tmp_path, "env": environment, "input": "", "text": True}
        return subprocess.run(command, capture_output=True, check=True, **options).stdout

    return run


def test_stackyard(hosts, tmp_path):
    with Site(tmp_path) as site:
        add_to_site(site, hosts)
        route, body = "networks/default/batches", {"references": ["all"], "command": COMMAND}

        def batch():
            job = site.api("POST", f"{route}/command", body).json()["job"]
            shown = site.api("GET", f"{route}/{job['id']}?wait=60&limit=1000").json()
            results = shown["results"]["items"]
            assert [each["stdout"] for each in results] == ["ok\n"] * HOSTS

        def afresh():
            site.restart()
            site.api("GET", route)

        measure("Stackyard, first", batch, lambda: cpu_of(site.pids().values()), afresh)
        measure("Stackyard, again", batch, lambda: cpu_of(site.pids().values()))


def test_ansible(hosts, peer, tmp_path):
    """With OpenSSH's quickest key exchange. The CPU time leaves out its control masters."""
    inventory = ",".join(host.address for host in hosts)
    ssh = "-F none -i key -o UserKnownHostsFile=known -o KexAlgorithms=curve25519-sha256"
    shared = f"{ssh} -o ControlMaster=auto -o ControlPersist=60 -o ControlPath=%h"

    def play(arguments):
        command = ["ansible", "all", "-i", inventory, "-u", USER, "-f50", "-mraw", "-a", COMMAND]
        assert peer(*command, ANSIBLE_SSH_ARGS=arguments).count("rc=0") == HOSTS

    measure("Ansible raw, first", lambda: play(ssh), children_cpu)
    play(shared)
    measure("Ansible raw, again", lambda: play(shared), children_cpu)


def test_pyinfra(hosts, peer, tmp_path):
    data = {"ssh_user": USER, "ssh_key": "key", "ssh_known_hosts_file": "known"}
    data |= {"ssh_config_file": "/dev/null", "ssh_allow_agent": False, "ssh_look_for_keys": False}
    (tmp_path / "inventory.py").write_text(f"hosts = {[(host.address, data) for host in hosts]!r}")
    command = ["pyinfra", "-y", "--parallel", "50", "inventory.py", "exec", "--", COMMAND]
    measure("pyinfra", lambda: peer(*command), children_cpu)
