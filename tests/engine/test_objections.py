from nodes.drivers.contract import Objection
from nodes.drivers.simulator.driver import SimulatedKind
from tests.fixtures.templates import ref, resource
from tests.fixtures.yard import hot


def test_a_plan_drops_an_objection_to_a_value_that_is_not_known_yet(yard, monkeypatch):
    def objections(self, spec):
        yield Objection("description", f"Not {spec.description}.")

    monkeypatch.setattr(SimulatedKind, "objections", objections)
    resources = {
        "first": resource("OS::Cinder::Volume", {"size": 1, "description": "known"}),
        "word": resource("OS::Heat::RandomString", {}),
        "second": resource("OS::Cinder::Volume", {"size": 1, "description": ref("word")}),
    }
    [found] = yard.plan(hot(resources))["diagnostics"]
    assert "Not known." in found["message"]
