from nodes.drivers.contract import LOG_LIMIT, Boot
from nodes.drivers.simulator.driver import Simulator
from nodes.models import BootLog
from tests.fixtures.templates import resource
from tests.fixtures.yard import hot


def test_a_long_log_does_not_start_with_the_end_of_a_secret(yard, monkeypatch):
    rest = "y\n" * (LOG_LIMIT // 2 - 4)
    log = f"password=correct-horse-battery\n{rest}"[-LOG_LIMIT:]
    monkeypatch.setattr(Simulator, "boot", lambda *_: Boot("succeeded", log))
    yard.deploy(hot({"web": resource("OS::Nova::Server", {"image": "a", "flavor": "m1.tiny"})}))
    assert (log[:8], BootLog.objects.get().text == rest) == ("battery\n", True)
