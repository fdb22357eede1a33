from datetime import timedelta

from django.utils import timezone

from nodes.drivers.simulator.models import SimulatedThing
from project.jobs.models import Job
from stacks import actions, jobs
from stacks.models import Stack
from tests.fixtures.templates import assert_records_match, attr, outputs, server, two_tier
from tests.fixtures.yard import hot


def tamper(thing_id, **columns):
    row = SimulatedThing.objects.get(id=thing_id)
    for column, changes in columns.items():
        setattr(row, column, getattr(row, column) | changes)
    row.save()


def check(yard):
    job = yard.finish(actions.check_drift(yard.access, yard.stack()))
    assert job.error == ""
    return {
        f["resource"]: (f["status"], [each["name"] for each in f["fields"]])
        for f in job.result["drift"]
    }


def repair(yard):
    request = actions.request_repair(yard.stack())
    planned = {each["resource"]: each["action"] for each in yard.plan_of(request)["changes"]}
    assert yard.run(request).error == ""
    assert check(yard) == {}
    assert_records_match(yard)
    return planned


def test_defaults_and_order_raise_no_alarm(yard):
    yard.deploy(two_tier(2))
    ids = yard.ids()
    tamper(ids["firewall"], spec={"rules": yard.things()[ids["firewall"]]["rules"][::-1]})
    tamper(ids["data"], spec={"zone": "nova", "volume_type": "ssd"})
    assert check(yard) == {}
    assert yard.actions(two_tier(2)) == {}


def test_a_changed_thing_is_found_and_repaired_in_place(yard):
    yard.deploy(two_tier())
    before = yard.things()
    tamper(yard.ids()["firewall"], spec={"rules": []})
    assert check(yard) == {"firewall": ("MODIFIED", ["rules"])}
    assert yard.stack().drifted
    assert repair(yard) == {"firewall": "update"}
    assert yard.things() == before


def test_a_deleted_server_is_made_again_with_what_hung_on_it(yard):
    yard.deploy(two_tier())
    ids = yard.ids()
    SimulatedThing.objects.filter(id__in=[ids["db"], *yard.things("attachment")]).delete()
    assert check(yard) == {"db": ("DELETED", []), "mount": ("DELETED", [])}
    assert repair(yard)["db"] == "replace"
    assert yard.ids()["data"] == ids["data"]


def test_a_volume_that_somebody_grew_does_not_block_the_repair(yard):
    yard.deploy(two_tier())
    tamper(yard.ids()["data"], spec={"size": 9})
    tamper(yard.ids()["firewall"], spec={"rules": []})
    assert set(check(yard)) == {"data", "firewall"}
    assert repair(yard) == {"firewall": "update"}


def test_the_check_refreshes_the_outputs(yard):
    yard.deploy(hot({"web": server("web")}, outputs=outputs(address=attr("web", "first_address"))))
    tamper(yard.ids()["web"], facts={"address": "10.9.9.9", "addresses": {"default": ["10.9.9.9"]}})
    check(yard)
    assert yard.outputs() == {"address": "10.9.9.9"}
    assert yard.stack().nodes.get().address == "10.9.9.9"


def test_a_check_that_a_deploy_overtook_changes_nothing(yard):
    yard.deploy(two_tier(1))
    job = actions.check_drift(yard.access, yard.stack())
    yard.deploy(two_tier(2))
    assert "changed" in yard.finish(job).error
    assert yard.actions(two_tier(2)) == {}


def test_a_scheduled_check_starts_once_when_it_is_due(yard):
    yard.deploy(hot())
    actions.schedule_drift_checks(yard.access, yard.stack(), timedelta(hours=1))
    jobs.start_scheduled_drift_checks()
    assert not Job.objects.filter(kind="drift").exists()
    Stack.objects.update(drift_due_at=timezone.now())
    for _ in range(2):
        jobs.start_scheduled_drift_checks()
        yard.finish(Job.objects.get(kind="drift"))
    assert yard.stack().drift_checked_at
