"""The parts of the containers driver that need no engine."""

import io
import itertools
import tarfile
from ipaddress import IPv4Address, IPv4Network

import pydantic
import pytest

from nodes.drivers import kinds
from nodes.drivers.containers import disk, host, surroundings
from nodes.drivers.containers.driver import Containers
from nodes.drivers.containers.network import firewall, rules
from nodes.drivers.contract import LOG_LIMIT, DriverError
from nodes.drivers.kinds import Disk, Interface, Rule, SecurityGroup
from stacks.language.values import LATER
from tests.drivers.yard import server, tcp


@pytest.fixture
def driver(settings, tmp_path):
    settings.HOME = tmp_path
    return Containers("0" * 32, Containers.settings_class(subnet="10.200.4.0/22"))


def subnet(cidr, network="net-1", **fields):
    return kinds.Subnet(name="a", network=network, cidr=cidr, **fields)


def route(destination, via):
    return kinds.Route(table="a", destination=destination, via=via, target="b")


def group(**rule):
    return SecurityGroup(name="a", rules=[Rule(**rule)])


@pytest.mark.parametrize(
    ("spec", "fields"),
    [
        (server(interfaces=[Interface()]), []),
        (server(interfaces=[Interface(network="default")]), []),
        (server(interfaces=[Interface(address="10.0.0.4"), Interface(network="net-1")]), []),
        (server(interfaces=[Interface(address="fd00::4")]), ["interfaces"]),
        (server(disks=[Disk(boot=True, size=20), Disk(size=1)]), []),
        (server(image=None, disks=[Disk(boot=True, image="debian")]), []),
        (server(image=None, disks=[Disk(boot=True, volume="vol-1")]), ["disks"]),
        (server(image=None), ["image"]),
        (server(disks=[Disk(size=1, encrypted=True)]), ["disks"]),
        (server(disks=[Disk(size=1, goes_with_server=False)]), ["disks"]),
        (kinds.Attachment(volume="a", server="b", device="/dev/../etc"), ["device"]),
        (kinds.ServerGroup(name="a", policy="anti-affinity"), ["policy"]),
        (kinds.ServerGroup(name="a", policy="soft-anti-affinity"), []),
        (kinds.PublicAddress(address="198.51.100.1"), ["address"]),
        (subnet("10.0.0.0/8"), []),
        (subnet(LATER, gateway="10.0.0.1"), ["cidr"]),
        (subnet("10.200.5.0/24"), ["cidr"]),
        (subnet("127.0.0.0/24"), ["cidr"]),
        (subnet("fd00::/64"), ["cidr"]),
        (subnet("10.0.0.0/24", gateway="10.0.1.1"), ["gateway"]),
        (subnet("10.0.0.0/24", pools=[{"start": "10.0.0.9", "end": "10.0.0.255"}]), ["pools"]),
        (subnet("10.0.0.0/24", network="default"), ["network"]),
        (route("0.0.0.0/0", "nat_gateway"), []),
        (route("10.1.0.0/16", "internet_gateway"), ["destination"]),
        (route("0.0.0.0/0", "server"), ["via"]),
        (server(authorized_keys=["a\nb"]), ["authorized_keys"]),
        (group(cidr=LATER, protocol=LATER), ["rules", "rules"]),
        (group(cidr="10.0.0.0/33"), ["rules"]),
        (group(protocol="256"), ["rules"]),
        (group(protocol="tcp", from_port=90, to_port=80), ["rules"]),
        (group(protocol="udp", from_port=1, to_port=70000), ["rules"]),
        (group(protocol="icmp", from_port=300), ["rules"]),
    ],
)
def test_what_cannot_be_honoured_is_objected_to(driver, spec, fields):
    assert [one.field for one in driver.handlers[spec.kind].objections(spec)] == fields


@pytest.mark.parametrize(
    ("rule", "ports"),
    [
        (tcp(22), []),
        (tcp(5432, cidr="10.0.0.0/8"), [5432]),
        (tcp(80, cidr="192.168.0.0/16"), []),
        (tcp(80, group="other"), []),
        (tcp(80, direction="egress"), []),
        (Rule(protocol="udp", from_port=80, to_port=80), []),
        (Rule(protocol="6", from_port=9000, to_port=9002), [9000, 9001, 9002]),
        (Rule(protocol="tcp", from_port=1, to_port=1024), [80, 443]),
        (Rule(), list(rules.PAGE_PORTS)),
    ],
)
def test_links_are_for_the_ports_that_the_host_can_visit(rule, ports):
    links = rules.links(IPv4Address("10.200.4.2"), IPv4Address("10.200.4.1"), [rule])
    assert [link["port"] for link in links] == ports


@pytest.mark.parametrize("protocol", ["tcp", "udp", "33", "132", "136"])
def test_a_rule_opens_only_its_ports_of_any_protocol_that_has_them(protocol):
    assert "th dport 80" in firewall._traffic(Rule(protocol=protocol, from_port=80, to_port=80))


def test_without_an_engine_the_signal_host_is_known_and_calls_fail_for_now(driver):
    assert driver.signal_host() == "10.200.4.1"
    with pytest.raises(DriverError, match="does not answer") as caught:
        driver.offers()
    assert caught.value.passing


@pytest.mark.parametrize("subnet", ["198.51.100.0/24", "127.0.0.0/24", "10.0.0.0/8", "10.0.0.0/31"])
def test_the_range_must_be_private_and_of_a_fair_size(subnet):
    with pytest.raises(pydantic.ValidationError, match="Use a private range"):
        Containers.settings_class(subnet=subnet)


def test_the_first_range_avoids_what_the_host_uses(monkeypatch):
    taken = [IPv4Network("10.0.0.0/8"), IPv4Network("172.16.0.0/13")]
    monkeypatch.setattr(surroundings, "in_use", lambda: taken)
    assert host._free_subnet().subnet_of(IPv4Network("172.24.0.0/13"))


def test_the_socket_of_a_deep_home_has_a_short_path(settings, tmp_path):
    settings.HOME = tmp_path / ("deep" * 50)
    assert len(bytes(host.socket_path("private"))) < 108


def test_a_resolver_on_loopback_gives_way_to_those_behind_it(monkeypatch, tmp_path):
    stub, behind = tmp_path / "stub", tmp_path / "behind"
    stub.write_text("nameserver 127.0.0.53\n")
    behind.write_text("# nameserver 10.0.0.1\nnameserver fe80::1\nnameserver 192.168.1.1\n")
    monkeypatch.setattr(surroundings, "RESOLVER_FILES", [stub, behind])
    assert surroundings.resolvers() == [IPv4Address("192.168.1.1")]


def test_nodes_get_only_the_certificates_of_the_machines_own_authorities(tmp_path, monkeypatch):
    certificate = "-----BEGIN CERTIFICATE-----\nMIIB+/9=\n-----END CERTIFICATE-----\n"
    with_key = f"\ufeff{certificate}{certificate.replace('CERTIFICATE', 'PRIVATE KEY')}"
    (tmp_path / "with-key.crt").write_text(with_key, newline="\r\n")
    (tmp_path / "der.crt").write_bytes(b"\x30\x82\x03\xff")
    (tmp_path / "dangling.crt").symlink_to("absent")
    monkeypatch.setattr(surroundings, "LOCAL_CERTIFICATES", tmp_path)
    assert surroundings.certificates() == certificate


def test_endless_output_is_read_only_up_to_the_limit():
    entry = tarfile.TarInfo("stackyard/output")
    entry.size = 2**32
    endless = itertools.chain([entry.tobuf()], itertools.repeat(b"x" * io.DEFAULT_BUFFER_SIZE))
    assert disk.read_results(endless) == ("running", "x" * LOG_LIMIT)
