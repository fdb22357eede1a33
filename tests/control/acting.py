"""Nodes to act on, and actions that run to their end."""

from nodes.batches.actions import submit
from nodes.control import actions
from nodes.drivers.kinds import Server
from tests.drivers.yard import marker
from tests.fixtures.yard import hot


def servers(*names, **properties):
    usual = {"image": "debian", "flavor": "m1.small"} | properties
    return hot({n: {"type": "OS::Nova::Server", "properties": {"name": n, **usual}} for n in names})


def succeed(yard, job):
    assert yard.finish(job).status == "succeeded", job.error
    return job


def act(yard, action, *references):
    return yard.finish(submit(yard.access, actions.POWER[action](), references))


def statuses(yard):
    return dict(yard.network.nodes.values_list("name", "status"))


def outsiders(yard, *names):
    """Machines that somebody else made. Gives their ids."""
    create = yard.provider.connect().handlers["server"].create
    return [create(Server(name=name, image="arch", flavor="big"), marker()).id for name in names]


def taken_in(yard, *names):
    ids = outsiders(yard, *names)
    succeed(yard, actions.discover(yard.access, yard.provider))
    return actions.take_in(yard.access, yard.provider, ids)


def destroy(yard, *references):
    doomed = actions.removals(yard.access, references)
    return actions.destroy(yard.access, doomed, actions.to_type(doomed))
