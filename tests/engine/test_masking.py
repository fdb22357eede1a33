"""Secrets that leave the evaluator, through a spec or a node, are still known for secrets."""

import json

import pytest

from nodes.drivers.contract import Boot
from nodes.drivers.simulator.driver import Simulator
from project.jobs.masking import Masker
from project.jobs.reports import job_report
from stacks import actions, reports
from stacks.engine.secrecy import learn_sources
from stacks.language.values import Secret
from tests.fixtures.templates import (
    attr,
    cfn,
    instance,
    outputs,
    param,
    server,
    volume,
)
from tests.fixtures.yard import hot

SECRET = "Zq9xPlanted7Kw"
HIDDEN = {"pw": {"type": "string", "hidden": True}}


def test_a_secret_map_stays_secret_through_a_spec(yard):
    made = {"yaql": {"expression": "dict(pw=>$.data.split(':')[1])", "data": param("pw")}}
    template = hot(
        {"data": volume("data", metadata=made)},
        parameters=HIDDEN,
        outputs=outputs(labels=attr("data", "metadata_values")),
    )
    yard.deploy(template, {"pw": f"admin:{SECRET}"})
    assert SECRET not in json.dumps(reports.stack_detail(yard.access, yard.stack()))


def test_a_secret_external_id_is_in_no_event(yard):
    yard.simulate(faults=[{"call": "read", "effect": "throttle", "times": 1}])
    external = {"type": "OS::Cinder::Volume", "external_id": param("pw")}
    job = yard.attempt(hot({"data": external}, parameters=HIDDEN), {"pw": SECRET})
    assert SECRET not in str(yard.events(job))


def test_a_secret_in_a_drifted_field_stays_hidden(yard):
    made = {"yaql": {"expression": "dict(pw=>$.data.split(':')[1])", "data": param("pw")}}
    yard.deploy(
        hot({"data": volume("data", metadata=made)}, parameters=HIDDEN), {"pw": f"a:{SECRET}"}
    )
    row = yard.provider.connect().cloud.things.get()
    row.spec["tags"] = {}
    row.save()
    job = yard.finish(actions.check_drift(yard.access, yard.stack()))
    assert SECRET not in json.dumps(job_report(job))


@pytest.mark.parametrize("metadata", [param("map"), {"inner": param("map")}])
def test_the_keys_of_a_secret_map_are_in_no_output_drift_or_plan(yard, metadata):
    template = hot(
        {"data": volume("data", metadata=metadata)},
        parameters={"map": {"type": "json", "hidden": True}},
        outputs=outputs(text=attr("data", "metadata"), map=attr("data", "metadata_values")),
    )
    given = {"map": {SECRET: True}}
    assert SECRET in yard.deploy(template, given)["text"]
    retagged = yard.plan_of(yard.request(template, given).model_copy(update={"tags": {"a": "b"}}))
    row = yard.provider.connect().cloud.things.get()
    row.spec["tags"]["more"] = ""
    row.save()
    drift = yard.finish(actions.check_drift(yard.access, yard.stack())).result["drift"]
    repair = yard.plan_of(actions.request_repair(yard.stack()))
    assert len(retagged["changes"]) == len(drift) == len(repair["changes"]) == 1
    for shown in (reports.stack_detail(yard.access, yard.stack()), retagged, drift, repair):
        assert SECRET not in json.dumps(shown)


def test_a_token_that_is_a_key_is_masked_in_a_log_and_a_plain_key_is_not():
    learn_sources(mask := Masker(), Secret({"sk-0123456789abcdef": {"user": "ann"}}))
    assert mask('{"sk-0123456789abcdef": {"user": "ann"}}') == '{"******": {"user": "******"}}'


def script(secret):
    return {"str_replace": {"template": "set -x; login PW", "params": {"PW": secret}}}


def logged(yard, monkeypatch, text, *arguments, **more):
    """The events of a deploy whose node prints the text and fails."""
    monkeypatch.setattr(Simulator, "boot", lambda *_: Boot("failed", f"+ login {text}\n"))
    job = yard.attempt(*arguments, **more)
    assert job.status == "succeeded", job.error
    events = str(yard.events(job))
    assert "******" in events
    return events


def test_a_nested_hidden_parameter_is_masked_in_logs(yard, monkeypatch):
    inner = hot({"db": server("db", user_data=script(param("pw")))}, parameters=HIDDEN)
    more = {"files": {"inner.yaml": inner}, "environment": {"parameter_defaults": {"pw": SECRET}}}
    assert SECRET not in logged(
        yard, monkeypatch, SECRET, hot({"n": {"type": "inner.yaml"}}), **more
    )


def test_a_piece_of_a_secret_is_masked_in_logs(yard, monkeypatch):
    piece = {"str_split": [":", param("pw"), 1]}
    template = hot({"db": server("db", user_data=script(piece))}, parameters=HIDDEN)
    assert SECRET not in logged(yard, monkeypatch, SECRET, template, {"pw": f"admin:{SECRET}"})


def test_an_imported_secret_is_masked_in_logs(yard, monkeypatch):
    exporter = cfn(H={"Type": "AWS::CloudFormation::WaitConditionHandle"}) | {
        "Parameters": {"Pw": {"Type": "String", "NoEcho": True}},
        "Outputs": {"O": {"Value": {"Ref": "Pw"}, "Export": {"Name": "pw"}}},
    }
    yard.deploy(exporter, {"Pw": SECRET}, name="base")
    db = instance("db")
    joined = {"Fn::Join": ["", ["login ", {"Fn::ImportValue": "pw"}]]}
    db["Properties"]["UserData"] = {"Fn::Base64": joined}
    assert SECRET not in logged(yard, monkeypatch, SECRET, cfn(Db=db))
