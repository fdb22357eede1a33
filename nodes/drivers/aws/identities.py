"""What IAM's users, roles and instance profiles share. Each has its name as its id.

Names are shared by the whole account, so one without this provider's tag is somebody else's: it is
never read, changed or deleted.
"""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

from nodes.drivers.aws.api import Item, Service, patiently
from nodes.drivers.aws.errors import not_shown, unless, unless_absent
from nodes.drivers.aws.handlers import AwsHandler
from nodes.drivers.aws.tags import MARKER, UNFINISHED, listed, tags_of
from nodes.drivers.contract import Facts, Marker, State, Thing
from nodes.drivers.kinds import InstanceProfile, Role, User

Named = TypeVar("Named", bound=User | Role | InstanceProfile)


class Entity:
    """Calls about one user, role, group or instance profile, whose operations are named alike."""

    def __init__(self, iam: Service, noun: str, name: str) -> None:
        self._iam, self._noun, self._word = iam, noun, noun.title().replace("_", "")
        self._which = {f"{self._word}Name": name}

    def __call__(self, operation: str, **fields: Any) -> Item:
        return self._iam(operation.format(self._noun), **self._which, **fields)

    def every(self, operation: str, key: str) -> list[Any]:
        return self._iam.every(operation.format(self._noun), key, **self._which)

    def get(self) -> Item | None:
        with unless_absent():
            item: Item = self("get_{}")[self._word]
            return item
        return None

    def document(self, name: str) -> str | None:
        with unless_absent():
            found = self("get_{}_policy", PolicyName=name)["PolicyDocument"]
            return json.dumps(found, sort_keys=True)
        return None

    def retag(self, old: Mapping[str, str], new: Mapping[str, str]) -> None:
        if dropped := old.keys() - new.keys():  # First, as IAM ignores the case of a key.
            self("untag_{}", TagKeys=sorted(dropped))
        if new.items() - old.items():
            self("tag_{}", Tags=listed(new))


def match(
    present: Iterable[str],
    wanted: Iterable[str],
    add: Callable[[str], object],
    drop: Callable[[str], object],
) -> None:
    """Drops first, since a quota may leave no room for both."""
    has, wants = set(present), set(wanted)
    for each in sorted(has - wants):
        drop(each)
    for each in sorted(wants - has):
        add(each)


class Identities(AwsHandler[Named]):
    noun: ClassVar[str]

    @abstractmethod
    def apply(self, entity: Entity, item: Item, spec: Named) -> None:
        """Makes the updatable fields match."""

    @abstractmethod
    def empty(self, entity: Entity, item: Item) -> None:
        """Removes what IAM wants gone before the thing itself."""

    @abstractmethod
    def actual(self, entity: Entity, item: Item) -> dict[str, Any]: ...

    def request(self, spec: Named) -> Item:
        return {}

    def finish(self, entity: Entity, spec: Named) -> None:
        self.apply(entity, self._need(spec.name), spec)

    def create(self, spec: Named, marker: Marker) -> Thing:
        entity, marks = self._entity(spec.name), self.account.marks(marker) | {UNFINISHED: "true"}
        entity("create_{}", Path=spec.path, Tags=listed(marks), **self.request(spec))
        patiently(partial(self.finish, entity, spec))
        patiently(partial(entity.retag, {UNFINISHED: ""}, {}))
        return self.seen_whole(spec.name)

    def find(self, spec: Named, marker: Marker) -> Thing | None:
        with unless("ValidationError"):  # IAM would have refused to make it, too.
            item = self._mine(spec.name)
            if item and tags_of(item).get(MARKER) == marker.attempt:
                return self._thing(spec.name, item)
        return None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {name: self._thing(name, item) for name in ids if (item := self._mine(name))}

    def update(self, thing_id: str, spec: Named) -> Thing:
        self.apply(self._entity(thing_id), self._need(thing_id), spec)
        return Thing(thing_id, State.PENDING)

    def delete(self, thing_id: str) -> None:
        if item := self._mine(thing_id):
            self.empty(self._entity(thing_id), item)
            with unless_absent():
                self._entity(thing_id)("delete_{}")

    def _entity(self, name: str) -> Entity:
        return Entity(self.iam, self.noun, name)

    def _mine(self, name: str) -> Item | None:
        item = self._entity(name).get()
        return item if item and self.account.made(item) else None

    def _need(self, name: str) -> Item:
        if item := self._mine(name):
            return item
        raise not_shown(f"the {self.noun.replace('_', ' ')} {name}")

    def _thing(self, name: str, item: Item) -> Thing:
        state = State.PARTIAL if UNFINISHED in tags_of(item) else State.READY
        return Thing(name, state, Facts(arn=item["Arn"]), self.actual(self._entity(name), item))


class InstanceProfiles(Identities[InstanceProfile]):
    noun = "instance_profile"
    honours = frozenset({"name", "path", "role"})
    updatable = frozenset({"role"})

    def apply(self, entity: Entity, item: Item, spec: InstanceProfile) -> None:
        self._hold(entity, item, [spec.role])

    def empty(self, entity: Entity, item: Item) -> None:
        self._hold(entity, item, [])

    def actual(self, entity: Entity, item: Item) -> dict[str, Any]:
        return {"role": " ".join(each["RoleName"] for each in item["Roles"])}

    def _hold(self, entity: Entity, item: Item, roles: Iterable[str]) -> None:
        match(
            [each["RoleName"] for each in item["Roles"]],
            roles,
            lambda name: entity("add_role_to_{}", RoleName=name),
            lambda name: entity("remove_role_from_{}", RoleName=name),
        )
