import pytest

from nodes import actions as node_actions
from nodes.drivers.simulator.driver import SimulatedKind, Simulator
from project.errors import Conflict
from stacks import actions
from stacks.engine.attempt import Attempt
from tests.fixtures.templates import (
    attachment,
    attr,
    group,
    names,
    outputs,
    param,
    ref,
    resource,
    server,
    two_tier,
    value,
    volume,
)
from tests.fixtures.yard import hot


def change(plan, path):
    return next(each for each in plan["changes"] if each["resource"] == path)


def messages(plan):
    return [each["message"] for each in plan["diagnostics"]]


@pytest.fixture
def strict(yard, monkeypatch):
    """The simulator, made as choosy about names as a real provider."""
    monkeypatch.setattr(Simulator, "accepts_any_name", False)
    return yard


def test_a_plan_makes_nothing_and_leaves_no_stack(yard):
    assert set(yard.actions(two_tier()).values()) == {"create"}
    assert yard.things() == {}
    assert not yard.network.stacks.exists()


def test_each_line_has_its_action_values_and_cause(yard):
    yard.deploy(two_tier(1))
    plan = yard.plan(two_tier(2))
    assert {each["resource"]: each["action"] for each in plan["changes"]} == {
        "key": "replace",
        "firewall": "update",
        "db": "replace",
        "web": "may_replace",
        "data": "update",
        "mount": "may_replace",
        "door": "may_replace",
        "new": "create",
        "old": "delete",
    }
    assert change(plan, "db")["reason"] == "user_data cannot change in place"
    assert change(plan, "db")["properties"] == [
        {"name": "user_data", "old": "# 1", "new": "# 2", "replaces": True}
    ]
    assert change(plan, "mount")["properties"][0]["new"] == "(known after deploy)"
    assert plan["data_loss"] == []


def test_an_unchanged_template_makes_no_provider_write_and_keeps_its_password(yard, monkeypatch):
    before = yard.deploy(two_tier())
    for call in ("create", "update", "delete"):
        monkeypatch.delattr(SimulatedKind, call)
    assert yard.actions(two_tier()) == {}
    assert yard.deploy(two_tier()) == before
    assert yard.stack().revisions.count() == 1


@pytest.mark.parametrize("keys", [{"deletion_policy": "Retain"}, {"metadata": {"owner": "ops"}}])
def test_a_policy_or_metadata_alone_is_a_change(yard, keys):
    yard.deploy(hot({"data": volume("data")}))
    changed = hot({"data": volume("data", keys=keys)})
    assert yard.actions(changed) == {"data": "update"}
    yard.deploy(changed)
    assert yard.actions(changed) == {}


def test_one_and_true_are_different_values(yard):
    yard.deploy(hot({"flag": value(1)}))
    assert yard.actions(hot({"flag": value(True)})) == {"flag": "update"}


def test_a_change_is_traced_through_groups_and_nested_stacks(yard):
    child = hot(
        {"node": server("n", user_data=param("text"))}, parameters={"text": {"type": "string"}}
    )

    def fleet(count, text):
        member = {"type": "child.yaml", "properties": {"text": text}}
        return hot(
            {"fleet": resource("OS::Heat::ResourceGroup", {"count": count, "resource_def": member})}
        )

    yard.deploy(fleet(2, "a"), files={"child.yaml": child})
    assert yard.actions(fleet(1, "b"), files={"child.yaml": child}) == {
        "fleet": "update",
        "fleet/0": "update",
        "fleet/0/node": "replace",
        "fleet/1": "delete",
        "fleet/1/node": "delete",
    }
    yard.deploy(fleet(1, "b"), files={"child.yaml": child})
    assert [spec["user_data"] for spec in yard.things().values()] == ["b"]
    assert set(yard.statuses()) == {"fleet", "fleet/0", "fleet/0/node"}


def test_a_count_that_only_the_deploy_can_tell_still_deploys(yard):
    count = {"yaql": {"expression": "len($.data)", "data": attr("word", "value")}}
    template = hot(
        {
            "word": resource("OS::Heat::RandomString", {"length": 3}),
            "fleet": resource(
                "OS::Heat::ResourceGroup", {"count": count, "resource_def": server("n")}
            ),
        }
    )
    assert yard.actions(template) == {"word": "create", "fleet": "create"}
    yard.deploy(template)
    assert len(yard.things()) == 3
    assert yard.actions(template) == {}


def test_a_plan_is_refused_once_the_stack_has_changed(yard):
    yard.deploy(hot({"a": value(1)}))
    planned = yard.finish(actions.plan(yard.access, yard.request(hot({"a": value(2)}))))
    yard.deploy(hot({"a": value(3)}))
    with pytest.raises(Conflict, match="has changed meanwhile"):
        actions.deploy_plan(yard.access, planned)


def test_a_plan_is_refused_once_an_alias_means_something_else(yard):
    template = hot({"web": server("web", flavor="t3.micro")})
    node_actions.use_instead(yard.access, yard.provider, "flavor", "t3.*", "m1.tiny")
    planned = yard.finish(actions.plan(yard.access, yard.request(template)))
    node_actions.use_instead(yard.access, yard.provider, "flavor", "t3.*", "m1.xlarge")
    job = yard.finish(actions.deploy_plan(yard.access, planned))
    assert "no longer what was shown" in job.error
    assert yard.things() == {}
    assert not yard.network.stacks.exists()


def test_the_plan_that_was_shown_runs(yard):
    for generation in (1, 2):
        planned = yard.finish(actions.plan(yard.access, yard.request(two_tier(generation))))
        assert yard.finish(actions.deploy_plan(yard.access, planned)).error == ""
    assert yard.stack().status == "UPDATE_COMPLETE"


def test_an_unknown_name_stops_the_plan_until_it_has_an_alias(strict):
    template = hot({"web": server("web", image="ami-0abc", flavor="m1.tiny")})
    plan = strict.plan(template)
    assert messages(plan) == ['The provider simulator has no image "ami-0abc".']
    assert plan["unknown_names"] == [
        {"resource": "web", "what": "image", "asked": "ami-0abc", "used": None}
    ]
    strict.provider.refresh_from_db()
    node_actions.use_instead(strict.access, strict.provider, "image", "ami-*", "debian")
    assert strict.plan(template)["substitutions"][0]["used"] == "debian"


def test_a_resolved_image_stays_when_its_alias_moves(yard):
    template = hot({"web": server("web", image="latest")})
    node_actions.use_instead(yard.access, yard.provider, "image", "latest", "debian-12")
    yard.deploy(template)
    node_actions.use_instead(yard.access, yard.provider, "image", "latest", "debian-13")
    assert yard.actions(template) == {}
    yard.deploy(template)
    assert [spec["image"] for spec in yard.things().values()] == ["debian-12"]


def test_the_networks_key_can_be_chosen_on_any_provider(yard):
    yard.deploy(hot({"web": server("web", key_name="default")}))
    (spec,) = yard.things().values()
    assert spec["authorized_keys"] == [yard.network.key_pairs.get(name="default").public_key]


def test_what_a_provider_cannot_honour_stops_the_plan_at_its_line(yard, monkeypatch):
    start = SimulatedKind.__init__

    def without_zones(self, *args):
        start(self, *args)
        self.honours -= {"zone"}

    monkeypatch.setattr(SimulatedKind, "__init__", without_zones)
    text = (
        "heat_template_version: 2021-04-16\nresources:\n  data:\n    type: OS::Cinder::Volume\n"
        "    properties:\n      size: 1\n      availability_zone: far\n"
    )
    (found,) = yard.plan(text)["diagnostics"]
    assert (found["severity"], found["line"]) == ("unsupported", 7)


def test_a_renamed_resource_is_the_same_one(yard):
    yard.deploy(hot({"data": volume("data"), "wall": group("wall")}))
    before = yard.things()
    renamed = hot({"store": volume("data"), "wall": group("wall")})
    assert yard.actions(renamed) == {"store": "create", "data": "delete"}
    assert yard.actions(renamed, renames=[("data", "store")]) == {}
    yard.deploy(renamed, renames=[("data", "store")])
    assert (yard.things(), set(yard.statuses())) == (before, {"store", "wall"})
    yard.run(actions.request_return(stack := yard.stack(), stack.revisions.get(number=1)))
    assert (yard.things(), set(yard.statuses())) == (before, {"data", "wall"})


def test_a_chain_of_renames_holds_when_the_plan_is_made_again(yard, monkeypatch):
    async def plan_twice(attempt):
        await attempt.plan()
        return await attempt._plan_again()

    yard.deploy(hot({"a": volume("one"), "b": volume("two")}))
    monkeypatch.setattr(Attempt, "plan_afresh", plan_twice)
    renamed = hot({"b": volume("one"), "c": volume("two")})
    assert yard.actions(renamed, renames=[("b", "c"), ("a", "b")]) == {}


def test_outputs_follow_two_resources_that_swap_names(yard):
    def template(first, second):
        resources = {first: volume("one"), second: volume("two"), "web": server("web")}
        resources["mount"] = attachment(first, "web")
        return hot(resources, outputs=outputs(one=ref(first), name=attr(first, "display_name")))

    before = yard.deploy(template("a", "b"))
    swap = [("a", "t"), ("b", "a"), ("t", "b")]
    assert yard.deploy(template("b", "a"), renames=swap) == before
    assert yard.ids()["b"] == before["one"]


@pytest.mark.parametrize(
    ("renames", "words"),
    [
        ([("dta", "store")], 'Did you mean "data"?'),
        ([("data", "wall")], "already has that resource"),
        ([("data", "stroe")], 'no resource "stroe" to take the place'),
    ],
)
def test_a_wrong_rename_is_refused(yard, renames, words):
    yard.deploy(hot({"data": volume("data"), "wall": group("wall")}))
    job = yard.attempt(hot({"store": volume("data")}), renames=renames, allow_data_loss=True)
    assert words in job.error
    assert names(yard.things()) == ["data", "wall"]
    assert yard.stack().status == "CREATE_COMPLETE"


def test_a_parameter_left_out_of_an_update_keeps_its_value(yard):
    template = hot(
        parameters={"size": {"type": "number", "default": 1}}, outputs=outputs(size=param("size"))
    )
    assert yard.deploy(template, {"size": "5"}) == {"size": 5}
    assert yard.deploy(template) == {"size": 5}
    assert yard.deploy(template, environment={"parameters": {"size": 7}}) == {"size": 7}
    assert yard.deploy(template, keep_parameters=False) == {"size": 1}


def test_a_parameter_that_goes_from_zero_to_false_makes_a_revision(yard):
    template = hot(parameters={"flags": {"type": "json"}})
    for flag in (0, False, False):
        yard.deploy(template, {"flags": {"x": flag}})
    assert yard.stack().revision.number == 2
    assert yard.stack().revision.given["flags"]["x"] is False


def test_an_immutable_parameter_cannot_change(yard):
    template = hot(parameters={"zone": {"type": "string", "immutable": True}})
    yard.deploy(template, {"zone": "a"})
    assert "immutable" in yard.attempt(template, {"zone": "b"}).error


def test_a_chain_of_5000_is_created_and_deleted(yard):
    chain = {f"r{n}": value(attr(f"r{n - 1}", "value") if n else "end") for n in range(5000)}
    assert yard.deploy(hot(chain, outputs=outputs(last=attr("r4999", "value")))) == {"last": "end"}
    assert yard.delete().status == "succeeded"
    assert yard.statuses() == {}
