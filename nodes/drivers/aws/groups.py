"""Finds security groups, and lets one that has no network serve in any VPC.

Such a group is made in the default network. Each other VPC that needs it gets a copy, which changes
with it, and goes with it or with the VPC.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from nodes.drivers.aws.account import Account
from nodes.drivers.aws.api import Item, patiently
from nodes.drivers.aws.ec2 import GROUP
from nodes.drivers.aws.errors import not_shown, unless, unless_absent
from nodes.drivers.aws.rules import Claims, Permission, Rulebook
from nodes.drivers.aws.tags import PREFIX, PROVIDER, UNFINISHED, specified, tags_of
from nodes.drivers.contract import DriverError
from nodes.drivers.kinds import SELF, Rule

GROUP_ID = re.compile(r"sg-[0-9a-f]{8,17}")
PORTABLE = f"{PREFIX}any-network"
COPY_OF = f"{PREFIX}copy-of"
MEMBER_OF = f"{PREFIX}group:"
"""On a server or port, before a group's id: what its spec calls the group."""


def plain(text: str) -> str:
    """As a group's name or description may be."""
    return re.sub(r"[^\w .:/()#,@\[\]+=&;{}!$*-]", " ", text, flags=re.ASCII).strip()[:255]


def as_asked(member: Item, groups: Iterable[Item]) -> list[str]:
    """The groups of a server or port, in the words of its spec."""
    tags = tags_of(member)
    names = (tags.get(MEMBER_OF + each["GroupId"], each["GroupId"]) for each in groups)
    return [name for name in names if name]


def member_tags(joined: Mapping[str, str]) -> dict[str, str]:
    return {MEMBER_OF + group_id: name for group_id, name in joined.items() if name != group_id}


class Groups:
    def __init__(self, account: Account) -> None:
        self._account, self._ec2 = account, account.ec2
        self._lock = account.lock("groups")
        self._filling: set[str] = set()

    def look_up(self, reference: str, network: str | None = None) -> Item | None:
        """A name is sought in the network, and among those that serve in any."""
        if reference.startswith("sg-") and (group := self._ec2.get(GROUP, reference)):
            return group
        if GROUP_ID.fullmatch(reference):
            return None
        here = self._ec2.where(GROUP, {"vpc-id": network or self._account.default_network})
        found = [group for group in here if group["GroupName"] == reference]
        if reference != "default":
            # One that was made here may have another name on AWS, where a stranger has this one.
            mine = self._ec2.where(GROUP, {f"tag:{PROVIDER}": self._account.provider})
            usable = [g for g in mine if g in here or PORTABLE in tags_of(g)]
            rivals = [g for g in usable if not found or g["GroupName"].endswith(f" {reference}")]
            found += [g for g in rivals if reference in (tags_of(g).get("Name"), g["GroupName"])]
        if len({group["GroupId"] for group in found}) > 1:
            raise DriverError(f'Several security groups are called "{reference}". Give an id.')
        return found[0] if found else None

    def need(self, reference: str, network: str | None = None) -> Item:
        if group := self.look_up(reference, network):
            return group
        raise not_shown(f'a security group "{reference}"')

    def id_in(self, network: str, reference: str) -> str:
        group = self.need(reference, network)
        if group["VpcId"] == network or PORTABLE not in tags_of(group):
            return str(group["GroupId"])
        with self._lock:
            return self._copy(group, network)

    def join(self, network: str, references: Sequence[str] | None) -> dict[str, str]:
        """The groups for a server or port: each one's id there, and what the spec calls it."""
        if not references:
            return {self.id_in(network, "default"): ""}
        return {self.id_in(network, reference): reference for reference in references}

    def rejoin(self, member_id: str, member: Item, joined: Mapping[str, str]) -> None:
        old = {key: value for key, value in tags_of(member).items() if key.startswith(MEMBER_OF)}
        self._ec2.retag(member_id, old, member_tags(joined))

    def families(
        self, groups: Sequence[Item], *, unfinished: bool = False
    ) -> dict[str, list[Rulebook]]:
        """By id, the rules of each group's copies, and last its own."""
        portable = [group["GroupId"] for group in groups if PORTABLE in tags_of(group)]
        copies = [
            each
            for each in self.copies_of(portable)
            if unfinished or UNFINISHED not in tags_of(each)
        ]
        families: dict[str, list[Rulebook]] = {group["GroupId"]: [] for group in groups}
        for book in Rulebook.read(self._ec2, [*copies, *groups]):
            own_id = book.group["GroupId"]
            families[own_id if own_id in families else tags_of(book.group)[COPY_OF]].append(book)
        return families

    def copies_of(self, group_ids: Iterable[str]) -> list[Item]:
        return list(filter(self._account.made, self._ec2.among(GROUP, f"tag:{COPY_OF}", group_ids)))

    def edit(self, group_id: str, edit: Callable[[Claims], Claims], *, only: bool = False) -> None:
        """Changes the claims of a group and of its copies."""
        with self._lock:
            group = self._ec2.need(GROUP, group_id)
            for book in self.families([group], unfinished=True)[group_id]:
                self._write(book, edit(book.claims), only=only)

    def spell(self, group: Item, rule: Rule) -> Permission:
        if rule.group in (None, SELF):
            return Permission.of(rule, rule.group and group["GroupId"])
        return Permission.of(rule, self.id_in(group["VpcId"], str(rule.group)))

    def remove_copies_in(self, network: str) -> None:
        with self._lock:
            here = self._ec2.where(GROUP, {"vpc-id": network})
            copies = [
                each for each in here if COPY_OF in tags_of(each) and self._account.made(each)
            ]
            for book in Rulebook.read(self._ec2, copies):  # They may name one another.
                with unless_absent():
                    self._ec2.retag(book.group["GroupId"], {}, {UNFINISHED: "true"})
                    self._write(book, {}, only=True)
            self.remove(copies)

    def remove(self, groups: Iterable[Item]) -> None:
        with self._lock:
            for group in groups:
                with unless_absent():
                    self._ec2("delete_security_group", GroupId=group["GroupId"])

    def _write(self, book: Rulebook, claims: Claims, *, only: bool) -> None:
        book.write(claims, lambda rule: self.spell(book.group, rule), only=only)

    def _copy(self, original: Item, network: str) -> str:
        def existing() -> Item | None:
            copies = self.copies_of([original["GroupId"]])
            return next((each for each in copies if each["VpcId"] == network), None)

        def visible() -> Item:
            if copy := existing():
                return copy
            raise not_shown(f"the copy of {original['GroupId']} in {network}")

        if not (copy := existing()):
            self._start_copy(original, network)
            copy = patiently(visible)
        copy_id = str(copy["GroupId"])
        # Groups may name one another, so a copy that is being filled serves as it is.
        if UNFINISHED in tags_of(copy) and copy_id not in self._filling:
            self._filling.add(copy_id)
            try:
                source, book = Rulebook.read(self._ec2, [original, copy])
                self._write(book, source.claims, only=True)
                self._ec2.retag(copy_id, {UNFINISHED: ""}, {})
            finally:
                self._filling.remove(copy_id)
        return copy_id

    def _start_copy(self, original: Item, network: str) -> None:
        tags = {PROVIDER: self._account.provider, COPY_OF: original["GroupId"], UNFINISHED: "true"}
        with unless("InvalidGroup.Duplicate"):  # Its name lets only one be made.
            self._ec2(
                "create_security_group",
                GroupName=plain(f"Copy of {original['GroupId']} {original['GroupName']}"),
                Description=original["Description"],
                VpcId=network,
                TagSpecifications=specified(GROUP.type, tags),
            )
