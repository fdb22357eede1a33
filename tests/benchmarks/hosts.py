"""One command on 100 hosts.

`echo ok` runs on 100 real sshd hosts on this machine, each with its own host key, which every tool
knows beforehand. Stackyard is timed from the request until it has given all the output: the first
time on an `up` that was just started, and again on the connections that it keeps. Ansible runs
`raw` with 50 forks and OpenSSH's quickest key exchange, the second time through control masters.
pyinfra keeps no connection, so it has one figure. Files are random bytes. Each figure is a median.
"""

import base64
import os
import subprocess
from functools import partial

from django.conf import settings

from tests.labs.sshd import USER, Lab

PEERS = ("ansible", "pyinfra")
HOSTS, COMMAND, BATCHES = 100, "echo ok", "networks/default/batches"


def batch(bench, kind, references, **body):
    job = bench.api("POST", f"{BATCHES}/{kind}", {"references": references, **body})["job"]
    shown = bench.api("GET", f"{BATCHES}/{job['id']}?wait=120&limit={HOSTS}")
    assert shown["status"] == "succeeded", shown["error"]
    return [each["stdout"] for each in shown["results"]["items"]]


def stackyard(bench):
    def command():
        assert batch(bench, "command", ["all"], command=COMMAND) == ["ok\n"] * HOSTS

    def afresh():
        bench.site.restart()
        bench.api("GET", BATCHES)

    return bench.median(command, 3, afresh), bench.median(command, 7)


def peer(bench, *command, **more):
    """What a program printed. Each of them exits with an error if a host fails."""
    environment = os.environ | {"HOME": str(bench.folder), "LC_ALL": "C.UTF-8"} | more
    options = {"cwd": bench.folder, "env": environment, "input": "", "text": True}
    return subprocess.run(command, capture_output=True, check=True, **options).stdout


def ansible(bench, hosts):
    if not (program := bench.program("ansible")):
        return None, None
    inventory = ",".join(host.address for host in hosts)
    command = [program, "all", "-i", inventory, "-u", USER, "-f50", "-mraw", "-a", COMMAND]
    ssh = "-F none -i key -o UserKnownHostsFile=known -o KexAlgorithms=curve25519-sha256"
    shared = f"{ssh} -o ControlMaster=auto -o ControlPersist=60 -o ControlPath=%h"

    def play(arguments):
        assert peer(bench, *command, ANSIBLE_SSH_ARGS=arguments).count("rc=0") == HOSTS

    first = bench.median(partial(play, ssh), 3)
    play(shared)
    return first, bench.median(partial(play, shared), 3)


def pyinfra(bench, hosts):
    if not (program := bench.program("pyinfra")):
        return None
    data = {"ssh_user": USER, "ssh_key": "key", "ssh_known_hosts_file": "known"}
    data |= {"ssh_config_file": "/dev/null", "ssh_allow_agent": False, "ssh_look_for_keys": False}
    listed = [(host.address, data) for host in hosts]
    (bench.folder / "inventory.py").write_text(f"hosts = {listed!r}")
    command = [program, "-y", "--parallel", "50", "inventory.py", "exec", "--", COMMAND]
    return bench.median(partial(peer, bench, *command), 3)


def files(bench, names):
    for megabytes in (1, 10):
        content = base64.b64encode(os.urandom(megabytes * 10**6)).decode()
        put = partial(batch, bench, "upload", names, path="file", content=content)
        get = partial(batch, bench, "download", names, path="file")
        bench.limit(f"Put {megabytes} MB on {len(names)} hosts", bench.median(put, 3))
        bench.limit(f"Get {megabytes} MB from {len(names)} hosts", bench.median(get, 3))


def run(bench):
    settings.configure(HOME=bench.folder)  # The lab asks the container driver for its image.
    (bench.folder / "containers").mkdir()  # Not the system's engine.
    lab = bench.enter_context(Lab())
    hosts = lab.hosts(HOSTS)
    (bench.folder / "key").write_text(lab.key.private)
    (bench.folder / "key").chmod(0o600)
    (bench.folder / "known").write_text(known := "".join(host.known_hosts for host in hosts))
    source = "".join(f"{host.name} {USER}@{host.address}\n" for host in hosts)
    machines = {"source": source, "private_key": lab.key.private, "known_hosts": known}
    bench.job("POST", "networks/default/machines", machines)
    first, again = stackyard(bench)
    by_pyinfra, by_ansible = pyinfra(bench, hosts), ansible(bench, hosts)
    bench.compare("The first time", first, "Ansible", by_ansible[0], 2)
    bench.compare("The first time", first, "pyinfra", by_pyinfra, 1)
    bench.compare("Again", again, "Ansible", by_ansible[1], 5)
    bench.compare("Again", again, "pyinfra", by_pyinfra, 4)
    files(bench, [host.name for host in hosts[:10]])
