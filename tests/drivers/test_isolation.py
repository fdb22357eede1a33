"""Real traffic between nodes, the host and a mock of the outside."""

import shlex
import socket

import pytest
from django.conf import settings

from nodes.drivers.containers.network.firewall import MANAGEMENT_PORT
from nodes.drivers.kinds import SELF, Interface, Rule, SecurityGroup
from nodes.ssh import client, keys
from tests.drivers import world
from tests.drivers.world import HOST_PORT, LISTEN, at, python, reached
from tests.drivers.yard import ALL_OUT, marker, server, tcp, together
from tests.fixtures.ssh import run_over

pytestmark = pytest.mark.usefixtures("outside")


def listeners(yard, *wanted):
    """Nodes that listen on ports 80 and 81, from (owner, groups)."""

    def make(owner, groups):
        node = yard.make(server(user_data=LISTEN, security_groups=groups), marker(owner))
        assert yard.boot(node).status == "succeeded"
        return node

    return together(lambda pair: make(*pair), wanted)


@pytest.fixture(scope="module")
def shared(provider, outside):
    with provider() as yard:
        yield yard


@pytest.fixture(scope="module")
def node(shared):
    return shared.make(server())


def test_a_node_reaches_the_internet_and_the_signal_listener_but_nothing_private(shared, node):
    gateway = shared.driver.signal_host()
    allowed = {f"{world.INTERNET}:80", f"{gateway}:{settings.SIGNAL_PORT}", f"{world.MIRROR}:443"}
    closed = {f"{gateway}:{HOST_PORT}", f"{world.HOST}:{HOST_PORT}"}
    closed |= {f"{world.HOST}:{settings.SIGNAL_PORT}", f"{world.MIRROR}:80", f"{world.RESOLVER}:80"}
    closed |= {f"{one}:80" for one in (world.NEIGHBOUR, world.PRIVATE, world.LINK_LOCAL)}
    assert reached(shared, None, *allowed, *closed) == allowed | closed
    assert reached(shared, node, *allowed, *closed) == allowed


def test_no_datagram_gets_to_the_host_by_broadcast_multicast_or_ipv6(shared, node):
    send = """
import socket, sys
for host in sys.argv[2:]:
    family, kind, _, _, end = socket.getaddrinfo(host, sys.argv[1], type=socket.SOCK_DGRAM)[0]
    sock = socket.socket(family, kind)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
    try:
        sock.sendto(host.encode(), end)
    except OSError:
        print(host)
"""
    subnet = shared.driver.settings.subnet
    hosts = [str(subnet[1]), str(subnet[-1]), "255.255.255.255", "224.0.0.1", "ff02::1%eth0"]
    settle = "while ip -6 address show tentative | grep -q inet6; do sleep 0.1; done"
    shared.run(node, settle)
    with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as ear:
        ear.bind(("::", 0))
        assert python(shared, node, send, ear.getsockname()[1], *hosts).stdout.split() == hosts
        with pytest.raises(BlockingIOError):
            ear.recv(100, socket.MSG_DONTWAIT)


@pytest.mark.parametrize(
    "command",
    [
        "nft flush ruleset",
        "ip address add 10.213.0.99/22 dev eth0",
        "ip link set eth0 address 02:00:00:00:00:01",
        "python3 -c 'from socket import *; socket(AF_PACKET, SOCK_RAW)'",
        "python3 -c 'from socket import *; socket(AF_INET, SOCK_RAW, IPPROTO_RAW)'",
        "python3 -c 'from socket import *; socket().setsockopt(SOL_IP, IP_TRANSPARENT, 1)'",
    ],
)
def test_the_root_of_a_node_can_neither_lift_the_firewall_nor_forge_packets(shared, node, command):
    assert "Operation not permitted" in shared.run(node, f"sudo {command}").stderr


@pytest.mark.slow
@pytest.mark.parametrize("source", ["http://only-by-proxy.test/", f"https://{world.MIRROR_NAME}/"])
def test_apt_installs_through_the_resolver_proxy_mirror_and_authority_of_the_host(
    shared, node, source
):
    script = f"""
        echo 'deb [trusted=yes] {source} ./' >/etc/apt/sources.list
        apt-get update && apt-get install -y greeting && dpkg --purge greeting && apt-get clean
        apt-config dump
    """
    result = shared.run(node, shlex.join(["sudo", "sh", "-ec", script]))
    assert "Setting up greeting" in result.stdout, result.stderr
    assert "hunter2" not in result.stdout


def test_an_offline_provider_leaves_only_the_signal_listener_until_that_is_changed(provider):
    with provider(offline=True) as yard:
        node = yard.make(server())
        signals = f"{yard.driver.signal_host()}:{settings.SIGNAL_PORT}"
        ends = [f"{world.INTERNET}:80", f"{world.MIRROR}:443", f"{world.MIRROR_NAME}:443"]
        assert reached(yard, node, signals, *ends) == {signals}
        assert yard.run(node, "sudo chmod 444 /etc/hosts").exit_code == 0
        for offline, wanted in [(False, {signals, *ends}), (True, {signals})]:
            yard.driver.settings.offline = offline
            yard.driver.offers()
            assert reached(yard, node, signals, *ends) == wanted


def test_the_default_group_admits_only_its_owners_nodes_that_are_in_it(yard, shared, node):
    first, second, stranger = listeners(yard, ("one", ()), ("one", ()), ("two", ()))
    ends = [at(first, 80), at(first, 22), at(first, MANAGEMENT_PORT)]
    assert reached(yard, second, *ends) == set(ends[:2])
    assert reached(yard, first, at(second, 80)) == {at(second, 80)}
    assert not reached(yard, stranger, *ends)
    assert not reached(shared, node, *ends), "another provider's, with the same owner"
    assert not reached(yard, None, *ends[:2])

    outsider = yard.make(server(security_groups=(yard.group("other", ALL_OUT).id,)))
    assert not reached(yard, outsider, *ends)

    yard.delete("server", second.id)
    heir = shared.make(server(interfaces=(Interface(address=second.facts["address"]),)))
    assert heir.facts["address"] == second.facts["address"]
    assert not reached(shared, heir, *ends)


def test_a_group_opens_its_ports_to_the_host_and_changes_on_a_running_node(yard):
    group, key = yard.group("web", tcp(80), ALL_OUT), keys.generate()
    web = yard.make(
        server(user_data=LISTEN, security_groups=("web",), authorized_keys=[key.public])
    )
    stranger = yard.make(server(), marker("two"))
    yard.boot(web)
    ends = [at(web, port) for port in (80, 81, 22)]
    assert reached(yard, None, *ends) == {at(web, 80)}
    assert not reached(yard, stranger, *ends)
    assert web.facts["links"] == [{"port": 80, "url": f"http://{at(web, 80)}/"}]

    def sign_in(port):
        sock = socket.create_connection((web.facts["address"], port), 5)
        who = {"user": web.facts["user"], "private_key": key.private}
        return run_over(sock, host_key=web.facts["host_key"], command="id -un", timeout=10, **who)

    with pytest.raises(client.SSHError, match="refused the key"):
        sign_in(MANAGEMENT_PORT)

    rules = (tcp(81), tcp(22), tcp(80, cidr="198.51.100.0/24"), tcp(443, direction="egress"))
    yard.update(group, SecurityGroup(name="web", rules=rules))
    assert reached(yard, None, *ends) == {at(web, 81), at(web, 22)}
    assert sign_in(22).stdout == "debian\n"
    assert [link["port"] for link in yard.read("server", web.id).facts["links"]] == [81]
    out = [f"{world.INTERNET}:443", f"{yard.driver.signal_host()}:{settings.SIGNAL_PORT}"]
    assert reached(yard, web, *out, f"{world.INTERNET}:80") == set(out)


def test_a_rule_that_names_a_group_follows_its_members(yard):
    app = yard.group("app", ALL_OUT)
    ping = Rule(protocol="icmp", from_port=8, group=SELF)
    db = yard.group("db", tcp(80, group="app"), tcp(81, group=SELF), ping, ALL_OUT)
    database, replica = listeners(yard, ("one", (db.id,)), ("one", (db.id,)))
    caller = yard.make(server(security_groups=(app.id,)))
    ends = [at(database, 80), at(database, 81)]
    assert reached(yard, caller, *ends) == {ends[0]}
    assert reached(yard, replica, *ends) == {ends[1]}
    echo = f"ping -c 1 -W 1 {database.facts['address']}"
    assert [yard.run(one, echo).exit_code for one in (replica, caller)] == [0, 1]

    yard.update(caller, server(security_groups=(db.id,)))
    assert reached(yard, caller, *ends) == {ends[1]}
