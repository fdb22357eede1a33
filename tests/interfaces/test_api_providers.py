import pytest

from nodes.batches.models import Facts
from nodes.models import BootLog
from nodes.ssh.keys import generate
from project.networks.models import AuditRecord, Role
from tests.fixtures.templates import PUBLIC_KEYS, two_tier, volume
from tests.fixtures.yard import hot
from tests.interfaces.calling import Caller

# Its jobs are never run.
AWS = {"access_key_id": "A" * 20, "secret_access_key": "hunter2!", "endpoint": "http://127.0.0.1:9"}


@pytest.fixture
def api(yard):
    return Caller(yard, Role.ADMIN)


def audited():
    return [*AuditRecord.objects.exclude(network=None).values_list("action", flat=True)][::-1]


def test_a_provider_is_added_changed_and_removed(api):
    body = {"name": "spare", "driver": "simulator", "settings": {"region": "north"}}
    assert api.run("POST", "providers", body)["status"] == "succeeded"
    change = {"name": "second", "settings": {"region": None, "answer_signals": False}}
    api.run("PATCH", "providers/spare", change)
    api.run("POST", "providers/second/refresh")
    shown = api("GET", "providers/second")
    assert (shown["settings"], shown["trouble"]) == ({"answer_signals": False}, "")
    assert shown["listed_at"]
    assert "m1.small" in shown["offers"]["flavor"]
    assert [each["name"] for each in api.items("providers")] == ["second", "simulator"]
    api("DELETE", "providers/second")
    assert audited() == [f"provider.{each}" for each in ("add", "change", "refresh", "remove")]


def test_credentials_are_kept_and_never_shown(yard, api):
    api("POST", "providers", {"name": "aws", "driver": "aws", "settings": AWS})
    api("PATCH", "providers/aws", {"settings": {"region": "eu-west-1"}})
    assert yard.network.providers.get(name="aws").settings == AWS | {"region": "eu-west-1"}
    assert "hunter2" not in str(shown := api("GET", "providers/aws"))
    assert shown["secret_settings"] == ["secret_access_key"]
    assert Caller(yard, Role.OPERATOR)("GET", "providers/aws")["settings"] is None


def test_a_bad_provider_is_told_why_and_not_saved(yard, api):
    for change, status, words in [
        ({"name": "a b"}, 400, "letters"),
        ({"name": "simulator"}, 400, "already"),
        ({"driver": "azure"}, 400, "openstack"),
        ({"settings": {"delay": 1}}, 400, "least_delay"),
        ({"settings": {"least_delay": -1}}, 400, "least_delay: "),
        ({"driver": "containers"}, 403, "site administrator"),
        ({"driver": "aws", "settings": AWS | {"allow_host": True}}, 403, "site administrator"),
    ]:
        body = {"name": "new", "driver": "simulator"} | change
        assert words in api("POST", "providers", body, status)
    assert yard.network.providers.count() == 1
    drivers = {each["name"]: each["settings"] for each in api.items("drivers")}
    assert "containers" not in drivers
    assert "allow_host" not in drivers["aws"]


def test_an_alias_is_set_replaced_and_removed(api):
    aliases = "providers/simulator/aliases"
    for target in ("old", "new"):
        made = api("POST", aliases, {"what": "image", "pattern": "ami-*", "target": target})
    assert [each for each in api.items(aliases) if each["pattern"] == "ami-*"] == [made]
    api("DELETE", f"{aliases}/{made['id']}")
    assert made not in api.items(aliases)


def test_a_retained_volume_goes_only_with_consent(yard, api):
    yard.deploy(hot({"kept": volume("kept", keys={"deletion_policy": "Retain"})}))
    yard.delete()
    assert "left behind" in api("DELETE", "providers/simulator", status=400)
    [kept] = api.items("providers/simulator/retained")
    path = f"providers/simulator/retained/{kept['id']}"
    assert "allow_data_loss" in api("DELETE", path, status=400)
    assert api.run("DELETE", f"{path}?allow_data_loss=true")["status"] == "succeeded"
    assert yard.things() == {}


def test_what_a_stack_made_is_listed_and_found(yard, api):
    yard.deploy(two_tier())
    [disk], [address] = api.items("volumes"), api.items("addresses")
    assert (disk["name"], disk["size"], disk["node"], disk["stack"]) == ("data", 1, "db", "app")
    node = yard.network.nodes.get(public_address=address["address"])
    assert address["node"] == node.name
    found = api("GET", f"search?q={address['address']}")
    assert [found[each]["total"] for each in ("stacks", "nodes", "addresses")] == [0, 1, 1]
    assert api("GET", "search?q=AP")["stacks"]["first"][0]["name"] == "app"
    assert api("GET", "overview")["providers"][0]["volumes"] == 1
    assert "not been gathered" in api("GET", "nodes/web/facts", status=404)
    web = yard.network.nodes.get(name="web")
    Facts.objects.create(node=web, values={"cpus": 2})
    BootLog.objects.update_or_create(node=web, defaults={"text": "done"})
    assert api("GET", "nodes/web/facts")["facts"] == {"cpus": 2}
    assert api("GET", "nodes/web/boot-log")["text"] == "done"
    assert api("GET", "nodes/web/ssh")["key_name"] == web.key_name


def test_keys_are_added_downloaded_and_removed(yard, api):
    private = generate().private
    assert private[40:80] not in api("POST", "keys", {"name": "a", "public_key": private}, 400)
    mine = api("POST", "keys", {"name": "mine", "public_key": f"\ufeff{PUBLIC_KEYS[0]}\r\n"})
    assert "already" in api("POST", "keys", {"name": "mine", "public_key": PUBLIC_KEYS[1]}, 400)
    default, listed = api.items("keys")
    assert (listed, default["has_private_key"]) == (mine, True)
    assert "PRIVATE KEY" in api("POST", f"keys/{default['id']}/download")["private_key"]
    own = yard.network.key_pairs.get(is_management=True)
    api("POST", f"keys/{own.id}/download", status=404)
    api("DELETE", f"keys/{default['id']}", status=404)
    api("DELETE", f"keys/{mine['id']}")
    assert audited() == ["key.add", "key.download", "key.remove"]
