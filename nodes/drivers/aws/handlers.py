"""The two ways in which something in EC2 is found again: by its tags, or by its ends."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from nodes.drivers.aws import tags
from nodes.drivers.aws.account import Account
from nodes.drivers.aws.api import Item, patiently
from nodes.drivers.aws.ec2 import Sort, state_of
from nodes.drivers.aws.errors import AwsError, not_yet, unless_absent
from nodes.drivers.aws.groups import Groups
from nodes.drivers.aws.tags import LINK, MARKER, NAMED, OWNER, UNFINISHED, digest, tags_of
from nodes.drivers.contract import DriverError, Facts, Handler, Marker, Objection, S, State, Thing
from nodes.drivers.links import FindsByMarker

BUSY = ("pending", "creating", "deleting", "stopping", "shutting-down")
BROKEN = ("failed", "error")
BETWEEN_ENDS = "|"


class AwsHandler(Handler[S]):
    def __init__(self, account: Account, groups: Groups) -> None:
        self.account, self.groups = account, groups
        self.ec2, self.iam = account.ec2, account.iam

    def objections(self, spec: S) -> Iterable[Objection]:
        yield from tags.faults(getattr(spec, "tags", {}))
        yield from self.account.zone_faults(getattr(spec, "zone", None))
        yield from self.faults(spec)

    def faults(self, spec: S) -> Iterable[Objection]:
        """The objections that are particular to the kind."""
        return ()

    def seen_whole(self, thing_id: str) -> Thing:
        """The thing, once AWS no longer shows it as unfinished."""

        def look() -> Thing:
            thing = self.read([thing_id]).get(thing_id)
            if thing is None or thing.state is State.PARTIAL:
                raise not_yet(f"AWS does not show {thing_id} yet.")
            return thing

        return patiently(look)


class Tagged(AwsHandler[S], FindsByMarker):
    """A thing that gets its marker in the very call that makes it."""

    sort: ClassVar[Sort]
    updatable = frozenset({"name", "tags"})

    @abstractmethod
    def start(self, spec: S, marker: Marker) -> str:
        """Makes it, with `self.marked` as its tags, and returns its id."""

    @abstractmethod
    def remove(self, thing_id: str) -> None: ...

    def finisher(self, spec: S) -> Callable[[Item], object] | None:
        """What is left to do after `start`, if anything. It may be repeated."""
        return None

    def change(self, item: Item, spec: S) -> None:
        """Updates all but the name and the tags."""

    def facts(self, item: Item) -> Facts:
        return Facts(network=item["VpcId"]) if "VpcId" in item else Facts()

    def actual(self, item: Item) -> Mapping[str, Any]:
        """Besides the name and the tags."""
        return {}

    def add_details(self, items: Sequence[Item]) -> None:
        """Puts into the items what takes further calls to learn."""

    def labels(self, spec: S) -> dict[str, str]:
        """The tags that show the spec's name and tags."""
        own, name = dict(getattr(spec, "tags", {})), getattr(spec, "name", "")
        return own if "Name" in own or not name else own | {"Name": name, NAMED: "true"}

    def marked(self, spec: S, marker: Marker, more: Mapping[str, str] | None = None) -> list[Item]:
        wanted = self.labels(spec) | self.account.marks(marker) | dict(more or {})
        if self.finisher(spec):
            wanted[UNFINISHED] = "true"
        return tags.specified(self.sort.type, wanted)

    def create(self, spec: S, marker: Marker) -> Thing:
        thing_id = self.start(spec, marker)
        if not (finish := self.finisher(spec)):
            return Thing(thing_id, State.PENDING)
        patiently(lambda: finish(self.ec2.need(self.sort, thing_id)))
        patiently(lambda: self.ec2.retag(thing_id, {UNFINISHED: ""}, {}))
        return self.seen_whole(thing_id)

    def find(self, spec: S, marker: Marker) -> Thing | None:
        items = self.ec2.where(self.sort, {f"tag:{MARKER}": marker.attempt})
        mine = [item for item in items if tags_of(item).get(MARKER) == marker.attempt]
        return next(iter(self._things(mine).values()), None)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return self._things(list(self.ec2.by_id(self.sort, ids).values()))

    def update(self, thing_id: str, spec: S) -> Thing:
        item = self.ec2.need(self.sort, thing_id)
        self.change(item, spec)
        present = tags_of(item)
        labels = tags.ordinary(present) | ({NAMED: present[NAMED]} if NAMED in present else {})
        self.ec2.retag(thing_id, labels, self.labels(spec))
        return Thing(thing_id, State.PENDING)

    def delete(self, thing_id: str) -> None:
        with unless_absent():
            self.remove(thing_id)

    def _things(self, items: Sequence[Item]) -> dict[str, Thing]:
        self.add_details(items)
        return {item[self.sort.id]: self._thing(item) for item in items}

    def _thing(self, item: Item) -> Thing:
        present = tags_of(item)
        own, actual = tags.ordinary(present), dict(self.actual(item))
        if NAMED in present:
            actual["name"] = own.pop("Name", "")
        if "tags" in self.honours:
            actual["tags"] = own
        thing = Thing(item[self.sort.id], State.READY, self.facts(item), actual)
        if UNFINISHED in present:
            return replace(thing, state=State.PARTIAL)
        if state_of(item) in BROKEN:
            message = item.get("FailureMessage") or item.get("StateMessage") or ""
            return replace(thing, state=State.FAILED, message=message)
        return replace(thing, state=State.PENDING) if state_of(item) in BUSY else thing


class Link(AwsHandler[S]):
    """What joins things and takes no tags. Its id is its ends, and it is read before it is made.

    It is its owner's if the first end is, or else if a tag on that end says so.
    """

    sort: ClassVar[Sort]
    """That of the first end, whose description shows the link."""

    @abstractmethod
    def ends(self, spec: S) -> Sequence[str]: ...

    @abstractmethod
    def join(self, spec: S) -> None: ...

    @abstractmethod
    def shown(self, item: Item, ends: Sequence[str]) -> Thing | None:
        """The link as the description of its first end shows it, with any id."""

    @abstractmethod
    def part(self, item: Item, ends: Sequence[str]) -> None: ...

    def create(self, spec: S, marker: Marker) -> Thing:
        ends = self.ends(spec)
        item = self.ec2.need(self.sort, ends[0])
        if _is_owners(item, ends, marker):
            if found := self._as_asked(item, ends, spec):
                return found
        elif self.shown(item, ends):
            raise DriverError(f"It exists already on {ends[0]}, and is not this stack's.")
        else:
            self.ec2.retag(ends[0], {}, {_link_tag(ends): digest(marker.owner)})
        try:
            self.join(spec)
        except AwsError as error:
            if not error.passing and _link_tag(ends) not in tags_of(item):
                self.ec2.retag(ends[0], {_link_tag(ends): ""}, {})
            raise
        return Thing(BETWEEN_ENDS.join(ends), State.PENDING)

    def find(self, spec: S, marker: Marker) -> Thing | None:
        ends = self.ends(spec)
        item = self.ec2.get(self.sort, ends[0])
        return self._as_asked(item, ends, spec) if item and _is_owners(item, ends, marker) else None

    def _as_asked(self, item: Item, ends: Sequence[str], spec: S) -> Thing | None:
        thing = self.shown(item, ends)
        if thing and thing.actual.items() <= spec.model_dump().items():
            return replace(thing, id=BETWEEN_ENDS.join(ends))
        return None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        links = {link_id: link_id.split(BETWEEN_ENDS) for link_id in ids if BETWEEN_ENDS in link_id}
        items = self.ec2.by_id(self.sort, (ends[0] for ends in links.values()))
        return {
            link_id: replace(thing, id=link_id)
            for link_id, ends in links.items()
            if ends[0] in items and (thing := self.shown(items[ends[0]], ends))
        }

    def delete(self, thing_id: str) -> None:
        ends = thing_id.split(BETWEEN_ENDS)
        item = self.ec2.get(self.sort, ends[0])
        if item and self.shown(item, ends):
            with unless_absent():
                self.part(item, ends)
        if item and _link_tag(ends) in tags_of(item):
            self.ec2.retag(ends[0], {_link_tag(ends): ""}, {})


def _link_tag(ends: Sequence[str]) -> str:
    return LINK + digest(ends)


def _is_owners(first_end: Item, ends: Sequence[str], marker: Marker) -> bool:
    present = tags_of(first_end)
    return present.get(_link_tag(ends), present.get(OWNER)) == digest(marker.owner)
