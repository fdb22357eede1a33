import re
from datetime import timedelta

import pytest

from nodes.drivers.simulator.models import SimulatedThing
from nodes.models import BootLog
from project.jobs import control
from tests.fixtures.templates import outputs, server, two_tier, value, volume
from tests.fixtures.yard import hot

APP = "stacks/app/"
WEB = hot({"web": server("web")})


def press(visitor, button, **fields):
    visitor.get(APP)
    visitor.post(f"{APP}{button}/", fields)
    return visitor.settle() if "~plans" in visitor.url or "drift" in button else visitor.text


def test_a_poll_gets_nothing_until_something_changes(viewer, yard, django_assert_max_num_queries):
    yard.deploy(WEB)
    viewer.get(APP)
    headers = {"HX-Request": "true", "Live-Stamp": re.search(r'Stamp": "(\w+)', viewer.html)[1]}
    with django_assert_max_num_queries(10):
        answer = viewer.client.get(viewer.url, headers=headers)
    assert answer.status_code == 204 or headers["Live-Stamp"] not in answer.text  # A new minute.
    yard.submit(yard.request(two_tier()))
    fragment = viewer.client.get(viewer.url, headers=headers).text
    assert "UPDATE_IN_PROGRESS" in fragment
    assert "every 200ms" in fragment
    assert "<html" not in fragment


def test_losing_data_needs_the_name_typed(operator, yard):
    yard.deploy(hot({"data": volume("data")}))
    assert "Data will be destroyed" in press(operator, "delete")
    assert "Type the stack's name" in operator.deploy(confirm="ap")
    assert yard.things()
    assert "DELETE_COMPLETE" in operator.deploy(confirm="app")
    assert not yard.things()


def test_a_failure_shows_its_cause_and_a_retry_goes_on(operator, yard):
    yard.simulate(faults=[{"kind": "server", "times": 1, "message": "No room."}])
    yard.attempt(WEB)
    assert re.search(
        "First cause web: .*No room.* template.yaml:4 4 .web.: .* Retry", operator.get(APP)
    )
    press(operator, "retry")
    assert "First cause" not in operator.deploy()
    assert yard.stack().status == "CREATE_COMPLETE"


def test_a_failed_update_rolls_back_by_button_or_by_itself(operator, yard):
    yard.deploy(WEB)
    yard.simulate(faults=[{"name": "bad"}])
    faulty = hot({"web": server("web"), "bad": server("bad")})
    yard.attempt(faulty)
    press(operator, "rollback")
    assert "UPDATE_ROLLBACK_COMPLETE" in operator.deploy()
    operator.upload({"a.yaml": faulty}, f"{APP}update/")
    operator.plan()
    assert "Why it was rolled back" in operator.deploy(rollback="on")


def test_a_failed_delete_leaves_what_is_ticked_and_the_provider_page_removes_it(operator, yard):
    yard.deploy(WEB)
    yard.simulate(faults=[{"call": "delete", "times": 1}])
    yard.delete()
    assert "Leave web behind" in operator.get(APP)
    press(operator, "delete", leave="web")
    assert "DELETE_COMPLETE" in operator.deploy()
    operator.get("providers/simulator/")
    operator.get(re.search(r'href="([^"]*/retained/[^"]*)', operator.html)[1])
    assert "to destroy it" in operator.post(data={"confirm": ""})
    operator.post(data={"confirm": "web"})
    assert "succeeded" in operator.settle()
    assert not yard.things()


def test_a_plan_that_another_deploy_overtook_is_made_again(operator, yard):
    yard.deploy(WEB)
    operator.upload({"a.yaml": hot()}, f"{APP}update/")
    operator.plan()
    yard.deploy(hot({"one": value(1)}))
    assert "has changed meanwhile" in operator.deploy()
    operator.post(f"{operator.url}again/")
    operator.settle()
    assert "UPDATE_COMPLETE" in operator.deploy()


def test_a_first_deploy_that_never_began_leads_to_its_job(operator, yard):
    job = yard.submit(yard.request(WEB))
    press(operator, "cancel")
    assert "cancelled" in operator.settle()
    assert operator.url == job.get_absolute_url()


def test_revisions_are_compared_and_returned_to(operator, yard):
    for number in (1, 2):
        yard.deploy(hot(outputs=outputs(number=number)))
    assert re.search(
        r'- "value": 1 \+ "value": 2', operator.get(f"{APP}revisions/diff/?old=1&new=2")
    )
    press(operator, "revisions/1/return")
    operator.deploy()
    assert yard.outputs() == {"number": 1}
    assert re.search("Revision 3 .*operator", operator.get(f"{APP}revisions/"))


def test_drift_is_found_repaired_and_scheduled(operator, yard):
    yard.deploy(WEB)
    SimulatedThing.objects.all().delete()
    assert "web server DELETED" in press(operator, "drift/check")
    press(operator, "retry")
    operator.deploy()
    assert "IN_SYNC" in press(operator, "drift/check")
    press(operator, "drift/schedule", every=3600)
    assert yard.stack().drift_every == timedelta(hours=1)


def test_only_an_admin_lifts_protection(operator, admin, yard):
    yard.deploy(WEB)
    press(operator, "protect")
    assert "protected from deletion" in press(operator, "delete")
    assert "Not allowed" in press(operator, "protect", off="")
    press(admin, "protect", off="")
    assert not yard.stack().protected


def test_failed_user_data_shows_its_last_lines(viewer, yard):
    yard.deploy(WEB)
    log = {"status": "failed", "text": "first\n" + "more\n" * 20 + "\x1b[31mno such package"}
    BootLog.objects.update_or_create(node=yard.stack().nodes.get(), defaults=log)
    assert re.search("User data failed on web (more )+no such package", viewer.get(APP))
    assert "first more" in viewer.get(yard.stack().nodes.get().get_absolute_url())
    assert re.search("Its user data failed (more )+no such package", viewer.text)
    assert "\x1b" not in viewer.html


def test_a_large_stack_is_paged(viewer, yard):
    yard.deploy(hot({f"r{number:03}": value(number) for number in range(130)}))
    viewer.get(f"{APP}?page=2")
    assert viewer.html.count('<tr id="resource-') == 30
    yard.stack().resources.filter(path="r129").update(status="UPDATE_FAILED")
    assert "UPDATE_FAILED 1" in viewer.get(APP)
    viewer.get(f"{APP}?status=UPDATE_FAILED")
    assert viewer.html.count('<tr id="resource-') == 1


@pytest.mark.parametrize(
    ("output", "is_link"),
    [
        ("http://10.0.0.5:8080/a?b=c", True),
        ("javascript:alert(1)", False),
        ("http://127.0.0.1:9000/", False),
        ("http://LOCALHOST:9000/", False),
        ("http://localhost\\@else.example/", False),
        ("http://[0:0::1]:9000/", False),
    ],
)
def test_only_a_web_address_of_another_host_is_a_link(viewer, yard, output, is_link):
    yard.deploy(hot(outputs=outputs(url=output)))
    yard.network.providers.update(driver="containers")  # A simulated address leads nowhere.
    assert output in viewer.get(APP)
    assert (f'href="{output}"' in viewer.html) == is_link


def test_the_name_that_a_site_is_visited_by_is_no_link(viewer, yard, settings):
    settings.ALLOWED_HOSTS = ["*"]
    yard.deploy(hot(outputs=outputs(url="http://yard.example:9000/")))
    yard.network.providers.update(driver="containers")
    for host, is_link in (("yard.example:8000", False), ("else.example", True)):
        page = viewer.client.get(f"/n/test/{APP}", HTTP_HOST=host).text
        assert ('href="http://yard.example:9000/"' in page) == is_link


def test_the_simulator_is_labelled_wherever_it_shows(viewer, yard):
    yard.deploy(WEB)
    node = yard.stack().nodes.get().get_absolute_url()
    for page in ("stacks/", APP, "nodes/", node, "providers/", "providers/simulator/"):
        assert "simulated" in viewer.get(page), page


def test_a_notice_says_when_no_worker_is_alive(viewer):
    assert not control.worker_alive()
    assert "No worker is running" in viewer.get("stacks/")


def test_a_node_that_was_replaced_says_so_until_it_goes_or_returns(operator, yard):
    def rows(path):
        operator.get(path)
        found = re.findall(r'<tr id="node-([^"]*)">(.*?)</tr>', operator.html, re.DOTALL)
        return {node for node, row in found if ">replaced<" in row}, len(found)

    yard.deploy(WEB)
    old = str(yard.stack().nodes.get().id)
    yard.simulate(faults=[{"name": "bad"}])
    bad = server("bad", keys={"depends_on": "web"})
    yard.attempt(hot({"web": server("web", user_data="# 2"), "bad": bad}))
    assert rows(APP)[0] == rows("nodes/")[0] == rows("search/?q=web")[0] == {old}
    for node in yard.stack().nodes:
        operator.get(node.get_absolute_url())
        assert (">replaced<" in operator.html) == (str(node.id) == old)
    press(operator, "rollback")
    operator.deploy()
    assert rows(APP) == (set(), 1)


def test_a_plan_lists_what_destroys_before_what_builds(operator, yard):
    yard.deploy(hot({"b": server("b"), "c": server("c"), "d": volume("d")}))
    operator.upload(
        {"a.yaml": hot({"a": value(1), "b": server("b", user_data="#")})}, APP + "update/"
    )
    assert re.search("delete d OS.* delete c OS.* replace b OS.* create a OS", operator.plan())


@pytest.mark.parametrize("tab", ["template/", "revisions/", "revisions/diff/?old=1&new=1"])
def test_the_head_of_a_still_tab_follows_the_job(operator, yard, tab):
    yard.deploy(WEB)
    yard.submit(yard.request(two_tier()))
    assert re.search("UPDATE_IN_PROGRESS.* running job.* Cancel", operator.get(APP + tab))
    fragment = operator.client.get(operator.url, headers={"HX-Request": "true"}).text
    assert "every 200ms" in fragment
    assert 'class="card' not in fragment


def test_a_translation_is_read_polled_and_downloaded(operator):
    operator.post("stacks/~new/", {"catalog": "three-tier-tosca"})
    operator.plan()
    plan = operator.url
    assert "heat_template_version" in operator.get(f"{plan}translation/")
    operator.get(plan)
    operator.deploy()
    assert re.search("last job.* heat_template_version", operator.get(f"{APP}translation/"))
    fragment = operator.client.get(operator.url, headers={"HX-Request": "true"}).text
    assert "CREATE_COMPLETE" in fragment
    assert "heat_template_version" not in fragment
    assert "OS::Nova::Server" in operator.client.get(f"{operator.url}?download").text
