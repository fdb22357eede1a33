import re

from nodes.drivers.simulator.driver import Simulator
from project.jobs.models import Job
from project.site.home import Home
from stacks.actions import find_provider
from tests.fixtures.templates import outputs, param, server, value
from tests.fixtures.yard import hot

UPDATE = "stacks/app/update/"


def echoing(**parameters):
    return hot(parameters=parameters, outputs=outputs(**{name: param(name) for name in parameters}))


def test_the_form_follows_the_groups_and_keeps_every_shape(operator, yard):
    template = echoing(
        count={"type": "number", "default": 1, "label": "How many", "description": "Of nodes."},
        public={"type": "boolean", "default": False},
        zones={"type": "comma_delimited_list", "default": ["a", "b"]},
        extra={"type": "json", "default": {"a": 1}},
        motd={"type": "string", "default": "one\ntwo\n"},
        suffix={"type": "string", "default": "-x"},
    ) | {"parameter_groups": [{"label": "Reach", "parameters": ["public"]}]}
    page = operator.upload({"a.yaml": template})
    assert page.index("Reach") < page.index("Other parameters") < page.index("How many Of nodes.")
    sent = {"count": "3", "public": "true", "zones": "a,b", "extra": '{"b": [2]}'}
    operator.plan(sent | {"motd": "one\r\ntwo\r\n", "suffix": ""})
    operator.deploy()
    assert yard.outputs() == {
        "count": 3,
        "public": True,
        "zones": ["a", "b"],
        "extra": {"b": [2]},
        "motd": "one\ntwo\n",
        "suffix": "",
    }
    assert sorted(yard.stack().revision.given) == ["count", "extra", "public", "suffix"]


def test_a_broken_constraint_is_told_beside_its_field(operator):
    limit = {"range": {"min": 1, "max": 5}, "description": "Five is plenty."}
    operator.upload({"a.yaml": echoing(count={"type": "number", "constraints": [limit]})})
    assert "must be from 1 to 5. Five is plenty." in operator.plan({"count": "9"})
    assert not Job.objects.exists()


def test_a_new_stack_never_takes_over_one_that_exists(operator, yard):
    yard.deploy(hot({"one": value(1)}))
    operator.upload({"a.yaml": hot()})
    assert "A stack has this name" in operator.plan()


def test_another_provider_keeps_what_was_typed_but_not_the_image(operator):
    parameters = {"image": {"type": "string", "default": "debian"}, "word": {"type": "string"}}
    template = hot({"web": server("web", image=param("image"))}, parameters=parameters)
    operator.upload({"a.yaml": template})
    page = operator.plan({"image": "elsewhere", "word": "kept"}, name="", switch="")
    assert re.findall('<input[^>]*value="(debian|elsewhere|kept)"', operator.html) == [
        "debian",
        "kept",
    ]
    assert "required" not in page


def test_what_up_was_told_to_do_without_is_no_default(operator, yard, monkeypatch):
    yard.network.providers.create(name="boxes", driver="containers")
    chosen = []
    for without in ([], ["containers"]):
        monkeypatch.setattr(Home, "state", lambda _, without=without: {"without": without})
        operator.upload({"a.yaml": echoing(word={"type": "string"})})
        chosen.append(operator.response.context["provider"].name)
        assert find_provider(yard.access, None).name == chosen[-1]
    assert chosen == ["boxes", yard.provider.name]


def test_a_secret_is_asked_for_again_and_never_sent_back(operator):
    secret = {"type": "string", "hidden": True, "default": "the-default"}
    operator.upload({"a.yaml": echoing(word=secret, private_key=secret)})
    assert "the-default" not in operator.html
    page = operator.plan({"word": "typed-secret", "private_key": "typed-secret"}, name="1 bad")
    assert page.count("Type it again") == 2
    assert "typed-secret" not in operator.html


def test_an_update_keeps_a_blank_secret_only_while_it_is_hidden(operator, yard):
    yard.deploy(echoing(word={"type": "string", "hidden": True}), {"word": "typed-secret"})
    for hidden, expected in ((True, "typed-secret"), (False, "usual")):
        word = {"type": "string", "hidden": hidden, "default": "usual"}
        operator.upload({"a.yaml": echoing(word=word)}, UPDATE)
        assert "typed-secret" not in operator.html
        operator.plan({"word": "" if hidden else "usual"})
        operator.deploy()
        assert yard.outputs() == {"word": expected}
    assert yard.stack().revision.number == 3


def test_changing_a_plans_parameters_starts_from_those_that_it_kept(operator, yard):
    template = echoing(word={"type": "string", "default": "usual"})
    yard.deploy(template, {"word": "chosen"})
    yard.plan_of(asked := yard.request(template))
    planned = Job.objects.get(kind="plan")
    operator.get(f"stacks/~drafts/{asked.bundle_id}/parameters/?plan={planned.id}&stack=app")
    assert 'value="chosen"' in operator.html


def test_a_renamed_resource_is_kept(operator, yard):
    yard.deploy(hot({"old": server("web")}))
    before = yard.ids()["old"]
    operator.upload({"a.yaml": hot({"new": server("web")})}, UPDATE)
    assert "Write each line" in operator.plan(renames="old new")
    operator.plan(renames="old = new")
    operator.deploy()
    assert yard.ids() == {"new": before}


def test_an_unknown_name_is_marked_and_can_be_replaced_from_the_plan(operator, yard, monkeypatch):
    monkeypatch.setattr(Simulator, "accepts_any_name", False)
    yard.provider.images.create(name="ours", reference="ours")
    image = {"type": "string", "default": "cirros"}
    template = hot({"web": server("web", image=param("image"))}, parameters={"image": image})
    assert "cirros (not on this provider)" in operator.upload({"a.yaml": template})
    assert "Instead of the image cirros" in operator.plan({"image": "cirros"})
    assert "cannot be deployed" in operator.deploy()
    operator.post(f"{operator.url}again/", {"what": "image", "pattern": "cirros", "target": "ours"})
    assert "The image ours stands for cirros" in operator.settle()
    assert "CREATE_COMPLETE" in operator.deploy()
