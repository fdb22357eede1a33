"""What people change in Stackyard while a job works through a file at a provider."""

from itertools import count

import pytest

from nodes.drivers.contract import DriverError, Publisher
from nodes.drivers.simulator.driver import Simulator
from nodes.flavors import actions, jobs, reading
from tests.fixtures.crashing import Saboteur
from tests.flavors.applying import apply, results

ABSENT = "a: {ensure: absent}\nb: {ensure: absent}"


class Cloud(Publisher):
    def __init__(self):
        self.flavors = {}

    def obstacle(self):
        return ""

    def put(self, flavor):
        self.flavors[flavor.id] = flavor

    def servers(self, flavor_id):
        return []

    def remove(self, flavor_id):
        del self.flavors[flavor_id]


@pytest.fixture
def cloud(yard, monkeypatch):
    cloud = Cloud()
    monkeypatch.setattr(Simulator, "publisher", cloud)
    monkeypatch.setattr(Simulator, "list_flavors", lambda _: list(cloud.flavors.values()))
    apply(yard, "a: {id: a1, ram: 1, vcpus: 1}\nb: {id: b1, ram: 2, vcpus: 1}", yard.provider)
    return cloud


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something once, while the job waits for that method of the provider's."""

    def arrange(method, happen):
        retried, left = jobs.with_retries, [happen]

        async def interrupted(run, about, attempt):
            answer = await retried(run, about, attempt)
            if attempt.args[0].__name__ == method and left:
                left.pop()()
            return answer

        monkeypatch.setattr(jobs, "with_retries", interrupted)

    return arrange


def here(yard):
    return {each.flavor_id: each.description for each in yard.provider.flavors.all()}


def there(cloud):
    return {each.id: each.description for each in cloud.flavors.values()}


@pytest.mark.parametrize("method", ["servers", "remove"])
def test_a_flavor_that_comes_into_use_stays_in_both_places(yard, cloud, meanwhile, method):
    meanwhile(method, lambda: yard.network.profiles.create(name="late", options={"flavor": "b"}))
    done = apply(yard, ABSENT, yard.provider)
    assert done["a"]["comment"] == "Removed in Stackyard. Removed on simulator."
    assert "in use by the profile late in test" in done["b"]["comment"]
    assert here(yard) == there(cloud) == {"b1": ""}


@pytest.mark.parametrize("test", [True, False])
@pytest.mark.parametrize("word", ["b", "b1"])
def test_a_flavor_that_only_the_provider_has_stays_while_it_is_named(yard, cloud, word, test):
    yard.provider.flavors.all().delete()
    yard.provider.aliases.create(what="flavor", pattern="t2.*", target=word)
    done = apply(yard, ABSENT, yard.provider, test)
    assert done["a"]["result"] is not False
    assert "in use by the alias t2.*" in done["b"]["comment"]
    assert "b1" in there(cloud)


def test_a_removal_that_the_provider_refuses_says_so_and_can_be_repeated(yard, cloud, monkeypatch):
    def refuse(_):
        raise DriverError("Not today.")

    with monkeypatch.context() as patch:
        patch.setattr(cloud, "remove", refuse)
        outcome = apply(yard, ABSENT, yard.provider)["a"]
    assert (outcome["result"], outcome["comment"]) == (False, "Removed in Stackyard. Not today.")
    assert apply(yard, ABSENT, yard.provider)["a"]["comment"] == "Removed on simulator."
    assert here(yard) == there(cloud) == {}


def test_an_edit_during_the_job_is_kept(yard, cloud, meanwhile):
    meanwhile("put", lambda: yard.provider.flavors.update(description="edited"))
    done = apply(yard, "a: {properties: {k: v}}\nb: {properties: {k: v}}", yard.provider)
    assert done["a"]["comment"].startswith("Updated on simulator. Somebody has changed it")
    assert done["b"]["result"] is True
    assert here(yard) == {"a1": "edited", "b1": "edited"}
    assert there(cloud)["b1"] == "edited"


def test_a_crash_at_any_commit_leaves_both_places_alike(yard, cloud, monkeypatch):
    saboteur, going = Saboteur(monkeypatch), "a"
    for moment in count():
        coming = f"new{moment}"
        text = f"{going}: {{ensure: absent}}\n{coming}: {{id: {coming}, ram: 1, vcpus: 1}}"
        entries = reading.read("flavors.yaml", text.encode())
        job = actions.apply(yard.access, entries, yard.provider, test=False)
        struck, going = saboteur.turn(job, moment), coming
        assert [each["result"] for each in results(yard, job).values()] == [True, True]
        assert here(yard) == there(cloud) == {"b1": "", coming: ""}
        if not struck:
            break
    assert moment > 6
