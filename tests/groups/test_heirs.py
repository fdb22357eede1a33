"""What people gave a stack's server outlives its replacement."""

import pytest

from nodes.groups import actions, attachments, heirs, layers
from nodes.groups.models import Bequest
from tests.fixtures.templates import ref, resource, server, waiting
from tests.fixtures.yard import hot

GIVEN = (["b", "a"], {"password": "hunter2"}, {"licence": b"\xff", "empty": b""}, ["default"])
NOTHING = ([], {}, {}, [])


def new_first(n, **more):
    return hot({"web": server("web", user_data=f"# {n}"), "db": server("db"), **more})


def old_first(n, **more):
    """The new server needs the old one's port."""
    web = server("web", user_data=f"# {n}", networks=[{"port": ref("port")}])
    port = resource("OS::Neutron::Port", {"network": "private"})
    return hot({"port": port, "web": web, "db": server("db"), **more})


def failing():
    resources = waiting(timeout=1)
    resources["wait"]["depends_on"] = "web"
    return resources


def held(node):
    attached = attachments.of(node)
    groups, values = layers.own_groups([node]), layers.settings_of([node])[node.id].values
    files = {name: bytes(data) for name, data in attached.files.items()}
    return groups[node.id], values, files, [key.name for key in attached.key_pairs]


@pytest.fixture
def start(yard, put):
    def start(template):
        yard.deploy(template)
        node = yard.network.nodes.get(name="web")
        actions.join(node, GIVEN[0])
        put(node, "password: hunter2")
        for name, data in GIVEN[2].items():
            attachments.attach_file(yard.access, node, name, data)
        attachments.attach_key(yard.access, node, "default")
        return node

    return start


@pytest.mark.parametrize("template", [new_first, old_first])
def test_a_replacement_gets_it_all(yard, start, template):
    old = start(template(0))
    yard.deploy(template(1))
    db, web = yard.network.nodes.all()
    assert (web.id != old.id, held(web), held(db)) == (True, GIVEN, NOTHING)
    assert not Bequest.objects.exists()


@pytest.mark.slow
@pytest.mark.parametrize("template", [new_first, old_first])
def test_a_rollback_keeps_it(yard, start, template):
    old = start(template(0))
    yard.simulate(answer_signals=False)
    yard.attempt(template(1, **failing()), rollback=True)
    assert yard.stack().status == "UPDATE_ROLLBACK_COMPLETE"
    web = yard.network.nodes.get(name="web")
    assert (web.id == old.id, held(web)) == (template is new_first, GIVEN)


@pytest.mark.slow
def test_what_changes_while_both_exist_is_kept(yard, start, put):
    old = start(new_first(0))
    yard.simulate(answer_signals=False)
    assert yard.attempt(new_first(1, **failing())).status == "failed"
    new = yard.network.nodes.exclude(id=old.id).get(name="web")
    put(old, "{late: 1, both: old}")
    put(new, "both: new")
    actions.join(new, ["b"])
    yard.deploy(new_first(1))
    assert held(new)[:2] == (["a", "b"], {"late": 1, "both": "new"})


def test_a_retained_server_and_its_replacement_both_have_it(yard, start):
    def template(n):
        return hot({"web": server("web", user_data=f"# {n}", keys={"deletion_policy": "Retain"})})

    start(template(0))
    yard.deploy(template(1))
    assert list(map(held, yard.network.nodes.all())) == [GIVEN, GIVEN]


def test_a_server_that_was_removed_leaves_nothing_behind(yard, start):
    start(new_first(0))
    yard.deploy(hot({"db": server("db")}))
    yard.deploy(new_first(0))
    assert held(yard.network.nodes.get(name="web")) == NOTHING
    start(new_first(0))
    yard.delete()
    assert Bequest.objects.count() == 1
    heirs.drop_lapsed()
    assert not Bequest.objects.exists()
