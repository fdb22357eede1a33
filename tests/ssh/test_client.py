import socket
import threading
import time

import paramiko
import pytest

from nodes.ssh import client
from tests.labs.processes import wait_until


class Preempted:
    """A channel's lock, after which the test's thread is put aside until the channel is closed."""

    def __init__(self, channel):
        self._channel, self._lock = channel, channel.lock

    def acquire(self):
        self._lock.acquire()

    def release(self):
        self._lock.release()
        if threading.current_thread() is threading.main_thread():
            self._channel.lock = self._lock
            wait_until(lambda: self._channel.closed, "the command to end")
            time.sleep(0.1)  # For sshd to forget the channel.


@pytest.mark.parametrize("stdin", [b"", b"unread"])
def test_input_that_comes_after_a_commands_end_does_not_cost_the_connection(
    sshd, monkeypatch, stdin
):
    def start(channel, command, start=paramiko.Channel.exec_command):
        start(channel, command)
        channel.lock = Preempted(channel)

    host = sshd.host()
    sock = socket.create_connection((host.address, host.port))
    login = {"host_key": None, "user": "ops", "private_key": sshd.key.private, "timeout": 30}
    with client.connected(sock, **login) as session:
        with monkeypatch.context() as patch:
            patch.setattr(paramiko.Channel, "exec_command", start)
            assert session.run("sleep 0.1", stdin=stdin).exit_code == 0
        assert session.run("echo again").stdout == "again\n"


def test_commands_that_end_while_keys_are_renewed_do_not_cost_the_connection(sshd):
    host = sshd.host()
    sock = socket.create_connection((host.address, host.port))
    login = {"host_key": None, "user": "ops", "private_key": sshd.key.private, "timeout": 30}
    with client.connected(sock, **login) as session:
        for packets in range(3, 12):  # Otherwise it takes 512 MB.
            session.transport.packetizer.REKEY_PACKETS = packets
            for _ in range(3):
                assert session.run("cat", stdin=b"again").stdout == "again"


@pytest.mark.parametrize("limit", [3, 5, 10, 1000])
def test_the_end_of_the_output_is_kept_and_nothing_that_the_login_printed(sshd, limit):
    host = sshd.host()
    host.path("/home/ops/.bashrc").write_text("echo Welcome\n")
    sock = socket.create_connection((host.address, host.port))
    login = {"host_key": None, "user": "ops", "private_key": sshd.key.private, "timeout": 30}
    with client.connected(sock, **login) as session:
        assert session.run("printf hello; exit 3", limit) == (3, "hello"[-limit:], "")
