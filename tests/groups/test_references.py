import pytest

from nodes.groups import actions, references
from nodes.groups.layers import groups_of
from project.errors import Refused
from tests.fixtures.yard import Yard


@pytest.fixture
def find(yard, add):
    add("web1", "web", address="10.0.0.1", public_address="2001:db8::1")
    add("web2", "web", address="10.0.1.2")
    add("db", "data", address="10.0.0.3")
    add("db", "data", address="10.0.0.3", provider="far")
    add("host", address="10.0.0.1", image=references.THIS_MACHINE)
    add("lent", "web", address="10.0.1.2", status="leased")
    add("my [old] box")
    actions.add(yard.access, "site", holds=["web"])
    actions.add(yard.access, "world", ["web1"], ["site", "web"])
    actions.add(yard.access, "empty")
    other = Yard("other")
    other.network.nodes.create(name="web3", provider=other.provider)
    return lambda text: [
        each.name for each in references.resolve(yard.network, references.split(text))
    ]


def test_each_form_of_reference(find):
    for text, names in {
        "web2 web1, web": ["web2", "web1"],
        "world": ["web1", "web2"],
        "all": ["db", "db", "host", "my [old] box", "web1", "web2"],
        "far:::db far:::* far:::all far:::data": ["db"],
        "10.0.0.1": ["web1"],
        "10.0.1.2": ["web2"],
        "2001:DB8:0::1": ["web1"],
        "host": ["host"],
        "web[2-9]": ["web2"],
        "*1": ["web1"],
        "10.0.1.*": ["web2"],
        '"my [old] box"': ["my [old] box"],
    }.items():
        assert find(text) == names, text


def test_what_is_wrong_is_named(find):
    for text, words in {
        "web1 wbe2": '"wbe2" matches no node',
        "web22": 'Did you mean "web2"',
        "web3": "matches no node",
        "WEB*": "matches no node",
        "empty": "The group is empty",
        "lent": "A stack has leased",
        "db": "ambiguous.*far:::db",
        "10.0.0.3": "ambiguous",
        "near:::db": "matches no node",
        "": "Name the nodes",
        "a\0": "control character",
    }.items():
        with pytest.raises(Refused, match=words):
            find(text)


def test_a_node_named_like_a_group_is_told_apart(find, add):
    add("web"), add("all"), add("solo", "solo")
    for word in ("web", "all"):
        with pytest.raises(Refused, match="both a node and a group"):
            find(word)
    assert find("simulator:::web group:web solo") == ["web", "web1", "web2", "solo"]


def test_twins_are_told_apart_by_id(find, add):
    twin = add("web1")
    with pytest.raises(Refused, match=str(twin.id)):
        find("web1")
    assert find(str(twin.id)) == ["web1"]


def test_a_circle_is_refused_and_nothing_of_it_is_kept(yard, find):
    with pytest.raises(Refused, match=r"circle: .*world holds"):
        actions.add(yard.access, "web", ["host"], ["world"])
    with pytest.raises(Refused, match="circle: web holds web"):
        actions.add(yard.access, "web", holds=["web"])
    assert find("web") == ["web1", "web2"]


def test_holders_come_before_what_they_hold(find, add):
    node = add("new", "data", "web", "site")
    actions.join(node, ["data", "last"])
    assert list(map(str, groups_of([node])[node.id])) == ["data", "world", "site", "web", "last"]


def test_many_names_cost_no_more_queries_than_one(yard, add, django_assert_num_queries):
    names = [add(f"n{number}").name for number in range(20)]
    for some in (names[:1], names):
        with django_assert_num_queries(5):
            assert [each.name for each in references.resolve(yard.network, some)] == some


def test_a_replacement_that_never_came_up_does_not_take_the_name(yard, add):
    def web(owner, was_ready):
        asset = yard.provider.assets.create(kind="server", wanted={}, was_ready=was_ready)
        return add("web", owner=owner, asset=asset)

    old, unborn = web("stack:a", True), web("stack:a", False)
    assert references.resolve(yard.network, ["web"]) == [old]
    assert references.resolve(yard.network, [str(unborn.id)]) == [unborn]
    web("stack:b", False)
    with pytest.raises(Refused, match="fits 2 nodes"):
        references.resolve(yard.network, ["web"])
