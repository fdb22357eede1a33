"""Runs one resource through the language and its type, with no engine."""

from stacks.language.context import Context
from stacks.language.program import load
from stacks.language.values import LATER
from stacks.resources import SCHEMAS, TYPES
from stacks.resources.base import Instance, Made, Surroundings
from tests.fixtures.yard import bundle_of, hot

NOWHERE = Surroundings("app", "us-east-1", "http://127.0.0.1", lambda *_: None)


def heat(type_name, **properties):
    return {"type": f"OS::{type_name}", "properties": properties}


def aws(type_name, **properties):
    return {"Type": f"AWS::EC2::{type_name}", "Properties": properties}


def iam(type_name, **properties):
    return {"Type": f"AWS::IAM::{type_name}", "Properties": properties}


def only(yard, kind):
    ((thing_id, spec),) = yard.things(kind).items()
    return thing_id, spec


def settles_and_goes(yard, deployed):
    assert yard.actions(deployed) == {}
    assert yard.delete().status == "succeeded"
    assert yard.things() == {}


def template(resources, outputs=None):
    outputs = outputs or {}
    if "type" in next(iter(resources.values())):
        return hot(resources, outputs={name: {"value": each} for name, each in outputs.items()})
    wrapped = {name: {"Value": each} for name, each in outputs.items()}
    return {"Resources": resources} | ({"Outputs": wrapped} if outputs else {})


def planned(definition):
    """A new resource as a plan sees it, and the fields that its specs set, by part."""
    resolved = definition.resolve()
    it = Instance(TYPES[definition.type], LATER, "own-name", resolved.properties, NOWHERE)
    it.type.check(it)
    for name, spec in it.type.parts(it):
        fields = spec.model_dump(mode="json", exclude_defaults=True, exclude={"expects_public"})
        it.made[name] = Made(f"{name}-id", fields, {})
    return it


def instance(resource):
    scope = load(bundle_of(template({"it": resource})), SCHEMAS).start({}, Context())
    return planned(scope.resources["it"])


def specs(resource):
    return {name: made.spec for name, made in instance(resource).made.items()}
