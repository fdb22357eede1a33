import base64
import json

from django.apps import apps
from django.db import connection

from project.jobs.reports import job_report
from stacks import actions, reports
from stacks.history import compare
from tests.fixtures.templates import attr, key_pair, outputs, param, ref, resource, server, value
from tests.fixtures.yard import hot

HIDDEN, BY_NAME, DEFAULT = "planted-Hidden-81", "planted-Named-82", "planted-Default-83"
GIVEN = {"phrase": HIDDEN, "db_password": BY_NAME}


def template(generation=1):
    script = {"str_replace": {"template": f"echo P {generation}", "params": {"P": param("phrase")}}}
    return hot(
        {
            "word": {"type": "OS::Heat::RandomString"},
            "copy": value({"inner": [param("db_password"), param("api_token")]}),
            "key": key_pair(param("db_password")),
            "made": resource("OS::Nova::KeyPair", {"name": "made", "save_private_key": True}),
            "web": server(param("phrase"), user_data=script, metadata={"w": attr("word", "value")}),
        },
        parameters={
            "phrase": {"type": "string", "hidden": True},
            "db_password": {"type": "string"},
            "api_token": {"type": "string", "default": f"{DEFAULT}{generation}"},
        },
        outputs=outputs(
            word=ref("word"),
            copy=attr("copy", "value"),
            key=ref("key"),
            private=attr("made", "private_key"),
            name=attr("web", "name"),
            plain="visible",
        ),
    )


def whole_database():
    with connection.cursor() as cursor:
        tables = [model._meta.db_table for model in apps.get_models()]
        rows = []
        for table in tables:
            cursor.execute(f"SELECT * FROM {table}")
            rows += cursor.fetchall()
    return repr(rows)


def test_no_secret_is_stored_or_shown_in_clear(yard, caplog):
    shown = [yard.plan(template(), GIVEN)]
    revealed = yard.deploy(template(), GIVEN)
    shown.append(yard.plan(template(2), GIVEN | {"phrase": HIDDEN + "x"}))
    yard.simulate(
        faults=[{"kind": "server", "message": f"{HIDDEN} and {revealed['word']} refused"}]
    )
    assert yard.attempt(template(2), GIVEN).error == "web: ****** and ****** refused"
    stack = yard.stack()
    shown += [reports.stack_detail(yard.access, stack), compare(*stack.revisions.all())]
    yard.simulate(faults=[{"call": "delete", "message": f"{BY_NAME} is busy"}])
    yard.delete()
    shown += [job_report(job) for job in yard.network.jobs.all()]

    assert revealed["copy"] == {"inner": [BY_NAME, f"{DEFAULT}1"]}
    everything = json.dumps(shown) + whole_database() + caplog.text
    for secret in (HIDDEN, BY_NAME, DEFAULT, revealed["word"], revealed["private"].splitlines()[2]):
        assert secret not in everything
        assert base64.b64encode(secret.encode()).decode() not in everything


def test_only_what_is_derived_from_a_secret_is_masked_and_a_reveal_is_audited(yard):
    yard.deploy(template(), GIVEN)
    yard.network.audit_records.all().delete()
    shown = actions.outputs(yard.access, yard.stack())
    assert shown == dict.fromkeys(("word", "key", "private", "name"), "******") | {
        "copy": {"inner": ["******", "******"]},
        "plain": "visible",
    }
    assert not yard.network.audit_records.exists()
    actions.outputs(yard.access, yard.stack(), reveal=True)
    assert yard.network.audit_records.get().action == "stack.reveal"


def test_revisions_tell_who_deployed_what(yard):
    sized = hot({"a": value(param("size"))}, parameters={"size": {"type": "number"}})
    yard.deploy(sized, {"size": 1})
    yard.deploy(sized | {"description": "Bigger"}, {"size": 2})
    new, old = yard.stack().revisions.all()
    assert {'+ "description": "Bigger"', "-size: 1", "+size: 2"} <= set(compare(old, new))
    yard.run(actions.request_return(yard.stack(), old))
    latest = reports.revision_report(yard.stack().revision)
    assert (latest["number"], latest["note"], latest["parameters"]) == (
        3,
        "Return to revision 1",
        {"size": 1},
    )


def test_a_secret_is_not_kept_for_a_parameter_that_is_no_longer_hidden(yard):
    def shown(hidden):
        word = {"type": "string", "hidden": hidden, "default": "usual"}
        return hot(parameters={"word": word}, outputs=outputs(word=param("word")))

    yard.deploy(shown(True), {"word": HIDDEN})
    assert yard.deploy(shown(False)) == {"word": "usual"}
