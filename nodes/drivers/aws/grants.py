"""Inline policies and access keys. IAM cannot tag them, so their marks go on who holds them."""

import time
from collections.abc import Mapping, Sequence
from functools import partial

from nodes.drivers.aws.api import Item, patiently
from nodes.drivers.aws.errors import AwsError, unless, unless_absent
from nodes.drivers.aws.handlers import BETWEEN_ENDS, AwsHandler
from nodes.drivers.aws.holders import policy_tag
from nodes.drivers.aws.identities import Entity
from nodes.drivers.aws.tags import PREFIX, digest, tags_of
from nodes.drivers.contract import DriverError, Facts, Marker, State, Thing
from nodes.drivers.kinds import AccessKey, Policy

KEY = f"{PREFIX}key:"
"""On a user, before a marker: the key's id. Until that is known, the time and the older keys."""
CALL_SECONDS = 120


class Policies(AwsHandler[Policy]):
    """Its id is the sort of its holder, the holder's name and its own."""

    honours = frozenset(Policy.model_fields)
    updatable = frozenset({"document"})

    def create(self, spec: Policy, marker: Marker) -> Thing:
        policy_id = _policy_id(spec, marker)
        holder, name = self._place(policy_id)
        if not spec.group:
            if holder.document(name) and not self.find(spec, marker):
                raise DriverError(f'{spec.user or spec.role} has a policy "{name}" already.')
            holder.retag({}, {policy_tag(name): digest(marker.owner)})
        return self.update(policy_id, spec)

    def update(self, thing_id: str, spec: Policy) -> Thing:
        holder, name = self._place(thing_id)
        holder("put_{}_policy", PolicyName=name, PolicyDocument=spec.document)
        return Thing(thing_id, State.PENDING)

    def find(self, spec: Policy, marker: Marker) -> Thing | None:
        policy_id = _policy_id(spec, marker)
        if spec.group:
            return self.read([policy_id]).get(policy_id)
        if self._owner(policy_id) != digest(marker.owner):
            return None
        return self.read([policy_id]).get(policy_id, Thing(policy_id, State.PARTIAL))

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        places = {each: self._place(each) for each in ids if self._is_marked(each)}
        return {
            policy_id: Thing(policy_id, actual={"document": document})
            for policy_id, (holder, name) in places.items()
            if (document := holder.document(name))
        }

    def delete(self, thing_id: str) -> None:
        if self._is_marked(thing_id):
            holder, name = self._place(thing_id)
            with unless_absent():
                holder("delete_{}_policy", PolicyName=name)
            if not thing_id.startswith("group"):
                holder.retag({policy_tag(name): ""}, {})

    def _place(self, policy_id: str) -> tuple[Entity, str]:
        noun, holder, name = policy_id.split(BETWEEN_ENDS, 2)
        return Entity(self.iam, noun, holder), name

    def _owner(self, policy_id: str) -> str | None:
        holder, name = self._place(policy_id)
        return tags_of(holder.get() or {}).get(policy_tag(name))

    def _is_marked(self, policy_id: str) -> bool:
        return BETWEEN_ENDS in policy_id and bool(
            policy_id.startswith("group") or self._owner(policy_id)
        )


def _policy_id(spec: Policy, marker: Marker) -> str:
    if spec.group:  # A group takes no tags either, so the mark goes into the policy's name.
        return BETWEEN_ENDS.join(["group", spec.group, f"{spec.name}-{digest(marker.owner)}"])
    holder = ["user", spec.user] if spec.user else ["role", str(spec.role)]
    return BETWEEN_ENDS.join([*holder, spec.name])


class AccessKeys(AwsHandler[AccessKey]):
    honours = frozenset({"user", "active"})
    updatable = frozenset({"active"})

    def create(self, spec: AccessKey, marker: Marker) -> Thing:
        user, tag = self._user(spec.user), KEY + marker.attempt
        with self.account.lock(spec.user):
            user.retag({}, {tag: " ".join([str(int(time.time())), *self._keys(spec.user)])})
            try:
                made = user("create_access_key")["AccessKey"]
            except AwsError as error:
                if not error.passing:
                    user.retag({tag: ""}, {})
                raise
            key_id = made["AccessKeyId"]
            patiently(partial(user.retag, {}, {tag: key_id}))
        if not spec.active:
            patiently(partial(self.update, key_id, spec))
        return Thing(key_id, State.PENDING, Facts(secret=made["SecretAccessKey"]))

    def find(self, spec: AccessKey, marker: Marker) -> Thing | None:
        """Always partial, since the secret was in the answer that is lost."""
        tags = tags_of(self._user(spec.user).get() or {})
        if not (mark := tags.get(KEY + marker.attempt)):
            return None
        first, *older = mark.split()
        for key_id, key in self._keys(spec.user).items():
            unclaimed = first.isdigit() and key_id not in [*older, *tags.values()]
            made_then = unclaimed and abs(key["CreateDate"].timestamp() - int(first)) < CALL_SECONDS
            if key_id == mark or made_then:
                return Thing(key_id, State.PARTIAL)
        return None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {
            key_id: Thing(key_id, actual={"active": key["Status"] == "Active"})
            for key_id in ids
            if (key := self._key(key_id))
        }

    def update(self, thing_id: str, spec: AccessKey) -> Thing:
        status = "Active" if spec.active else "Inactive"
        self._user(spec.user)("update_access_key", AccessKeyId=thing_id, Status=status)
        return Thing(thing_id, State.PENDING)

    def delete(self, thing_id: str) -> None:
        if key := self._key(thing_id):
            user = self._user(key["UserName"])
            with unless_absent():
                user("delete_access_key", AccessKeyId=thing_id)
                tags = tags_of(user.get() or {}).items()
                user.retag({k: v for k, v in tags if k.startswith(KEY) and v == thing_id}, {})

    def _user(self, name: str) -> Entity:
        return Entity(self.iam, "user", name)

    def _keys(self, user: str) -> dict[str, Item]:
        keys = self._user(user).every("list_access_keys", "AccessKeyMetadata")
        return {key["AccessKeyId"]: key for key in keys}

    def _key(self, key_id: str) -> Item | None:
        for user in self._possible_holders(key_id):
            with unless_absent():
                if key := self._keys(user).get(key_id):
                    return key
        return None

    def _possible_holders(self, key_id: str) -> list[str]:
        if not key_id.startswith("AKIA"):
            return []
        # IAM may deny access to a key that is gone, which proves nothing, so then all are asked.
        with unless_absent():
            with unless("AccessDenied"):
                return [self.iam("get_access_key_last_used", AccessKeyId=key_id)["UserName"]]
            return [user["UserName"] for user in self.iam.every("list_users", "Users")]
        return []
