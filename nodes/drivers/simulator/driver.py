from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from nodes.drivers.contract import (
    Boot,
    Driver,
    DriverError,
    Handler,
    Machine,
    Marker,
    Offer,
    Power,
    Thing,
)
from nodes.drivers.kinds import KINDS, Offering, Server, Spec, Volume
from nodes.drivers.listing import ListedVolume, ListsVolumes
from nodes.drivers.simulator import far_side
from nodes.drivers.simulator.addresses import DEFAULT, ELSEWHERE, PUBLIC
from nodes.drivers.simulator.cloud import IMAGE, Cloud
from nodes.drivers.simulator.settings import Fault, SimulatorSettings

T = TypeVar("T")

_GRANTS = {"policies", "managed_policies", "boundary", "tags"}
UPDATABLE = {
    "access_key": {"active"},
    "flavor": {"properties"},
    "internet_gateway": {"name", "tags"},
    "nat_gateway": {"name", "tags"},
    "network": {"name", "dns", "dns_hostnames", "shared", "port_security", "tags"},
    "policy": {"document"},
    "port": {"name", "description", "security_groups", "tags"}
    | {"port_security", "checks_source", "other_addresses"},
    "public_address": {"tags"},
    "role": {"trust", "description", "most_session_seconds", *_GRANTS},
    "route_table": {"name", "tags"},
    "router": {"name", "external", "translates", "tags"},
    "security_group": {"name", "description", "rules", "tags"},
    "server": {"name", "flavor", "size", "security_groups", "tags"}
    | {"instance_profile", "metadata_options", "monitoring"},
    "subnet": {"name", "gateway", "pools", "dhcp", "dns_servers", "host_routes", "public", "tags"},
    "user": {"path", "groups", "password", *_GRANTS},
    "volume": {"name", "size", "description", "volume_type", "iops", "throughput", "tags"},
}


class Calls:
    """The requests about one kind, each of which may meet a fault."""

    def __init__(self, cloud: Cloud, kind: str) -> None:
        self._cloud = cloud
        self._kind = kind

    def change(self, call: str, name: str, request: Callable[[Fault | None], T]) -> T:
        return self._send(far_side.change, call, name, request)

    def call(self, call: str, name: str, request: Callable[[Fault | None], T]) -> T:
        return self._send(far_side.ask, call, name, request)

    def name_of(self, thing_id: str) -> str:
        """For a fault to match."""
        cloud = self._cloud
        return far_side.ask(lambda: cloud.name_of(thing_id)) if cloud.has_faults else ""

    def _send(
        self,
        send: Callable[[Callable[[], T]], T],
        call: str,
        name: str,
        request: Callable[[Fault | None], T],
    ) -> T:
        fault_for = partial(self._cloud.fault_for, call, self._kind, name)
        fault = far_side.ask(fault_for) if self._cloud.has_faults else None
        if fault and fault.effect == "throttle":
            raise DriverError(fault.message or "Too many requests.", passing=True)
        if fault and fault.effect == "lose_answer":
            send(partial(request, None))
            raise DriverError(fault.message or "No answer came in time.", passing=True)
        if fault and (fault.effect, call) != ("break", "create"):
            raise DriverError(_words(fault))
        return send(partial(request, fault))


class SimulatedKind(Handler[Spec]):
    def __init__(self, cloud: Cloud, kind: str) -> None:
        self._cloud = cloud
        self._kind = kind
        self._calls = Calls(cloud, kind)
        self.honours = frozenset(KINDS[kind].model_fields)
        self.updatable = frozenset(UPDATABLE.get(kind, ()))

    def create(self, spec: Spec, marker: Marker) -> Thing:
        def request(fault: Fault | None) -> Thing:
            return self._cloud.create(spec, marker.attempt, _breakage(fault))

        return self._calls.change("create", getattr(spec, "name", ""), request)

    def update(self, thing_id: str, spec: Spec) -> Thing:
        name = getattr(spec, "name", "")
        return self._calls.change("update", name, lambda _: self._cloud.update(thing_id, spec))

    def delete(self, thing_id: str) -> None:
        name = self._calls.name_of(thing_id)
        self._calls.change("delete", name, lambda _: self._cloud.delete(thing_id))

    def find(self, spec: Spec, marker: Marker) -> Thing | None:
        name = getattr(spec, "name", "")
        return self._calls.call(
            "find", name, lambda _: self._cloud.find(self._kind, marker.attempt)
        )

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return self._calls.call("read", "", lambda _: self._cloud.read(self._kind, ids))


class SimulatedVolumes(SimulatedKind, ListsVolumes):
    def volumes(self) -> Sequence[ListedVolume]:
        return self._calls.call("read", "", lambda _: self._cloud.volumes())


def _breakage(fault: Fault | None) -> str:
    return _words(fault) if fault and fault.effect == "break" else ""


def _words(fault: Fault | None) -> str:
    return (fault and fault.message) or "The simulator was set to fail here."


class Simulator(Driver):
    settings_class = SimulatorSettings
    poll_interval = 0.02
    has_flavors = False
    accepts_any_name = True

    def __init__(self, account: str, settings: Any) -> None:
        self._settings: SimulatorSettings = settings
        self.cloud = Cloud(account, settings)
        handlers = {kind: SimulatedKind(self.cloud, kind) for kind in KINDS}
        self.handlers = handlers | {Volume.kind: SimulatedVolumes(self.cloud, Volume.kind)}
        self._servers, self._images = Calls(self.cloud, Server.kind), Calls(self.cloud, IMAGE)

    def offers(self) -> Mapping[Offering, Sequence[Offer]]:
        return {
            "image": [Offer("debian", "simulated")],
            "network": [Offer(DEFAULT)],
            "subnet": [Offer(DEFAULT, ELSEWHERE)],
            "external": [Offer("public", PUBLIC)],
        }

    def boot(self, server_id: str) -> Boot:
        return Boot("succeeded", "This node is simulated. Its user data was not run.\n")

    @property
    def answers_signals(self) -> bool:
        return self._settings.answer_signals

    def power(self, server_id: str, action: Power) -> None:
        name = self._servers.name_of(server_id)
        self._servers.change(action, name, lambda _: self.cloud.power(server_id, action))

    def make_image(self, server_id: str, name: str, marker: Marker) -> Thing:
        def request(fault: Fault | None) -> Thing:
            return self.cloud.make_image(server_id, name, marker.attempt, _breakage(fault))

        return self._images.change("create", name, request)

    def find_image(self, name: str, marker: Marker) -> Thing | None:
        return self._images.call("find", name, lambda _: self.cloud.find(IMAGE, marker.attempt))

    def delete_image(self, name: str, marker: Marker) -> None:
        images = self.cloud.things.filter(kind=IMAGE, marker=marker.attempt)
        self._images.change("delete", name, lambda _: images.delete())

    def discover(self) -> Sequence[Machine]:
        return self._servers.call("read", "", lambda _: self.cloud.machines())
