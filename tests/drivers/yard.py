"""Makes things through a driver, and removes them afterwards."""

import uuid
from concurrent.futures import ThreadPoolExecutor

from nodes.drivers.contract import Marker, State
from nodes.drivers.kinds import Rule, SecurityGroup, Server, Size
from nodes.ssh import keys
from tests.fixtures.ssh import run_over
from tests.labs.processes import wait_until

MANAGEMENT_KEY = keys.generate()
SMALL = Size(ram=256, vcpus=1, disk=1)
ALL_OUT = Rule(direction="egress")


def marker(owner="one"):
    return Marker(uuid.uuid4().hex, owner)


def server(name="node", **fields):
    usual = {"image": "debian", "flavor": "small", "size": SMALL}
    return Server(name=name, management_key=MANAGEMENT_KEY.public, **usual | fields)


def tcp(port, **fields):
    return Rule(protocol="tcp", from_port=port, to_port=port, **fields)


def together(function, items):
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(function, items))


class Yard:
    def __init__(self, driver):
        self.driver = driver
        self.made = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        while self.made:
            kind = self.made[-1][0]
            batch = []
            while self.made and self.made[-1][0] == kind:
                batch.append(self.made.pop()[1])
            together(lambda thing_id, kind=kind: self.delete(kind, thing_id), batch)

    def read(self, kind, thing_id):
        return self.driver.handlers[kind].read([thing_id]).get(thing_id)

    def settled(self, kind, thing_id):
        wait_until(lambda: self.read(kind, thing_id).state != State.PENDING, f"the {kind}")
        return self.read(kind, thing_id)

    def start(self, spec, mark=None):
        thing = self.driver.handlers[spec.kind].create(spec, mark or marker())
        self.made.append((spec.kind, thing.id))
        return thing

    def make(self, spec, mark=None):
        thing = self.settled(spec.kind, self.start(spec, mark).id)
        assert thing.state == State.READY, thing.message
        return thing

    def update(self, thing, spec):
        self.driver.handlers[spec.kind].update(thing.id, spec)
        return self.settled(spec.kind, thing.id)

    def delete(self, kind, thing_id):
        handler = self.driver.handlers[kind]
        handler.delete(thing_id)
        wait_until(
            lambda: handler.makes_nothing or not self.read(kind, thing_id), f"the {kind} to go"
        )

    def group(self, name, *rules):
        return self.make(SecurityGroup(name=name, rules=rules))

    def boot(self, node):
        wait_until(lambda: self.driver.boot(node.id).status != "running", "the user data")
        return self.driver.boot(node.id)

    def run(self, node, command):
        return run_over(
            self.driver.dial(node.id),
            host_key=node.facts["host_key"],
            user="stackyard",
            private_key=MANAGEMENT_KEY.private,
            command=command,
            timeout=60,
        )
