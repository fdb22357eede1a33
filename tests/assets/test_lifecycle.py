import pytest

from nodes.drivers.contract import DriverError
from nodes.drivers.simulator.driver import SimulatedKind
from tests.fixtures.templates import attachment, server, volume
from tests.fixtures.yard import hot

ENDS = {"web": server("web"), "data": volume("data")}


@pytest.mark.parametrize("comes_back", [False, True])
def test_the_next_job_repeats_a_links_delete_that_never_answered(yard, monkeypatch, comes_back):
    joined = hot(ENDS | {"link": attachment("data", "web")})
    yard.deploy(joined)
    (link,) = yard.things("attachment")
    delete, asked, is_down = SimulatedKind.delete, [], True

    def watched(handler, thing_id):
        delete(handler, thing_id)
        if is_down:
            raise DriverError("No answer came.", passing=True)
        asked.append(thing_id)

    monkeypatch.setattr(SimulatedKind, "delete", watched)
    yard.attempt(hot(ENDS))
    is_down = False
    yard.deploy(joined if comes_back else hot(ENDS))
    assert (asked, len(yard.things("attachment"))) == ([link], comes_back)
