"""Against a real sshd, on a node."""

import socket

import pytest

from nodes.ssh import client, keys
from tests.drivers.yard import MANAGEMENT_KEY, server
from tests.fixtures.ssh import run_over

RSA_KEY = keys.generate("rsa")


@pytest.fixture(scope="module")
def run(provider):
    with provider() as yard:
        node = yard.make(server())
        yard.run(node, f"echo {RSA_KEY.public} | sudo tee -a /etc/stackyard/management_keys")
        usual = {
            "host_key": node.facts["host_key"],
            "user": "stackyard",
            "private_key": MANAGEMENT_KEY.private,
            "timeout": 30,
        }
        yield lambda command, sock=None, **changes: run_over(
            sock or yard.driver.dial(node.id), command=command, **usual | changes
        )


@pytest.mark.parametrize("key", [MANAGEMENT_KEY, RSA_KEY], ids=["ed25519", "rsa"])
def test_a_command_gives_its_status_and_both_outputs(run, key):
    result = run(r"cat; printf 'é\377'; echo no >&2; exit 7", private_key=key.private)
    assert result == (7, "é\ufffd", "no\n")


def test_only_the_end_of_a_long_output_is_kept(run):
    result = run("seq 900000 >&2; seq 800000", output_limit=7)
    assert result == (0, "800000\n", "900000\n")


def test_another_host_key_is_refused(run):
    with pytest.raises(client.HostKeyChanged):
        run("true", host_key=keys.generate().public)


@pytest.mark.parametrize(
    ("command", "changes", "reason"),
    [
        ("true", {"private_key": keys.generate().private}, "refused the key"),
        ("true", {"private_key": "nonsense"}, "not in OpenSSH's format"),
        ("sleep 60", {"timeout": 0.5}, "within 0.5 s"),
        ("yes", {"timeout": 0.5}, "within 0.5 s"),
        ("kill -9 $$", {}, "was killed"),
    ],
    ids=["wrong key", "no key", "silent", "endless", "killed"],
)
def test_a_failure_names_its_cause(run, command, changes, reason):
    with pytest.raises(client.SSHError, match=reason):
        run(command, **changes)


def test_a_server_that_says_nothing_times_out(run):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        sock = socket.create_connection(mute.getsockname())
        with pytest.raises(client.SSHError, match=r"within 0\.2 s"):
            run("true", sock, timeout=0.2)
