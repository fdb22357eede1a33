import json
import re

import pytest

from nodes.reach.user_data import EC2_MOST_BYTES, compose
from project.jobs.turn import take_turn
from stacks.cfn_tools import parcel_for
from stacks.signals import inbox
from tests.cfn.templates import WHO, gate, holder, instance, set_up, ssh_group, stack, writes
from tests.fixtures.yard import hot
from tests.reach.clouds import SimulatedCloud, configure, use
from tests.reach.test_user_data import KEY

WORD = {"Ref": "Word"}


@pytest.fixture
def cloud(yard, monkeypatch):
    use(yard, monkeypatch, SimulatedCloud, ssh_source="203.0.113.7")
    return yard


def servers(yard, label):
    found = (each for each in yard.assets() if each.label == label and each.kind == "server")
    return sorted(found, key=lambda each: each.created_at)


def token(server):
    return re.search(r"/parcel/([\w-]+)", server.spec.preparation)[1]


def signal(server, resource, unique="a", status="SUCCESS"):
    body = {"Resource": resource, "UniqueId": unique, "Status": status, "Data": "d", "Reason": "r"}
    inbox.receive(token(server), json.dumps(body).encode())


def begin(yard, template, parameters=None):
    """As far as it gets with no signal."""
    job = yard.submit(yard.request(template, parameters))
    take_turn(job.id)
    return job


def findings(yard, template):
    return [(each["severity"], each["message"]) for each in yard.plan(template)["diagnostics"]]


def test_only_a_server_that_uses_the_tools_is_prepared(yard):
    yard.deploy(stack(Plain=instance("true"), Web=instance(set_up("Web"), writes("x" * 50_000))))
    assert servers(yard, "Plain")[0].spec.preparation == ""
    spec = servers(yard, "Web")[0].spec
    assert len(compose(spec.user_data, KEY, [KEY], spec.preparation)) < EC2_MOST_BYTES / 2


def test_a_server_is_given_only_the_metadata_that_its_tools_name(yard):
    script = f"cp -a -r Copied /srv; ./tidy -r Removed\n{set_up('Web', 'Named')}"
    others = {name: holder(writes(name)) for name in ("Named", "Copied", "Removed", "Unnamed")}
    yard.deploy(stack(Web=instance(script), **others))
    [version] = yard.stack().resources.get(path="Web").versions
    assert sorted(version["drawn"]["view"]["metadata"]) == ["Named", "Web"]


def test_metadata_updates_in_place_just_the_servers_that_read_it(yard):
    template = stack(
        ["Word"],
        Config=holder(writes(WORD)),
        Reader=instance(set_up("Reader", "Config")),
        Own=instance(set_up("Own"), writes(WORD)),
        Other=instance(f"echo ${{Own.PrivateIp}}\n{set_up('Other')}", writes("fixed")),
    )
    yard.deploy(template)
    ids = yard.ids()
    changed = dict.fromkeys(("Config", "Reader", "Own"), "update")
    assert yard.actions(template, {"Word": "second"}) == changed
    yard.deploy(template, {"Word": "second"})
    assert (yard.ids(), yard.actions(template, {"Word": "second"})) == (ids, {})


def test_the_plan_shows_only_the_metadata_that_changes(yard):
    template = stack(["Word"], Config=holder(writes(WORD) | {"other": {"files": "unchanged"}}))
    yard.deploy(template)
    shown = json.dumps(yard.plan(template, {"Word": "second"})["changes"])
    assert [word in shown for word in ("first", "second", "unchanged")] == [True, True, False]


def test_metadata_that_comes_later_replaces_nothing(yard):
    yard.deploy(stack(Web=instance("./fetched")))
    ids, later = yard.ids(), stack(Web=instance("./fetched", writes("x"), {}))
    yard.deploy(later)
    assert (yard.ids(), yard.actions(later)) == (ids, {})


def test_a_server_waits_for_what_anothers_metadata_refers_to(yard):
    template = stack(
        A=instance(set_up("A", "Config")),
        Config=holder(writes({"Fn::GetAtt": ["Z", "PrivateIp"]})),
        Z=instance("true"),
    )
    yard.deploy(template)
    [version] = yard.stack().resources.get(path="A").versions
    address = servers(yard, "Z")[0].facts["address"]
    assert address in json.dumps(version["drawn"]["view"]["metadata"])
    assert yard.actions(template) == {}


def test_metadata_that_refers_to_its_reader_is_withheld_and_hides_no_other_change(yard):
    later = holder(writes({"Fn::GetAtt": ["Web", "PrivateIp"]}))
    web = instance(f"cfn-init -r Later\n{set_up('Web', 'Config')}")
    template = stack(["Word"], Web=web, Later=later, Config=holder(writes(WORD)))
    yard.deploy(template)
    [version] = yard.stack().resources.get(path="Web").versions
    assert version["drawn"]["view"]["metadata"]["Later"] == {}
    assert yard.actions(template) == {}
    assert yard.actions(template, {"Word": "second"})["Web"] == "update"


def test_each_member_of_a_group_has_its_own_token_and_metadata(yard):
    def template(text):
        given = {"image": "debian", "flavor": "m1.tiny", "user_data": "#!/bin/sh\ncfn-init"}
        member = {"type": "OS::Nova::Server", "properties": given, "metadata": {"a": text}}
        group = {"count": 2, "resource_def": member}
        return hot({"all": {"type": "OS::Heat::ResourceGroup", "properties": group}})

    yard.deploy(template("old"))
    assert token(servers(yard, "all/0")[0]) != token(servers(yard, "all/1")[0])
    assert yard.actions(template("new"))["all/1"] == "update"


def test_a_parcel_goes_with_its_server(yard):
    yard.deploy(stack(Web=instance(set_up("Web"))))
    known = token(servers(yard, "Web")[0])
    assert "tools.zip" in parcel_for(known, "nonce")
    yard.delete()
    with pytest.raises(inbox.NoSuchHandle):
        parcel_for(known, "nonce")


def test_signals_count_by_id_may_come_early_and_are_awaited_anew_on_replacement(yard):
    yard.simulate(answer_signals=False)
    template = stack(
        ["Word"],
        {"Data": {"Fn::GetAtt": ["Gate", "Data"]}},
        Web=instance(f"# ${{Word}}\n{set_up('Web')}", policy={"Count": "2"}),
        Gate=gate() | {"DependsOn": "Web"},
    )
    job = begin(yard, template)
    [web] = servers(yard, "Web")
    for resource in ("Gate", "Web", "Web"):
        signal(web, resource)
    take_turn(job.id)
    assert yard.statuses()["Web"] == "CREATE_IN_PROGRESS"
    signal(web, "Web", "b")
    assert (yard.finish(job).status, yard.outputs()) == ("succeeded", {"Data": '{"a": "d"}'})

    job = begin(yard, template, {"Word": "second"})
    assert yard.statuses()["Web"] == "UPDATE_IN_PROGRESS"
    signal(servers(yard, "Web")[1], "Web", status="FAILURE")
    assert "signalled FAILURE: r" in yard.finish(job).error
    assert yard.actions(template, {"Word": "second"})["Web"] == "replace"


def test_a_timeout_fails_the_server_and_ends_the_wait_for_its_other_signals(yard):
    yard.simulate(answer_signals=False)
    web = instance(f"cfn-signal {WHO} Gate", policy={"Timeout": "PT1S"})
    job = yard.attempt(stack(Web=web, Gate=gate(Timeout="PT12H")))
    assert "Only 0 of 1 signals came in 1 s" in job.error
    assert "cannot come, as Web failed" in yard.stack().resources.get(path="Gate").reason


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ({"Timeout": "300"}, "Timeout must be a duration"),
        ({"Timeout": "PT13H"}, "Timeout must be a duration"),
        ({"Count": -1}, "Count must be a whole number"),
        ({"Timout": "PT1M"}, 'Did you mean "Timeout"'),
    ],
)
def test_a_wrong_policy_is_refused(yard, policy, words):
    [(severity, message)] = findings(yard, stack(Gate=gate(**policy)))
    assert (severity, words in message) == ("error", True)


def test_the_plan_points_at_what_no_node_can_do(cloud):
    configure(cloud, signal_url="https://signals.example.org")
    init = {"config": {"packages": {"msi": {"a": "b"}}, "file": {}}}
    template = stack(Web=instance(set_up("Web"), init))
    lines = json.dumps(template, indent=1).splitlines()
    found = {
        x["severity"]: lines[x["line"] - 1].strip() for x in cloud.plan(template)["diagnostics"]
    }
    assert found == {"unsupported": '"msi": {', "warning": '"file": {}'}


def test_the_plan_says_where_the_tools_have_no_way_in(cloud):
    rule = ssh_group()
    rule["Properties"]["SecurityGroupIngress"] = []
    web = instance(set_up("Web"), writes("x"), SecurityGroupIds=[{"Ref": "Shut"}])
    [(severity, message)] = findings(cloud, stack(Web=web, Shut=rule))
    assert (severity, "needs SSH for the cfn tools" in message) == ("unsupported", True)
    configure(cloud, signal_url="https://signals.example.org")
    assert findings(cloud, stack(Web=web, Shut=rule)) == []
