from pathlib import Path

import pytest

from stacks import catalog
from tests.cloudformation.calling import APP, NEW, described, refusal, size
from tests.cloudformation.samples import TEMPLATE


def tags(**given):
    return [{"Key": key, "Value": value} for key, value in given.items()]


def on_disk(yard):
    (disk,) = yard.things("volume").values()
    return disk["tags"]


def test_tags_are_kept_changed_and_cleared(cfn, yard):
    web, db = tags(team="web"), tags(team="db")
    cfn.create_stack(**NEW, Tags=web, Capabilities=["CAPABILITY_IAM"], DisableRollback=True)
    told = [described(cfn)[name] for name in ("Tags", "Capabilities", "DisableRollback")]
    assert told == [web, ["CAPABILITY_IAM"], True]
    assert "No updates" in refusal(cfn.update_stack, **NEW, Tags=web)
    cfn.create_change_set(**NEW, ChangeSetName="none", Tags=[])
    assert cfn.describe_change_set(**APP, ChangeSetName="none")["Status"] == "FAILED"

    cfn.create_change_set(**NEW, ChangeSetName="db", Tags=db)
    assert cfn.describe_change_set(**APP, ChangeSetName="db")["Tags"] == db
    assert (described(cfn)["Tags"], on_disk(yard)) == (web, {"team": "web"})
    cfn.execute_change_set(**APP, ChangeSetName="db")
    cfn.update_stack(**NEW, Parameters=size(2))
    yard.deploy(TEMPLATE, {"Size": 2})
    assert (described(cfn)["Tags"], on_disk(yard)) == (db, {"team": "db"})

    yard.simulate(faults=[{"call": "update", "kind": "volume", "effect": "refuse", "times": 1}])
    cfn.update_stack(**NEW, Parameters=size(3), Tags=web)
    stack = described(cfn)
    assert (stack["StackStatus"], stack["Tags"]) == ("UPDATE_ROLLBACK_COMPLETE", db)
    assert on_disk(yard) == {"team": "db"}
    cfn.update_stack(**NEW, Parameters=size(2), Tags=[])
    assert (described(cfn)["Tags"], on_disk(yard)) == ([], {})


def test_a_resources_own_tag_wins_and_a_change_set_names_the_change(cfn, yard):
    own = TEMPLATE.replace("{Size: !Ref", "{Tags: [{Key: team, Value: own}], Size: !Ref")
    stack = APP | {"TemplateBody": own}
    cfn.create_stack(**stack, Tags=tags(team="web", cost="1"))
    assert on_disk(yard) == {"team": "own", "cost": "1"}
    cfn.create_change_set(**stack, ChangeSetName="c", Tags=tags(cost="2"), Parameters=size(2))
    (change,) = cfn.describe_change_set(**APP, ChangeSetName="c")["Changes"]
    assert change["ResourceChange"]["Replacement"] == "False"
    targets = [each["Target"]["Name"] for each in change["ResourceChange"]["Details"]]
    assert targets == ["Size", "Tags"]


def test_a_rollback_takes_the_tags_back(cfn, yard):
    cfn.create_stack(**NEW, Tags=tags(team="web"))
    yard.simulate(faults=[{"call": "create", "kind": "user", "effect": "refuse"}])
    more = TEMPLATE.replace("Outputs:", "  U: {Type: AWS::IAM::User, DependsOn: Disk}\nOutputs:")
    cfn.update_stack(**APP, TemplateBody=more, Tags=tags(a="b"), Capabilities=["CAPABILITY_IAM"])
    assert described(cfn)["StackStatus"] == "UPDATE_ROLLBACK_COMPLETE"
    assert (described(cfn)["Tags"], on_disk(yard)) == (tags(team="web"), {"team": "web"})


@pytest.mark.parametrize("name", ["two-tier-cloudformation.yaml", "two-tier-heat.yaml"])
def test_tags_reach_all_that_takes_them_and_replace_nothing(cfn, yard, name):
    stack = APP | {"TemplateBody": Path(catalog.__file__).with_name(name).read_text()}
    cfn.create_stack(**stack, Capabilities=["CAPABILITY_IAM"])
    before = yard.things()
    cfn.update_stack(**stack, Capabilities=["CAPABILITY_IAM"], Tags=tags(team="web"))
    assert described(cfn)["StackStatus"] == "UPDATE_COMPLETE"
    assert yard.things().keys() == before.keys()
    tagged = [each["tags"] for each in yard.things().values() if "tags" in each]
    assert {each.get("team") for each in tagged} == {"web"}
