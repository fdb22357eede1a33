import pytest
from django.core.exceptions import ValidationError

from nodes.flavors import actions, uses
from nodes.machines.models import Login, Machine
from nodes.models import Flavor
from nodes.names import Names
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from tests.fixtures.templates import server
from tests.fixtures.yard import Yard, hot
from tests.flavors.applying import apply

G1 = "g1: {ram: 2048, vcpus: 2, properties: {a: b}}"


def test_a_file_is_previewed_applied_repeated_and_undone(yard):
    assert apply(yard, G1, test=True)["g1"]["result"] is None
    assert not Flavor.objects.filter(name="g1").exists()
    assert apply(yard, G1)["g1"]["changes"]["ram"] == {"old": None, "new": 2048}
    assert apply(yard, G1)["g1"]["changes"] == {}
    changed = apply(yard, "g1: {properties: {c: d}}")["g1"]["changes"]
    assert changed == {"properties": {"old": {"a": "b"}, "new": {"c": "d"}}}
    for comment in ("Removed in Stackyard.", "Already absent."):
        assert apply(yard, "g1: {ensure: absent}")["g1"]["comment"] == comment


@pytest.mark.parametrize("test", [True, False])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("g1: {ram: 1, description: new}", "ram is read only"),
        ("g1: {id: other}", "id is read only"),
        ("g1: {networks: [test]}", "A public flavor has no access list."),
        ("g2: {ram: 1}", "A new flavor needs vcpus."),
        ("g2: {ram: 1, vcpus: 1, public: no, networks: tset}", 'Did you mean "test"?'),
    ],
)
def test_a_failure_is_foreseen_and_changes_nothing(yard, text, words, test):
    apply(yard, G1)
    before = actions.known_to(yard.access)
    (outcome,) = apply(yard, text, test=test).values()
    assert outcome["result"] is False
    assert words in outcome["comment"]
    assert actions.known_to(yard.access) == before


def test_the_model_holds_the_rules(yard):
    flavor = Flavor.objects.get(name="m1.tiny")
    flavor.ram += 1
    with pytest.raises(ValidationError, match="ram is read only"):
        flavor.save()
    with pytest.raises(ValidationError, match="already a flavor"):
        Flavor.objects.create(name="m1.tiny", ram=1, vcpus=1)


def test_a_providers_own_comes_first_and_a_private_one_stays_private(yard):
    other = Yard("other")
    apply(yard, "m1.tiny: {ram: 700, vcpus: 1}", yard.provider)
    apply(yard, "secret: {ram: 1, vcpus: 1, public: no, networks: [test]}")
    ours, theirs = Names.of(yard.provider), Names.of(other.provider)
    assert (ours.sizes["m1.tiny"].ram, theirs.sizes["m1.tiny"].ram) == (700, 512)
    assert "secret" in ours.offers["flavor"]
    assert "secret" not in {**theirs.offers["flavor"], **theirs.sizes}
    for each, sees in ((yard, True), (other, False)):
        rows = actions.known_to(Access(each.network, Role.ADMIN, "owner"))
        assert ("secret" in str(rows), "networks" in rows[0]) == (sees, False)


def test_a_closed_flavor_is_not_offered_though_the_cloud_lists_it(yard):
    apply(yard, "shut: {id: s, ram: 1, vcpus: 1, public: no}")
    cloud = yard.network.providers.create(name="cloud", driver="openstack")
    for listed_id, offered in (("s", set()), ("the-clouds-own", {"shut"})):
        cloud.offers = {"flavor": [["shut", "", listed_id, None]]}
        assert set(Names.of(cloud).offers["flavor"]) == offered


def test_a_flavor_in_use_stays(yard):
    yard.deploy(hot({"web": server("web")}))
    yard.provider.aliases.create(what="flavor", pattern="t2.*", target="m1.tiny")
    yard.network.profiles.create(name="base", options={"flavor": "m1.tiny"})
    yard.network.profiles.create(name="child", extends="base")
    words = (
        "m1.tiny is in use by the node web in test, the alias t2.* of test / simulator, "
        "the profile base in test, the profile child in test."
    )
    assert apply(yard, "m1.tiny: {ensure: absent}")["m1.tiny"]["comment"] == words
    for doomed in (Flavor.objects.get(name="m1.tiny"), Flavor.objects.all()):
        with pytest.raises(Refused, match="in use"):
            doomed.delete()
    assert uses.node_counts() == {(None, "m1.tiny"): 1}


def test_a_leasable_machine_keeps_the_flavors_that_it_fits(yard):
    apply(yard, "fits: {ram: 900, vcpus: 1}\nhuge: {ram: 9000, vcpus: 1}", yard.provider)
    asset = yard.provider.assets.create(kind="server", label="box", wanted={})
    login = Login.objects.create(asset=asset, port=22, private_key="", sudo=True, allow_host=False)
    Machine.objects.create(login=login, leasable=True, ram=1024, vcpus=1)
    done = apply(yard, "fits: {ensure: absent}\nhuge: {ensure: absent}", yard.provider)
    assert done["fits"]["comment"] == "fits is in use by the leasable machine box."
    assert done["huge"]["result"] is True


def test_a_use_by_id_counts(yard):
    apply(yard, "g1: {id: x7, ram: 1, vcpus: 1}")
    yard.provider.aliases.create(what="flavor", pattern="t2.*", target="x7")
    yard.network.profiles.create(name="base", options={"flavor": "x7"})
    [users] = uses.users(Flavor.objects.filter(name="g1")).values()
    assert len(users) == 2


def test_a_preview_knows_that_an_id_will_be_free(yard):
    apply(yard, "old: {id: x7, ram: 1, vcpus: 1}")
    done = apply(yard, "old: {ensure: absent}\nnew: {id: x7, ram: 2, vcpus: 1}", test=True)
    assert [each["result"] for each in done.values()] == [None, None]
    assert Flavor.objects.get(flavor_id="x7").name == "old"


def test_a_long_file_takes_few_queries(yard, django_assert_max_num_queries):
    private = f"{{ram: 1, vcpus: 1, is_public: false, networks: [{yard.network}]}}"
    for fields, kept in ((private, 200), ("{description: new}", 200), ("{ensure: absent}", 0)):
        with django_assert_max_num_queries(30):
            outcomes = apply(yard, "".join(f"f{n}: {fields}\n" for n in range(200)))
        assert all(each["result"] and each["changes"] for each in outcomes.values())
        assert yard.network.private_flavors.count() == kept
        assert Flavor.objects.filter(description="new").count() == 200 * ("new" in fields)
