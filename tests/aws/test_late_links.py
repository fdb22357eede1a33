"""A link whose answer is lost, and which AWS shows only later."""

from django.utils import timezone

from nodes import jobs
from nodes.drivers.aws import ec2
from nodes.drivers.aws.routers import INTERFACE_OF, RouterGateways, RouterInterfaces
from nodes.drivers.aws.tags import tags_of
from nodes.drivers.contract import DriverError
from nodes.models import AbandonedMarker
from project.jobs.models import Job
from tests.fixtures.templates import ref, resource
from tests.fixtures.yard import hot

ROUTER = {"router": resource("OS::Neutron::Router", {})}


def fail_once(monkeypatch, handler, name, *, takes_effect):
    real = getattr(handler, name)

    def failing(*arguments):
        monkeypatch.setattr(handler, name, real)
        if takes_effect:
            real(*arguments)
        raise DriverError("No answer came.", passing=True)

    monkeypatch.setattr(handler, name, failing)


def test_the_second_route_table_of_a_router_interface_is_swept_away(yard, cloud, monkeypatch):
    def tables():
        return [t[ec2.TABLE.id] for t in cloud.where(ec2.TABLE, {}) if INTERFACE_OF in tags_of(t)]

    fail_once(monkeypatch, RouterInterfaces, "start", takes_effect=True)
    with monkeypatch.context() as patch:
        patch.setattr(RouterInterfaces, "find", lambda *_: None)
        ends = {"router": ref("router"), "subnet": ref("subnet")}
        parts = {
            "net": resource("OS::Neutron::Net", {}),
            "subnet": resource(
                "OS::Neutron::Subnet", {"network": ref("net"), "cidr": "10.0.0.0/24"}
            ),
            "link": resource("OS::Neutron::RouterInterface", ends),
        }
        yard.deploy(hot(ROUTER | parts))
    assert len(tables()) == 2
    AbandonedMarker.objects.update(look_at=timezone.now())
    jobs.look_for_late_duplicates()
    for job in Job.objects.active():
        yard.finish(job)
    assert tables() == [yard.ids()["link"]]
    assert yard.delete().status == "succeeded"


def test_a_link_that_is_known_by_its_ends_is_not_left_to_the_sweep(yard, cloud, monkeypatch):
    fail_once(monkeypatch, RouterGateways, "join", takes_effect=False)
    link = resource("OS::Neutron::RouterGateway", {"router_id": ref("router"), "network": "public"})
    yard.deploy(hot(ROUTER | {"link": link}))
    assert not AbandonedMarker.objects.exists()
