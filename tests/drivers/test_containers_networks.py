"""Real traffic on virtual networks, and through public addresses."""

import pytest
import requests
from django.conf import settings

from nodes.drivers import kinds
from nodes.drivers.containers.network.firewall import MANAGEMENT_PORT
from nodes.drivers.contract import DriverError
from nodes.drivers.kinds import Association, FixedAddress, Interface, Port, PublicAddress, Rule
from tests.drivers import world
from tests.drivers.world import at, python, reached
from tests.drivers.yard import ALL_OUT, marker, server, tcp, together

pytestmark = pytest.mark.usefixtures("outside", "leaves_nothing")

OUT = f"{world.INTERNET}:80"
# It listens on its first address alone, and tells its name and who asked.
TELL = """#!/bin/sh
cat >/tell.py <<'END'
import socket, sys
with socket.create_server((sys.argv[1], 80)) as ear:
    while True:
        with ear.accept()[0] as caller:
            try:
                caller.recv(4096)
                said = f"{socket.gethostname()} {caller.getpeername()[0]}"
                caller.sendall(b"HTTP/1.0 200 OK\\r\\n\\r\\n" + said.encode())
            except OSError:
                pass
END
first=$(hostname -I | cut -d' ' -f1)
python3 -IS /tell.py $first &
until curl -s $first; do sleep 0.1; done
"""


def network(yard, **fields):
    return yard.make(kinds.Network(name="net", **fields)).id


def subnet(yard, cidr, on=None, **fields):
    return yard.make(kinds.Subnet(name=cidr, network=on or network(yard), cidr=cidr, **fields)).id


def on(*subnets, name="node", **fields):
    return server(name, interfaces=[Interface(subnet=one) for one in subnets], **fields)


def nodes(yard, *specs, owners=None):
    def make(spec, owner):
        node = yard.make(spec, marker(owner))
        assert yard.boot(node).status == "succeeded"
        return node

    return together(
        lambda pair: make(*pair), zip(specs, owners or ["one"] * len(specs), strict=True)
    )


def ask(yard, node, address):
    return yard.run(node, f"curl -sm 5 {address}").stdout


def visit(address):
    with requests.Session() as browser:
        browser.trust_env = False
        return browser.get(f"http://{address}/", timeout=5).text.split()[0]


def test_two_stacks_with_one_range_live_side_by_side_and_apart(yard):
    def pair(name):
        own = subnet(yard, "10.0.0.0/24", pools=[{"start": "10.0.0.5", "end": "10.0.0.5"}])
        fixed = Interface(subnet=own, address="10.0.0.9" if name == "red" else "10.0.0.8")
        return on(own, name=name, user_data=TELL), server(interfaces=[fixed])

    owners = ["red", "red", "blue", "blue"]
    red, red_caller, blue, blue_caller = nodes(yard, *pair("red"), *pair("blue"), owners=owners)
    assert red.facts["addresses"] == blue.facts["addresses"] == {"net": ["10.0.0.5"]}
    assert ask(yard, red_caller, "10.0.0.5") == "red 10.0.0.9"
    assert ask(yard, blue_caller, "10.0.0.5") == "blue 10.0.0.8"
    assert yard.run(red, "ping -c 1 -W 5 -s 9000 10.0.0.9").exit_code == 0

    bridged = [
        yard.driver.store.load().get(yard.driver.servers.record_class, n.id) for n in (red, blue)
    ]
    hidden = [f"{one.address}:{port}" for one in bridged for port in (22, 80)]
    signals = f"{yard.driver.signal_host()}:{settings.SIGNAL_PORT}"
    assert reached(yard, red_caller, "10.0.0.8:22", OUT, signals, *hidden) == {signals}
    assert not reached(yard, None, *hidden)
    assert red.facts["links"] == []

    send = "import socket, sys; socket.socket(type=2).sendto(b'', (sys.argv[1], int(sys.argv[2])))"
    for target in (bridged[0].address, "127.0.0.1"):
        assert "not permitted" in python(yard, red_caller, send, target, MANAGEMENT_PORT).stderr


def test_subnets_meet_and_get_out_only_through_a_router(yard):
    shared = network(yard)
    # The second is the host's own LAN.
    left, right = subnet(yard, "10.0.1.0/24", shared), subnet(yard, "203.0.113.0/24", shared)
    one, other = nodes(yard, on(left), on(right, name="other", user_data=TELL))
    assert other.facts["address"] == world.NEIGHBOUR
    assert not reached(yard, one, at(other, 80), OUT)

    router = yard.make(kinds.Router(name="router")).id
    links = [yard.make(kinds.RouterInterface(router=router, subnet=s)) for s in (left, right)]
    assert ask(yard, one, world.NEIGHBOUR) == "other 10.0.1.2"
    assert not reached(yard, one, OUT)

    yard.make(kinds.RouterGateway(router=router, external="public"))
    allowed = {OUT, f"{world.MIRROR_NAME}:443"}
    closed = [f"{world.PRIVATE}:80", f"{world.LINK_LOCAL}:80", f"{world.HOST}:{world.HOST_PORT}"]
    assert reached(yard, other, *allowed, *closed) == allowed

    yard.delete("router_interface", links[1].id)
    assert reached(yard, one, at(other, 80), OUT) == {OUT}
    assert not reached(yard, other, at(one, 22), OUT)


@pytest.mark.slow
def test_a_routed_network_joins_its_subnets_and_gets_out_by_default_routes(yard):
    vpc = network(yard, cidr="10.0.0.0/16", routed=True)
    front, back = subnet(yard, "10.0.1.0/24", vpc, public=True), subnet(yard, "10.0.2.0/24", vpc)
    groups = [yard.group("web", tcp(80), ALL_OUT).id]
    web, worker = nodes(
        yard, on(front, name="web", user_data=TELL, security_groups=groups), on(back)
    )
    assert ask(yard, worker, "10.0.1.2") == "web 10.0.2.2"
    assert visit(web.facts["public_address"]) == "web"
    assert "public_address" not in worker.facts

    def route(from_subnet, via, target):
        table = yard.make(kinds.RouteTable(name="table", network=vpc)).id
        yard.make(kinds.RouteTableAssociation(table=table, subnet=from_subnet))
        yard.make(kinds.Route(table=table, destination="0.0.0.0/0", via=via, target=target))

    gateway = yard.make(kinds.InternetGateway(name="gateway")).id
    attached = yard.make(kinds.GatewayAttachment(gateway=gateway, network=vpc))
    route(front, "internet_gateway", gateway)
    assert [reached(yard, node, OUT) for node in (web, worker)] == [{OUT}, set()]
    nat = kinds.NatGateway(name="nat", subnet=front, address=yard.make(PublicAddress()).id)
    route(back, "nat_gateway", yard.make(nat).id)
    assert reached(yard, worker, OUT) == {OUT}
    yard.delete("gateway_attachment", attached.id)
    assert [reached(yard, node, OUT) for node in (web, worker)] == [set(), set()]


@pytest.mark.slow
def test_each_interface_has_its_own_groups_and_rules_follow_their_members(yard):
    front, back = subnet(yard, "10.0.1.0/24"), subnet(yard, "10.0.2.0/24")
    app, db = yard.group("app", ALL_OUT), yard.group("db", tcp(80, group="app"))
    spec = Port(name="p", addresses=[FixedAddress(subnet=back, address="10.0.2.50")])
    port = yard.make(spec.model_copy(update={"security_groups": (app.id,)}))
    interfaces = [Interface(subnet=front), Interface(port=port.id), Interface()]
    both, database = nodes(
        yard,
        server(interfaces=interfaces, security_groups=[yard.group("ssh", tcp(22)).id]),
        on(back, user_data=world.LISTEN, security_groups=[db.id]),
    )
    ends = [at(database, 80), at(database, 81)]
    assert reached(yard, both, *ends, OUT) == {ends[0]}
    native = f"{both.facts['addresses']['default'][0]}:22"
    assert reached(yard, None, native) == {native}
    as_front = f"curl -sm 1 --interface 10.0.1.2 {ends[0]}"
    assert yard.run(both, as_front).exit_code != 0

    yard.make(kinds.GroupRule(group="db", rule=tcp(81, cidr="10.0.2.50/32")))
    assert reached(yard, both, *ends) == set(ends)
    only = tcp(81, direction="egress", group=db.id)
    narrow = yard.make(kinds.GroupRule(group=app.id, rule=only, replaces_default_egress=True))
    assert reached(yard, both, *ends) == {ends[1]}
    yard.delete("group_rule", narrow.id)

    yard.make(kinds.GroupRule(group=db.id, rule=Rule(direction="egress")))
    assert not reached(yard, database, "10.0.2.50:22", "10.0.1.2:22")
    yard.update(port, spec.model_copy(update={"security_groups": (), "port_security": False}))
    assert reached(yard, database, "10.0.2.50:22", "10.0.1.2:22") == {"10.0.2.50:22"}
    assert reached(yard, both, *ends) == {ends[1]}


def test_a_public_address_moves_between_running_nodes(yard):
    own, groups = subnet(yard, "10.0.0.0/24"), [yard.group("web", tcp(80), ALL_OUT).id]
    usual = {"user_data": TELL, "security_groups": groups}
    first, second = nodes(yard, on(own, name="first", **usual), server("second", **usual))
    public = yard.make(PublicAddress())
    address = public.facts["address"]
    for node, other in [(second, first), (first, second)]:
        link = yard.make(Association(address=address, server=node.id))
        assert visit(address) == node.facts["hostname"]
        facts = yard.read("server", node.id).facts
        assert facts["floating_address"] == address
        assert facts["links"] == [{"port": 80, "url": f"http://{address}:80/"}]
        assert "floating_address" not in yard.read("server", other.id).facts
        if node is first:
            assert not reached(yard, None, f"{address}:22")
            assert ask(yard, second, address) == f"first {second.facts['address']}"
        with pytest.raises(DriverError, match="is in use"):
            yard.start(Association(address=public.id, server=other.id))
        yard.delete("association", link.id)
    assert not reached(yard, None, f"{address}:80")


def test_what_does_not_fit_the_network_is_refused(yard):
    vpc = network(yard, cidr="10.0.0.0/16")
    small = subnet(yard, "10.0.0.0/30", vpc)
    router = yard.make(kinds.Router(name="router")).id
    yard.make(kinds.RouterInterface(router=router, subnet=small))
    assert yard.make(Port(name="only", network=vpc)).facts["address"] == "10.0.0.2"

    def fixed(address):
        return Port(name="p", addresses=[FixedAddress(subnet=small, address=address)])

    for spec, reason in [
        (Port(name="p", network=vpc), "Every address in 10.0.0.0/30 is taken"),
        (Port(name="p", network=network(yard)), "has no subnet"),
        (fixed("10.0.0.2"), "10.0.0.2 is taken"),
        (fixed("10.0.0.3"), "not an address in 10.0.0.0/30"),
        (kinds.Subnet(name="s", network=vpc, cidr="10.0.0.0/24"), "overlaps 10.0.0.0/30"),
        (kinds.Subnet(name="s", network=vpc, cidr="10.1.0.0/24"), "not within"),
        (kinds.RouterInterface(router=router, subnet=subnet(yard, "10.0.0.0/8")), "overlaps"),
        (kinds.RouterGateway(router="lost", external="public"), 'no router "lost"'),
    ]:
        with pytest.raises(DriverError, match=reason):
            yard.start(spec)
    with pytest.raises(DriverError, match=r"still used by only"):
        yard.delete("subnet", small)


def test_another_provider_can_neither_use_nor_delete_a_network(yard, provider):
    own, stranger = subnet(yard, "10.0.0.0/24"), provider()
    with pytest.raises(DriverError, match="There is no subnet"):
        stranger.start(Port(name="p", addresses=[FixedAddress(subnet=own)]))
    stranger.delete("subnet", own)
    assert [offer.id for offer in yard.driver.offers()["subnet"]] == ["", own]
    assert [offer.name for offer in stranger.driver.offers()["subnet"]] == ["default"]
