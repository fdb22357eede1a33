"""A server here is a lease of a machine that exists already."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING

from nodes.drivers.contract import DriverError, Facts, Handler, Marker, Objection, State, Thing
from nodes.drivers.kinds import Interface, Server, Size
from nodes.drivers.servers import user_data
from nodes.drivers.servers.books import Books
from nodes.machines import sizes
from nodes.machines.models import Lease, Machine
from nodes.reach.doors import Door, NoWayIn, WrongHostKey
from nodes.reach.visits import COMMAND_SECONDS
from nodes.ssh.keys import check_public

if TYPE_CHECKING:
    from nodes.ssh.client import Session

PREFIX = "lease-"
ANY_SIZE = Size(ram=0, vcpus=0, disk=0)


class Leases(Handler[Server]):
    honours = frozenset(
        {"name", "flavor", "size", "interfaces"}
        | {"key_name", "authorized_keys", "user_data", "preparation"}
    )
    updatable = frozenset({"name"})
    note = "It leases an existing machine, which is not wiped afterwards."
    harmless = {
        "image": "The machine keeps the system that it has.",
        "security_groups": "The machine's own firewall applies, and no group does.",
        "public": "The machine has the one address that it was added with.",
        "zone": "Machines here are in no zone.",
        "tags": "Nothing on the machine holds them.",
        "server_group": "Each server gets a machine of its own.",
        "instance_profile": "Away from AWS, a profile grants nothing.",
        "metadata_options": "Machines here have no metadata service.",
        "monitoring": "No metrics are collected.",
    }

    def __init__(self, books: Books) -> None:
        self._books = books
        self._obtainable: set[str] = set()

    def objections(self, spec: Server) -> Iterable[Objection]:
        yield from _objections(spec)
        # A plan also asks of servers that exist, and those must not be refused their own machine.
        if spec.flavor not in self._obtainable and not self._books.holds_leases():
            machines, size = list(self._books.offered()), spec.size or ANY_SIZE
            if any(not x.ram or sizes.fits(x.size, size) for x in filter(_is_free, machines)):
                self._obtainable.add(spec.flavor)
            else:
                yield Objection("flavor", _why_none(spec, machines, {}))

    def create(self, spec: Server, marker: Marker) -> Thing:
        if spec.key_name:
            keys = (*spec.authorized_keys, self._books.public_key(spec.key_name, marker.owner))
            spec = spec.model_copy(update={"authorized_keys": keys})
        for objection in _objections(spec):
            raise DriverError(objection.reason)
        lease_id, faults = PREFIX + marker.attempt, dict[str, str]()
        machines = self._measured(faults)
        for machine in filter(_is_free, machines):
            if str(machine) in faults or not sizes.fits(machine.size, spec.size or ANY_SIZE):
                continue
            start = user_data.start(spec, lease_id, machine.login.user)
            if not self._books.take(machine, lease_id, start):
                continue
            try:
                self.as_root(machine, "")
            except (NoWayIn, DriverError) as error:
                self._books.give_back(machine)
                faults[str(machine)] = str(error)
            else:
                return self._started(machine)
        raise DriverError(_why_none(spec, self._books.leasable(), faults))

    def find(self, spec: Server, marker: Marker) -> Thing | None:
        for lease_id, machine in self._books.by_id([PREFIX + marker.attempt]).items():
            is_started = machine.lease.state == Lease.State.STARTED
            return _thing(lease_id, machine, State.READY if is_started else State.PENDING)
        return None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        """It also starts the user data of a lease whose `create` was cut short."""
        return {
            key: self._started(machine) if key.startswith(PREFIX) else _thing(key, machine)
            for key, machine in self._books.by_id(ids).items()
        }

    def update(self, thing_id: str, spec: Server) -> Thing:
        return _thing(thing_id, self.machine(thing_id))

    def delete(self, thing_id: str) -> None:
        """Neither touches the machine."""
        for machine in self._books.by_id([thing_id]).values():
            (self._books.end if thing_id.startswith(PREFIX) else self._books.forget)(machine)

    def machine(self, thing_id: str) -> Machine:
        for machine in self._books.by_id([thing_id]).values():
            return machine
        raise DriverError(f"There is no server {thing_id}.")

    def as_root(self, machine: Machine, script: str) -> str:
        """What the script printed. Raises NoWayIn."""
        door = self._books.door(machine)
        guard = '[ "$(id -u)" = 0 ] || { echo "Its login has no sudo." >&2; exit 1; }\n'
        with self._session(door) as session:
            result = session.run(door.root_shell, stdin=(guard + script).encode(errors="replace"))
        if result.exit_code:
            raise DriverError(f"It could not work as root. {result.stderr.strip()[-300:]}")
        return result.stdout

    @contextmanager
    def _session(self, door: Door) -> Iterator["Session"]:
        with door.session(COMMAND_SECONDS) as session:
            if not door.proven:
                self._books.pin(door, door.host_key or session.host_key)
            door.refuse_unproven()
            yield session

    def _started(self, machine: Machine) -> Thing:
        lease = machine.lease
        if lease.state == Lease.State.TAKEN:
            try:
                self.as_root(machine, lease.start)
            except NoWayIn as error:
                is_passing = not isinstance(error, WrongHostKey)
                raise DriverError(f"{machine}: {error}", passing=is_passing) from None
            except DriverError as error:
                return Thing(lease.id, State.FAILED, message=f"{machine}: {error}")
            self._books.started(lease)
        return _thing(lease.id, machine)

    def _measured(self, faults: dict[str, str]) -> list[Machine]:
        """The leasable machines, once those that were never reached have been tried."""

        def measure(machine: Machine) -> None:
            try:
                with self._session(self._books.door(machine)) as session:
                    self._books.note_size(machine, sizes.measure(session))
            except NoWayIn as error:
                faults[str(machine)] = str(error)

        machines = self._books.leasable()
        if not (unknown := [each for each in machines if _is_free(each) and not each.ram]):
            return machines
        with ThreadPoolExecutor(16) as threads:
            list(threads.map(measure, unknown))
        return self._books.leasable()


def _objections(spec: Server) -> Iterator[Objection]:
    if any(each != Interface() for each in spec.interfaces):
        yield Objection("interfaces", "An existing machine cannot join a virtual network.")
    try:
        user_data.scripts(spec.user_data)
    except ValueError as error:
        yield Objection("user_data", str(error))
    try:
        list(map(check_public, spec.authorized_keys))
    except ValueError as error:
        yield Objection("authorized_keys", str(error))


def _is_free(machine: Machine) -> bool:
    return not hasattr(machine, "lease")


def _thing(thing_id: str, machine: Machine, state: State = State.READY) -> Thing:
    login = machine.login
    facts = Facts(address=login.address, user=login.user, hostname=str(machine), running=True)
    if thing_id.startswith(PREFIX):
        facts["public_address"] = login.address
    return Thing(thing_id, state, facts)


def _why_none(spec: Server, machines: Sequence[Machine], faults: Mapping[str, str]) -> str:
    if not machines:
        return "No machine is marked as leasable. An admin can mark one on its Sign-in tab."
    states = [each.lease.state for each in machines if not _is_free(each)]
    free = [each for each in machines if _is_free(each) and str(each) not in faults]
    counts = {
        "leased": len(states) - states.count(Lease.State.ENDED),
        "waiting for an admin's release": states.count(Lease.State.ENDED),
        "too small": sum(not sizes.fits(each.size, spec.size or ANY_SIZE) for each in free),
        "unusable": len(faults),
    }
    size = f" ({sizes.in_words(spec.size)})" if spec.size else ""
    tally = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
    reasons = "".join(f" {name}: {fault}" for name, fault in sorted(faults.items())[:3])
    return f"No free machine fits {spec.flavor}{size}. Of the leasable ones: {tally}.{reasons}"
