"""IAM's users and roles, which hold policies."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from nodes.drivers.aws import tags
from nodes.drivers.aws.api import Item
from nodes.drivers.aws.errors import unless, unless_absent
from nodes.drivers.aws.identities import Entity, Identities, match
from nodes.drivers.aws.tags import PREFIX, digest, tags_of
from nodes.drivers.kinds import Role, User

Holder = TypeVar("Holder", bound=User | Role)

TRUST = f"{PREFIX}trust"
"""The digest of the trust policy that was sent."""
DEFAULT_SESSION_SECONDS = 3600


def policy_tag(name: str) -> str:
    """On a user or role: this document is a `Policy`'s, and not one of its own."""
    return f"{PREFIX}policy:{digest(name)}"


class Holders(Identities[Holder]):
    def apply(self, entity: Entity, item: Item, spec: Holder) -> None:
        self._grant(entity, item, spec.policies, spec.managed_policies)
        if spec.boundary != _boundary(item):
            verb = "put" if spec.boundary else "delete"
            entity(verb + "_{}_permissions_boundary", PermissionsBoundary=spec.boundary)
        entity.retag(tags.ordinary(tags_of(item)), spec.tags)

    def empty(self, entity: Entity, item: Item) -> None:
        self._grant(entity, item, {}, ())

    def actual(self, entity: Entity, item: Item) -> dict[str, Any]:
        return {
            "policies": {name: entity.document(name) for name in _own_policies(entity, item)},
            "managed_policies": _managed_policies(entity),
            "boundary": _boundary(item),
            "tags": tags.ordinary(tags_of(item)),
        }

    def _grant(
        self, entity: Entity, item: Item, documents: Mapping[str, str], managed: Iterable[str]
    ) -> None:
        for name in set(_own_policies(entity, item)) - documents.keys():
            entity("delete_{}_policy", PolicyName=name)
        for name, document in documents.items():
            entity("put_{}_policy", PolicyName=name, PolicyDocument=document)
        match(
            _managed_policies(entity),
            managed,
            lambda arn: entity("attach_{}_policy", PolicyArn=arn),
            lambda arn: entity("detach_{}_policy", PolicyArn=arn),
        )


def _own_policies(entity: Entity, item: Item) -> list[str]:
    names = entity.every("list_{}_policies", "PolicyNames")
    return [name for name in names if policy_tag(name) not in tags_of(item)]


def _managed_policies(entity: Entity) -> list[str]:
    attached = entity.every("list_attached_{}_policies", "AttachedPolicies")
    return [each["PolicyArn"] for each in attached]


def _boundary(item: Item) -> str | None:
    arn: str | None = item.get("PermissionsBoundary", {}).get("PermissionsBoundaryArn")
    return arn


class Users(Holders[User]):
    noun = "user"
    updatable = frozenset({"policies", "managed_policies", "boundary", "groups", "tags"})
    honours = updatable | {"name", "path", "password"}

    def request(self, spec: User) -> Item:
        return {"PermissionsBoundary": spec.boundary}

    def finish(self, entity: Entity, spec: User) -> None:
        super().finish(entity, spec)
        if spec.password:
            with unless("EntityAlreadyExists"):
                entity("create_login_profile", Password=spec.password)

    def apply(self, entity: Entity, item: Item, spec: User) -> None:
        super().apply(entity, item, spec)
        self._regroup(entity, spec.groups)

    def empty(self, entity: Entity, item: Item) -> None:
        super().empty(entity, item)
        self._regroup(entity, ())
        with unless_absent():
            entity("delete_login_profile")

    def actual(self, entity: Entity, item: Item) -> dict[str, Any]:
        return super().actual(entity, item) | {"groups": self._groups(entity)}

    def _groups(self, entity: Entity) -> list[str]:
        return [each["GroupName"] for each in entity.every("list_groups_for_user", "Groups")]

    def _regroup(self, entity: Entity, groups: Iterable[str]) -> None:
        match(
            self._groups(entity),
            groups,
            lambda name: entity("add_user_to_group", GroupName=name),
            lambda name: entity("remove_user_from_group", GroupName=name),
        )


def _gist(document: Any) -> Any:
    """What stays the same when IAM rewrites a trust policy."""
    if isinstance(document, dict):
        return {
            key: _gist(value) for key, value in document.items() if value != "" and key != "Version"
        }
    if isinstance(document, list):
        parts = sorted(map(_gist, document), key=digest)
        return parts[0] if len(parts) == 1 else parts
    text = document if isinstance(document, str) else json.dumps(document)
    return re.sub(r"^arn:[\w-]+:iam::(\d{12}):root$", r"\1", text)


class Roles(Holders[Role]):
    noun = "role"
    honours = frozenset(Role.model_fields)
    updatable = honours - {"name", "path"}

    def request(self, spec: Role) -> Item:
        return {"AssumeRolePolicyDocument": spec.trust, "PermissionsBoundary": spec.boundary}

    def apply(self, entity: Entity, item: Item, spec: Role) -> None:
        super().apply(entity, item, spec)
        seconds = spec.most_session_seconds or DEFAULT_SESSION_SECONDS
        entity("update_role", Description=spec.description, MaxSessionDuration=seconds)
        trust = digest(_gist(json.loads(spec.trust)))
        if trust != digest(_gist(item["AssumeRolePolicyDocument"])):
            entity("update_assume_role_policy", PolicyDocument=spec.trust)
        entity.retag({}, {TRUST: trust})

    def actual(self, entity: Entity, item: Item) -> dict[str, Any]:
        actual = super().actual(entity, item) | {
            "description": item.get("Description", ""),
            "most_session_seconds": item.get("MaxSessionDuration"),
        }
        trust = item["AssumeRolePolicyDocument"]
        if digest(_gist(trust)) != tags_of(item).get(TRUST):
            actual["trust"] = json.dumps(trust, sort_keys=True)
        return actual
