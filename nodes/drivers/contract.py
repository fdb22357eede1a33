"""What every driver promises. `tests/drivers/contract.py` holds them to it.

A driver's methods run in threads, several at once, and never touch Stackyard's records. Only
`servers` does, whose machines are such records. Any worker may make the next call, so a driver
keeps nothing that matters in memory.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

from nodes.drivers.kinds import Offering, Size, Spec

if TYPE_CHECKING:
    import socket

    from nodes.reach.settings import CloudSettings

S = TypeVar("S", bound=Spec)
Power = Literal["start", "stop", "reboot"]
LOG_LIMIT = 256 * 1024


class DriverError(Exception):
    """A provider's refusal, in words for an operator.

    A passing one (throttling, a time-out, a 5xx) is worth another try, and the call may have
    taken effect although no answer came.
    """

    def __init__(self, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing


class Marker(NamedTuple):
    """Attached to a thing as it is made, so that it can be found if the answer is lost."""

    attempt: str
    """32 hex digits, never used for a second `create`."""
    owner: str
    """Opaque. Things of one owner belong together, and apart from those of others."""


class State(StrEnum):
    PENDING = "pending"  # Being made, changed or removed: read it again.
    READY = "ready"
    FAILED = "failed"  # It exists and will never work. The message says why.
    PARTIAL = "partial"  # Its `create` was cut short. Remove it and start again.


class Link(TypedDict):
    port: int
    url: str


class UsedBy(TypedDict):
    kind: str
    id: str
    spec: Mapping[str, Any]
    device: str | None


class Facts(TypedDict, total=False):
    """What only the provider can tell about a thing."""

    address: str
    """A server's private address, or a public address itself."""
    public_address: str
    """A server's own, if it got one when it was made."""
    floating_address: str
    """The public address that an association points at a server now."""
    addresses: dict[str, list[str]]
    """By the name of the virtual network."""
    hostname: str
    zone: str
    user: str
    """The image's login user."""
    host_key: str
    """As in known_hosts, without the host: "ssh-ed25519 AAAA…"."""
    links: list[Link]
    """Where a browser reaches the ports that the server's groups open."""
    running: bool
    device: str
    size: int
    network: str
    """The id of the virtual network that a subnet, a port, a group or a server is on."""
    fixed_addresses: list[dict[str, str]]
    """A port's, each with `subnet` and `address`."""
    mac: str
    gateway: str
    """A subnet's."""
    default_group: str
    """The id of a network's own security group."""
    arn: str
    users: list[UsedBy]
    """No driver tells this. For outputs, Stackyard adds the owner's things that use this one."""
    secret: str
    """An access key's. It is kept, so only `create` need tell it."""


@dataclass(frozen=True, slots=True)
class Thing:
    id: str
    state: State = State.READY
    facts: Facts = field(default_factory=Facts)
    actual: Mapping[str, Any] = field(default_factory=dict)
    """The spec's fields as the provider has them now, as JSON, for those that it can tell."""
    message: str = ""


class Machine(NamedTuple):
    """A server that the provider has, whoever made it."""

    id: str
    name: str
    facts: Facts
    image: str = ""
    flavor: str = ""
    attempt: str = ""
    """Its marker's, if Stackyard made it and the id does not follow from that."""


class Boot(NamedTuple):
    """How a server's user data went."""

    status: Literal["running", "succeeded", "failed"]
    log: str
    """The end of its output, `LOG_LIMIT` bytes at most."""

    @property
    def uncut_log(self) -> str:
        """Without a first line that may have been cut, where half a secret would not be masked."""
        is_cut = len(self.log.encode(errors="replace")) > LOG_LIMIT * 0.99  # Decoding drops some.
        return self.log.partition("\n")[2] if is_cut else self.log


class Offer(NamedTuple):
    name: str
    description: str = ""
    id: str = ""
    """What the driver wants in its place, if that is not the name. Not for flavors and keys."""
    size: Size | None = None
    """A flavor's. With it, one of Stackyard's flavors can stand for the smallest that fits."""
    system: Mapping[str, str] | None = None
    """An image's, where the provider tells more than the name and the description do."""

    def as_json(self) -> list[Any]:
        size = self.size and self.size.model_dump()
        return [self.name, self.description, self.id, size, *filter(None, [self.system])]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> Self:
        name, description, outside_id, size, *system = stored
        return cls(name, description, outside_id, size and Size(**size), *system)


class Definition(BaseModel):
    """A flavor in full, as a provider lists it."""

    name: str
    id: str
    ram: int
    vcpus: int
    disk: int = 0
    ephemeral: int = 0
    swap: int = 0
    rxtx_factor: float = 1.0
    is_public: bool = True
    description: str = ""
    properties: dict[str, str] = {}
    of_a_stack: bool = False
    """A template made it, and only its stack may change it."""


class Publisher(ABC):
    """Changes a provider's own list of flavors. Every call is repeatable."""

    @abstractmethod
    def obstacle(self) -> str:
        """Why the account cannot, or nothing."""

    @abstractmethod
    def put(self, flavor: Definition) -> None:
        """Makes it unless its id exists, and then makes all that can change match."""

    @abstractmethod
    def servers(self, flavor_id: str) -> Sequence[str]:
        """The names of the servers that have it, whoever owns them."""

    @abstractmethod
    def remove(self, flavor_id: str) -> None: ...


class Objection(NamedTuple):
    field: str
    reason: str


class Handler(ABC, Generic[S]):
    """Makes, reads, changes and removes things of one kind."""

    honours: frozenset[str]
    """The spec's fields that take effect. Any other that is set stops the plan…"""
    harmless: Mapping[str, str] = {}
    """…except these, for which the plan shows the note given here."""
    updatable: frozenset[str] = frozenset()
    """The fields that `update` can change. A change of another needs a new thing."""
    note: str = ""
    """What the plan says of every thing of this kind."""
    makes_nothing: bool = False
    """See `nodes.drivers.notional`."""

    def ignored(self, spec: S) -> set[str]:
        """The fields of which a change is no change."""
        return {*self.harmless, *(spec.hints - self.honours)}

    def objections(self, spec: S) -> Iterable[Objection]:
        """Values that cannot be honoured. Makes no call.

        Text may still be "(known after deploy)". A plan drops what is said of a field with such.
        """
        return ()

    @abstractmethod
    def create(self, spec: S, marker: Marker) -> Thing:
        """Starts making the thing, and does not wait for it."""

    @abstractmethod
    def find(self, spec: S, marker: Marker) -> Thing | None:
        """What a `create` with this marker made, however little."""

    @abstractmethod
    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        """The things by id, without those that are gone."""

    def update(self, thing_id: str, spec: S) -> Thing:
        """Starts making the updatable fields match the spec, whatever they are now. Repeatable."""
        raise NotImplementedError

    @abstractmethod
    def delete(self, thing_id: str) -> None:
        """Starts removing the thing. One that is already gone is no error."""


class Settings(BaseModel):
    """A provider's settings. Forms are drawn from the fields; a `SecretStr` is never shown."""

    model_config = ConfigDict(extra="forbid")

    region: str = "us-east-1"

    def place(self) -> Mapping[str, object]:
        """What says where the provider's things are, by its name in a message."""
        return {}

    def signs_in_as(self) -> object:
        """While this stays the same, so does what `Driver.identity` tells."""
        return None


class Driver(ABC):
    settings_class: ClassVar[type[Settings]]
    poll_interval: ClassVar[float] = 1.0
    """The least time between two reads of pending things, in seconds."""
    late_seconds: ClassVar[float] = 0
    """For how long after its `create` a thing may be missing from reads without being gone."""
    has_flavors: ClassVar[bool] = True
    """False where Stackyard's own flavors apply, through `Server.size`."""
    accepts_any_name: ClassVar[bool] = False

    handlers: Mapping[str, Handler[Any]]
    """By kind."""
    publisher: Publisher | None = None
    privileges: Sequence[str] | None = None
    """What `list_privileges` last told, so that `objections` can know it with no call."""
    reach: "CloudSettings | None" = None
    """How a cloud's nodes are reached. None where there is always a way to them and back."""

    @abstractmethod
    def __init__(self, account: str, settings: Any) -> None:
        """Makes no call. `account` is 32 hex digits that set this provider apart from others."""

    @abstractmethod
    def offers(self) -> Mapping[Offering, Sequence[Offer]]:
        """The names that templates may use. This is also the test of the connection."""

    def list_privileges(self) -> Sequence[str]:
        """What the provider's account may do, in the driver's own words."""
        return ()

    def identity(self) -> str:
        """Whose things the credentials reach, such as "account 123456789012"."""
        return ""

    def list_flavors(self) -> Sequence[Definition]:
        """Private ones too, in one listing."""
        raise DriverError("This provider has no flavors of its own.")

    def look_up(self, what: Offering, name: str) -> str | None:
        """The id for a name that is real though no listing has it, such as a public image's."""
        return None

    @abstractmethod
    def boot(self, server_id: str) -> Boot: ...

    def signal_host(self) -> str:
        """An address of this machine at which the nodes reach the signal listener. Makes no call.

        For nodes elsewhere, where the listener binds is the site's choice, never a provider's.
        """
        return "127.0.0.1"

    def signal_url(self, port: int) -> str:
        """What a handle's URL starts with, given the listener's port. Makes no call."""
        return f"http://{self.signal_host()}:{port}"

    @property
    def answers_signals(self) -> bool:
        """No code runs on the nodes, so a wait for their signals ends by itself."""
        return False

    def standing_in(self) -> AbstractContextManager[object]:
        """Runs what `up` would run for this provider, for a command that does a job itself."""
        return nullcontext()

    def dial(self, server_id: str) -> "socket.socket":
        """A connection to the server's sshd."""
        raise DriverError("This provider's nodes cannot be reached over SSH.")

    def power(self, server_id: str, action: Power) -> None:
        """The server is then pending until it is done. All but a reboot is repeatable."""
        raise DriverError(f"This provider cannot {action} its machines.")

    def make_image(self, server_id: str, name: str, marker: Marker) -> Thing:
        """Starts copying the server's boot disk. The id is what `Server.image` takes."""
        raise DriverError("This provider cannot make images.")

    def find_image(self, name: str, marker: Marker) -> Thing | None:
        """What `make_image` with this marker made, as it is now."""
        return None

    def delete_image(self, name: str, marker: Marker) -> None:
        """Removes all that `make_image` with this marker made, which may be nothing."""
        raise DriverError("This provider cannot remove images.")

    def discover(self) -> Sequence[Machine]:
        """Every server of the account, in a few calls that change nothing."""
        raise DriverError("This provider cannot list its machines.")
